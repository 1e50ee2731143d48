"""Assembles a document: its own sections, between the cover and the appendices that all share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.utils.text import get_text_list

from disco.common.tags import stamp
from disco.documents.blocks import Style
from disco.exporters.documents import appendices
from disco.exporters.documents.chapters import Arrangement, arrange, says_no_more
from disco.exporters.documents.dates import launch_since, launch_words
from disco.exporters.documents.details import traces_in_text
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.history import change_history, day_of, signed_version
from disco.exporters.documents.model import Block, Document, Notice, Section, Tone, aside, line
from disco.exporters.documents.signatures import (
    alarms,
    digests,
    needed_signoffs,
    signature_table,
    signed_items,
    why_draft,
)
from disco.items.graph import Node
from disco.items.kinds import is_only_a_place, is_passage
from disco.signoff.status import Signoff
from discovery.answers import is_of_a_spec
from specs.reviews.names import PM_REVIEW

LIMITS = "Dates, owners, priorities, validation and classification can change without a new signature."


@dataclass(frozen=True)
class Outline:
    title: str
    short_title: str
    sections: Callable[[Edition], Sequence[Section]]
    # It is signed only when each spec's PM review holds as well as the gates.
    needs_spec_reviews: bool = False
    is_landscape: bool = False
    # The items that it must print. Those with no section of their own, and all that it cites, go last.
    owed: Callable[[Edition], Iterable[Node]] | None = None
    # The documents whose text it prints: a spec's, or for None the feature's.
    texts: Callable[[Edition], Iterable[Node | None]] = lambda edition: ()
    appendices: Callable[[Edition], Sequence[Section]] = lambda edition: ()

    def why_draft(self, edition: Edition) -> str:
        return why_draft(edition, with_specs=self.needs_spec_reviews)


def assemble(outline: Outline, edition: Edition) -> Document:
    body = [section for section in outline.sections(edition) if not section.is_empty]
    own = list(outline.appendices(edition))
    texts = [
        arrange(edition.graph, spec, (spec and spec.title) or edition.name) for spec in outline.texts(edition)
    ]
    # The BRD has the feature's links in its notes, and the SRS has the specs' in its text.
    has_notes = bool(texts) and not outline.needs_spec_reviews

    def has_links(node: Node) -> bool:
        return not is_of_a_spec(node) if has_notes else traces_in_text(node) or not texts

    if outline.owed:
        owed, sections = outline.owed(edition), [*body, *own]
        own.append(
            appendices.further_items(edition, sections, owed, has_links=has_links, has_notes=has_notes)
        )
    own = [section for section in own if not section.is_empty]
    why_draft, signoffs = outline.why_draft(edition), _signoffs(outline, edition)
    unsigned = [] if why_draft else list(_unsigned(edition, [*body, *own]))
    printed = Section("", sections=[*body, *own])
    return Document(
        title=outline.title,
        short_title=outline.short_title,
        subject=edition.name,
        tagline=_tagline(edition, texts),
        organisation=edition.workspace,
        is_signed=not why_draft,
        cover=_cover(edition, signoffs, is_signed=not why_draft),
        notices=[*warnings(edition), _status(why_draft, is_whole=not unsigned)],
        sections=body or [Section("Summary", [line(_why_empty(edition))])],
        appendices=[
            *own,
            change_history(edition, signoffs, prints=lambda node: _is_in_reach(outline, node)),
            _signoff(edition, signoffs, unsigned, is_signed=not why_draft),
            appendices.sources(edition, printed, texts, has_notes=bool(texts), with_links=has_notes),
        ],
        is_landscape=outline.is_landscape,
    )


def warnings(edition: Edition) -> Iterator[Notice]:
    yield from alarms(edition)
    if edition.has_a_change:
        yield Notice("A change is pending", "It shows here once it is signed.", Tone.WAITING)
    if edition.includes_classified and any(node.is_classified for node in edition.graph):
        text = "This copy includes sensitive or regulated items. Share it only with those who may read them."
        yield Notice("Classified", text, Tone.BAD)


def _why_empty(edition: Edition) -> str:
    return (
        f"Nothing that belongs in this document is {'signed' if edition.is_from_signed else 'written'} yet."
    )


def _is_in_reach(outline: Outline, node: Node) -> bool:
    return outline.needs_spec_reviews or not is_of_a_spec(node) or node.kind in ("requirement", "rule")


def _status(why_draft: str, *, is_whole: bool) -> Notice:
    if why_draft:
        return Notice("DRAFT", f"This document does not count as signed. {why_draft}", Tone.WAITING)
    if is_whole:
        return Notice("Signed", "A signature covers every item in this document.", Tone.GOOD)
    return Notice(
        "Signed", "Some parts lie outside the signatures. The appendix Sign-off names them.", Tone.GOOD
    )


def _tagline(edition: Edition, texts: Sequence[Arrangement]) -> str:
    """The vision's own title, which stands in no block."""
    vision = next((node for node in edition.graph.of("intent") if node.parent is None), None)
    if not (texts and vision) or vision.withheld or vision.title in edition.names:
        return ""
    return "" if says_no_more(vision.title, edition.name) else vision.title


def _signoffs(outline: Outline, edition: Edition) -> list[Signoff]:
    needed = {signoff.key for signoff in needed_signoffs(edition, with_specs=outline.needs_spec_reviews)}
    shown = [signoff for signoff in edition.signoffs.all if signoff.history or signoff.key in needed]
    if outline.needs_spec_reviews:
        return shown
    # A spec's later sign-offs are about parts that this document does not print.
    return [signoff for signoff in shown if not signoff.subject or signoff.kind.name == PM_REVIEW]


def _cover(edition: Edition, signoffs: Sequence[Signoff], *, is_signed: bool) -> list[tuple[str, str]]:
    version, review = (is_signed and signed_version(edition, signoffs)) or ("", None)
    rounds = (signoff.passed for signoff in signoffs if signoff.passed and is_signed)
    names = dict.fromkeys(signature.name for asked in rounds for signature in asked.signatures)
    left_out = [spec.ref for spec in edition.current.of("spec") if spec.id not in edition.graph]
    withheld = sum(node.withheld and not is_only_a_place(node) for node in edition.graph)
    pairs = [
        ("Owner", edition.detail("owner")),
        ("Launch", launch_since(edition, review.signatures[-1].at) if review else launch_words(edition)),
        ("Version", f"{version}, signed on {day_of(review)}" if review else ""),
        ("Signed by", str(get_text_list(list(names), "and"))),
        ("Issued", stamp(edition.made_at) + ", with signed text only" * edition.is_from_signed),
        ("Left out", f"Not signed yet: {', '.join(left_out)}" * bool(left_out)),
        ("Withheld", f"{withheld} sensitive or regulated item{'s' * (withheld > 1)}" * bool(withheld)),
    ]
    return [pair for pair in pairs if pair[1]]


def _unsigned(edition: Edition, sections: Sequence[Section]) -> Iterator[Block]:
    """Names what no signature covers, section by section."""
    signed, graph = signed_items(edition), edition.graph
    for section in sections:
        rest = [graph[item] for item in sorted(section.items - signed)]
        rest = [node for node in rest if node.id in section.anchors or _has_words(node)]
        if rest and section.items.isdisjoint(signed):
            yield line(f"{section.title}: all of it.")
        elif rest:
            yield line(f"{section.title}: {appendices.named(edition, rest, section)}.")


def _has_words(node: Node) -> bool:
    """A heading says nothing by itself, and an answer that points at the text has no words of its own."""
    return (node.withheld or bool(node.text)) and not (
        is_passage(node) and node.get("style") == Style.HEADING
    )


def _signoff(edition: Edition, signoffs: list[Signoff], unsigned: list[Block], *, is_signed: bool) -> Section:
    return Section(
        "Sign-off",
        [*alarms(edition), *signature_table(edition, signoffs), *([aside(LIMITS)] if is_signed else [])],
        [Section("What no signature covers", unsigned), Section("Digests", digests(edition, signoffs))],
    )

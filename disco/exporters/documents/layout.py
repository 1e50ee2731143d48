"""Assembles a document: its own sections, between the cover, control and sign-off that all share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from django.utils.text import get_text_list

from disco.common.tags import stamp
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.model import (
    Block,
    Document,
    Facts,
    Notice,
    Section,
    Tone,
    aside,
    line,
)
from disco.exporters.documents.sections import further_items, launch_words
from disco.exporters.documents.signatures import (
    alarms,
    log_facts,
    needed_signoffs,
    signed_items,
    signoff_sections,
    why_draft,
)
from disco.items.graph import Node
from disco.items.kinds import is_only_a_place
from specs.reviews.names import PM_REVIEW

HOW_TO_READ = (
    "Each item has a key that never changes, and says where it comes from: stated by a person, sourced "
    "from a document, validated by evidence, or Assumed and not yet confirmed by anyone. An item is marked "
    "Stale when something that it depends on has changed and nobody has looked at it since."
)
# Document control comes first.
FIRST_NUMBER = 2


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

    def why_draft(self, edition: Edition) -> str:
        return why_draft(edition, with_specs=self.needs_spec_reviews)


def assemble(outline: Outline, edition: Edition) -> Document:
    body = [_or_nothing(edition, section) for section in outline.sections(edition)]
    if outline.owed and not (further := further_items(edition, body, outline.owed(edition))).is_empty:
        body.append(further)
    if why_draft := outline.why_draft(edition):
        status = Notice("DRAFT", f"This document does not count as signed. {why_draft}", Tone.WAITING)
    else:
        signed = signed_items(edition)
        body = [_marked_if_unsigned(section, signed) for section in body]
        passed = [signoff.label for signoff in needed_signoffs(edition, with_specs=False)]
        passed += ["each spec’s PM review"] * outline.needs_spec_reviews
        text = f"It has passed {get_text_list(list(passed), 'and')}. {_extent_of_signatures(edition, body)}"
        status = Notice("Signed", text, Tone.GOOD)
    return Document(
        title=outline.title,
        short_title=outline.short_title,
        subject=edition.name,
        organisation=edition.workspace,
        is_signed=not why_draft,
        cover=_cover(edition),
        notices=[*warnings(edition), status],
        sections=[_control(edition, status), *body, _signoff(outline, edition, body)],
        is_landscape=outline.is_landscape,
    )


def _or_nothing(edition: Edition, section: Section) -> Section:
    """Says in an empty section that it is empty, so that a reader sees that nothing was left out."""
    if not section.is_empty:
        return section
    words = "Nothing signed belongs in this section." if edition.is_from_signed else "None recorded."
    return replace(section, blocks=[aside(words)])


def _marked_if_unsigned(section: Section, signed: frozenset[int]) -> Section:
    items = section.items
    if not items or items & signed:
        return section
    return replace(section, blocks=[aside("No signature covers this section."), *section.blocks])


def _cover(edition: Edition) -> list[tuple[str, str]]:
    pairs = [
        ("Owner", edition.detail("owner")),
        ("Issued", stamp(edition.made_at)),
        ("Version", str(edition.version)),
        ("Made from", "The signed revisions" if edition.is_from_signed else "The current revisions"),
    ]
    return [pair for pair in pairs if pair[1]]


def warnings(edition: Edition) -> Iterator[Notice]:
    yield from alarms(edition)
    if edition.has_a_change:
        yield Notice("A change is pending", "It shows here once it is signed.", Tone.WAITING)
    if edition.includes_classified and any(node.is_classified for node in edition.graph):
        text = "This copy includes sensitive or regulated items. Share it only with those who may read them."
        yield Notice("Classified", text, Tone.BAD)


def _control(edition: Edition, status: Notice) -> Section:
    pairs = [("Feature", edition.name), ("Status", f"{status.title}. {status.text}"), *_cover(edition)]
    if target_date := launch_words(edition):
        pairs.append(("Target date", target_date))
    if left_out := [spec.ref for spec in edition.current.of("spec") if spec.id not in edition.graph]:
        pairs.append(("Left out", f"Not signed yet: {', '.join(left_out)}"))
    if withheld := sum(node.withheld and not is_only_a_place(node) for node in edition.graph):
        words = f"{withheld} sensitive or regulated item{'s' * (withheld > 1)} of this feature"
        pairs.append(("Withheld", f"{words}. A placeholder stands where each would be."))
    facts = Facts([(label, line(value)) for label, value in pairs])
    return Section("Document control", [facts, aside(HOW_TO_READ)])


def _extent_of_signatures(edition: Edition, body: Sequence[Section]) -> str:
    signed = signed_items(edition)
    unsigned: list[str] = []
    partly: list[str] = []
    for number, section in enumerate(body, FIRST_NUMBER):
        if (items := section.items) - signed:
            (partly if items & signed else unsigned).append(f"{number} ({section.title})")
    sentences = [
        f"{opening} section{'s' * (len(found) > 1)} {get_text_list(list(found), 'and')}."
        for opening, found in (("No signature covers", unsigned), ("Signatures cover only part of", partly))
        if found
    ]
    return " ".join(sentences) or "A signature covers every item in this document."


def _signoff(outline: Outline, edition: Edition, body: Sequence[Section]) -> Section:
    needed = needed_signoffs(edition, with_specs=outline.needs_spec_reviews)
    shown = [signoff for signoff in edition.signoffs.all if signoff.history or signoff in needed]
    if not outline.needs_spec_reviews:
        # A spec's later sign-offs are about parts that this document does not print.
        shown = [signoff for signoff in shown if not signoff.subject or signoff.kind.name == PM_REVIEW]
    blocks: list[Block] = [*alarms(edition)]
    if not outline.why_draft(edition):
        signed = signed_items(edition)
        limits = "Owners, priorities, validation and classification can change without a new signature."
        blocks.append(line(_extent_of_signatures(edition, body), limits))
        blocks += _unsigned_parts(edition, body, signed)
    log = Section("The signed log", log_facts(edition))
    return Section("Sign-off", blocks, [*signoff_sections(edition, shown), log])


def _unsigned_parts(edition: Edition, body: Sequence[Section], signed: frozenset[int]) -> list[Block]:
    """Names the items that a section signed in part leaves uncovered."""
    lines: list[Block] = []
    for number, section in enumerate(body, FIRST_NUMBER):
        items = section.items
        if items & signed and (rest := [edition.graph[item] for item in sorted(items - signed)]):
            lines.append(line(f"Not signed in section {number}: {', '.join(node.ref for node in rest)}"))
    return lines

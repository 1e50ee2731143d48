"""A document's change history: each signed version, why it was made, and how it differs from the last."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import Truncator, get_text_list

from disco.common.errors import Refused
from disco.common.markdown import plain_line
from disco.documents.blocks import Style
from disco.documents.words import changes_between
from disco.exporters.documents.dates import moved_dates
from disco.exporters.documents.details import key_in, label_of, usual_scope
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.model import Block, Cell, Prose, Section, Table, aside, line
from disco.hooks import item_kinds, signoff_kinds
from disco.items.graph import Graph, Node
from disco.items.kinds import is_only_a_place, own_words
from disco.items.state import COVERS
from disco.items.withholding import PLACEHOLDER, withhold
from disco.signoff.display.changes import ADDED, CHANGED, Comparison, ItemChange, compare_signoffs
from disco.signoff.ledger import PASSED, Key, Review, Round
from disco.signoff.loading import StoredPast
from disco.signoff.snapshots import load_frozen, overlaid
from disco.signoff.status import Signoff, is_part_of_a_version

MOST_LINES = 12
LONGEST_QUOTE = 140
# Words on either side of a change.
CONTEXT = 3
# With more changes than this, a text is quoted whole.
MOST_EDITS = 3
LEFT_FOR_LATER = " is left for a later release."


@dataclass(frozen=True)
class Version:
    review: Review
    # The rounds that renewed a sign-off, each after the one that it replaced.
    renewed: Sequence[tuple[Round, Round]]
    first_signed: Sequence[Round]


def day_of(review: Review) -> str:
    return date_format(timezone.localdate(review.signatures[-1].at), "j M Y")


def signed_version(edition: Edition, signoffs: Sequence[Signoff]) -> tuple[str, Review] | None:
    """The name of the version in force, and the review that completed it."""
    rounds = (each.passed for each in signoffs if each.passed and is_part_of_a_version(each.passed))
    review = max((asked.review for asked in rounds), key=lambda review: review.closed_in, default=None)
    if review is None:
        return None
    versions = _versions(edition, {signoff.key for signoff in signoffs})
    return _name(sum(each.review.closed_in < review.closed_in for each in versions)), review


def _name(earlier: int) -> str:
    """No bare number, as the hand-off and the API number a version by its entry in the log."""
    return f"Amendment {earlier}" if earlier else "Original"


def change_history(
    edition: Edition, signoffs: Sequence[Signoff], *, prints: Callable[[Node], bool]
) -> Section:
    """Empty until something signed has been changed and signed again, or a date has moved since."""
    versions = _versions(edition, {signoff.key for signoff in signoffs})
    times = [each.at for version in versions for asked in version.first_signed for each in asked.signatures]
    moves = [moved_dates(edition, min(times))] if times else []
    if not any(version.renewed for version in versions):
        return Section("Change history", sections=moves)
    rows: list[list[Cell]] = []
    for earlier, version in enumerate(versions):
        rounds = [*version.first_signed, *(new for _, new in version.renewed)]
        names = dict.fromkeys(signature.name for asked in rounds for signature in asked.signatures)
        name = [line(_name(earlier)), aside(f"Log entry {version.review.closed_in}")]
        rows.append(
            [name, [line(day_of(version.review))], list(_what(edition, version, prints)), [*map(line, names)]]
        )
    return Section("Change history", [Table(["Version", "Date", "What changed", "Signed by"], rows)], moves)


def _versions(edition: Edition, keys: set[Key]) -> list[Version]:
    """Sign-offs that were first given one after another count as one version."""
    versions: list[Version] = []
    before: dict[Key, Round] = {}
    passed = (review for review in edition.signoffs.ledger.reviews.values() if review.outcome == PASSED)
    for review in sorted(passed, key=lambda review: review.closed_in):
        rounds = [each for each in review.rounds if each.key in keys and is_part_of_a_version(each)]
        renewed = [(before[each.key], each) for each in rounds if each.key in before]
        first = [each for each in rounds if each.key not in before]
        if first and not renewed and versions and not versions[-1].renewed:
            first = [*versions.pop().first_signed, *first]
        if rounds:
            versions.append(Version(review, renewed, first))
        before.update((each.key, each) for each in rounds)
    return versions


def _what(edition: Edition, version: Version, prints: Callable[[Node], bool]) -> Iterator[Block]:
    if version.renewed:
        asked = version.review.first
        if reason := asked.texts.get("message"):
            yield line(PLACEHOLDER) if edition.withholds(asked) else Prose(reason)
        comparison = _comparison(edition, version)
        if comparison is None:
            yield aside("The stored revisions do not match the log, so the difference cannot be shown.")
        else:
            facts = {fact for asked in version.review.rounds for fact in asked.facts}
            lines = list(dict.fromkeys(_differences(edition, comparison, facts, prints)))
            yield from map(aside, lines[:MOST_LINES] or ["Nothing that this document prints."])
            if more := len(lines[MOST_LINES:]):
                yield aside(f"And {more:,} more.")
    if labels := [edition.signoffs.get(*asked.key).label for asked in version.first_signed]:
        yield line(f"First signed: {get_text_list(list(labels), 'and')}.")
    if any(asked.voided for asked in (*version.first_signed, *(new for _, new in version.renewed))):
        yield aside("A later verdict voided it, or part of it.")


def _comparison(edition: Edition, version: Version) -> Comparison | None:
    """Kept with today's graph, which any classification replaces."""
    kept, past = edition.signoffs.graph.derived, edition.signoffs.past
    key = (_comparison, edition.includes_classified, *(new.uid for _, new in version.renewed))
    if key not in kept and isinstance(past, StoredPast):
        with suppress(Refused):
            olds = [load_frozen(past.space, old) for old, _ in version.renewed]
            news = [load_frozen(past.space, new) for _, new in version.renewed]
            kinds = (signoff_kinds[new.kind] for _, new in version.renewed)
            sides = [(kind, old[1], new[1]) for kind, old, new in zip(kinds, olds, news, strict=True)]
            shown = [_fit_to_print(edition, [graph for graph, _ in side]) for side in (olds, news)]
            kept[key] = compare_signoffs(sides, old_shown=shown[0], new_shown=shown[1])
    return kept.get(key)


def _fit_to_print(edition: Edition, graphs: Sequence[Graph]) -> Graph:
    graph = overlaid(graphs[0], graphs[1:])
    return graph if edition.includes_classified else withhold(graph)


def _differences(
    edition: Edition, comparison: Comparison, facts: set[str], prints: Callable[[Node], bool]
) -> Iterator[str]:
    scope = usual_scope(edition)
    for change, along in comparison.grouped:
        if prints(node := change.node):
            is_answer = item_kinds[node.kind].display.headed_by or node.kind == "brief"
            name = item_kinds[node.kind].label if is_answer else key_in(node, scope).text
            more = [key_in(each.node, scope).text for each in along if prints(each.node)]
            # A task goes with the requirements that it covers.
            covered = edition.graph.targets(node, COVERS) if node.kind == "task" else []
            is_later = all(each.ref + LEFT_FOR_LATER in facts for each in covered or [node])
            words = _said(comparison, change, name, is_later=is_later)
            yield words + (f" With it: {', '.join(more)}." if more else "")
    texts = [change for change in comparison.passages if prints(change.node)]
    yield from filter(None, (_said_of_text(comparison, change) for change in texts))
    for other in comparison.others:
        # Such as a new link. It is left out if it names what this document does not print.
        named = (comparison.new_shown[item] for _, _, item in comparison.new_shown.mentions(other))
        if all(map(prints, named)):
            yield other


def _said(comparison: Comparison, change: ItemChange, name: str, *, is_later: bool) -> str:
    node = change.node
    if change.what != CHANGED:
        what = "Added" if change.what == ADDED else "Moved to a later release" if is_later else "Removed"
        return f"{what}: {name}, {_quoted(node.label)}." if node.label else f"{what}: {name}."
    old, kind = comparison.old_shown[node.id], item_kinds[node.kind]
    if old.withheld or node.withheld:
        return f"{name} changed. {PLACEHOLDER}"
    before, after = kind.signed_content(old.values), kind.signed_content(node.values)
    edits = [
        ("" if field in ("title", "text") else f"{label_of(node.kind, field)} ")
        + _edit(*(plain_line(kind.show(field, side.get(field), {}), inline=True) for side in (before, after)))
        for field in kind.defaults
        if before.get(field) != after.get(field)
    ]
    return f"{name}: {'; '.join(edits) or f'was {old.ref}'}."


def _said_of_text(comparison: Comparison, change: ItemChange) -> str:
    node = change.node
    old = comparison.old_shown.get(node.id) if change.what == CHANGED else None
    if node.withheld or (old and old.withheld):
        return "" if is_only_a_place(node) else f"Some text changed. {PLACEHOLDER}"
    words = own_words(node.text)
    if old is None:
        is_said = words and not is_only_a_place(node) and node.get("style") != Style.HEADING
        return f"{'Added' if change.what == ADDED else 'Removed'}: {_quoted(words)}." if is_said else ""
    if is_only_a_place(old) != is_only_a_place(node):
        # Tracking changes no words.
        return ""
    was = own_words(old.text)
    return "Some text was moved or restyled." if was == words else f"Text: {_edit(was, words)}."


def _quoted(words: str) -> str:
    return f"“{Truncator(words).chars(LONGEST_QUOTE).rstrip('.')}”"


def _edit(old: str, new: str) -> str:
    """Each stretch that differs, with the words around it."""
    if not (old and new):
        return f"is now {_quoted(new)}" if new else f"was {_quoted(old)}, and is now empty"
    edits = changes_between(old, new)
    if not 0 < len(edits) <= MOST_EDITS:
        return f"{_quoted(old)} became {_quoted(new)}" if edits else "its formatting changed"
    said = []
    for start, end, words in edits:
        left, right = " ".join(old[:start].split(" ")[-CONTEXT:]), " ".join(old[end:].split(" ")[:CONTEXT])
        said.append(f"{_quoted(left + old[start:end] + right)} became {_quoted(left + words + right)}")
    return ", and ".join(said)

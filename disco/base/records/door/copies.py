"""An item that repeats another's words is as classified as that one, now and when that one is raised."""

from collections.abc import Callable, Collection, Iterable, Iterator

from disco.base.records.door.bench import Bench, Draft
from disco.base.records.door.placing import classify
from disco.base.records.models import Link
from disco.base.records.state import State
from disco.base.records.vocabulary import CLASSIFIED, LINK_TYPES, secrecy

QUOTING = [name for name, link in LINK_TYPES.items() if link.quotes]
# For copies that no quoting link marks. Each takes the ids of raised items, and pairs them with the ids of
# their copies in the same space. Higher layers add theirs in `ready()`.
copy_finders: list[Callable[[Collection[int]], Iterable[tuple[int, int]]]] = []


def classify_copies(bench: Bench) -> None:
    while True:
        raised = {draft.id for draft in bench.drafts.values() if _was_raised(draft)}
        if raised:
            links = Link.objects.filter(target_id__in=raised, type__in=QUOTING)
            bench.load(links.values_list("source_id", flat=True))
        lagging = [*_lagging(bench, raised), *_lagging_copies(bench, raised)]
        if not lagging:
            return
        for draft, classification in lagging:
            classify(bench, draft, max(classification, draft.after.classification, key=secrecy))


def _lagging(bench: Bench, raised: set[int]) -> Iterator[tuple[Draft, str]]:
    """An old link to an unchanged item is left alone, so that a person can lower what they have reworded."""
    for draft in list(bench.drafts.values()):
        quoted = _quoted(draft.after)
        for target in (quoted - _quoted(draft.before)) | (quoted & raised):
            needed = bench.get(target).after.classification
            if needed in CLASSIFIED and secrecy(needed) > secrecy(draft.after.classification):
                yield draft, needed


def _lagging_copies(bench: Bench, raised: set[int]) -> Iterator[tuple[Draft, str]]:
    stored = {item_id for item_id in raised if bench.drafts[item_id].before}
    pairs = [pair for find in copy_finders for pair in find(stored)] if stored else []
    bench.load(copy for _, copy in pairs)
    for original, copy in pairs:
        repeated, draft = bench.get(original).after, bench.get(copy)
        if secrecy(repeated.classification) > secrecy(draft.after.classification):
            draft.note = draft.note or f"It repeats {repeated.ref}"
            yield draft, repeated.classification


def _was_raised(draft: Draft) -> bool:
    now = draft.after.classification
    return now in CLASSIFIED and (draft.before is None or secrecy(now) > secrecy(draft.before.classification))


def _quoted(state: State | None) -> set[int]:
    return {target for name in QUOTING for target in state.links.get(name, ())} if state else set()

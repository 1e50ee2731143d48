"""Finds the stored item that each item of a file is, by its anchor or else by its words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from disco.hooks import item_kinds
from disco.importers.existing import ExistingItem, ExistingItems
from disco.importers.pairing import alike
from disco.importers.reading import Found, Reading
from disco.items.state import Values

# Where a reading has several specs, this joins an anchor to the name of its spec's folder.
SCOPE = "@@"


def match(reading: Reading, existing: ExistingItems) -> dict[Found, ExistingItem]:
    """Pairs what was found with the items that the document's earlier version became.

    An item that a block of that version shows is left out, as it goes with its block.
    """
    stored, source = existing.items.values(), existing.source
    shown = {block.item for blocks in existing.earlier.documents.values() for block in blocks}
    fixed = {_slot(one.state.kind, one.state.values): one for one in stored if _is_fixed(one)}
    earlier = {
        one.state.provenance.anchor: one
        for one in stored
        if source and one.state.provenance.source == source and not _is_fixed(one) and one.id not in shown
    }
    _keep_scopes(reading, earlier)
    pairs: dict[Found, ExistingItem] = {}
    unpaired: dict[tuple[str, str], list[Found]] = defaultdict(list)
    for found in reading.items:
        pool, name = (fixed, _slot(found.kind, found.values)) if found.is_fixed else (earlier, found.anchor)
        if name in pool:
            pairs[found] = pool.pop(name)
        elif not found.key:
            unpaired[found.kind, _scope(found.anchor)].append(found)
    unkeyed: dict[tuple[str, str], list[ExistingItem]] = defaultdict(list)
    for anchor, one in earlier.items():
        if "~" in anchor:
            unkeyed[one.state.kind, _scope(anchor)].append(one)
    for sort, group in unpaired.items():
        left = unkeyed[sort]
        alike = reworded(
            [found.values for found in group], [existing.base_of(one) or one.state.values for one in left]
        )
        pairs.update((group[at], left[other]) for at, other in alike)
    return pairs


def _scope(anchor: str) -> str:
    return "".join(anchor.partition(SCOPE)[1:])


def _keep_scopes(reading: Reading, earlier: dict[str, ExistingItem]) -> None:
    """Recognises a spec whose folder was renamed, by its title or by its being the only one."""
    stored = {
        _scope(anchor): one.state.values["title"]
        for anchor, one in earlier.items()
        if one.state.kind == "spec"
    }
    found = {_scope(spec.anchor): spec.values.get("title") for spec in reading.of("spec")}
    gone = {title: scope for scope, title in stored.items() if scope not in found}
    renamed = {
        scope: gone.pop(title) for scope, title in found.items() if scope not in stored and title in gone
    }
    if len(stored) == len(found) == 1:
        renamed = dict(zip(found, stored, strict=True))
    for item in reading.items:
        if (scope := _scope(item.anchor)) and scope in renamed:
            item.anchor = item.anchor.removesuffix(scope) + renamed[scope]


def _is_fixed(stored: ExistingItem) -> bool:
    return item_kinds[stored.state.kind].tree.is_fixed(stored.state.parent)


def _slot(kind: str, values: Values) -> str:
    return f"{kind}:{values.get(item_kinds[kind].display.headed_by, '')}"


def reworded(group: Sequence[Values], left: Sequence[Values]) -> Iterator[tuple[int, int]]:
    """Yields the positions of pairs with similar words, so that an edited item with no key is not doubled."""
    new, old = (
        [f"{each.get('title', '')} {each.get('text', '')}" for each in side] for side in (group, left)
    )
    return alike(new, old)

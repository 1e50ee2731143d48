"""How one outline differs from another, block by block."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from disco.documents.outline import Entry, Outline
from disco.documents.suggestions import plain_text
from disco.documents.words import hunks


@dataclass(frozen=True)
class Pair:
    """A block as it was and as it became. One that was added has no `old`, and a removed one no `new`."""

    old: Entry | None
    new: Entry | None
    is_moved: bool = False

    @property
    def entry(self) -> Entry:
        found = self.new or self.old
        assert found is not None
        return found

    @property
    def changes(self) -> list[str]:
        """What happened to it, in a word or three each."""
        old, new = self.old, self.new
        if not (old and new):
            return ["Added" if new else "Removed"]
        found = ["Moved"] * self.is_moved
        if old.block != new.block and not (old.is_withheld or new.is_withheld):
            found.append("Formatted" if plain_text(old.block) == plain_text(new.block) else "Reworded")
        if (old.item and old.item.id) != (new.item and new.item.id):
            found.append(f"Tracked as {new.item.key}" if new.item else "No longer tracked")
        return found


def counterparts(old: Outline, new: Outline) -> dict[str, Entry]:
    """Each old block's new self, by its id. An item whose place was stored meanwhile may have another id."""
    found = {entry.id: same for entry in old if (same := new.get(entry.id))}
    free = {_likeness(entry): entry for entry in new if entry.id not in old.positions}
    for entry in old:
        if entry.id not in found and (same := free.pop(_likeness(entry), None)):
            found[entry.id] = same
    return found


def _likeness(entry: Entry) -> object:
    if entry.item:
        return entry.item.id
    return entry.id if entry.is_withheld or not entry.block.text else replace(entry.block, start=0)


def compare(old: Outline, new: Outline) -> Iterator[Pair]:
    """The new document's blocks, with the removed ones where they stood."""
    later = counterparts(old, new)
    earlier = {later[entry.id].id: entry for entry in old if entry.id in later}
    in_new_order = [entry.id for entry in new if entry.id in earlier]
    moved = {
        block_id
        for hunk in hunks(list(earlier), in_new_order)
        for block_id in in_new_order[hunk.new_start : hunk.new_end]
    }
    removed: dict[str | None, list[Pair]] = defaultdict(list)
    above = None
    for entry in old:
        if entry.id not in later:
            removed[above].append(Pair(entry, None))
        elif later[entry.id].id not in moved:
            above = later[entry.id].id
    yield from removed[None]
    for entry in new:
        yield Pair(earlier.get(entry.id), entry, entry.id in moved)
        yield from removed.get(entry.id, ())

"""Finds what was edited in a downloaded document, and makes the same edits to the blocks that it showed."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from disco.documents.blocks import Block, Style, read_markdown, with_runs_joined, write_markdown
from disco.documents.html import is_group
from disco.documents.outline import Entry
from disco.importers.downloads.original import Original
from disco.importers.merge import merge_words
from disco.importers.pairing import Unit, in_order, pair_blocks
from disco.importers.reading import Reading
from disco.importers.regrouping import parts_of


@dataclass(eq=False)
class Line:
    """A block with the runs that go on in its line, and what each file has for it. A group has several."""

    entries: list[Entry]
    before: list[Block] = field(default_factory=list)
    after: list[Block] = field(default_factory=list)

    @property
    def printed(self) -> list[Block]:
        first = self.entries[0]
        if first.is_withheld:
            return [replace(first.block, text=f"Withheld ({first.classification})")]
        blocks = with_runs_joined(entry.block for entry in self.entries)
        return [part for each in blocks for part in (parts_of(each) if is_group(each) else [each])]

    @property
    def is_withheld(self) -> bool:
        return any(entry.is_withheld for entry in self.entries)

    @property
    def is_edited(self) -> bool:
        return self.before != self.after


class Comparison:
    def __init__(self, original: Original, reading: Reading) -> None:
        self.lines = _lines(original.download.entries)
        # Words that were changed where the document has no block to take them.
        added = set(original.reading.added_by_disco)
        self.unplaced = [each for each in reading.added_by_disco if each not in added]
        before, after = _blocks(original.reading), _blocks(reading)
        owners = self._owners(before, skipped=0 if original.download.has_own_title else 1)
        # By a heading's level in the file, its level in the document.
        self._levels = {
            before[at].depth: line.entries[0].block.depth
            for at, line in owners.items()
            if before[at].style == line.entries[0].block.style == Style.HEADING
        }
        pairs = pair_blocks(list(map(Unit, after)), list(map(Unit, before)))
        # The edited file in its order: the document's lines, and new blocks.
        self.order: list[Line | Block] = []
        known = sorted(pairs)
        for at, block in enumerate(after):
            if at not in pairs:
                below = bisect(known, at)
                self._add(block, owners.get(pairs[known[below]]) if below < len(known) else None)
            elif line := owners.get(pairs[at]):
                self.order += [] if line.after else [line]
                line.after.append(block)
            elif block != before[pairs[at]]:
                self.unplaced.append(block.text)

    def _owners(self, before: Sequence[Block], skipped: int) -> dict[int, Line]:
        printed = [(line, block) for line in self.lines for block in line.printed]
        pairs = pair_blocks(list(map(Unit, before[skipped:])), [Unit(block) for _, block in printed])
        owners = {at + skipped: printed[other][0] for at, other in in_order(pairs.items())}
        for at, line in owners.items():
            line.before.append(before[at])
        return owners

    def _add(self, block: Block, following: Line | None) -> None:
        if following and self.order and self.order[-1] is following:
            # It stands inside a group.
            following.after.append(block)
        else:
            self.order.append(self._at_its_level(block))

    def _at_its_level(self, block: Block) -> Block:
        if block.style != Style.HEADING or not self._levels:
            return block
        nearest = min(self._levels, key=lambda level: abs(level - block.depth))
        return replace(block, depth=min(max(self._levels[nearest] + block.depth - nearest, 1), 6))

    def blocks(self) -> Iterator[tuple[Entry | None, Block]]:
        """The document with the edits made. A new block has no entry, and a removed one is left out."""
        # What the format could not show was not removed, and stays after the line above it.
        unshown: dict[Line | None, list[Entry]] = {}
        above = None
        for line in self.lines:
            if line.after:
                above = line
            elif not line.before or line.is_withheld or not line.entries[0].nodes:
                unshown.setdefault(above, []).extend(line.entries)
        yield from ((entry, entry.block) for entry in unshown.get(None, ()))
        for each in self.order:
            if isinstance(each, Block):
                yield None, each
                continue
            yield from self._edited(each)
            yield from ((entry, entry.block) for entry in unshown.get(each, ()))

    def _edited(self, line: Line) -> Iterator[tuple[Entry, Block]]:
        blocks = [entry.block for entry in line.entries]
        if line.is_edited and line.is_withheld:
            self.unplaced += (block.text for block in line.after)
        elif line.is_edited:
            is_whole = is_group(blocks[0]) or len(line.before) > 1
            before, after = (
                write_markdown(map(self._at_its_level, side)).strip() if is_whole else side[0].text
                for side in (line.before, line.after)
            )
            merged = merge_words(before, after, [block.text for block in blocks])
            texts = merged.taken or merged.kept
            if not is_whole and replace(line.before[0], text="") != replace(line.after[0], text=""):
                blocks[0] = self._at_its_level(line.after[0])
            blocks = [replace(block, text=text) for block, text in zip(blocks, texts, strict=True)]
        for entry, block in zip(line.entries, blocks, strict=True):
            if block.text or not entry.block.text:
                yield entry, block


def _blocks(reading: Reading) -> list[Block]:
    return [replace(block, line=0) for block in read_markdown(reading.text)]


def _lines(entries: Sequence[Entry]) -> list[Line]:
    lines: list[Line] = []
    for entry in entries:
        if lines and entry.block.style == Style.RUN:
            lines[-1].entries.append(entry)
        else:
            lines.append(Line([entry]))
    return lines

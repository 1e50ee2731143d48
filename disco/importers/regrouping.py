"""Cuts and joins a file's blocks as people have done in Disco, so that like is compared with like.

Tracking a heading makes one block of it and its body, and untracking takes that apart again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from disco.documents.blocks import Block, Style, read_markdown, write_markdown
from disco.documents.outline import Entry, section_end
from disco.importers.earlier import EarlierBlock
from disco.importers.reading import FoundBlock


def parts_of(group: Block) -> list[Block]:
    return [
        replace(part, depth=part.depth + group.depth * (part.style != Style.HEADING), line=group.line)
        for part in read_markdown(group.text)
    ] or [group]


def regrouped(
    found: Sequence[FoundBlock],
    earlier: Sequence[EarlierBlock],
    pairs: Mapping[int, int],
    entries: Mapping[str, Entry],
) -> tuple[dict[FoundBlock, list[FoundBlock]], list[EarlierBlock]]:
    """Returns the blocks that stand for each of the file's, and the earlier version cut in the same way."""
    new = {each: [each] for each in found}
    old = [[each] for each in earlier]
    now = {other: at for at, other in pairs.items()}
    new_blocks, old_blocks = [each.block for each in found], [each.block for each in earlier]
    for other, was in enumerate(earlier):
        entry, at = entries.get(was.id), now.get(other)
        if entry is None or at is None or not was.has_place:
            continue
        head, is_group = found[at], entry.block.style == Style.GROUP
        if was.block.style == Style.GROUP and not is_group:
            first, *rest = parts_of(was.block)
            old[other] = [replace(was, block=first), *(EarlierBlock("", part) for part in rest)]
            if head.block.style == Style.GROUP:
                first, *rest = parts_of(head.block)
                new[head] = [FoundBlock(part) for part in (first, *rest)]
        elif was.block.style == Style.HEADING and is_group:
            under = range(other + 1, section_end(old_blocks, other))
            end = next((to for to in under if earlier[to].id in entries or earlier[to].item), under.stop)
            old[other:end] = [
                [replace(was, block=_joined(old_blocks[other:end]))],
                *([] for _ in range(other + 1, end)),
            ]
            if head.block.style == Style.HEADING:
                under = range(at + 1, section_end(new_blocks, at))
                outside = (to for to in under if found[to].item or not other <= pairs.get(to, other) < end)
                stop = next(outside, under.stop)
                new |= {each: [] for each in found[at:stop]}
                new[head] = [FoundBlock(_joined(new_blocks[at:stop]))]
    return new, [each for group in old for each in group]


def _joined(blocks: Sequence[Block]) -> Block:
    return Block(Style.GROUP, write_markdown(blocks).strip(), line=blocks[0].line)

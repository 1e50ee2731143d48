"""Keeps what a decision record or a toolkit's file says beside its items, as blocks of a document."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from disco.documents.blocks import Block, Style, read_markdown
from disco.importers.convert.conversion import Conversion
from disco.importers.convert.text import tidied

if TYPE_CHECKING:
    from disco.importers.multi_file import MarkdownFile


def leftovers(conversion: Conversion, md_file: "MarkdownFile") -> list[Block]:
    """Returns the blocks that went into no item, under their headings, with the file's own line numbers."""
    lines = tidied(conversion, md_file.lines)
    numbers = [at for at, text in enumerate(lines, 1) for _ in range(text.count("\n") + 1)]
    blocks = [replace(each, line=numbers[each.line - 1]) for each in read_markdown("\n".join(lines))]
    kept = list(_unused(md_file, lines, blocks))
    if not md_file.used:
        is_titled = not kept or kept[0].style == Style.HEADING
        return kept if is_titled else [Block(Style.HEADING, md_file.path.name, 1, line=1), *kept]
    return kept if any(block.style != Style.DIVIDER for block in kept) else []


def _unused(md_file: "MarkdownFile", lines: list[str], blocks: list[Block]) -> Iterator[Block]:
    # The headings and the table's header above, which are kept only if something under them is.
    above: list[Block] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        end = max(following.line if following else len(lines) + 1, block.line + 1)
        own = [at for at in range(block.line, end) if lines[at - 1].strip()]
        free = [at for at in own if at not in md_file.used]
        if block.style != Style.ROW:
            above = [each for each in above if each.style == Style.HEADING]
        if block.style == Style.HEADING:
            above = [each for each in above if each.depth < block.depth]
        if md_file.used and _is_frame(block, following):
            above += [block] * (block.style != Style.DIVIDER and (block.depth != 1 or bool(free)))
            continue
        if block.style == Style.CODE:
            parts = [block] * (block.line not in md_file.copied)
        elif free == own:
            parts = [block]
        else:
            rest = read_markdown("\n".join(lines[at - 1].strip() for at in free))
            parts = [replace(each, line=free[0]) for each in rest]
        if parts:
            yield from (*above, *parts)
            above = []


def _is_frame(block: Block, following: Block | None) -> bool:
    """Whether a block only heads or parts the others. A heading with nothing under it stands for itself."""
    if block.style == Style.HEADING:
        return following is not None and (following.style != Style.HEADING or following.depth > block.depth)
    has_rows = following is not None and following.style == Style.ROW
    return block.style == Style.DIVIDER or (block.style == Style.TABLE and has_rows)

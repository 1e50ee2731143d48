"""Finds the headings and lists that an author typed, in a document that has no styles for them."""

import re
from dataclasses import replace

from disco.documents.blocks import Block, Style
from disco.importers.outline import BULLET, mark_headings
from discovery.tracking.topics import is_section_name

TYPED_NUMBER = re.compile(r"(\d{1,3})[.)] +")


def with_typed_structure(blocks: list[Block]) -> list[Block]:
    if sum(block.style == Style.HEADING for block in blocks) < 2:
        blocks = _with_headings(blocks)
    return [part for block in blocks for part in _as_list(block)]


def _with_headings(blocks: list[Block]) -> list[Block]:
    lines = [line for block in blocks for line in (_as_line(block), "")]
    marked = mark_headings(lines, is_section_name)
    return [
        block if line == new else Block(Style.HEADING, line.replace("**", ""), new.index(" "))
        for block, line, new in zip(blocks, lines[::2], marked[::2], strict=True)
    ]


def _as_line(block: Block) -> str:
    if block.style == Style.PARAGRAPH and not block.depth and "\n" not in block.text:
        return re.sub("</?u>", "**", block.text).replace("****", "**")
    # Word makes a list of bold headings that are numbered.
    is_bold = re.fullmatch(r"\*\*[^*\n]+\*\*", block.text)
    return (
        block.text if is_bold and block.style == Style.NUMBER and block.start and not block.depth else "- x"
    )


def _as_list(block: Block) -> list[Block]:
    """Makes a list entry of each line that starts with a typed bullet or number."""
    if block.style != Style.PARAGRAPH:
        return [block]
    parts: list[Block] = []
    for line in block.text.split("\n"):
        typed = BULLET.sub(lambda found: "  - " if found[2] else "- ", re.sub(r"^\\\* ", "- ", line))
        if typed.lstrip().startswith("- "):
            parts.append(Block(Style.BULLET, typed.lstrip()[2:], block.depth + typed.startswith(" ")))
        elif number := TYPED_NUMBER.match(line):
            parts.append(Block(Style.NUMBER, line[number.end() :], block.depth, int(number[1])))
        elif parts:
            parts[-1] = replace(parts[-1], text=f"{parts[-1].text}\n{line}")
        else:
            parts.append(replace(block, text=line))
    return parts

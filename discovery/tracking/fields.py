"""Finds which of a block's words are which field of the item that it is tracked as."""

import re
from collections.abc import Iterator
from itertools import pairwise

from disco.documents.blocks import HEADING, PIPE, Block, Style
from disco.documents.layout import Span
from disco.documents.sections import Section
from disco.hooks import item_kinds

NAMED = re.compile(r"\*\*([^*\n]+?):?\*\*(?::| [-–—])?\s+(.+)", re.DOTALL)


def read_fields(section: Section, block: Block, header: Block | None) -> list[Span]:
    """Always gives words for the fields that the kind requires."""
    kind, text = item_kinds[section.kind], block.text
    main = "title" if kind.title and kind.title.required else "text"
    if block.style == Style.ROW:
        start, end = max(_cells(text), key=lambda cell: cell[1] - cell[0])
        return [Span(main, start, end)]
    if kind.title and (named := NAMED.fullmatch(text)):
        return [Span("title", *named.span(1)), Span("text", *named.span(2))]
    if block.style == Style.GROUP and (heading := HEADING.match(text)):
        body = Span("text", heading.end(), len(text))
        return [Span("title", *heading.span(2)), body] if kind.title else [body]
    return [Span(main, 0, len(text))]


def _cells(row: str) -> Iterator[tuple[int, int]]:
    pipes = list(PIPE.finditer(row))
    return ((left.end(), right.start()) for left, right in pairwise(pipes))

"""Writes pandoc's tree as Markdown.

Pandoc's own writer falls back to HTML for a table with merged cells or lists, and escapes what needs none.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from disco.documents.blocks import (
    DEEPEST,
    LIST_STYLES,
    ONE_PICTURE,
    ROW_STYLES,
    Block,
    Style,
    cells_of,
    fenced,
    row_of,
    write_markdown,
)
from disco.importers.convert.conversion import CONTENTS, Conversion
from disco.importers.convert.headings import with_typed_structure
from disco.importers.convert.inlines import Inlines
from disco.importers.convert.pandoc import Node, Tree
from disco.importers.markdown import LEADER, printable
from discovery.tracking.wording import plain, split_key

BOXES = {"☐": Style.TODO, "☒": Style.DONE, "☑": Style.DONE}
NOT_BOLD = frozenset({"Strong", "Underline"})
LONGEST_COLUMN_NAME = 5

# The blocks in each cell of a table.
Grid = list[list[list[Block]]]


def markdown_of(tree: Tree, conversion: Conversion, *, has_title_apart: bool = False) -> str:
    writer = Writer(tree, conversion)
    blocks = list(writer.blocks(tree.blocks))
    if has_title_apart and (title := tree.meta.get("title")):
        lowered = (replace(b, depth=min(b.depth + 1, 6)) if b.style == Style.HEADING else b for b in blocks)
        blocks = [Block(Style.HEADING, writer.inlines.write(title["c"]), 1), *lowered]
    if has_title_apart:
        at = int("title" in tree.meta)
        blocks[at:at] = _byline(tree, writer)
    for path in tree.included:
        conversion.warn("The document includes other files, which were not read", path)
    return write_markdown([*with_typed_structure(_with_tables_joined(blocks)), *writer.notes()])


def _byline(tree: Tree, writer: "Writer") -> Iterator[Block]:
    """The lines under an AsciiDoc's title, which pandoc sets apart."""
    for name, label in (("author", "Author"), ("version", "Version"), ("date", "Date")):
        said = tree.meta.get(name, {"t": "MetaList", "c": []})
        for each in said["c"] if said["t"] == "MetaList" else [said]:
            if each["t"] in ("MetaInlines", "MetaString"):
                words = each["c"] if each["t"] == "MetaString" else writer.inlines.write(each["c"])
                yield Block(Style.PARAGRAPH, f"{label}: {words}")


class Writer:
    def __init__(self, tree: Tree, conversion: Conversion, *, is_markdown: bool = False) -> None:
        self.conversion = conversion
        self.inlines = Inlines(conversion, tree.picture, is_markdown=is_markdown)

    def blocks(self, nodes: Sequence[Node], depth: int = 0) -> Iterator[Block]:
        for node in nodes:
            yield from self._block(node, min(depth, DEEPEST))

    def notes(self) -> Iterator[Block]:
        if self.inlines.notes:
            yield Block(Style.HEADING, "Footnotes", 2)
        for number, note in enumerate(self.inlines.notes, 1):
            yield Block(Style.PARAGRAPH, f"[note {number}] {_lines(list(self.blocks(note)))}")

    def _block(self, node: Node, depth: int) -> Iterator[Block]:
        match node["t"], node.get("c", []):
            case "Para" | "Plain", inlines:
                yield from self._paragraph(self.inlines.write(inlines), depth)
            case "LineBlock", lines:
                yield from self._paragraph("\n".join(map(self.inlines.write, lines)), depth)
            case "Header", [level, _, inlines] if words := self.inlines.write(inlines, NOT_BOLD):
                is_picture = ONE_PICTURE.fullmatch(words)
                yield (
                    Block(Style.PICTURE, words) if is_picture else Block(Style.HEADING, words, min(level, 6))
                )
            case "CodeBlock", [[_, classes, _], code] if code.strip():
                language = next((each for each in classes if each not in ("code", "sourceCode")), "")
                yield Block(Style.CODE, fenced(printable(code), language.lower()), depth)
            case "RawBlock", [language, code] if code.strip():
                yield Block(Style.CODE, fenced(printable(code), language), depth)
            case "HorizontalRule", _:
                yield Block(Style.DIVIDER, "")
            case "Table", [_, [_, caption], _, [_, head], bodies, [_, foot]]:
                yield from self.blocks(caption)
                rows = [*head, *(row for _, _, top, rest in bodies for row in (*top, *rest)), *foot]
                names_rows = not head and any(columns for _, columns, _, _ in bodies)
                yield from _table(self._grid(rows), names_rows=names_rows)
            case _:
                yield from self._container(node, depth)

    def _container(self, node: Node, depth: int) -> Iterator[Block]:
        match node["t"], node.get("c", []):
            case "BlockQuote", inner:
                yield from map(_quoted, self.blocks(inner, depth))
            case "BulletList", entries:
                for entry in entries:
                    yield from self._entry(entry, Style.BULLET, depth)
            case "OrderedList", [[start, _, _], entries]:
                for at, entry in enumerate(entries):
                    yield from self._entry(entry, Style.NUMBER, depth, 0 if at else max(start, 1))
            case "DefinitionList", entries:
                for term, definitions in entries:
                    yield from self._definition(term, [each for some in definitions for each in some], depth)
            case "Figure", [_, [_, caption], inner]:
                yield from self.blocks([*inner, *caption], depth)
            case "Div", [_, inner]:
                yield from self.blocks(inner, depth)

    def _paragraph(self, text: str, depth: int) -> Iterator[Block]:
        if LEADER.search(text[-30:]) and "\n" not in text:
            self.conversion.warn(CONTENTS)
        elif text:
            yield Block(Style.PICTURE if ONE_PICTURE.fullmatch(text) else Style.PARAGRAPH, text, depth)

    def _entry(self, nodes: Sequence[Node], style: str, depth: int, start: int = 0) -> Iterator[Block]:
        blocks = list(self.blocks(nodes, depth + 1))
        if blocks and blocks[0].style in (Style.PARAGRAPH, Style.PICTURE, Style.QUOTE):
            text = blocks[0].text
            if box := BOXES.get(text[0]):
                style, text = box, text[1:].lstrip()
            blocks[0] = Block(style, text, depth, start)
        yield from blocks

    def _definition(self, term: Sequence[Node], nodes: Sequence[Node], depth: int) -> Iterator[Block]:
        label, blocks = self.inlines.write(term, NOT_BOLD).rstrip(":"), list(self.blocks(nodes, depth))
        first = blocks.pop(0).text if blocks and blocks[0].style == Style.PARAGRAPH else ""
        yield from self._paragraph(f"**{label}:** {first}".strip() if label else first, depth)
        yield from blocks

    def _grid(self, rows: Sequence[Any]) -> Grid:
        """Lays out a table's cells. One that is merged downwards stands in each row that it spans."""
        grid: Grid = []
        # By column: the blocks of a cell above, and the last row that it reaches.
        above: dict[int, tuple[list[Block], int]] = {}
        for number, (_, cells) in enumerate(rows):
            placed = {column: blocks for column, (blocks, last) in above.items() if last >= number}
            column = 0
            for _, _, height, width, nodes in cells:
                while column in placed:
                    column += 1
                self.conversion.budget.spend(width)
                for at in range(column, column + width):
                    placed[at] = list(self.blocks(nodes)) if at == column else []
                    above[at] = placed[at], number + height - 1
            grid.append([placed.get(at, []) for at in range(max(placed, default=-1) + 1)])
            self.conversion.budget.spend(0, sum(len(each.text) for cell in grid[-1] for each in cell))
        return [row for row in grid if any(row)]


def _quoted(block: Block) -> Block:
    return replace(block, style=Style.QUOTE) if block.style == Style.PARAGRAPH else block


def _table(grid: Grid, *, names_rows: bool) -> Iterator[Block]:
    width = max((at + 1 for row in grid for at, cell in enumerate(row) if cell), default=0)
    has_sections = any(each.style == Style.HEADING for row in grid[1:] for cell in row[1:] for each in cell)
    if width < 2 or (len(grid) < 2 and has_sections) or _is_frame(grid):
        yield from (block for row in grid for cell in row for block in cell)
        return
    while len(grid) > 2 and not any(grid[0][1:]) and all(grid[1][:2]):
        # A row that spans the table above its header is a caption.
        yield from grid.pop(0)[0]
    rows = [[_cell(cell) for cell in (row + [[]] * width)[:width]] for row in grid]
    if names_rows or len(rows) < 2 or split_key(rows[0][0])[0]:
        rows.insert(0, [""] * width)
    yield Block(Style.TABLE, row_of(rows[0]))
    yield from (Block(Style.ROW, row_of(row)) for row in rows[1:])


def _is_frame(grid: Grid) -> bool:
    """Tells a table that only lays out a page: one row, with more in it than a line for each cell."""
    return len(grid) == 1 and any(len(cell) > 1 for cell in grid[0]) and not split_key(_lines(grid[0][0]))[0]


def _cell(blocks: list[Block]) -> str:
    return _lines(blocks).replace("\\|", "|").replace("|", "\\|").replace("\n", "<br>")


def _lines(blocks: list[Block]) -> str:
    """Writes blocks where there is room only for lines."""
    lines, number = [], 0
    for block in blocks:
        text = block.text
        if block.style == Style.NUMBER:
            number = block.start or number + 1
            text = f"{number}. {text}"
        elif block.style in LIST_STYLES:
            text = {Style.TODO.value: "☐ ", Style.DONE.value: "☑ "}.get(block.style, "- ") + text
        elif block.style in ROW_STYLES:
            text = "; ".join(filter(None, cells_of(text)))
        elif block.style == Style.CODE:
            text = "\n".join(f"`{line.strip()}`" for line in text.split("\n")[1:-1] if line.strip())
        lines.append(text)
    return "\n".join(filter(None, lines))


def _with_tables_joined(blocks: list[Block]) -> list[Block]:
    """Joins a table that goes on after a page break, with its header repeated or with none."""
    joined: list[Block] = []
    header: list[str] = []
    header_cells: list[str] = []
    for block in blocks:
        if block.style == Style.TABLE:
            cells = [plain(cell) for cell in cells_of(block.text)]
            follows = joined and joined[-1].style in ROW_STYLES and len(cells) == len(header)
            if follows and (cells == header or not any(cells)):
                continue
            if follows and _is_data(cells):
                block = replace(block, style=Style.ROW)
            elif not any(cells) and len(cells) == len(header) and _is_near(joined):
                # Something stands between the two parts, such as "(continued)", so the header is repeated.
                block = replace(block, text=row_of(header_cells))
            elif cells[0].isdecimal() and len(cells) == len(header) and _is_near(joined):
                joined.append(replace(block, text=row_of(header_cells)))
                block = replace(block, style=Style.ROW)
            else:
                header, header_cells = cells, cells_of(block.text)
        joined.append(block)
    return joined


def _is_near(blocks: list[Block]) -> bool:
    return (
        len(blocks) > 1
        and blocks[-2].style == Style.ROW
        and blocks[-1].style in (Style.PARAGRAPH, Style.DIVIDER)
    )


def _is_data(cells: list[str]) -> bool:
    is_long = any(len(cell.split()) > LONGEST_COLUMN_NAME or cell.endswith(".") for cell in cells if cell[4:])
    return is_long or re.fullmatch(r"[\d.]+", cells[0]) is not None

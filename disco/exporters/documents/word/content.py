"""Writes a document's blocks, and people's Markdown, in Word.

Markdown is read from its HTML, so that both files show and link the same things.
"""

from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

from lxml.html import HtmlElement, HTMLParser, fragment_fromstring

from disco.exporters.documents import model
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.html import Markup
from disco.exporters.documents.model import Block, Inline, Width
from disco.exporters.documents.word.xml import (
    BREAK,
    BULLETS,
    PLAIN,
    STARTS_RTL,
    TAB,
    Frame,
    Look,
    Package,
    Paragraph,
    Piece,
    can_link_to,
    cell_frame,
    link_to,
    printable,
    run,
    table,
    takes_lead,
)
from disco.items.kinds import name_of

BLOCKS = ("p", "ul", "ol", "pre", "blockquote", "hr", "table", "div", "h2", "h3", "h4", "h5", "h6")
LIST_STEP = 360
DEEPEST_LEVEL = 8
# A wider table goes on in another one below. Word refuses more than 63 columns.
MOST_COLUMNS = 12
PERCENT = {Width.KEY: 13, Width.NARROW: 14, Width.MEDIUM: 20, Width.WIDE: 32}
SMALLEST_SHARE = 18
LABEL_COLUMN = 2300
# Keys hang in a margin, which is wider where they name their spec.
KEY_LETTER = 105
OWN_KEY, SCOPED_KEY = 10, 16
BOLD = Look(bold=True)


def item_bookmark(item: int | str) -> str:
    return f"item_{item}"


def code_block(text: str, frame: Frame) -> Paragraph:
    return Paragraph(run(text.rstrip("\n")), "CodeBlock", frame.left)


class ProseWriter:
    def __init__(self, package: Package) -> None:
        self._package = package
        # A pasted image arrives as one attribute, which can be longer than the parser's usual limit.
        self._parser = HTMLParser(huge_tree=True)

    def write(self, html: str, frame: Frame) -> list[Piece]:
        return list(self._inside(self.parse(html), frame))

    def parse(self, html: str) -> HtmlElement:
        return fragment_fromstring(f"<div>{printable(html)}</div>", parser=self._parser)

    def _inside(self, parent: Element, frame: Frame, level: int = 0) -> Iterator[Piece]:
        """Writes an element's content: bare words, or blocks, or words and then blocks."""
        loose: list[Element | str] = [parent.text or ""]
        for child in parent:
            if child.tag in BLOCKS:
                yield from self._paragraph(loose, frame)
                yield from self._block(child, frame, level)
                loose = []
            else:
                loose.append(child)
            loose.append(child.tail or "")
        yield from self._paragraph(loose, frame)

    def _paragraph(self, parts: list[Element | str], frame: Frame) -> Iterator[Paragraph]:
        if any(not isinstance(part, str) or part.strip() for part in parts):
            words = "".join(part if isinstance(part, str) else "".join(part.itertext()) for part in parts)
            runs = "".join(self._inline(part, PLAIN, frame) for part in parts)
            yield Paragraph(runs, frame.style, frame.left, is_rtl=bool(STARTS_RTL.match(words)))

    def _block(self, element: Element, frame: Frame, level: int) -> Iterator[Piece]:
        match element.tag:
            case "ul" | "ol":
                yield from self._list(element, frame, min(level, DEEPEST_LEVEL))
            case "pre":
                yield code_block("".join(element.itertext()), frame)
            case "blockquote":
                yield from self._inside(element, replace(frame.indented(LIST_STEP), style="Quote"), level)
            case "hr":
                yield Paragraph("", "Rule", frame.left)
            case "table":
                yield from self._table(element, frame)
            case _:
                yield from self._inside(element, frame, level)

    def _list(self, element: Element, frame: Frame, level: int) -> Iterator[Piece]:
        is_numbered = element.tag == "ol"
        number = self._package.numbered_list(level, int(element.get("start", 1))) if is_numbered else BULLETS
        inner = frame.indented(LIST_STEP)
        for entry in element:
            pieces = list(self._inside(entry, inner, level + 1))
            first = takes_lead(pieces, inner)
            lead = first or Paragraph("", inner.style, inner.left)
            yield replace(lead, hanging=LIST_STEP, entry=(number, level))
            yield from pieces[bool(first) :]

    def _table(self, element: Element, frame: Frame) -> Iterator[Piece]:
        rows = list(element.iter("tr"))
        for start in range(0, len(rows[0]), MOST_COLUMNS):
            shown = [row[start : start + MOST_COLUMNS] for row in rows]
            weights = [_weight(column) for column in zip(*shown, strict=True)]
            widths = [frame.width * weight // sum(weights) for weight in weights]
            cells = (
                [
                    list(self._inside(cell, cell_frame(width, is_head=cell.tag == "th")))
                    for cell, width in zip(row, widths, strict=True)
                ]
                for row in shown
            )
            yield from table(frame, widths, cells, has_head=element.find("thead") is not None)

    def _inline(self, part: Element | str, look: Look, frame: Frame) -> str:
        if isinstance(part, str):
            # In HTML these only lay out the source.
            return run(part.replace("\n", ""), look)
        if part.tag == "br":
            return BREAK
        if part.tag == "img":
            content, description = b64decode(part.attrib["src"].partition(",")[2]), part.attrib["alt"]
            zoom = 0.5 if part.get("class") == "diagram" else 1
            return self._package.picture(content, description, frame.width, zoom) or run(description, look)
        inner, address = _look_inside(part, look), part.get("href", "")
        parts = [part.text or "", *(found for child in part for found in (child, child.tail or ""))]
        runs = "".join(self._inline(found, inner, frame) for found in parts)
        if address and part.get("class") == "key":
            return link_to(item_bookmark(address.rpartition("-")[2]), runs, part.get("title", ""))
        return self._package.hyperlink(address, runs) if can_link_to(address) else runs


def _weight(cells: Iterable[Element]) -> int:
    """A column's share of a table's width, which follows its longest text within bounds."""
    return min(max(12, *(len("".join(cell.itertext())) + 3 for cell in cells)), 45)


def _look_inside(element: Element, look: Look) -> Look:
    style = look.style
    if element.get("class") == "key":
        style = "KeyLink" if element.tag == "a" else "Key"
    elif can_link_to(element.get("href", "")):
        style = "Hyperlink"
    elif element.tag == "code":
        style = "Code"
    return Look(
        style,
        bold=look.bold or element.tag == "strong",
        italic=look.italic or element.tag == "em",
        struck=look.struck or element.tag == "s",
        underlined=look.underlined or element.tag == "u",
        raised=look.raised or element.tag == "sup",
        lowered=look.lowered or element.tag == "sub",
    )


class BlockWriter:
    """Writes the blocks of one file. `homes` are the items that stand in it, which keys can link to."""

    def __init__(self, package: Package, edition: Edition, homes: set[int]) -> None:
        self._package = package
        self._edition = edition
        self._homes = homes
        self._anchored: set[int] = set()
        self._markup = Markup(edition, homes)
        self._prose = ProseWriter(package)
        self._longest_key = SCOPED_KEY if len(edition.current.of("spec")) > 1 else OWN_KEY

    def write(self, blocks: Iterable[Block], frame: Frame) -> list[Piece]:
        return [piece for block in blocks for piece in self._block(block, frame)]

    def _block(self, block: Block, frame: Frame) -> list[Piece]:
        match block:
            case model.Line():
                style = "Aside" if block.is_aside else frame.style
                return [Paragraph(self._inlines(block.parts), style, frame.left)]
            case model.Prose():
                return self._prose.write(self._markup.blocks([block]), frame)
            case model.Verbatim():
                return [code_block(block.text, frame)]
            case model.Notice():
                runs = run(block.title, BOLD) + BREAK + run(block.text)
                return [Paragraph(runs, f"Notice{block.tone.title()}", frame.left)]
            case model.Facts():
                return self._facts(block, frame)
            case model.Labelled():
                return self._labelled(block, frame)
            case model.Table():
                return self._table(block, frame)
            case model.ItemBlock():
                return self._item(block, frame)

    def _facts(self, facts: model.Facts, frame: Frame) -> list[Piece]:
        widths = [LABEL_COLUMN, frame.width - LABEL_COLUMN]
        rows: list[list[list[Piece]]] = [
            [[Paragraph(run(label, Look("Label")), "TableText")], self._block(value, cell_frame(widths[1]))]
            for label, value in facts.pairs
        ]
        return table(frame, widths, rows, has_head=False) if rows else []

    def _labelled(self, block: model.Labelled, frame: Frame) -> list[Piece]:
        label, pieces = run(f"{block.label}: ", Look("Label")), self._block(block.value, frame)
        if (first := takes_lead(pieces, frame)) and not first.is_rtl:
            return [replace(first, runs=label + first.runs), *pieces[1:]]
        return [Paragraph(label, frame.style, frame.left, keeps_with_next=True), *pieces]

    def _table(self, block: model.Table, frame: Frame) -> list[Piece]:
        widths = _widths(block.columns, frame.width)
        head: list[list[Piece]] = [[Paragraph(run(column.label), "TableHeading")] for column in block.columns]
        rows = (
            [self._cell(*parts) for parts in zip(row, block.columns, widths, strict=True)]
            for row in block.rows
        )
        return table(frame, widths, [head, *rows])

    def _cell(self, cell: model.Cell, column: model.Column, width: int) -> list[Piece]:
        frame = cell_frame(width)
        match cell:
            case [model.Line(parts=[model.Key() as key])] if column.width == Width.KEY:
                # Left alone, SPEC-001/FR-3 would wrap at a hyphen.
                return [Paragraph(self._key(replace(key, text=key.text.replace("/", "/\n"))), frame.style)]
        return self.write(cell, frame)

    def _item(self, block: model.ItemBlock, frame: Frame) -> list[Piece]:
        inner = frame.indented((self._longest_key + 1) * KEY_LETTER)
        key, head = self._key(block.key), self._inlines([model.Strong(block.title), *block.badges])
        body: list[Piece] = [Paragraph(head, inner.style, inner.left)] if head else []
        body += self.write(block.blocks, inner)
        first, margin = takes_lead(body, inner), inner.left - frame.left
        if first and margin and not first.is_rtl and len(block.key.text) <= self._longest_key:
            return [replace(first, runs=key + TAB + first.runs, style="Item", hanging=margin), *body[1:]]
        return [Paragraph(key, "Item", frame.left), *body]

    def _inlines(self, parts: Iterable[Inline]) -> str:
        written = [(part, runs) for part in parts if (runs := self._inline(part))]
        return "".join(
            run(" ") + runs if number and part != "," else runs for number, (part, runs) in enumerate(written)
        )

    def _inline(self, part: Inline) -> str:
        match part:
            case str():
                return run(part)
            case model.Key():
                return self._key(part)
            case model.Badge():
                return run(
                    f"\N{NO-BREAK SPACE}{part.text}\N{NO-BREAK SPACE}", Look(f"Badge{part.tone.title()}")
                )
            case model.Strong():
                return run(part.text, BOLD)
            case model.Code():
                return run(part.text, Look("Code"))

    def _key(self, key: model.Key) -> str:
        if key.is_home and key.item not in self._anchored:
            self._anchored.add(key.item)
            return self._package.bookmark(item_bookmark(key.item), run(key.text, Look("Key", bold=True)))
        if key.item not in self._homes:
            return run(key.text, Look("Key"))
        preview = name_of(self._edition.graph[key.item])[:200]
        return link_to(item_bookmark(key.item), run(key.text, Look("KeyLink")), preview)


def _widths(columns: Sequence[model.Column], room: int) -> list[int]:
    fixed = [PERCENT[column.width] for column in columns if column.width in PERCENT]
    share = max((100 - sum(fixed)) / max(len(columns) - len(fixed), 1), SMALLEST_SHARE)
    weights = [PERCENT.get(column.width, share) for column in columns]
    return [int(room * weight / sum(weights)) for weight in weights]

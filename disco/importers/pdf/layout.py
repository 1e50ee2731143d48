"""Turns a PDF's positioned text into Markdown headings, paragraphs, lists and tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from disco.documents.blocks import fenced
from disco.importers.markdown import LEADER, Indenter, as_heading, as_paragraph, as_table, printable
from disco.importers.outline import NUMBERED
from disco.importers.pdf.pages import Span
from discovery.tracking.wording import split_key, split_label

# Going up by more lines than this starts the next column of the page, not the next cell.
TALLEST_CELL = 25

Cell = list[Span]

WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
BROKEN = re.compile(r"(\w+)([-\u2010\xad])$")
UNSPACED = re.compile(r"[\u3000-\u9fff\uff00-\uffef]{2}")
# First halves that keep their hyphen in English.
COMPOUND = {
    "non",
    "self",
    "third",
    "well",
    "cross",
    "real",
    "end",
    "opt",
    "read",
    "built",
    "high",
    "low",
    "e",
}

MARKER = re.compile(r"(?:[•●▪■‣◦○·\ue000-\uf8ff]\s*|(?:[-–*o§]|(\d{1,3}[.)])|\(?[a-z]\)|[a-z]\.)(?:\s+|$))")
SECTION_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3})+\.?")
LARGER = 1.12
LONGEST_HEADING = 120

# Where a block starts, and its Markdown.
Block = tuple[Span, str]


@dataclass
class Row:
    """Cells that stand side by side. A line of running text is a row of one cell."""

    cells: list[Cell]
    # The end of a table's cell, alone at the top of a page.
    is_leftover: bool = False

    @property
    def first(self) -> Span:
        return self.cells[0][0]

    def as_lines(self) -> list[Span]:
        """Joins a row that is no table's: a bullet, a number or a key, and the text that hangs from it."""
        lines: list[Span] = []
        for cell in self.cells:
            if lines and abs(cell[0].y - lines[-1].y) < cell[0].size:
                text = f"{lines[-1].text} {cell[0].text}"
                is_bold = cell[0].is_bold and text[0].isdigit()
                lines[-1:] = [replace(cell[0], text=text, left=lines[-1].left, is_bold=is_bold), *cell[1:]]
            else:
                lines += cell
        return lines


def rows_of(spans: list[Span]) -> list[Row]:
    """Groups text into rows. A PDF has no tables, but it draws their cells one after the other."""
    rows: list[Row] = []
    for span in spans:
        row = rows[-1] if rows else None
        if row and _is_beside(row.cells[-1], span):
            if len(row.cells) == 1:
                _gather_first_cell(rows, span)
            rows[-1].cells.append([span])
        elif row and len(row.cells) > 1 and _is_below(row, span):
            row.cells[-1].append(span)
        else:
            rows.append(Row([[span]]))
    return rows


def _is_beside(cell: Cell, span: Span) -> bool:
    last = cell[-1]
    is_level = -TALLEST_CELL * span.size < span.y - last.y < 0.9 * span.size
    return span.page == last.page and is_level and all(span.left > each.right for each in cell)


def _is_below(row: Row, span: Span) -> bool:
    last = row.cells[-1][-1]
    is_near = span.page == last.page and -span.size < span.y - last.y < 2.2 * span.size
    return is_near and all(span.left > each.right for each in row.cells[-2])


def _gather_first_cell(rows: list[Row], beside: Span) -> None:
    """Joins into one cell the lines that were taken for running text until something stood beside them."""
    while len(rows) > 1 and len(rows[-2].cells) == 1:
        above, top = rows[-2].first, rows[-1].first
        is_tight = 0 < top.y - above.y < 1.6 * top.size and above.size == top.size
        is_wrapped = above.y > beside.y - 0.5 * top.size or abs(top.y - beside.y) > 0.2 * top.size
        # A cell that is centred on its row reaches as far above its neighbour as below it.
        is_centred = abs(above.y + rows[-1].cells[0][-1].y - 2 * beside.y) < 0.5 * top.size
        if not (
            is_tight
            and (is_wrapped or (is_centred and abs(above.left - top.left) < 1))
            and above.page == top.page
            and above.right < beside.left
        ):
            return
        rows[-2:] = [Row([[above, *rows[-1].cells[0]]])]


def in_columns(rows: list[Row]) -> list[list[Cell]]:
    """Puts each cell under the cell of the fullest row that it overlaps most, since empty ones are absent."""
    columns = [_extent(cell) for cell in max(rows, key=lambda row: len(row.cells)).cells]
    table = []
    for row in rows:
        placed: list[Cell] = [[] for _ in columns]
        for at, cell in enumerate(row.cells):
            left, right = _extent(cell)
            overlaps = [min(right, end) - max(left, start) for start, end in columns]
            placed[at if len(row.cells) == len(columns) else overlaps.index(max(overlaps))] += cell
        table.append(placed)
    return table


def _extent(cell: Cell) -> tuple[float, float]:
    return min(span.left for span in cell), max(span.right for span in cell)


class Joiner:
    """Joins lines that the page's width broke.

    The document's other words tell "require-ment" from "front-desk".
    """

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: set[str] = set()
        halves, head = [], ""
        for line in lines:
            broken = BROKEN.search(line[-40:])
            words = WORD.findall(line.lower())
            self._words.update(words[bool(head) : len(words) - bool(broken)])
            halves += [(head, words[0])] if head and words else []
            head = broken[1].lower() if broken else ""
        # Word breaks lines only at hyphens that were typed, where LaTeX adds its own.
        typed = sum(f"{head}-{tail}" in self._words for head, tail in halves)
        self._adds_hyphens = sum(head + tail in self._words for head, tail in halves) >= typed

    def join(self, lines: Iterable[str]) -> str:
        parts: list[str] = []
        for line in lines:
            if parts and (broken := BROKEN.search(parts[-1][-40:])):
                parts[-1] = parts[-1][:-1] + "-" * self._keeps_hyphen(broken[1], broken[2], line)
            elif parts and not UNSPACED.fullmatch(parts[-1][-1:] + line[:1]):
                parts.append(" ")
            parts.append(line)
        return "".join(parts)

    def _keeps_hyphen(self, head: str, hyphen: str, line: str) -> bool:
        rest = WORD.match(line)
        if not (rest and line[0].islower() and head.isalpha()):
            return hyphen != "\xad"
        head, tail = head.lower(), rest[0].lower()
        if f"{head}-{tail}" in self._words:
            return True
        if hyphen != "-" or head + tail in self._words:
            return False
        if not self._adds_hyphens:
            return True
        return head in COMPOUND or (len(head) > 3 and {head, tail.partition("-")[0]} <= self._words)


class Layout:
    def __init__(self, spans: list[Span]) -> None:
        self.spans = spans
        sizes: Counter[float] = Counter()
        self._margins: dict[int, float] = defaultdict(float)
        for span in spans:
            sizes[span.size] += len(span.text)
            self._margins[span.page] = max(self._margins[span.page], span.right)
        self.size = sizes.most_common(1)[0][0] or 1
        steps = Counter(
            round((line.y - above.y) / self.size, 1)
            for above, line in pairwise(spans)
            if line.text[:1].islower()
            and line.size == self.size
            and 0.9 < (line.y - above.y) / self.size < 2.6
        )
        # From one line of a paragraph to the next, as a share of the type's size.
        self.leading = steps.most_common(1)[0][0] if steps else 1.25
        large = {round(span.size) for span in spans if self._is_large(span)}
        self._ranks = sorted(large, reverse=True)
        self._joiner = Joiner(span.text for span in spans)
        self._lists = Indenter()

    def blocks(self) -> Iterator[Block]:
        rows = [row for row in rows_of(self.spans) if not LEADER.search(row.as_lines()[-1].text[-30:])]
        # A text file that was printed has the type of code throughout.
        marks_code = 2 * sum(span.is_code for span in self.spans) < len(self.spans)
        waiting: list[Row] = []
        for is_code, group in groupby(rows, key=lambda row: all(line.is_code for line in row.as_lines())):
            run = list(group)
            # One such line may be a long name within a sentence.
            if is_code and marks_code and len(run) > 1:
                yield from self._text(waiting)
                waiting = []
                code = (printable(line.text) for row in run for line in row.as_lines())
                yield run[0].first, fenced("\n".join(code))
            else:
                waiting += run
        yield from self._text(waiting)

    def _text(self, rows: list[Row]) -> Iterator[Block]:
        lines: list[Span] = []
        for is_table, group in groupby(_with_leftovers(rows), key=_is_of_table):
            run = list(group)
            if is_table and len(run) > 1 and not split_key(run[0].first.text)[0]:
                yield from self._prose(lines)
                lines = []
                yield run[0].first, self._table(run)
            else:
                lines += (line for row in run for line in row.as_lines())
        yield from self._prose(lines)

    def _table(self, rows: list[Row]) -> str:
        self._lists.close()
        header, *body = [list(map(self._cell, row)) for row in in_columns(rows)]
        table, page = [header], rows[0].first.page
        for row, cells in zip(rows[1:], body, strict=True):
            if cells == header:
                continue
            # A row that runs over the page has an empty first cell, or the rest of its key.
            goes_on = not cells[0] or (table[-1][0].endswith("-") and len(table[-1][0]) > 1)
            if row.first.page != page and goes_on and len(table) > 1:
                table[-1] = [
                    self._joiner.join(filter(None, pair)) for pair in zip(table[-1], cells, strict=True)
                ]
            else:
                table.append(cells)
            page = row.first.page
        return as_table(table)

    def _cell(self, cell: Cell) -> str:
        items: list[list[str]] = []
        for span in cell:
            if not items or (MARKER.match(span.text) and not items[-1][-1].endswith("-")):
                items.append([])
            items[-1].append(span.text)
        return "\n".join(map(self._joiner.join, items))

    def _prose(self, lines: list[Span]) -> Iterator[Block]:
        starts = [at for at, line in enumerate(lines) if not at or not self._runs_on(lines[at - 1], line)]
        for start, end in pairwise([*starts, len(lines)]):
            first, text = lines[start], self._joiner.join(line.text for line in lines[start:end])
            if level := self._level(first, text):
                self._lists.close()
                yield first, as_heading(level, text)
            elif marker := MARKER.match(text):
                yield first, self._lists.item(first.left // 8, marker[1] or "-", text[marker.end() :])
            else:
                self._lists.close()
                yield first, as_paragraph(text)

    def _runs_on(self, above: Span, line: Span) -> bool:
        has_ended = above.text.endswith((".", ":", "?", "!", "。"))
        key, _, wording = split_key(line.text)
        is_marked = MARKER.match(line.text) and (
            has_ended or not line.text[0].isalnum() or line.left < above.left + 2
        )
        if is_marked or (key and (wording or has_ended)) or abs(above.size - line.size) > 1:
            return False
        if above.is_bold != line.is_bold and not line.text[0].islower() and not above.text.endswith(","):
            return False
        step = (line.y - above.y) / (line.size or 1)
        if line.page != above.page or step < -3:
            return not has_ended and (line.text[0].islower() or self._is_full(above, line))
        if step > self.leading * 1.2:
            return False
        if self._is_large(line):
            return not NUMBERED.fullmatch(line.text)
        is_labelled = has_ended and split_label(line.text)
        return line.text[0].islower() or (self._is_full(above, line) and not is_labelled)

    def _is_full(self, above: Span, line: Span) -> bool:
        """Whether the next word had no room on the line above."""
        word = (len(line.text.partition(" ")[0]) + 2) * (line.right - line.left) / len(line.text)
        return above.right + word * 1.2 > self._margins[above.page]

    def _is_large(self, span: Span) -> bool:
        return span.size > self.size * LARGER and re.search(r"[^\W\d_]{2}", span.text) is not None

    def _level(self, first: Span, text: str) -> int:
        if len(text) > LONGEST_HEADING or text.endswith((".", ",", ";")):
            return 0
        if self._is_large(first):
            return min(self._ranks.index(round(first.size)) + 1, 5)
        if first.is_bold and NUMBERED.fullmatch(text):
            return len(self._ranks) + 1 + (0 if self._ranks else 1 + text.split()[0].strip(".").count("."))
        is_caption = first.is_bold and not MARKER.match(text) and ":" not in text and len(text.split()) < 9
        return 6 if is_caption and first.size >= self.size else 0


def _with_leftovers(rows: list[Row]) -> Iterator[Row]:
    """Marks the end of a cell that runs on to the next page, which looks like running text."""
    above: Row | None = None
    leftover: Row | None = None
    # The page of the last row that is no repeated header.
    page = 0
    for row in rows:
        if _is_of_table(row):
            is_header = all(span.is_bold for cell in row.cells for span in cell)
            above, page = row, page if is_header and above else row.first.page
        elif above and row.first.page == page + 1 and _is_in_a_later_column(row, above):
            if leftover:
                leftover.cells[0] += row.cells[0]
            else:
                yield (leftover := Row(row.cells, is_leftover=True))
            continue
        else:
            above = None
        leftover = None
        yield row


def _is_in_a_later_column(line: Row, row: Row) -> bool:
    is_alike = len(line.cells) == 1 and line.first.size <= row.first.size and not line.first.is_bold
    return is_alike and line.first.left > max(span.right for span in row.cells[0])


def _is_of_table(row: Row) -> bool:
    if row.is_leftover:
        return True
    is_label = MARKER.fullmatch(row.first.text) or SECTION_NUMBER.fullmatch(row.first.text)
    is_heading = row.first.text.isdecimal() and row.first.is_bold
    return len(row.cells) > 2 or (len(row.cells) == 2 and not is_label and not is_heading)

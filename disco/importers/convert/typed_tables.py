"""Mends the tables in a text that Markdown would not see, or would cut short."""

import re
from itertools import groupby

from disco.documents.blocks import PIPE, cells_of, row_of
from disco.importers.outline import CODE_SPAN, HEADING, tabbed_table
from discovery.tracking.topics import section_of_key
from discovery.tracking.wording import split_key

RULE = re.compile(r"\s*\|?(?:\s*:?[-–—]+:?\s*[|+])+(?:\s*:?[-–—]+:?)?\s*")
# The most lines over which one row can run.
LONGEST_ROW = 40
LONGEST_GAP = 4


def with_tables_mended(lines: list[str]) -> list[str]:
    """Returns as many lines as it is given."""
    lines, at = list(lines), 0
    # By its width, the header of the last table.
    headers: dict[int, list[str]] = {}
    while at < len(lines) - 1:
        has_rule = "|" in lines[at] and "|" in lines[at + 1] and RULE.fullmatch(lines[at + 1])
        is_bare = all(line.startswith("|") and line.rstrip().endswith("|") for line in lines[at : at + 2])
        if HEADING.match(lines[at]):
            headers.clear()
        at = _mend(lines, at, headers, has_rule=bool(has_rule)) if has_rule or is_bare else at + 1
    for has_tabs, run in groupby(range(len(lines)), lambda at: _is_tabbed(lines[at])):
        if has_tabs:
            _untab(lines, list(run))
    return lines


def _is_tabbed(line: str) -> bool:
    """An empty row of a pasted table is nothing but its tabs."""
    return ("\t" in line.rstrip() and line[0] != "|") or (len(line) > 1 and not line.strip("\t"))


def _mend(lines: list[str], start: int, headers: dict[int, list[str]], *, has_rule: bool) -> int:
    """Rewrites the table that starts here, and returns the line after it."""
    indent = lines[start][: len(lines[start]) - len(lines[start].lstrip())]
    rows, at = [cells_of(_closed(lines[start]))], start + 1 + has_rule
    width = len(rows[0])
    while at < len(lines) and "|" in lines[at] and not HEADING.match(lines[at]):
        end = _end_of_row(lines, at, width)
        row = _closed("<br>".join(filter(None, map(str.strip, lines[at:end]))))
        if len(cells_of(row)) > width:
            row = CODE_SPAN.sub(lambda span: PIPE.sub(r"\\|", span[0]), row)
        rows += [] if RULE.fullmatch(row) and ("--" in row or " " not in row) else [cells_of(row)]
        at = _next_row(lines, end, width)
    key = split_key(rows[0][0])[0]
    if key and (not has_rule or (width in headers and section_of_key(key))):
        # It starts with an item, so it goes on from the table before or has no header.
        rows.insert(0, headers.get(width, [""] * width))
    # Wikis export an empty header row, with the real one below it.
    if not any(rows[0]) and len(rows) > 2 and all(re.fullmatch(r"\*\*.+\*\*", cell) for cell in rows[1]):
        del rows[0]
    headers[width] = rows[0]
    written = [indent + row_of(row) for row in (rows[0], ["---"] * len(rows[0]), *rows[1:])]
    _put(lines, start, at, written)
    return at


def _next_row(lines: list[str], end: int, width: int) -> int:
    """Skips the empty lines after a row, if the table goes on below them with no header."""
    at = next((at for at in range(end, min(end + LONGEST_GAP, len(lines))) if lines[at].strip()), end)
    if at == end or not lines[at].lstrip().startswith("|") or len(cells := cells_of(lines[at])) != width:
        return end
    has_rule = any(RULE.fullmatch(line) for line in lines[at + 1 : at + 2])
    return end if has_rule and not split_key(cells[0])[0] else at


def _closed(row: str) -> str:
    row = row.strip()
    return f"{'' if row.startswith('|') else '|'}{row}{'' if PIPE.fullmatch(row, len(row) - 1) else '|'}"


def _end_of_row(lines: list[str], start: int, width: int) -> int:
    """Finds the end of a row that is left open, as wikis export a line break in a cell."""
    pipes = 0
    for at in range(start, min(start + LONGEST_ROW, len(lines))):
        line = lines[at].strip()
        if at > start and pipes >= width and line.startswith("|") and len(line) > 1:
            break
        pipes += len(PIPE.findall(line))
        if (at == start and not line.startswith("|")) or pipes > width + 1 or HEADING.match(line):
            break
        if line.endswith("|") and (at == start or pipes == width + 1 or not line.startswith("|")):
            return at + 1
        if at > start and "|" in line[1:] and not line.startswith("|") and pipes >= width:
            return at + 1
    return start + 1


def _untab(lines: list[str], run: list[int]) -> None:
    filled = [at for at in run if lines[at].strip()]
    if not filled or re.match(r"\s*(?:[-*+]|\d+[.)])\s", lines[filled[0]]):
        return
    if table := tabbed_table(1, [lines[at] for at in filled]):
        rows = [table.header.cells, ["---"] * len(table.header.cells), *(row.cells for row in table.rows)]
        _put(
            lines, filled[0], filled[-1] + 1, [row_of(PIPE.sub(r"\\|", cell) for cell in row) for row in rows]
        )


def _put(lines: list[str], start: int, end: int, written: list[str]) -> None:
    # Markdown takes the text on the next line for one more row.
    written += [""] * bool(end < len(lines) and lines[end].strip() and not HEADING.match(lines[end]))
    parts = "\n".join(written).split("\n", end - start - 1)
    lines[start:end] = parts + [""] * (end - start - len(parts))

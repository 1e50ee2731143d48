"""Chooses a workbook's sheets, finds their headers, and decides which column becomes which field."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from disco.common.errors import Invalid
from disco.importers.outline import Row
from disco.importers.tables.columns import FIELDS, MANY_VALUED, STAMP, best_names, column_words, known_names
from disco.importers.tables.grid import Grid
from disco.importers.tables.records import passage
from disco.items.keys import is_key

HEADER_WITHIN, SAMPLE_ROWS = 30, 200
SENTENCE_WORDS = 6

LIKELY_NAME = re.compile(r"req|stories|backlog|functional|\bn?frs?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Choices:
    """What a person has decided. The rest is guessed."""

    # By field, a column's name, or nothing to leave the field out.
    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str = ""

    @classmethod
    def from_flags(cls, pairs: list[str], sheet: str) -> "Choices":
        columns = {}
        for pair in pairs:
            name, equals, column = pair.partition("=")
            if not equals:
                raise Invalid(f"--map {pair}: write it as FIELD=COLUMN, such as text=Description.")
            columns[name.strip().lower()] = column.strip()
        return cls(columns, sheet)

    def __bool__(self) -> bool:
        return bool(self.columns or self.sheet)


class Table:
    """A grid with its header found. Each column has a name of its own: a second Comment is `Comment (2)`."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        at = _header_position(grid.rows[:HEADER_WITHIN])
        self.header = None if at is None else grid.rows[at]
        self.rows = grid.rows if at is None else grid.rows[at + 1 :]
        given = self.header.cells if self.header else []
        width = max(len(row.cells) for row in grid.rows)
        self.places: dict[str, int] = {}
        self._repeats: dict[str, list[int]] = {}
        for place, cell in enumerate((given + [""] * width)[:width]):
            name = " ".join(cell.split()) or f"Column {place + 1}"
            self._repeats.setdefault(name, []).append(place)
            self.places[f"{name} ({len(self._repeats[name])})" if name in self.places else name] = place

    @cached_property
    def examples(self) -> dict[str, str]:
        """The columns that hold something, each with its first value."""
        first: dict[int, str] = {}
        for row in reversed(self.rows):
            first.update((place, cell) for place, cell in enumerate(row.cells) if cell)
        return {name: first[place] for name, place in self.places.items() if place in first}

    def find(self, name: str) -> str | None:
        if name in self.places:
            return name
        wanted = " ".join(name.casefold().split())
        return next((own for own in self.places if own.casefold() == wanted), None)

    def places_of(self, field_name: str, column: str) -> list[int]:
        if (field_name, column) == ("title", "Title 1"):
            # Azure DevOps gives each level of its tree a column.
            return [place for name, place in self.places.items() if re.fullmatch(r"Title \d", name)]
        repeats = self._repeats.get(column) if field_name in MANY_VALUED else None
        return repeats or [self.places[column]]

    def column(self, name: str) -> list[str]:
        place = self.places[name]
        return [row.cells[place] for row in self.rows[:SAMPLE_ROWS] if any(row.cells[place : place + 1])]


def _header_position(rows: list[Row]) -> int | None:
    """Finds the header, which title rows may precede. Returns None if the table starts with its data."""
    widths = [sum(map(bool, row.cells)) for row in rows]
    usual = Counter(width for width in widths if width > 1).most_common(1)
    first_full = next((at for at, width in enumerate(widths) if not usual or width >= usual[0][0]), 0)
    named = [known_names(row.cells) for row in rows]
    if max(named) > 1:
        return named.index(max(named))
    is_data = any(is_key(cell) or len(cell.split()) >= SENTENCE_WORDS for cell in rows[first_full].cells)
    if named[first_full] or not is_data:
        return first_full
    return named.index(1) if 1 in named[:first_full] else None


def map_columns(name: str, table: Table, chosen: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """Returns the column of each field, and warnings about the guess."""
    mapping = {field_name: _chosen(name, table, field_name, column) for field_name, column in chosen.items()}
    free = [column for column in table.places if column not in mapping.values()]
    # In Disco's own export only the names count, so that a column added to it overwrites nothing.
    filled = [] if table.find(STAMP) else [column for column in free if column in table.examples]
    mapping = best_names(free) | best_names(filled) | mapping
    warnings = []
    left = [column for column in filled if column not in mapping.values()]
    if "key" not in mapping and (keys := next((c for c in left if _holds_keys(table.column(c))), None)):
        mapping["key"] = keys
        left.remove(keys)
    has_words = any(mapping.get(each) in table.examples for each in ("text", "title"))
    if left and not has_words and "text" not in chosen:
        mapping["text"] = max(left, key=lambda column: sum(map(len, table.column(column))))
        warnings.append(
            f"No filled column is named like a requirement: the longest, “{mapping['text']}”, is used."
        )
    if not (mapping.get("text") or mapping.get("title")):
        raise Invalid(f"{name}: no column is mapped to the requirement or to its short name.")
    return {each: mapping[each] for each in FIELDS if mapping.get(each)}, warnings


def _chosen(name: str, table: Table, field_name: str, column: str) -> str:
    if field_name not in FIELDS:
        raise Invalid(f"“{field_name}” is not a field to map. Choose from: {', '.join(FIELDS)}.")
    found = table.find(column) if column else ""
    if found is None:
        raise Invalid(f"{name}: has no column “{column}”. It has: {', '.join(list(table.examples)[:40])}.")
    return found


def _holds_keys(cells: list[str]) -> bool:
    return bool(cells) and all(map(is_key, cells)) and len(set(cells)) == len(cells)


class Layout:
    """Writes the sheets as the source's text.

    Each row is a line, so that in the first sheet a line's number is its row's.
    """

    def __init__(self, grids: list[Grid]) -> None:
        self.grids = grids
        self._above: dict[str, int] = {}
        lines: list[str] = []
        for grid in grids:
            if lines:
                lines += ["", f"Sheet: {grid.name}"]
            above = self._above[grid.name] = len(lines)
            for row in grid.rows:
                lines += [""] * (above + row.line - len(lines) - 1)
                lines.append(passage(row.cells))
        self.text = "\n".join(lines)

    def line(self, grid: Grid, row: Row) -> int:
        return self._above[grid.name] + row.line


def choose_tables(name: str, grids: list[Grid], sheet: str) -> list[Table]:
    """Returns the likeliest sheet, then those whose ID and requirement columns have the same names."""
    if sheet:
        names = ", ".join(grid.name for grid in grids if grid.name)
        grids = [grid for grid in grids if grid.name.casefold() == sheet.casefold()]
        if not grids:
            raise Invalid(f"{name}: has no sheet “{sheet}”." + (f" It has: {names}." if names else ""))
    shown = [grid for grid in grids if not grid.is_hidden] or grids
    tables = [table for table in map(Table, shown) if table.rows]
    if not tables:
        raise Invalid(f"{name}: has no rows below its header." if grids else f"{name}: is empty.")
    main = max(tables, key=_likelihood)
    shape = _shape(main)
    return [main, *(table for table in tables if table is not main and shape and _shape(table) == shape)]


def _likelihood(table: Table) -> tuple[bool, bool, int]:
    names = best_names(table.examples)
    return bool({"text", "title"} & names.keys()), bool(LIKELY_NAME.search(table.grid.name)), len(names)


def _shape(table: Table) -> dict[str, str]:
    names = best_names(table.places)
    return {field: column_words(names[field]) for field in ("key", "title", "text") if field in names}

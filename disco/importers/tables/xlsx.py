"""Reads a workbook as the text that its cells show, and writes one in which text stays text."""

import re
import warnings
from collections.abc import Iterator, Sequence
from io import BytesIO
from math import ceil
from typing import Any

from disco.common.archives import Archive
from disco.common.errors import Invalid
from disco.importers.limits import check_count, check_tags
from disco.importers.outline import Row
from disco.importers.tables.extraction import Merged, shown
from disco.importers.tables.grid import Budget, Grid, Sheet, cut, tidy

FILLED_ROW = re.compile(rb"</(?:v|is)></c></row>")
# The parts that openpyxl loads at once, before any row is counted.
READ_WHOLE = re.compile(r"xl/(?:styles|sharedStrings|workbook)\d*\.xml")
FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
# How a workbook stores a character that XML cannot hold, such as a carriage return, and its own _.
ESCAPED = re.compile(r"_x(005F|000[9AB]|000D(?=_\n|_$))_")
MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})""")
PADDED = re.compile(r"(0+)(?:\.(0+))?")

INK, MUTED, PAPER, LINE = "1E1E2E", "6B6B7A", "FFFFFF", "D9D6D0"
TEXT_FORMAT = "@"
# In points. No row can be taller.
LINE_HEIGHT, TALLEST = 15, 409
# In characters and inches. A sheet that is wider prints on pages side by side, and stays legible.
PRINTED_WIDTH, MARGIN = 190, 0.5
# Spreadsheets would read _x0041_ as the letter A.
LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def read_xlsx(name: str, content: bytes) -> list[Grid]:
    has_formulas = _inspect(archive := Archive(name, content))
    try:
        with warnings.catch_warnings():
            # They are about styles and extensions, which are not read.
            warnings.simplefilter("ignore")
            formulas = _formulas(name, content) if has_formulas else {}
            budget = Budget(name)
            return [_grid(archive, budget, sheet, formulas) for sheet in _sheets(content, computed=True)]
    except Invalid:
        raise
    except Exception as error:
        # openpyxl raises whatever its parsing runs into.
        raise Invalid(f"{name}: is a damaged workbook. Open it and save it again as .xlsx.") from error


def _inspect(archive: Archive) -> bool:
    """Puts every part through the archive's limits before openpyxl sees one. Tells if there are formulas."""
    if "xl/workbook.bin" in archive.files:
        raise Invalid(f"{archive.name}: is a binary workbook. Save it as .xlsx or .csv.")
    has_formulas = False
    for path in archive.files:
        part = archive.read(path)
        if not path.startswith("xl/media/") and b"<!ENTITY" in part.replace(b"\0", b""):
            raise Invalid(f"{archive.name}: {path}: declares XML entities, which Disco does not read.")
        if READ_WHOLE.fullmatch(path):
            check_tags(archive.name, part)
        if path.startswith("xl/worksheets/"):
            check_count(archive.name, len(FILLED_ROW.findall(part)) - 1)
            has_formulas |= FORMULA.search(part) is not None
    return has_formulas


def _sheets(content: bytes, *, computed: bool) -> list[Any]:
    from openpyxl import load_workbook

    return load_workbook(BytesIO(content), read_only=True, data_only=computed, keep_links=False).worksheets


def _rows(budget: Budget, sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    # Many programs state a wrong size, which would hide rows.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        budget.spend(len(cells), sum(len(cell.value) for cell in cells if isinstance(cell.value, str)))
        yield number, cells


def _formulas(name: str, content: bytes) -> dict[tuple[str, int, int], str]:
    budget = Budget(name)
    return {
        (sheet.title, number, at): cell.value
        for sheet in _sheets(content, computed=False)
        for number, cells in _rows(budget, sheet)
        for at, cell in enumerate(cells)
        if cell.data_type == "f" and isinstance(cell.value, str)
    }


def _grid(archive: Archive, budget: Budget, sheet: Any, formulas: dict[tuple[str, int, int], str]) -> Grid:
    grid = Grid(sheet.title, is_hidden=sheet.sheet_state != "visible")
    for number, cells in _rows(budget, sheet):
        texts = ["" if cell.value is None else _shown(cell) for cell in cells]
        for at, cell in enumerate(cells) if formulas else ():
            has_no_result = cell.data_type == "e" or (cell.value is None and cell.data_type == "n")
            if has_no_result and (formula := formulas.get((sheet.title, number, at))):
                texts[at] = tidy(formula)
                grid.warnings.append(
                    f"{sheet.title}, row {number}: a formula has no result, so it is read as text."
                )
        if any(texts):
            grid.rows.append(Row(number, texts))
    grid.fill_merged(_merged(archive.read(sheet._worksheet_path)), budget)
    return grid


def _merged(xml: bytes) -> Iterator[Merged]:
    """openpyxl gives a sheet's merged cells only if it loads the whole sheet into memory."""
    from openpyxl.utils import column_index_from_string

    for column, first, last in MERGED.findall(xml):
        yield int(first), int(last), column_index_from_string(column.decode()) - 1


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return tidy(ESCAPED.sub(lambda found: chr(int(found[1], 16)), value))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return shown(value)
    if padded := PADDED.fullmatch(cell.number_format or ""):
        # 3.10 is not 3.1, and 007 is not 7.
        return f"{value:0{len(padded[0])}.{len(padded[2] or '')}f}"
    return f"{value * 100:.15g}%" if (cell.number_format or "").endswith("%") else shown(value)


def write_xlsx(sheets: Sequence[Sheet]) -> bytes:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    book.properties.creator = "Disco"
    _add_styles(book)
    for sheet in sheets:
        _write(book.create_sheet(sheet.name), sheet)
    output = BytesIO()
    book.save(output)
    return output.getvalue()


def _text(value: str) -> str | None:
    return LIKE_AN_ESCAPE.sub("_x005F_", cut(tidy(value))) or None


def _height(sheet: Sheet, row: Sequence[str | int]) -> int:
    """Estimates a row's height, as LibreOffice does not fit the rows of a filtered table."""
    lines = (
        sum(len(line) * 6 // 5 // heading.width + 1 for line in str(value).split("\n"))
        for heading, value in zip(sheet.headings, row, strict=True)
    )
    return min(max(lines) * LINE_HEIGHT + 3, TALLEST)


def _add_styles(book: Any) -> None:
    from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side

    shared: dict[str, Any] = {
        "alignment": Alignment(horizontal="left", vertical="top", wrap_text=True),
        "border": Border(bottom=Side("thin", color=LINE)),
    }
    book.add_named_style(NamedStyle("number", Font("Calibri", 11, color=INK), **shared))
    for name, colour in (("own", INK), ("muted", MUTED)):
        # The text format also keeps what people type in later from becoming a formula or a date.
        font, bold = Font("Calibri", 11, color=colour), Font("Calibri", 11, bold=True, color=PAPER)
        book.add_named_style(NamedStyle(name, font, number_format=TEXT_FORMAT, **shared))
        book.add_named_style(NamedStyle(f"{name} head", bold, PatternFill("solid", colour), **shared))


def _write(page: Any, sheet: Sheet) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.page import PageMargins

    def cell(value: str | int, style: str) -> Any:
        made = WriteOnlyCell(page, value if isinstance(value, int) else _text(value))
        made.style = "number" if isinstance(value, int) else style
        if isinstance(made.value, str):
            # openpyxl takes =1+1 for a formula, and #N/A for an error.
            made.data_type = "s"
        return made

    for number, heading in enumerate(sheet.headings, 1):
        column = page.column_dimensions[get_column_letter(number)]
        column.width, column.number_format = heading.width, TEXT_FORMAT
    page.freeze_panes, page.print_title_rows = "A2", "1:1"
    page.auto_filter.ref = f"A1:{get_column_letter(len(sheet.headings))}{len(sheet.rows) + 1}"
    page.page_setup.orientation, page.page_setup.fitToHeight = "landscape", 0
    page.page_setup.fitToWidth = ceil(sum(heading.width for heading in sheet.headings) / PRINTED_WIDTH)
    page.page_setup.pageOrder, page.page_margins = "overThenDown", PageMargins(*[MARGIN] * 4)
    page.sheet_properties.pageSetUpPr.fitToPage = True
    styles = ["muted" if heading.is_muted else "own" for heading in sheet.headings]
    page.append([cell(h.label, f"{style} head") for h, style in zip(sheet.headings, styles, strict=True)])
    for number, row in enumerate(sheet.rows, 2):
        page.row_dimensions[number].height = _height(sheet, row)
        page.append([cell(value, style) for value, style in zip(row, styles, strict=True)])

"""Takes the cells out of an .xls or .ods workbook with calamine.

It runs in the sandbox, because calamine lays out a whole sheet in memory, however far apart its cells are.
"""

from collections import defaultdict
from datetime import datetime, time
from io import BytesIO
from typing import Any

from defusedxml.ElementTree import fromstring

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

# A cell that is merged downwards: its first and last row, from 1, and its column, from 0.
Merged = tuple[int, int, int]


def extract(content: bytes, ods_xml: bytes) -> dict[str, Any]:
    """Returns the `sheets`, or a `refusal` that says why there are none."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(BytesIO(content))
    except PasswordError:
        return {"refusal": "is protected by a password. Save a copy without one"}
    in_ods = _merged_in_ods(ods_xml) if ods_xml else None
    sheets = []
    for each in (each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet):
        sheet = book.get_sheet_by_name(each.name)
        rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
        ranges = sheet.merged_cell_ranges if in_ods is None else []
        merged = [(top + 1, bottom + 1, column) for (top, column), (bottom, _) in ranges]
        sheets.append(
            {
                "name": each.name,
                "is_hidden": each.visible != SheetVisibleEnum.Visible,
                "rows": [(at, list(map(shown, row))) for at, row in rows if any(c != "" for c in row)],
                "merged": in_ods[each.name] if in_ods else merged,
            }
        )
    return {"sheets": sheets}


def shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "minutes")
    return f"{value:.15g}" if isinstance(value, int | float) else str(value)


def _merged_in_ods(xml: bytes) -> dict[str, list[Merged]]:
    """Calamine knows the merged cells only of Excel's formats."""
    merged: dict[str, list[Merged]] = defaultdict(list)
    for table in fromstring(xml).iter(f"{TABLE}table") if b"rows-spanned" in xml else ():
        number = 1
        for row in table.iter(f"{TABLE}table-row"):
            column = 0
            for cell in row:
                if (height := int(cell.get(f"{TABLE}number-rows-spanned", 1))) > 1:
                    merged[table.get(f"{TABLE}name", "")].append((number, number + height - 1, column))
                column += int(cell.get(f"{TABLE}number-columns-repeated", 1))
            number += int(row.get(f"{TABLE}number-rows-repeated", 1))
    return merged

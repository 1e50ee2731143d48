"""Reads .xls and .ods workbooks. An .xlsx has its own reader, as calamine would read 3.10 as 3.1."""

from disco.common.archives import Archive, is_zip
from disco.common.errors import Invalid
from disco.common.sandbox import Crashed, Sandbox, TimedOut
from disco.importers.outline import Row
from disco.importers.tables.grid import Budget, Grid, tidy

EXTRACT = "disco.importers.tables.extraction:extract"
MAX_SECONDS = 120
MAX_MEMORY = 1500 * 2**20


def read_workbook(name: str, content: bytes) -> list[Grid]:
    xml = b""
    if is_zip(content):
        archive = Archive(name, content)
        xml = archive.read("content.xml") if "content.xml" in archive.files else b""
    try:
        with Sandbox(EXTRACT, memory=MAX_MEMORY, seconds=MAX_SECONDS) as sandbox:
            result = sandbox.call(content, xml)
    except TimedOut as error:
        raise Invalid(f"{name}: is over the limit of {MAX_SECONDS} seconds of reading. Split it.") from error
    except Crashed as error:
        raise Invalid(f"{name}: is a damaged workbook, or is too large. Save it again as .xlsx.") from error
    if "refusal" in result:
        raise Invalid(f"{name}: {result['refusal']}.")
    budget, grids = Budget(name), []
    for sheet in result["sheets"]:
        grid = Grid(sheet["name"], is_hidden=sheet["is_hidden"])
        for number, cells in sheet["rows"]:
            budget.spend(len(cells), sum(map(len, cells)))
            grid.rows.append(Row(number, list(map(tidy, cells))))
        grid.rows = [row for row in grid.rows if any(row.cells)]
        grid.fill_merged(sheet["merged"], budget)
        grids.append(grid)
    return grids

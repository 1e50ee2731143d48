"""How the CSV, XLSX and ReqIF readers and writers grow with their input: `python bench/table_scaling.py`."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from disco.local.session import set_up_django

SIZES = (1_000, 10_000)
TEXT = "When seat {0} is freed, the system must offer it to the first in line, and hold it for {0} minutes."

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def reqif_of(count: int) -> bytes:
    objects = "".join(
        f'<SPEC-OBJECT IDENTIFIER="R{n}"><VALUES><ATTRIBUTE-VALUE-XHTML><DEFINITION><R>Text</R></DEFINITION>'
        f"<THE-VALUE><p>{TEXT.format(n)}</p></THE-VALUE></ATTRIBUTE-VALUE-XHTML></VALUES></SPEC-OBJECT>"
        for n in range(count)
    )
    relations = "".join(
        f"<SPEC-RELATION><SOURCE><R>R{n}</R></SOURCE><TARGET><R>R{n // 2}</R></TARGET></SPEC-RELATION>"
        for n in range(count)
    )
    inner = f"<SPEC-OBJECTS>{objects}</SPEC-OBJECTS><SPEC-RELATIONS>{relations}</SPEC-RELATIONS>"
    return f"<REQ-IF><CORE-CONTENT><REQ-IF-CONTENT>{inner}</REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>".encode()


def measure(count: int) -> dict[str, float]:
    from disco.exchange.imports.formats import read
    from disco.exchange.imports.targets import Target
    from disco.exchange.tables.csv_files import write_csv
    from disco.exchange.tables.grid import Heading, Sheet
    from disco.exchange.tables.xlsx_writing import write_xlsx

    def preview(name: str, content: bytes) -> None:
        assert Target().plan(read(name, content)).counts.total() == count + 1

    rows = [(f"FR-{n}", TEXT.format(n), "Must", f"FR-{n // 2}") for n in range(count)]
    sheet = Sheet("Rows", [Heading(name) for name in ("ID", "Text", "Priority", "Parent")], rows)
    seconds, files = {}, {"reqif": reqif_of(count)}
    seconds["write csv"], files["csv"] = timed(lambda: write_csv(sheet))
    seconds["write xlsx"], files["xlsx"] = timed(lambda: write_xlsx([sheet]))
    for suffix, content in files.items():
        seconds[f"preview {suffix}"], _ = timed(partial(preview, f"rows.{suffix}", content))
    return seconds


if __name__ == "__main__":
    set_up_django()
    measure(10)
    small, large = map(measure, SIZES)
    for name in small:
        print(f"{name:14} {small[name]:6.2f} s {large[name]:6.2f} s {large[name] / small[name]:5.1f} times")

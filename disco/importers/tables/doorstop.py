"""Doorstop's exports, in which a row may be a heading, a remark or a requirement that is switched off."""

import re
from collections.abc import Iterable, Iterator

from disco.importers.reading import Reading, Unmapped
from disco.importers.tables.mapping import Table
from disco.importers.tables.records import LONGEST_CATEGORY, Record

FLAGS = ("active", "normative")
OFF = ("false", "no", "0", "n", "falsch", "faux", "falso")
# A link may carry the fingerprint of its target.
FINGERPRINT = re.compile(r":\S*")


def is_doorstop(table: Table) -> bool:
    return bool(table.find("uid") and table.find("text") and any(map(table.find, FLAGS)))


def own_columns(table: Table) -> dict[str, str]:
    """The columns whose names would mean something else in another table."""
    names = {"links": "links", "title": "header"} if is_doorstop(table) else {}
    return {field: column for field, name in names.items() if (column := table.find(name))}


def requirements_in(reading: Reading, records: Iterable[Record]) -> Iterator[Record]:
    """Yields the rows that are requirements, with the heading above each as its category."""
    heading = ""
    for record in records:
        cells = record.cells
        off = [flag for flag in FLAGS if cells.get(flag, "").casefold() in OFF]
        words = cells.get("title") or cells.get("text", "")
        is_heading = off == ["normative"] and len(words) <= LONGEST_CATEGORY and not words.endswith(".")
        heading = words if is_heading else heading
        if off and (not is_heading or cells.get("text", "") not in ("", words)):
            reading.unmapped.append(Unmapped(f"A row that is not {off[0]}", record.line, True))
        if not off:
            if cells.keys() & FLAGS:
                cells["links"] = "\n".join(re.split(r"[\s,;]+", FINGERPRINT.sub("", cells.get("links", ""))))
                cells["category"] = cells.get("category") or heading
            yield record

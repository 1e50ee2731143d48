"""Merged cells, older workbooks and Doorstop's rows."""

from pathlib import Path

import pytest

from disco.common.errors import Invalid
from disco.importers.formats import read
from tests.importers.documents import keys, links, said
from tests.importers.tables.files import ods, saved, unzipped, workbook, zipped

ODS = ods(
    ["ID", "Requirement", "Priority"],
    ["FR-1", "It must sell.", ("Must", 2)],
    ["FR-2", "It must refund.", None],
)


@pytest.mark.parametrize(
    ("kind", "content"),
    [("ods", ODS), ("xls", Path(__file__).with_name("backlog.xls").read_bytes())],
    ids=["ods", "xls"],
)
def test_other_workbooks_are_read_with_their_merged_cells(kind, content):
    reading = read(f"backlog.{kind}", content)
    assert reading.format == kind
    assert said(reading, "requirement", priority="must") == ["It must sell.", "It must refund."]


def test_a_damaged_workbook_is_refused():
    with pytest.raises(Invalid, match=r"a\.ods: is a damaged workbook"):
        read("a.ods", zipped({**unzipped(ODS), "content.xml": "<office:"}))


def test_a_requirement_that_is_merged_over_its_criteria_is_one():
    book = workbook(
        Backlog=[
            ["ID", "Requirement", "Acceptance criteria"],
            ["FR-1", "It must sell.", "A code is sent."],
            [None, None, "A sale is logged."],
            ["FR-2", "It must refund.", "The code ends."],
        ]
    )
    book["Backlog"].merge_cells("A2:A3")
    book["Backlog"].merge_cells("B2:B3")
    reading = read("backlog.xlsx", saved(book))
    assert (keys(reading, "requirement"), reading.warnings) == (["FR-1", "FR-2"], [])
    assert links(reading, "criterion") == [["FR-1"], ["FR-1"], ["FR-2"]]


def test_doorstops_headings_links_and_inactive_rows():
    content = (Path(__file__).parents[1] / "cases/doorstop-csv/REQ.csv").read_bytes()
    reading = read("REQ.csv", content.replace(b",REQ002,", b",REQ002:9TcFUz=,"))
    assert said(reading, "requirement", "category") == ["Watering", "Watering"]
    assert links(reading, "requirement") == [[], keys(reading, "requirement")[:1]]
    assert "A row that is not active (line 5)" in map(str, reading.unmapped)

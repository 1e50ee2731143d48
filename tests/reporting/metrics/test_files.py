from types import SimpleNamespace

import pytest

from disco.common.errors import Invalid
from disco.reporting.metrics.files import read_readings

METRIC = SimpleNamespace(ref="MET-1", title="Empty seats")


def read(text, **options):
    found = read_readings("seats.csv", text.encode(), METRIC, **options)
    return [(each.day.isoformat(), each.value) for each in found]


@pytest.mark.parametrize(
    "text",
    [
        "date,value\n2026-11-02,14%\n2026-11-16,9%\n",
        "2026-11-02,14%\n2026-11-16,9%",
        "Attendance\nExported,17 Nov 2026\n\nValue;Date;Note\n14%;02.11.2026;\n9%;16.11.2026;Rain\n",
        "Week of,Share\n2 Nov 2026,14%\n9 Nov 2026,n/a\n16 Nov 2026,9%\n",
        "day,Calls,Empty seats\n11/2/2026,3,14%\n11/16/2026,1,9%\n",
        "date,MET-2,met-1\n02/11/2026,3,14%\n16/11/2026,1,9%\n",
        "metric,date,value\nMET-1,2026-11-02T09:00:00Z,14%\nMET-2,2026-11-02,3\nEmpty seats,2026-11-16,9%\n",
    ],
)
def test_the_ways_in_which_a_file_gives_readings(text):
    assert read(text) == [("2026-11-02", "14%"), ("2026-11-16", "9%")]


@pytest.mark.parametrize(
    ("unit", "value"), [("%", "14%"), ("$ / month", "$14 / month"), ("calls", "14 calls")]
)
def test_a_unit_goes_on_bare_numbers_only(unit, value):
    assert [each for _, each in read("date,value\n2026-11-02,14\n2026-11-03,9 s", unit=unit)] == [
        value,
        "9 s",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,value\n01/02/2026,3", "row 2: “01/02/2026” could have its day or its month first"),
        ("date,value\n13/02/2026,3\n02/14/2026,3", "row 3 has its day and month in another order"),
        ("date,value\n2026-02-01,3\n\nTotal,3", "row 4: “Total” is not a whole date"),
        ("date,value\n2026-02-30,3", "row 2: “2026-02-30” is not a whole date"),
        ("date,value\n2026-02-01,1,200", "row 2 has more cells than the header"),
        ("date,value\n2026-02-01,#DIV/0!", "row 2: “#DIV/0!” is a formula or its error"),
        ("date,calls,seats\n2026-02-01,1,2", "row 1 does not say which column"),
        ("date,MET-2\n2026-02-01,1", "row 1 does not say which column"),
        ("metric,date,value\nMET-1,2026-02-01,1\n,2026-02-02,1", "row 3 names no metric"),
        ("metric,date,value\nMET-2,2026-02-01,1", "no row has a reading of MET-1"),
        ("Some words", "no row names the columns"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_row(text, message):
    with pytest.raises(Invalid, match=f"seats.csv: {message}"):
        read(text)

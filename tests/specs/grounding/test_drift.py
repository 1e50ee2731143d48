import pytest

from disco.base.records.graph import Node
from specs.code.indexing import index_file
from specs.code.model import Code
from specs.grounding.drift import Drift
from tests.specs.grounding.code import FILES, NEW_RELEASE, ROSTER

PATH = "booking/roster.py"
GONE = {PATH: None}
MOVED = {PATH: None, "booking/seats.py": ROSTER}


def code(changes=None):
    files = FILES | (changes or {})
    return Code({path: index_file(path, text.encode()) for path, text in files.items() if text is not None})


def item(kind="code_ref", **values):
    return Node(1, kind, "REF-1", "SPEC-001/REF-1", values)


@pytest.mark.parametrize(
    ("cites", "changes", "expected"),
    [
        (item(path=PATH), NEW_RELEASE, [f"{PATH} changed"]),
        (item(path=PATH), GONE, [f"{PATH} is gone"]),
        (item(path="booking/messages.py"), NEW_RELEASE, []),
        (item(path=PATH, symbol="release"), NEW_RELEASE, [f"Roster.release in {PATH} changed"]),
        (item(path=PATH, symbol="Roster"), NEW_RELEASE, [f"Roster in {PATH} changed"]),
        (item(path=PATH, symbol="Roster.book"), NEW_RELEASE, []),
        (item(path=PATH, symbol="Roster"), {PATH: f"import os\n\n\n{ROSTER}"}, []),
        (
            item(path=PATH, symbol="book"),
            {PATH: ROSTER.replace("book(", "add(")},
            [f"Roster.book in {PATH} is gone"],
        ),
        (item(path=PATH, symbol="Roster"), MOVED, [f"{PATH} is gone"]),
        (item(symbol="Roster"), MOVED, []),
        (item(symbol="Roster"), GONE, [f"{PATH} is gone"]),
        (item(path=PATH, symbol="NeverThere"), NEW_RELEASE, []),
        (
            item(path="booking/card.html", symbol="card"),
            {"booking/card.html": ""},
            ["booking/card.html changed"],
        ),
        (item(path="booking/"), NEW_RELEASE, []),
        (item(path="booking/"), dict.fromkeys(FILES), ["booking is gone"]),
        (item("component", path=PATH, existing="Roster.book"), NEW_RELEASE, []),
        (item("contract", code=f"# Pattern: Roster in {PATH}"), NEW_RELEASE, [f"Roster in {PATH} changed"]),
        (item("test_row", path="tests/test_new.py"), {"tests/test_new.py": ""}, []),
    ],
)
def test_an_item_drifts_with_just_what_it_cites(cites, changes, expected):
    assert Drift(code(), code(changes), code()).of_item(cites) == expected


@pytest.mark.parametrize("cites", [item(path=PATH), item(path=PATH, symbol="Roster"), item(symbol="Roster")])
@pytest.mark.parametrize("changes", [NEW_RELEASE, GONE])
def test_what_the_plan_edits_is_meant_to_change(cites, changes):
    assert Drift(code(), code(changes), code(), frozenset({PATH})).of_item(cites) == []
    assert Drift(code(), code(changes), code(), frozenset({"booking/messages.py"})).of_item(cites)


def test_code_that_returns_to_how_it_was_pinned_upsets_nothing():
    assert Drift(code(NEW_RELEASE), code(), pinned=code()).of_item(item(path=PATH)) == []
    assert Drift(code(NEW_RELEASE), code(), pinned=code(GONE)).of_item(item(path=PATH)) == [f"{PATH} changed"]

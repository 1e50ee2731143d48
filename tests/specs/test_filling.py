import html
import re
from itertools import product

import pytest
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from disco.common.errors import Invalid
from disco.items.graph import Node
from specs.authoring.services import fill_in, start_matrix
from specs.generation_brief import generation_brief as brief_of
from specs.plans.checks import check_plan
from specs.plans.draft import plan_picture
from specs.state_matrix import Matrix, read_conditions, write_conditions
from tests.specs.drafting import Draft


@pytest.fixture
def draft(feature):
    return Draft(feature, platforms="iOS, web")


def add_by_hand(draft, kind, query="", **data):
    url = f"{reverse('item-add', args=[draft.feature.space.pk, kind])}?parent={draft.node.id}{query}"
    assert draft.team.client(draft.team.founder).post(url, data).status_code == 200


def covered(draft, key):
    return [node.key for node in draft.feature.graph.targets(draft[key], "covers")]


def test_a_new_criterion_and_edge_case_bring_their_tests_in_the_last_ones_file(draft):
    add_by_hand(draft, "criterion", text="Joins last.")
    assert (draft["TB-1"].get("platform"), covered(draft, "TB-1")) == ("iOS", ["AC-1"])
    draft.feature.edit(draft["TB-1"], path="tests/test_line.py", test_type="unit")
    add_by_hand(draft, "edge_case", text="Joins twice.", classification="sensitive")
    failure = draft["FM-1"]
    assert (failure.text, failure.get("path"), failure.is_classified) == (
        "Joins twice.",
        "tests/test_line.py",
        True,
    )
    assert covered(draft, "FM-1") == ["EC-1"]


def test_filling_in_adds_only_what_is_missing(draft):
    draft.add("criterion", text="One.")
    draft.add("test_row", text="Two.", links={"covers": [draft.add("criterion", text="Two.")]})
    draft.add("edge_case", text="Three.")
    draft.add("branch", title="Early-return on cancel")
    assert [fill_in(draft.team.product, draft.item, what) for what in ("tests", "branches") * 2] == [
        2,
        3,
        0,
        0,
    ]
    assert (covered(draft, "TB-2"), covered(draft, "FM-1")) == (["AC-1"], ["EC-1"])


def test_a_matrix_starts_from_its_conditions_and_regains_missing_rows(draft):
    with pytest.raises(Invalid, match="128 rows"):
        start_matrix(draft.team.product, draft.item, "\n".join("abcdefg"))
    assert start_matrix(draft.team.product, draft.item, "Class full\n\nPlan: free, pro, staff") == 6
    draft.feature.archive(draft["SM-5"])
    assert fill_in(draft.team.product, draft.item, "states") == 1
    assert draft["SM-7"].get("conditions") == "Class full = false\nPlan = pro"
    with pytest.raises(Invalid, match="one condition a line"):
        draft.feature.edit(draft["SM-7"], conditions="Class full")


@pytest.mark.parametrize("conditions", [{"Credits": ">=1"}, {"a=b": "c"}, {"Plan": ""}, {"x": "a = b"}])
def test_conditions_survive_writing_and_reading(conditions):
    assert read_conditions(write_conditions(conditions)) == conditions


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from(["true", "false", "*"])] * 4), min_size=1, max_size=6))
def test_the_missing_rows_cover_exactly_what_no_row_does(rows):
    def combinations(patterns):
        return [
            c for row in patterns for c in product(*(["true", "false"] if v == "*" else [v] for v in row))
        ]

    values = ({"conditions": write_conditions(dict(zip("abcd", row, strict=True)))} for row in rows)
    matrix = Matrix([Node(number, "state_row", "", "", each) for number, each in enumerate(values)])
    missing = combinations(found.values() for found in matrix.missing())
    assert sorted(missing) == sorted(set(combinations(["****"])) - set(combinations(rows)))


def test_a_drafted_plan_passes_its_checks_and_is_drawn_in_order(draft):
    draft.as_copy_change().feature.edit(draft["TB-1"], test_type="unit", path="tests/test_card.py")
    assert fill_in(draft.team.engineer, draft.item, "tasks") == 2
    graph = draft.feature.graph
    assert check_plan(graph, graph[draft.node.id]).is_ready
    first, second = plan_picture(graph, draft.node).boxes
    assert (first.node.text, second.node.text, first.x < second.x) == (
        "Write the failing tests",
        "Build FR-1",
        True,
    )


def test_the_brief_lists_each_test_under_its_file_with_what_to_assert(draft):
    criterion = draft.add("criterion", text="Joins last.", assertion="line.join(m) == 2")
    draft.add("test_row", text="Order", path="tests/test_line.py", links={"covers": [criterion]})
    draft.add("test_row", text="Wording", test_type="inspection")
    brief = brief_of(draft.feature.graph, draft.node, has_approved_plan=False)
    assert "In `tests/test_line.py`:\n\n- TB-1 (AC-1): Order. Assert `line.join(m) == 2`.\n" in brief
    assert "## Checked by a person\n\n- TB-2: Wording.\n" in brief
    assert "Do not build" not in brief


def test_the_brief_asks_only_for_the_tests_that_are_needed_and_says_how_to_report_them(draft):
    def brief():
        return brief_of(draft.feature.graph, draft.node, has_approved_plan=False)

    draft.as_copy_change()
    assert "## What to build\n\n- FR-1: The button must read “Join the line”.\n" in brief()
    assert "3. Make the change." in brief()
    assert "JUnit" not in brief()
    draft.add("test_row", text="Order", path="tests/test_line.py")
    assert "3. Write the tests." in brief()
    assert "JUnit XML" in brief()
    draft.add("test_code", title="tests/test_line.py", code="def test_tb_2(): ...")
    assert "3. Copy the spec’s failing tests" in brief()


def test_a_section_is_written_once_and_a_spec_shows_only_what_its_traits_call_for(draft):
    def shown():
        page = draft.team.client(draft.team.viewer).get(draft.url("grounding")).text
        return [
            name for name in ("data_model", "component", "deviations", "gate") if f'id="part-{name}"' in page
        ]

    assert shown() == []
    add_by_hand(draft, "section", "&set.topic=deviations", text="None")
    assert (draft["DEV-1"].text, shown()) == ("None", ["deviations"])
    draft.feature.edit(draft.node, has_ui=True, is_gated=True)
    assert shown() == ["component", "deviations", "gate"]


def test_the_grid_changes_only_the_cells_that_were_changed(draft):
    one, two, three = (draft.add("requirement", text=f"Rule {n}.") for n in "123")
    criterion = draft.add("criterion", text="Works.", links={"covers": [one]})
    client = draft.team.client(draft.team.qa)
    before = client.get(draft.url("grid")).context["grid"].linked
    draft.feature.link(criterion, "covers", three)
    client.post(draft.url("grid"), {"before": before, "link": [f"{criterion.id}-{two.id}"]})
    assert covered(draft, "AC-1") == ["FR-2", "FR-3"]


def test_paging_the_grid_saves_its_ticks_and_says_what_was_saved(draft, monkeypatch):
    monkeypatch.setattr("specs.authoring.link_grid.COLUMNS", 1)
    one, _ = (draft.add("requirement", text=f"Rule {n}.") for n in "12")
    criterion, client = draft.add("criterion", text="Works."), draft.team.client(draft.team.qa)

    def press(label, **form):
        page = client.get(draft.url("grid")).text
        button = re.search(rf'<button[^>]*formaction="([^"]*)"[^>]*>{label}<', page)
        assert button, f"“{label}” does not send the ticks."
        return client.post(draft.url("grid") + html.unescape(button[1]), form, follow=True)

    moved = press("More requirements", link=f"{criterion.id}-{one.id}")
    assert (covered(draft, "AC-1"), moved.context["grid"].requirements.number) == (["FR-1"], 2)
    assert "Saved: 1 link added." in moved.text
    assert "Saved" not in press("More requirements").text
    back = press("Back to the spec", before=f"{criterion.id}-{one.id}")
    assert (back.redirect_chain[-1][0], "Saved: 1 link removed." in back.text) == (
        draft.url("behaviour"),
        True,
    )

"""What Disco copies from a classified item is classified too, also when that one is raised later."""

import pytest

from disco.base.records.models import Item
from specs.authoring.filling import fill_in
from specs.authoring.starting import start_spec
from specs.readiness import endorsing
from tests.specs.drafting import Draft


@pytest.fixture
def draft(feature):
    return Draft(feature)


def classified():
    items = Item.objects.filter(classification="sensitive").order_by("pk")
    return [item.ref.removeprefix("SPEC-001/") for item in items]


def test_derived_tests_follow_what_they_were_copied_from(team, feature, draft):
    criterion, edge_case = draft.add("criterion", text="Knees heal."), draft.add("edge_case", text="A hip.")
    fill_in(team.product, draft.item, "tests")
    draft.add("test_row", text="In other words", links={"covers": [criterion]})
    # Its first revision still holds the copy.
    feature.edit(draft["TB-1"], text="Healing")
    feature.archive(draft["FM-1"])
    for node in (criterion, edge_case):
        feature.edit(node, text="Reworded since.", classification="sensitive")
    assert classified() == ["AC-1", "EC-1", "TB-1", "FM-1"]


def test_what_a_new_spec_brought_along_follows_its_origin(team, feature):
    persona, area = (
        feature.add("persona", title="The Patient"),
        feature.add("area", title="Flow", prefix="WF"),
    )
    question = feature.add("question", parent=area, title="Who?", status="resolved", answer="The injured.")
    entry = feature.add("backlog", title="Rehab classes", links={"cites": [question]})
    start_spec(team.product, feature.space, entry.id)
    feature.add("requirement", parent=feature["SPEC-001"], text="It must ask.")
    for node in (persona, question):
        feature.edit(node, classification="sensitive")
    assert classified() == [persona.key, "WF-01", "ROLE-1", "CL-1"]
    feature.edit(entry, classification="sensitive")
    assert {"SPEC-001", "FR-1"} <= set(classified())


def test_a_waiver_and_a_recorded_decision_follow_their_requirement(team, feature, draft):
    first, second, _ = (draft.add("requirement", text=f"It must wait {n} days.") for n in (3, 4, 5))
    for finding in draft.check("decisions-cited").findings[1:]:
        endorsing.waive(team.product, draft.item, endorsing.token_of(finding.waiver), "It is the law.")
    endorsing.record_decision(team.product, draft.item, first.id, "It is the law.")
    for node in (first, second):
        feature.edit(node, classification="sensitive")
    assert classified() == ["FR-1", "FR-2", "WVR-1", "ADR-001"]


def test_filled_in_states_and_tasks_keep_the_secrets_of_their_rows(team, draft):
    draft.add("state_row", conditions="Has a bad knee = true", classification="sensitive")
    draft.add("test_row", text="One", path="tests/test_knees.py", classification="sensitive")
    draft.add("test_row", text="Two", path="tests/test_line.py", classification="sensitive")
    draft.add("test_row", text="Three", path="tests/test_line.py")
    assert [fill_in(team.product, draft.item, what) for what in ("states", "tasks")] == [1, 2]
    assert classified() == ["SM-1", "TB-1", "TB-2", "SM-2", "T-001"]

"""What Disco copies from a classified item is classified too, also when that one is raised later."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse

from disco.items.changes import Create, Quote
from disco.items.models import Item
from disco.items.services import apply_changes, save
from disco.items.services.comments import add_comment
from specs.authoring.services import fill_in, start_spec
from specs.readiness import attestations
from tests.folder.folders import give_out, take_in
from tests.specs.drafting import Draft
from tests.team import Team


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
    first = draft.add("requirement", text="It must wait 3 days.", non_default=True)
    second, _ = (draft.add("requirement", text=f"It must answer {when}.") for when in ("promptly", "soon"))
    for finding in draft.check("prose-quality").findings:
        attestations.waive(team.product, draft.item, attestations.token_of(finding.waiver), "It is the law.")
    attestations.record_decision(team.product, draft.item, first.id, "It is the law.")
    for node in (first, second):
        feature.edit(node, classification="sensitive")
    assert classified() == ["FR-1", "FR-2", "WVR-1", "ADR-001"]


def test_filled_in_states_and_tasks_keep_the_secrets_of_their_rows(team, draft):
    draft.add("state_row", conditions="Has a bad knee = true", classification="sensitive")
    draft.add("test_row", text="One", path="tests/test_knees.py", classification="sensitive")
    draft.add("test_row", text="Two", path="tests/test_line.py", classification="sensitive")
    draft.add("test_row", text="Three", path="tests/test_line.py")
    assert [fill_in(team.product, draft.item, what) for what in ("states", "tasks")] == [1, 2]
    assert classified() == ["SM-1", "TB-1", "TB-2", "SM-2", "T-001", "T-002"]


def test_a_task_and_a_filled_in_row_follow_an_original_that_is_raised_later(team, feature, draft):
    state = draft.add("state_row", conditions="Has a bad knee = true")
    row = draft.add("test_row", text="One", path="tests/test_knees.py")
    assert [fill_in(team.product, draft.item, what) for what in ("states", "tasks")] == [1, 1]
    for node in (state, row):
        feature.edit(node, classification="sensitive")
    assert classified() == ["SM-1", "TB-1", "SM-2", "T-001"]


@pytest.mark.parametrize("raised", ["AC-2", "TB-2"])
def test_a_shared_test_file_does_not_spread_a_classification_over_the_spec(team, feature, draft, raised):
    first, *_ = (draft.add("criterion", text=f"Case {number}.") for number in (1, 2, 3))
    draft.add("test_row", text="The first", path="tests/test_line.py", links={"covers": [first]})
    fill_in(team.product, draft.item, "tests")
    feature.edit(draft[raised], classification="sensitive")
    assert classified() == ["AC-2", "TB-2"]


def test_a_sensitive_decision_classifies_the_question_that_it_was_made_from(team, feature):
    question = feature.add("question", title="Do we buy our rival?", status="resolved", answer="Yes.")
    feature.add("option", parent=question, title="Buy them")
    feature.add("decision", title="Hire a lawyer", links={"cites": [question]}, classification="sensitive")
    assert classified() == ["ADR-001"]
    address = f"{reverse('item-add', args=[feature.space.pk, 'decision'])}?from={question.id}"
    typed = {"title": "The takeover", "status": "accepted", "classification": "sensitive"}
    answer = team.client(team.product).post(address, typed)
    assert classified() == ["OQ-01", "OPT-1", "ADR-001", "ADR-002"]
    assert "OQ-01 has the same words" in answer["HX-Trigger-After-Swap"]


def test_the_upgrade_finds_the_copies_that_were_made_before_they_were_recorded(
    team, feature, draft, monkeypatch
):
    with monkeypatch.context() as released:
        released.setattr(save, "classify_copies", lambda work, changes: None)
        feature.sign_through("G0").add_source("Knees heal.")
        bet = "Members will pay for rehab."
        quote = Quote(feature.add_source(bet).id, bet)
        guessed = [
            ("assumption", {"text": bet}),
            ("candidate", {"title": "Rehab", "riskiest_assumption": bet}),
        ]
        apply_changes(team.product, [Create(feature.space, *each, quote=quote) for each in guessed])
        criterion = draft.add("criterion", text="Knees heal.")
        numbered = draft.add("requirement", text="1. It must ask, e.g. by text.")
        draft.add(
            "criterion",
            text="1. A hip, e.g. a new one.",
            links={"covers": [numbered]},
            classification="sensitive",
        )
        state = draft.add("state_row", conditions="Has a bad knee = true")
        question = feature.add("question", title="Do we buy them?", status="resolved", answer="Yes.")
        feature.add(
            "decision", title="Do we buy them?", links={"cites": [question]}, classification="regulated"
        )
        for what in ("tests", "states"):
            fill_in(team.product, draft.item, what)
        feature.edit(state, classification="sensitive")
        lowered = Item.objects.get(pk=feature.add("fact", text="A hip.", classification="sensitive").id)
        add_comment(team.qa, lowered, "Whose hip?")
        feature.edit(feature["FACT-1"], text="Harmless.", classification="internal")
        add_comment(team.qa, lowered, "Better.")
    with connection.schema_editor() as editor:
        import_module("disco.items.migrations.0008_earlier_copies").record_copies(apps, editor)
    assert classified() == ["SRC-1", "SRC-2", "AC-2", "SM-1", "OQ-01", "TB-2", "SM-2"]
    assert [comment.is_withheld for comment in lowered.comments.all()] == [True, False]
    assert feature.signoffs.get("G0").stands
    feature.edit(criterion, classification="sensitive")
    feature.edit(feature["ASM-1"], classification="sensitive")
    assert (draft["TB-1"].is_classified, feature["CAND-1"].is_classified) == (True, True)


@pytest.mark.parametrize("raised", ["AC-1", "T-001"])
def test_a_test_files_task_and_its_row_follow_each_other(team, feature, draft, raised):
    criterion = draft.add("criterion", text="Knees heal.")
    draft.add("test_row", text="Knees heal.", path="tests/test_knees.py", links={"covers": [criterion]})
    fill_in(team.product, draft.item, "tasks")
    feature.edit(draft[raised], classification="sensitive")
    assert classified() == ["AC-1", "TB-1", "T-001"]


def test_a_regulated_spec_makes_its_entry_sensitive_and_leaves_the_personas_open(team, feature):
    feature.add("persona", title="The Patient")
    start_spec(team.product, feature.space, feature.add("backlog", title="Rehab classes").id)
    feature.edit(feature["SPEC-001"], classification="regulated")
    assert classified() == ["BL-1"]


def test_copies_are_still_known_after_a_trip_through_a_folder(team, feature):
    feature.add("persona", title="The Patient")
    question = feature.add("question", title="Buy our rival?", status="resolved", answer="In May.")
    feature.add("option", parent=question, title="A hostile bid", text="Quick.")
    feature.add("decision", title="Takeover", options="- **A hostile bid.** Quick.")
    start_spec(team.product, feature.space, feature.add("backlog", title="Rehab classes").id)
    for value in ("true", "false"):
        feature.add("state_row", parent=feature["SPEC-001"], conditions=f"Bad knee = {value}", text="Ask.")
    moved, _ = take_in(Team("Rival"), give_out(feature.space))
    for key in ("PER-1", "OPT-1", "SPEC-001/SM-2"):
        moved.edit(moved[key], classification="sensitive")
    assert sorted(classified()) == ["ADR-001", "FOLDER-1", "OPT-1", "PER-1", "ROLE-1", "SM-1", "SM-2"]

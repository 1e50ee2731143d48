import json

from django.urls import reverse

from specs.plans.checks import check_plan
from specs.reviews import names
from tests.specs.drafting import Draft
from tests.specs.tasks.plans import CARD, add_requirement


def press(draft, by=None):
    answer = draft.team.client(by or draft.team.product).post(
        reverse("spec-missing-tasks", args=[draft.node.id])
    )
    return (
        json.loads(answer["HX-Trigger"])["changed"]["message"]
        if answer.status_code == 204
        else answer.status_code
    )


def failing(draft):
    return [check.id for check in check_plan(draft.feature.graph, draft.node).failing]


def described(draft, key):
    task, graph = draft[key], draft.feature.graph
    return task.get("path"), *(
        [node.key for node in graph.targets(task, link)] for link in ("covers", "after")
    )


def test_one_press_plans_a_new_requirement_with_its_test_first(plan, team):
    add_requirement(plan, "The hint must be read aloud.", test_type="unit", path="tests/test_hint.py")
    plan.add("requirement", text="It must be bold.", is_later=True)
    assert failing(plan) == ["coverage"]
    assert "Add the missing tasks" in team.client(team.product).get(plan.url("plan")).text
    assert press(plan, team.qa) == 403
    assert press(plan) == "Added 2 tasks."
    assert described(plan, "T-004") == ("tests/test_hint.py", ["TB-3"], ["T-003"])
    assert described(plan, "T-005") == (CARD, ["FR-3"], ["T-004"])
    assert (failing(plan), press(plan)) == ([], "No task was missing.")


def test_a_new_test_that_cannot_run_in_parallel_takes_the_mark_off_its_task(feature):
    draft = Draft(feature)
    requirement = draft.add("requirement", text="It must work.")
    draft.add("task", text="Build it", path="shop/a.py", parallel=True, links={"covers": [requirement]})
    draft.add(
        "test_row", text="Works", path="tests/test_a.py", parallel="no", links={"covers": [requirement]}
    )
    draft.add("requirement", text="It must be quick.")
    assert failing(draft) == ["coverage", "sequencing"]
    assert press(draft).startswith("Added 2 tasks. Took [P] off T-001")
    assert (failing(draft), draft["T-003"].get("path")) == ([], "shop/a.py")


def test_it_says_what_it_could_not_mend(feature):
    draft = Draft(feature)
    draft.add("requirement", text="It must work.")
    assert (
        press(draft)
        == "Added 1 task. This plan check still fails: Every task cites the spec and names its file."
    )


def test_a_file_that_the_plan_adds_is_shown_to_its_approver_and_lapses_nothing(plan, team):
    assert all(plan.state.signoff(name).stands for name in (names.READINESS, names.PLAN))
    assert plan.state.hand_off_gaps == []
    plan.feature.edit(plan["T-003"], path="locale/fr.po")
    assert plan.state.signoff(names.READINESS).stands
    card = plan.feature.ask(names.PLAN, subject=plan.node.id).get_absolute_url()
    assert "<code>locale/fr.po</code>" in team.client(team.engineer).get(card).text
    plan.feature.edit(plan["T-003"], classification="sensitive")
    assert "fr.po" not in team.client(team.viewer).get(card).text

import pytest
from django.db.models import F
from django.http import Http404

from disco.common.errors import Invalid, NotAllowed, Refused
from disco.hooks import item_kinds
from disco.items.models import Item, Revision
from disco.items.spaces import touch
from disco.notifications.models import Kind, Notice
from specs.reviews import names
from specs.tasks.history import moves_of
from tests.api.client import Api
from tests.folder.folders import HOME, SAMPLE, files_in, give_out, read
from tests.specs.tasks.plans import approved_plan, update
from tests.team import through


def test_a_move_changes_nothing_that_was_signed(feature, team):
    # T-003 did not exist when these words were saved, so they have no link to it.
    plan = approved_plan(feature, text="Reword the button, for T-003")
    before, edges = plan["T-001"], set(feature.graph.edges)
    assert update(plan, "T-001", by=team.qa, state="doing", owner=team.qa.user_id, size="small")
    after = plan["T-001"]
    assert (after.get("state"), after.get("owner"), after.get("size")) == ("doing", team.qa.user_id, "small")
    assert (after.digest, after.provenance, after.standing) == (before.digest, before.provenance, "ratified")
    assert (feature.stale, set(feature.graph.edges)) == (set(), edges)
    assert plan.state.signoff(names.PLAN).stands
    assert not update(plan, "T-001", state="doing")


def test_each_move_is_kept_with_its_time_and_who_made_it(plan, team):
    update(plan, "T-001", state="doing")
    update(plan, "T-001", size="large")
    update(plan, "T-001", by=through("token", team.qa), state="done")
    first, second = moves_of(Item.objects.all())
    assert (first.task, first.before, first.after, first.by) == (
        plan["T-001"].id,
        "to_do",
        "doing",
        "Engineer Person",
    )
    assert (second.before, second.after, second.by) == ("doing", "done", "token 7")
    assert first.at < second.at


def test_the_assignee_is_told_and_may_move_it_whatever_their_role(plan, team):
    with pytest.raises(NotAllowed):
        update(plan, "T-001", by=team.sponsor, state="doing")
    update(plan, "T-001", owner=team.sponsor.user_id)
    assert Notice.objects.get(kind=Kind.ASSIGNMENT, recipient=team.sponsor.user).items == [plan["T-001"].id]
    assert update(plan, "T-001", by=team.sponsor, state="doing")
    with pytest.raises(NotAllowed):
        update(plan, "T-001", by=team.sponsor, owner=team.qa.user_id)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"text": "Other"},
        {"state": "doing", "path": "a.py"},
        {"state": ""},
        {"size": "huge"},
        {"owner": 0},
    ],
)
def test_nothing_else_can_be_set_this_way(plan, team, values):
    before = plan["T-001"].revision
    with pytest.raises(Invalid):
        update(plan, "T-001", by=through("token", team.engineer), **values)
    assert plan["T-001"].revision == before


def test_only_a_live_task_that_the_actor_can_read_moves(plan, team):
    with pytest.raises(Http404):
        update(plan, "FR-1", state="doing")
    plan.feature.edit(plan["T-001"], classification="sensitive")
    with pytest.raises(NotAllowed, match="withheld"):
        update(plan, "T-001", by=through("token", team.engineer), state="doing")
    task = plan["T-002"]
    plan.feature.archive(task)
    answer = team.client(team.engineer).post(f"/items/{task.id}/task/", {"state": "done"})
    assert (answer.status_code, "archived" in answer.text) == (Refused.status, True)


def test_a_task_that_was_claimed_done_opens_as_done_and_its_signature_stands(plan, team):
    last = Revision.objects.current().get(item=plan["T-001"].id)
    signed = item_kinds["task"].signed_content(last.state["values"])
    for name in ("state", "owner", "size"):
        del last.state["values"][name]
    last.state["values"]["claimed_done"] = True
    last.pk, last.number = None, last.number + 1
    last.save()
    Item.objects.filter(pk=last.item_id).update(revision=F("revision") + 1)
    touch(plan.feature.space, None)

    assert item_kinds["task"].signed_content(last.state["values"]) == signed
    assert (plan["T-001"].get("state"), "claimed_done" in plan["T-001"].values) == ("done", False)
    update(plan, "T-001", state="in_review")
    assert plan.state.signoff(names.PLAN).stands


def test_the_api_still_reads_and_proposes_claimed_done(plan, team):
    api, path = Api.of(team, team.engineer), "/features/class-waitlist"
    update(plan, "T-001", state="done")
    assert api.get(f"{path}/items/SPEC-001/T-001").json()["values"]["claimed_done"] is True
    item = api.get(f"{path}/items/SPEC-001/T-002").json()
    values = {name: value for name, value in item["values"].items() if name != "title"} | {
        "claimed_done": True
    }
    change = {"key": item["key"], "revision": item["revision"], "values": values}
    assert api.post(f"{path}/proposals", change=[change]).json()["suggested"] == [item["key"]]
    assert api.get(f"{path}/items/{item['key']}").json()["suggestions"][0]["values"] == {"state": "done"}


def test_a_folder_keeps_the_state_and_an_older_ones_column_is_read_as_it(plan):
    update(plan, "T-002", state="in_review", size="small")
    task = read(give_out(plan.feature.space)).graph.find("SPEC-001/T-002")
    assert (task.get("state"), task.get("size")) == ("in_review", "small")

    old = "| ID | Task | Claimed done |\n|---|---|---|\n| T-001 | A | Yes |\n| T-002 | B | No |\n"
    reading = read(files_in(SAMPLE) | {f"{HOME}specs/SPEC-001/PLAN.md": f"# Plan: SPEC-001\n\n{old}"})
    tasks = reading.graph.of("task")
    assert [(node.get("state"), node.provenance.claims) for node in tasks] == [("done", {}), ("to_do", {})]

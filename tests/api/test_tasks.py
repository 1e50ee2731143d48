"""A coding agent works through an approved plan."""

import asyncio

import pytest

from disco.items.models import Comment
from disco.notifications.models import Kind, Notice
from disco.signoff.changes import pending_change
from disco.signoff.services.objections import raise_objection
from specs.evidence.services import record_observation
from specs.reviews import names
from tests.api.client import Api, secret_of
from tests.asgi import bearer, client, rpc, run
from tests.specs.drafting import Draft
from tests.specs.tasks.plans import CARD, add_requirement, approved_plan, update
from tests.team import Team

FEATURE = "/features/class-waitlist"
TASKS = f"{FEATURE}/specs/SPEC-001/tasks"


@pytest.fixture
def plan(feature):
    return approved_plan(feature)


@pytest.fixture
def agent(team):
    return Api.of(team, team.engineer)


def take(api):
    answer = api.post(f"{FEATURE}/tasks/take").json()
    return answer["key"].removeprefix("SPEC-001/") if "key" in answer else answer["message"]


def free(api):
    return [task["key"][-5:] for task in api.get(f"{FEATURE}/tasks").json()["entries"] if task["free"]]


def test_an_agent_takes_the_tasks_in_order_and_changes_nothing_that_was_signed(plan, agent):
    task = agent.post(f"{FEATURE}/tasks/take").json()
    assert (task["key"], task["state"], task["assignee"]) == ("SPEC-001/T-001", "doing", "Engineer Person")
    assert (task["files"], task["version"]) == ([CARD], plan.feature.signoffs.version_number)
    assert [item["key"][9:] for item in task["items"]] == ["FR-1", "AC-1", "TB-1"]
    assert task["items"][0]["values"]["text"] == "The button must read “Join the line”."
    assert take(agent) == "T-002"

    assert agent.post(f"{TASKS}/T-001/finish").json()["state"] == "in_review"
    assert take(agent) == (
        "No task is free. SPEC-001/T-001 is in review. SPEC-001/T-002 is under way. "
        "SPEC-001/T-003 waits until T-001 is done."
    )
    done = agent.post(f"{TASKS}/T-001/finish", state="done").json()
    assert [move["after"] for move in done["moves"]] == ["doing", "in_review", "done"]
    assert done["moves"][0]["by"].startswith("Engineer Person’s token")
    assert take(agent) == "T-003"
    assert len(agent.get(f"{FEATURE}/tasks", state="doing", mine=True).json()["entries"]) == 2
    for key in ("T-002", "T-003"):
        agent.post(f"{TASKS}/{key}/finish", state="done")
    assert take(agent) == "No task is free. Every task of SPEC-001 is done."
    assert not pending_change(plan.feature.signoffs)
    assert (plan.feature.stale, plan["T-001"].standing) == (set(), "ratified")


def test_a_task_that_was_left_behind_in_a_finished_spec_is_not_built_again(plan, agent, team):
    for row in plan.of("test_row"):
        record_observation(team.qa, plan.feature.space, plan.node.id, row.id, passed=True, text="Seen.")
    plan.sign_through(names.DONE)
    assert take(agent) == "No task is free. SPEC-001 is signed as done."

    add_requirement(plan, "The roster must say so too.")
    plan.add("task", text="Reword the roster", path=CARD, links={"covers": [plan["FR-3"]]})
    plan.feature.approve("G1.5")
    plan.sign_through(names.PLAN)
    assert "T-004" in free(agent)


def test_it_takes_its_members_tasks_first_and_leaves_other_peoples_alone(plan, agent, team):
    update(plan, "T-002", owner=team.engineer.user_id)
    assert take(agent) == "T-002"
    update(plan, "T-001", owner=team.qa.user_id)
    assert "T-001 is assigned to QA Person" in take(agent)
    update(plan, "T-001", state="doing")
    assert {agent.post(f"{TASKS}/T-001/{act}").status_code for act in ("start", "finish", "give-back")} == {
        409
    }
    assert (plan["T-001"].get("state"), plan["T-001"].get("owner")) == ("doing", team.qa.user_id)


def test_starting_giving_back_and_finishing(plan, agent, team):
    second = Api.of(team, team.engineer)
    assert "waits until T-001" in agent.post(f"{TASKS}/T-003/start").json()["message"]
    assert [api.post(f"{TASKS}/T-002/start").status_code for api in (agent, agent, second)] == [200, 200, 409]
    given_back = agent.post(f"{TASKS}/T-002/give-back").json()
    assert (given_back["state"], given_back["assignee"], given_back["free"]) == ("to_do", None, True)

    update(plan, "T-002", owner=team.engineer.user_id)
    assert "has not been started" in agent.post(f"{TASKS}/T-002/finish").json()["message"]
    agent.post(f"{TASKS}/T-002/start")
    for wrong in ({"state": "to_do"}, {"state": "done", "text": "Other words"}):
        assert agent.post(f"{TASKS}/T-002/finish", **wrong).status_code == 400
    assert [agent.post(f"{TASKS}/T-002/finish", state="done").status_code for _ in range(2)] == [200, 200]
    assert {agent.post(f"{TASKS}/T-002/{act}").status_code for act in ("finish", "give-back")} == {409}
    assert [agent.get(f"{TASKS}/{key}").status_code for key in ("FR-1", "T-009")] == [404, 404]


def test_a_pending_change_holds_only_the_tasks_that_it_touches_and_the_words_stay_the_signed_ones(
    plan, agent
):
    plan.feature.edit(plan["FR-1"], text="The button must read “Queue”.")
    plan.add("task", text="Not approved", path=CARD, links={"covers": [plan["FR-1"]]})
    assert free(agent) == ["T-002"]
    assert "pending change" in agent.post(f"{TASKS}/T-001/start").json()["message"]
    assert "Join the line" in agent.get(f"{TASKS}/T-001").json()["items"][0]["values"]["text"]
    assert "not in an approved plan" in agent.post(f"{TASKS}/T-004/start").json()["message"]


@pytest.mark.parametrize(
    "change",
    [
        lambda plan: plan.add("criterion", text="It is bold.", links={"covers": [plan["FR-2"]]}),
        lambda plan: plan.feature.edit(plan["FR-2"], is_later=True),
        lambda plan: plan.feature.edit(plan["T-002"], text="Drop the hint"),
        lambda plan: plan.feature.archive(plan["T-002"]),
    ],
)
def test_other_changes_hold_a_task_too(plan, agent, change):
    change(plan)
    assert free(agent) == ["T-001"]
    assert agent.get(f"{TASKS}/T-002").json()["text"] == "Reword the hint"


def test_a_task_of_a_later_release_is_not_offered(feature, agent):
    approved_plan(feature, second_is_later=True)
    assert [task["key"][-5:] for task in agent.get(f"{FEATURE}/tasks").json()["entries"]] == [
        "T-001",
        "T-003",
    ]
    assert "for this release" in agent.post(f"{TASKS}/T-002/start").json()["message"]


def test_nothing_starts_while_the_build_is_paused_but_work_can_be_finished(plan, agent, team):
    assert take(agent) == "T-001"
    raise_objection(team.sponsor, plan.feature.space, "Wait for the lawyers.", pauses_the_build=True)
    assert "paused" in take(agent)
    assert agent.post(f"{TASKS}/T-002/start").status_code == 409
    assert agent.post(f"{TASKS}/T-001/finish").status_code == 200


def test_nothing_starts_before_the_plan_is_approved(feature, agent):
    assert take(agent) == "No task is free. This feature has no tasks in this release."
    feature.sign_through("G2")
    entry = feature.add("backlog", title="Rename", links={"serves": [feature.root]})
    draft = Draft(feature, links={"serves": [entry]}).as_copy_change()
    draft.add("task", text="Reword it", path=CARD, links={"covers": [draft["FR-1"]]})
    assert "SPEC-001 cannot be handed off now." in take(agent)
    draft.sign_through(names.READINESS)
    assert "SPEC-001 has no approved plan" in take(agent)
    assert agent.get(f"{FEATURE}/tasks").json()["entries"] == []


def test_nothing_classified_is_given_out_or_taken(plan, agent):
    for key in ("T-002", "FR-1"):
        plan.feature.edit(plan[key], classification="sensitive")
    answers = [
        agent.get(f"{FEATURE}/tasks"),
        agent.get(f"{TASKS}/T-001"),
        agent.post(f"{FEATURE}/tasks/take"),
    ]
    assert [answer.status_code for answer in answers] == [200, 200, 409]
    assert not any(words in each.text for each in answers for words in ("Reword the hint", "Join the line"))
    assert "T-001 covers FR-1, which no token may read" in answers[2].json()["message"]
    assert agent.get(f"{TASKS}/T-002").status_code == 403
    assert agent.post(f"{TASKS}/T-002/comments", text="Hello").status_code == 403


def test_a_comment_names_the_token_and_reaches_whom_it_mentions(plan, agent, team):
    assert agent.post(f"{TASKS}/T-001/comments", text=" ").status_code == 400
    said = agent.post(f"{TASKS}/T-001/comments", text="@QA Person, it is in pull request 7.").json()
    assert said["text"].startswith("Sent by Engineer Person’s token")
    assert agent.get(f"{TASKS}/T-001").json()["comments"] == [said]
    assert Notice.objects.get(kind=Kind.MENTION, comment=Comment.objects.get()).recipient == team.qa.user


def test_of_six_agents_at_once_no_two_get_the_same_task(transactional_db):
    team = Team()
    plan = approved_plan(team.start("Class waitlist"))
    secrets = [secret_of(team, member) for member in (team.engineer, team.qa) * 3]

    async def race():
        call = {"name": "take_next_task", "arguments": {"feature": "class-waitlist"}}
        return await asyncio.gather(
            *(rpc(client(bearer(secret)), "tools/call", **call) for secret in secrets)
        )

    results = [answer.json()["result"] for answer in run(race())]
    taken = {
        each["structuredContent"]["key"]: each["structuredContent"]
        for each in results
        if not each.get("isError")
    }
    assert sorted(taken) == ["SPEC-001/T-001", "SPEC-001/T-002"]
    assert sum("No task is free" in each["content"][0]["text"] for each in results) == 4
    for key, task in taken.items():
        assert task["assignee"] == plan.feature.graph.people[plan.feature[key].get("owner")]

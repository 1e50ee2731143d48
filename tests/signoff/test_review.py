"""One request for all that is ready: who is asked, what an approval logs, and what closes it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from disco.common.errors import Invalid, Refused
from disco.notifications.models import Notice
from disco.notifications.receivers import remind_signers
from disco.signoff.export import export_log
from disco.signoff.kinds import Decision
from disco.signoff.models import SignoffRequest
from disco.signoff.next_request import NextRequest
from disco.signoff.policy import set_policy
from disco.signoff.services.verdicts import sign
from disco.signoff.verify_export import verify
from discovery.models import unsettled_questions
from discovery.progress import progress_of
from specs.authoring.services import fill_in
from tests.memory import remembered
from tests.specs.drafting import Draft
from tests.team import APPROVE

GATES = ("G0", "G1.5", "G2")
PLAIN = {"verdict": "approve"}


@pytest.fixture
@remembered
def ready(feature):
    return feature.fill("G0").fill("G1.5").fill("G2")


def proposed(feature):
    return NextRequest(feature.team.product, feature.space, feature.signoffs)


def ticked(feature):
    return [each.signoff.kind.name for each in proposed(feature).offered if each.is_ticked]


def verdicts(feature):
    entries = feature.space.log.filter(body__event="verdict")
    return [(each.body["data"]["signoff"], each.body["data"]["seat"]) for each in entries]


def test_it_proposes_every_gate_that_is_ready_and_names_the_signers(team, feature):
    assert (ticked(feature), [each.signoff.kind.name for each in proposed(feature).not_ready]) == ([], ["G0"])
    assert ticked(feature.fill("G0").fill("G2")) == ["G0"]
    assert ticked(feature.fill("G1.5")) == list(GATES)
    people = {seat: getattr(team, seat).user_id for seat in ("product", "engineer", "sponsor")}
    assert proposed(feature).signers == people
    team.join("Second Sponsor", "sponsor")
    assert "sponsor" not in proposed(feature).signers


def test_each_approves_once_and_it_passes_whole(team, ready):
    request = ready.ask(*GATES)
    for person in (team.sponsor, team.engineer):
        sign(person, request, Decision("approve"))
        assert not any(ready.signoffs.get(gate).passed for gate in GATES)
    assert (
        progress_of(ready.signoffs).headline
        == "The request for Vision, Scope and Brief is waiting for Product."
    )
    sign(team.product, request, Decision("approve"))
    assert ready.signoffs.get("G2").holds
    assert verdicts(ready) == [
        *[("G0", "sponsor"), ("G1.5", "sponsor"), ("G2", "engineer"), ("G1.5", "product"), ("G2", "product")]
    ]
    report = verify(export_log(ready.space))
    assert (report.problems, len(report.in_force)) == ([], 3)


def test_a_later_gate_cannot_go_without_the_earlier_ones(ready):
    with pytest.raises(Refused, match=r"\(G1.5\) comes first"):
        ready.ask("G0", "G2")


def test_policy_can_ask_for_a_reason(team, ready):
    set_policy(
        team.admin, team.workspace.pk, "G1.5", seats=["sponsor"], distinct_people=False, needs_reason=True
    )
    request = ready.ask(*GATES)
    with pytest.raises(Invalid, match="Say why"):
        sign(team.sponsor, request, Decision("approve"))
    assert verdicts(ready) == []
    sign(team.engineer, request, Decision("approve"))


@pytest.mark.parametrize("has_approved", [False, True])
def test_any_signer_can_ask_for_changes_and_the_author_sees_the_words(team, ready, has_approved):
    request = ready.ask(*GATES)
    sign(team.sponsor, request, APPROVE)
    if has_approved:
        sign(team.engineer, request, APPROVE)
    sent = {"verdict": "request_changes", "request_changes-statement": "Name the rollback plan."}
    assert (
        team.client(team.engineer, confirmed=True).post(request.get_absolute_url(), sent).status_code == 302
    )
    with pytest.raises(Refused, match="closed"):
        sign(team.product, request, APPROVE)
    assert not ready.signoffs.ledger.in_force
    client = team.client(team.product)
    for url in (
        team.workspace.get_absolute_url(),
        ready.space.get_absolute_url(),
        ready.space.page_url("sign-offs"),
    ):
        assert "Name the rollback plan." in client.get(url).text
    assert (
        "Brief sign-off (G2): Request changes"
        in Notice.objects.filter(recipient=team.product.user).last().lines
    )
    ready.ask(*GATES)
    assert "Name the rollback plan." not in client.get(ready.space.get_absolute_url()).text


def test_each_signer_gets_one_notice_and_reminders_until_they_sign(team, ready):
    due = timezone.localdate() + timedelta(5)
    named = {seat: getattr(team, seat).user_id for seat in ("product", "engineer", "sponsor")}
    request = ready.ask(*GATES, due=due, named=named)
    asking = Notice.objects.filter(kind="signature")
    assert sorted(asking.values_list("recipient", flat=True)) == sorted([named["engineer"], named["sponsor"]])
    assert asking[0].lines == [f"Vision, Scope and Brief, due {due.day} {due:%b}"]
    assert SignoffRequest.objects.get(pk=request.pk).remind_at.date() == due - timedelta(1)

    sign(team.sponsor, request, APPROVE)
    asking.delete()
    remind_signers()
    assert not asking.exists()
    SignoffRequest.objects.filter(pk=request.pk).update(remind_at=timezone.now())
    remind_signers()
    assert sorted(asking.values_list("recipient", flat=True)) == sorted([named["engineer"], named["product"]])
    assert SignoffRequest.objects.get(pk=request.pk).remind_at > timezone.now()


def test_a_due_date_cannot_have_passed(ready):
    with pytest.raises(Invalid, match="has passed"):
        ready.ask("G0", due=timezone.localdate() - timedelta(1))


def test_a_question_is_answered_or_knowingly_left_open(team, ready):
    first, second = (
        ready.add("question", title=title, status="surfaced", reason="Theirs to say.")
        for title in ("Is it paid only?", "Do we text at night?")
    )
    request, client = ready.ask(*GATES), team.client(team.sponsor, confirmed=True)
    url, answered = request.get_absolute_url(), {**PLAIN, f"answer-{first.id}": "Yes, for now."}
    refused = client.post(url, answered).text
    assert ("tick that you leave it open" in refused, "Yes, for now." in refused) == (True, True)
    assert (verdicts(ready), len(unsettled_questions(ready.graph))) == ([], 2)

    assert client.post(url, {**answered, f"open-{second.id}": "on"}).status_code == 302
    assert (ready[first.ref].get("status"), ready[first.ref].get("answer")) == ("resolved", "Yes, for now.")
    assert [node.id for node in unsettled_questions(ready.graph)] == [second.id]
    assert ready.signoffs.get("G0").open.signatures[0].left_open == (second.id,)

    late = team.client(team.engineer, confirmed=True).post(url, {**answered, f"open-{second.id}": "on"})
    assert "answered by someone else" in late.text
    ready.pass_review(request)
    assert ready.signoffs.get("G2").holds


def test_a_question_that_one_signer_owns_is_put_to_them_alone(team, ready):
    ready.add("question", title="Is it paid only?", owner=team.sponsor.user_id)
    url = ready.ask(*GATES, named={"sponsor": team.sponsor.user_id}).get_absolute_url()
    assert team.client(team.engineer, confirmed=True).post(url, PLAIN).status_code == 302
    assert "leave it open" in team.client(team.sponsor, confirmed=True).post(url, PLAIN).text


def test_an_engineer_gives_review_readiness_and_plan_together_and_attests_with_them(team, ready):
    draft = Draft(ready).as_copy_change()
    fill_in(team.engineer, draft.item, "tasks")
    names = ticked(ready)
    assert names == [*GATES, "pm-review", "engineering-review", "readiness", "plan"]
    assert draft.report.awaiting
    request = ready.ask(*names, subject=draft.node.id)
    sign(team.sponsor, request, APPROVE)
    sign(team.product, request, APPROVE)
    url, client = request.get_absolute_url(), team.client(team.engineer, confirmed=True)
    assert draft.report.awaiting[0].attestations[0].statement[:25] in client.get(url).text
    assert "Tick that you have checked" in client.post(url, PLAIN).text
    assert client.post(url, {**PLAIN, "attests": "on"}).status_code == 302
    assert (draft.report.is_ready, draft.state.hand_off_gaps, draft.state.status) == (
        True,
        [],
        "in_development",
    )
    assert {node.get("by") for node in draft.of("attestation")} == {"Engineer Person"}
    assert draft.state.signoff("plan").holds


def test_the_page_shows_what_was_sent_and_says_that_it_has_been_edited(team, ready):
    url = ready.ask(*GATES).get_absolute_url()
    ready.edit(ready["MET-1"], target="Under 9%")
    page = team.client(team.sponsor).get(url).text
    assert ("Under 5%" in page, "Under 9%" in page, "has been edited since" in page) == (True, False, True)


def test_a_page_that_did_not_know_of_a_request_does_not_replace_it(team, ready):
    ready.ask("G0")
    answer = team.client(team.product).post(ready.space.page_url("sign-offs"), {"signoffs": ["G1.5"]})
    assert answer.status_code == 200
    assert len(ready.signoffs.ledger.reviews) == 1

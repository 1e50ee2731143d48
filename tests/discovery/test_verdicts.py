import pytest

from disco.common.errors import Refused
from disco.items.changes import StillHolds, Update
from disco.items.services import apply_changes
from disco.items.withholding import withhold
from disco.signoff.kinds import Decision
from disco.signoff.next_request import NextRequest
from disco.signoff.services.verdicts import ConfirmImpact, sign
from disco.signoff.status import Status
from discovery.features import set_parked
from discovery.progress import progress_of
from tests.memory import remembered
from tests.team import APPROVE

SENT_BACK = 'class="notice warn sent-back"'


@pytest.fixture
@remembered
def shaped(feature):
    """Ready for G1.5, with a goal. RISK-1 relies on the chosen candidate, and FACT-1 on that."""
    feature.fill("G0").add("intent", parent=feature.root, title="A goal")
    feature.fill("G1.5").approve("G0")
    risk = feature.add("risk", text="Late.", links={"cites": [feature["CAND-1"]]})
    feature.add("fact", text="Downstream.", links={"cites": [risk]})
    return feature


@pytest.fixture
@remembered
def briefed(shaped):
    shaped.fill("G2").approve("G1.5")
    shaped.approve("G2")
    return shaped


def passed(feature):
    return [signoff.kind.name for signoff in feature.signoffs.ladder if signoff.passed]


def lifecycles(feature):
    return [node.get("lifecycle") for node in feature.graph.of("intent")]


def impact(effect):
    return {node.ref for node, _ in effect.impact}


def test_a_verdict_lists_its_impact_first_and_again_when_the_list_has_changed(team, shaped):
    request, decision = shaped.ask("G1.5"), Decision("redirect", "Too slow.", "Call.", (shaped["RISK-1"].id,))
    with pytest.raises(ConfirmImpact) as first:
        sign(team.sponsor, request, decision)
    shaped.add("fact", text="New.", links={"cites": [shaped["RISK-1"]]})
    with pytest.raises(ConfirmImpact) as second:
        sign(team.sponsor, request, decision, confirmed_impact=first.value.effect.token)
    assert (first.value.changed, second.value.changed) == (False, True)
    assert (shaped.stale, shaped.status("G1.5")) == (set(), Status.OPEN)
    sign(team.sponsor, request, decision, confirmed_impact=second.value.effect.token)
    assert shaped.stale == impact(second.value.effect) == {"RISK-1", "FACT-1", "FACT-2"}


def test_any_other_verdict_from_one_seat_closes_the_request(team, shaped):
    request = shaped.ask("G1.5")
    shaped.decide(request, "park", by=team.sponsor)
    with pytest.raises(Refused, match="closed"):
        sign(team.product, request, APPROVE)


def test_a_constraint_joins_the_scope_and_the_gate_waits_for_what_it_touches(team, shaped):
    shaped.decide(shaped.ask("G1.5"), "approve_with_constraint", shaped["RISK-1"], by=team.sponsor)
    [constraint] = shaped.graph.of("scope", side="constraint")
    assert (constraint.text, constraint.provenance.by) == ("Evenings only.", "Sponsor Person")
    assert (shaped.stale, shaped.status("G1.5")) == ({"RISK-1"}, Status.NOT_READY)
    apply_changes(team.product, [StillHolds(shaped["RISK-1"].id)])
    assert shaped.status("G1.5") == Status.READY
    shaped.approve("G1.5")
    assert shaped[constraint.ref].standing == "ratified"


def test_a_constraint_at_g2_changes_the_signed_scope(briefed):
    briefed.decide(briefed.ask("G2"), "approve_with_constraint")
    assert (briefed.status("G1.5"), passed(briefed)) == (Status.READY, ["G0"])


@pytest.mark.parametrize("gate", ["G0", "G2"])
def test_a_constraints_card_says_that_the_scope_has_to_be_signed_again(team, briefed, gate):
    request, client = briefed.ask(gate), team.client(team.founder, confirmed=True)
    verdict = {"verdict": "approve_with_constraint", "approve_with_constraint-statement": "Evenings only."}
    seat = "sponsor" if gate == "G0" else "product"
    card = client.post(request.get_absolute_url(), {**verdict, "rationale": "Noise.", "seats": [seat]}).text
    assert "The signatures on Scope sign-off (G1.5) no longer count." in card
    assert (briefed.status("G1.5"), briefed.graph.of("scope", side="constraint")) == (Status.PASSED, [])


def test_a_constraint_closes_an_open_request_for_a_scope_that_lacks_it(team, shaped):
    request = shaped.ask("G1.5")
    effect = shaped.decide(shaped.ask("G0"), "approve_with_constraint")
    assert effect.setbacks == ["The signatures on Vision sign-off (G0) no longer count."]
    with pytest.raises(Refused, match="closed"):
        sign(team.product, request, APPROVE)
    proposed = NextRequest(team.product, shaped.space, shaped.signoffs)
    assert [each.signoff.kind.name for each in proposed.offered if each.is_ticked] == ["G0", "G1.5"]


def test_park_is_no_next_step_once_the_feature_is_resumed(team, shaped):
    shaped.decide(shaped.ask("G1.5"), "park", by=team.sponsor)
    client, home = team.client(team.product), f"/w/{team.workspace.slug}/"
    assert SENT_BACK in client.get(shaped.space.get_absolute_url()).text
    set_parked(team.product, shaped.space, shaped.root.id, parked=False)
    assert SENT_BACK not in client.get(shaped.space.get_absolute_url()).text
    assert "Sponsor Person: Park" not in client.get(home).text


def test_a_redirect_records_the_direction_and_voids_that_gate_and_the_later_ones(briefed):
    effect = briefed.decide(briefed.ask("G1.5"), "redirect", statement="Call them.")
    assert briefed["DIR-1"].text == "Call them."
    assert briefed.stale == impact(effect) == {"CAND-1", "SC-1", "SC-2", "RISK-1", "FACT-1"}
    assert (passed(briefed), lifecycles(briefed)) == (["G0"], ["diverging", "diverging"])
    assert [briefed[ref].standing for ref in ("INT-1", "SC-1", "BRIEF-1")] == ["ratified", "draft", "draft"]


def test_voiding_closes_a_later_gates_open_request(team, briefed):
    later = briefed.ask("G2")
    briefed.decide(briefed.ask("G0"), "redirect")
    with pytest.raises(Refused, match="closed"):
        sign(team.founder, later, APPROVE)


def test_what_an_earlier_gate_signed_stays_ratified(feature):
    feature.fill("G0").edit(feature.root, security_boundary=True)
    feature.approve("G0")
    feature.decide(feature.ask("G1"), "redirect", feature.add("fact", text="Obsolete."))
    assert feature.root.standing == "ratified"


def test_exploring_goes_back_to_shape_and_keeps_the_candidates(briefed):
    effect = briefed.decide(briefed.ask("G2"), "explore_alternatives")
    assert briefed["CAND-1"].get("status") == "set_aside"
    assert briefed["CAND-1"].get("rationale") == "Set aside at Brief sign-off (G2): It has to change."
    assert briefed.stale == impact(effect) - {"CAND-1"} == {"RISK-1", "FACT-1"}
    assert (progress_of(briefed.signoffs).stage, passed(briefed)) == ("Shape", ["G0"])
    assert lifecycles(briefed) == ["diverging", "diverging"]


def test_exploring_does_not_put_a_models_candidate_down_to_the_signer(team, feature):
    feature.sign_through("G0").fill("G1.5")
    apply_changes(team.product, [Update(feature["CAND-1"].id, assumed="A guess.")])
    feature.decide(feature.ask("G1.5"), "explore_alternatives")
    assert feature["CAND-1"].is_assumed


def test_exploring_does_not_resume_a_parked_feature(team, shaped):
    request = shaped.ask("G1.5")
    set_parked(team.product, shaped.space, shaped.root.id, parked=True)
    shaped.decide(request, "explore_alternatives")
    assert lifecycles(shaped) == ["parked", "parked"]


def test_what_is_abandoned_stays_readable_and_is_not_taken_up_again(team, briefed):
    assert impact(briefed.decide(briefed.ask("G1.5"), "abandon")) == {"INT-1", "INT-2"}
    assert (progress_of(briefed.signoffs).stage, passed(briefed)) == ("Abandoned", ["G0"])
    assert briefed["INT-2"].title == "A goal"
    with pytest.raises(Refused, match="abandoned"):
        briefed.ask("G1.5")
    with pytest.raises(Refused, match="abandoned"):
        set_parked(team.product, briefed.space, briefed.root.id, parked=False)


@pytest.mark.parametrize(("verdict", "lifecycle"), [("park", "parked"), ("abandon", "abandoned")])
def test_siblings_go_on(shaped, verdict, lifecycle):
    shaped.add("intent", parent=shaped["INT-2"], title="Below it")
    shaped.add("intent", parent=shaped.root, title="A sibling")
    shaped.decide(shaped.ask("G1.5"), verdict, shaped["INT-2"])
    shaped.approve("G1.5")
    assert lifecycles(shaped) == ["converging", lifecycle, lifecycle, "converging"]


def test_a_parked_feature_resumes_where_it_stood(team, briefed):
    briefed.decide(briefed.ask("G2"), "park")
    assert progress_of(briefed.signoffs).stage == "Parked"
    set_parked(team.product, briefed.space, briefed.root.id, parked=False)
    assert (passed(briefed), lifecycles(briefed)) == (["G0", "G1.5", "G2"], ["ratified", "ratified"])


@pytest.mark.parametrize("verdict", ["approve_with_constraint", "redirect", "explore_alternatives"])
def test_words_that_the_log_withholds_do_not_show_in_an_item(shaped, verdict):
    shaped.edit(shaped["SC-1"], classification="sensitive")
    shaped.decide(shaped.ask("G1.5"), verdict, statement="It has to change.")
    assert "It has to change." not in repr(list(withhold(shaped.graph)))


def test_a_constraint_on_a_classified_item_is_classified(shaped):
    risk = shaped.edit(shaped["RISK-1"], classification="sensitive")
    shaped.decide(shaped.ask("G1.5"), "approve_with_constraint", risk)
    assert shaped.graph.first("scope", side="constraint").classification == "sensitive"


def test_the_overview_says_who_sent_the_work_back_and_why_until_it_is_asked_again(team, shaped):
    client, url = team.client(team.product), shaped.space.get_absolute_url()
    assert SENT_BACK not in client.get(url).text
    shaped.decide(shaped.ask("G1.5"), "redirect", shaped["CAND-1"], statement="Try e-mail first.")
    page = client.get(url).text
    for words in (
        "<strong>Redirect</strong>",
        "Try e-mail first.",
        "It has to change.",
        "Review what is stale",
    ):
        assert words in page
    apply_changes(team.product, [StillHolds(shaped["CAND-1"].id)])
    shaped.ask("G1.5")
    assert SENT_BACK not in client.get(url).text


def test_the_overview_withholds_a_verdict_on_classified_items_from_a_viewer(team, shaped):
    shaped.decide(shaped.ask("G1.5"), "redirect", shaped["CAND-1"], statement="Try e-mail first.")
    shaped.edit(shaped["CAND-1"], classification="sensitive")
    page = team.client(team.viewer).get(shaped.space.get_absolute_url()).text
    assert SENT_BACK in page
    assert "Try e-mail first." not in page
    assert "It has to change." not in page


def test_resuming_a_feature_leaves_what_was_parked_for_its_own_sake(team, feature):
    alone, along = (feature.add("intent", parent=feature.root, title=title) for title in ("Alone", "Along"))
    for intent, parked in ((alone, True), (feature.root, True), (feature.root, False)):
        set_parked(team.product, feature.space, intent.id, parked=parked)
    assert [feature[node.ref].get("lifecycle") for node in (alone, along)] == ["parked", "draft"]


def test_whoever_asked_hears_that_the_work_was_sent_back(team, shaped):
    shaped.decide(shaped.ask("G1.5"), "redirect", shaped["CAND-1"])
    pages = [
        team.client(actor).get(team.workspace.get_absolute_url()).text for actor in (team.product, team.qa)
    ]
    assert ["Fay Founder: Redirect" in page for page in pages] == [True, False]

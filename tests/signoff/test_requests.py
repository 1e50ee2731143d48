import pytest
from django.http import Http404

from disco.common.errors import Invalid, NotAllowed, Refused
from disco.items.spaces import context_of
from disco.signoff.ledger import Key
from disco.signoff.policy import Policy, policies_of, set_policy
from disco.signoff.services.requests import NotReady, ask, nudge, reassign, withdraw
from disco.signoff.services.verdicts import sign
from disco.signoff.status import Status
from tests.memory import remembered
from tests.team import APPROVE, through

BOTH = ["product", "sponsor"]


def set_seats(team, seats, *, distinct=False, by=None, gate="G1.5"):
    set_policy(by or team.admin, team.workspace.pk, gate, seats=seats, distinct_people=distinct)


def awaited(feature):
    return feature.signoffs.get("G1.5").open.awaited


@pytest.fixture
@remembered
def ready(feature):
    return feature.sign_through("G0").fill("G1.5")


def test_gates_come_in_order(feature):
    with pytest.raises(NotReady, match=r"\(G0\) comes first"):
        feature.fill("G1.5").ask("G1.5")


def test_a_gate_has_one_open_request(feature, asked):
    with pytest.raises(Refused, match="already"):
        feature.ask("G1.5")


def test_only_signers_ask_for_or_look_after_a_request(team, feature, asked):
    for act in (
        lambda: feature.ask("G0", by=team.qa),
        lambda: withdraw(team.viewer, asked),
        lambda: nudge(team.viewer, asked),
        lambda: reassign(team.admin, asked, {}),
    ):
        with pytest.raises(NotAllowed):
            act()


def test_a_request_names_a_real_gate_and_subject(feature):
    for gate, subject in [("G9", None), ("G0", feature.root.id), ("G0", 10**9), ("pm-review", None)]:
        with pytest.raises(Http404):
            ask(feature.team.product, feature.space, [Key(gate, subject)])


def test_a_request_says_how_hard_it_is_to_undo(ready):
    ready.edit(ready["CAND-1"], reversibility="one_way_door")
    ready.ask("G1.5", message="Harmless.")
    opened = ready.signoffs.get("G1.5").open
    assert (opened.reversibility, opened.texts["message"]) == ("one_way_door", "Harmless.")


def test_a_withdrawn_request_is_closed_and_can_be_asked_anew(team, feature, asked):
    withdraw(team.product, asked)
    with pytest.raises(Refused, match="closed"):
        sign(team.sponsor, asked, APPROVE)
    feature.approve("G1.5")
    assert [found.outcome for found in feature.signoffs.get("G1.5").history] == ["withdrawn", "passed"]


def test_a_nudge_says_who_is_waiting(team, asked):
    nudge(team.product, asked)
    asked.refresh_from_db()
    assert (asked.nudged_by, bool(asked.nudged_at)) == ("Product Person", True)


def test_a_named_seat_is_that_persons_until_it_is_reassigned(team, ready):
    request = ready.ask("G1.5", named={"sponsor": team.founder.user_id})
    with pytest.raises(NotAllowed):
        sign(team.sponsor, request, APPROVE)
    reassign(team.product, request, {"sponsor": team.sponsor.user_id})
    sign(team.founder, request, APPROVE)
    assert awaited(ready) == ["sponsor"]


def test_a_named_person_must_fit_the_seat(team, ready):
    with pytest.raises(Invalid, match="does not hold"):
        ready.ask("G1.5", named={"sponsor": team.engineer.user_id})
    with pytest.raises(Invalid, match="awaits no"):
        reassign(team.product, ready.ask("G1.5"), {"engineer": team.engineer.user_id})


def test_the_default_seats(team):
    assert {gate: policy for gate, policy in policies_of(team.workspace.pk).items() if gate[0] == "G"} == {
        "G0": Policy(("sponsor",)),
        "G1": Policy(("product",)),
        "G1.5": Policy(("product", "sponsor")),
        "G2": Policy(("product", "engineer")),
        "G3": Policy(("product",)),
    }


def test_a_change_of_policy_is_logged_once_and_applies_to_new_requests(team, ready):
    set_seats(team, ["engineer"])
    set_seats(team, ["engineer"])
    assert [entry.body["data"]["what"] for entry in context_of(team.workspace.pk).log.all()][1:] == [
        "Changed the seats of Scope sign-off (G1.5) from Product and Sponsor to Engineer."
    ]
    ready.ask("G1.5")
    assert awaited(ready) == ["engineer"]


def test_a_request_keeps_the_policy_it_was_opened_under(team, feature, asked):
    set_seats(team, ["product", "engineer"], distinct=True)
    sign(team.founder, asked, APPROVE)
    assert feature.status("G1.5") == Status.PASSED


def test_policy_is_set_by_an_admin_in_person(team):
    for actor in (team.product, through("token", team.admin)):
        with pytest.raises(NotAllowed):
            set_seats(team, ["product"], by=actor)


def test_policy_needs_a_real_gate_and_seats_that_sign(team):
    for gate, seats in [("G0", []), ("G0", ["viewer"]), ("G9", ["product"])]:
        with pytest.raises(Invalid):
            set_seats(team, seats, gate=gate)


def test_distinct_people_take_one_seat_each(team, ready):
    set_seats(team, BOTH, distinct=True)
    request = ready.ask("G1.5")
    with pytest.raises(Invalid, match="different person"):
        sign(team.founder, request, APPROVE, seats=BOTH)
    sign(team.founder, request, APPROVE)
    with pytest.raises(Refused, match="already"):
        sign(team.founder, request, APPROVE)
    with pytest.raises(Invalid, match="signed already"):
        reassign(team.product, request, {"sponsor": team.founder.user_id})
    sign(team.sponsor, request, APPROVE)
    assert ready.status("G1.5") == Status.PASSED


def test_with_distinct_people_a_named_person_takes_their_own_seat(team, ready):
    set_seats(team, BOTH, distinct=True)
    with pytest.raises(Invalid, match="different person"):
        ready.ask("G1.5", named=dict.fromkeys(BOTH, team.founder.user_id))
    sign(team.founder, ready.ask("G1.5", named={"sponsor": team.founder.user_id}), APPROVE)
    assert awaited(ready) == ["product"]

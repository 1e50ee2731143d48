from dataclasses import replace
from datetime import timedelta

import pytest
from django.http import Http404
from django.utils import timezone

from disco.accounts.actors import Actor
from disco.accounts.models import Membership
from disco.common.errors import Invalid, NotAllowed, Refused
from disco.items.changes import Update
from disco.items.services import apply_changes
from disco.signoff.kinds import Decision
from disco.signoff.services.verdicts import sign
from disco.signoff.status import Status
from tests.team import APPROVE, Team, through


def signatures(feature):
    return feature.signoffs.get("G1.5").history[-1].signatures


def test_a_gate_passes_once_every_seat_has_approved(team, feature, asked):
    sign(team.sponsor, asked, APPROVE)
    assert (feature.status("G1.5"), feature["SC-1"].standing) == (Status.OPEN, "draft")
    sign(team.product, asked, APPROVE)
    assert (feature.status("G1.5"), feature["SC-1"].standing) == (Status.PASSED, "ratified")
    assert feature["CAND-2"].standing == "draft"


def test_the_record_shows_name_role_time_and_meaning(team, feature, asked):
    before = timezone.now().replace(microsecond=0)
    sign(team.sponsor, asked, APPROVE)
    [signed] = signatures(feature)
    assert (signed.name, signed.seat, signed.rationale) == ("Sponsor Person", "sponsor", APPROVE.rationale)
    assert signed.meaning == "I approve this content as it stands."
    assert before <= signed.at <= timezone.now()


def test_one_person_in_two_seats_is_logged_twice(team, feature, asked):
    sign(team.founder, asked, APPROVE)
    assert [signed.seat for signed in signatures(feature)] == ["product", "sponsor"]


@pytest.mark.parametrize("role", ["engineer", "qa", "viewer", "admin"])
def test_signing_takes_the_seat(team, feature, asked, role):
    with pytest.raises(NotAllowed, match="awaits Product and Sponsor"):
        sign(getattr(team, role), asked, APPROVE)
    assert signatures(feature) == []


def test_nobody_picks_a_seat_that_is_not_theirs(team, asked):
    with pytest.raises(NotAllowed, match="not yours"):
        sign(team.product, asked, APPROVE, seats=["product", "sponsor"])


def test_a_role_that_was_taken_away_signs_nothing(team, asked):
    Membership.objects.filter(user=team.sponsor.user).update(roles=["viewer"])
    with pytest.raises(NotAllowed):
        sign(team.sponsor, asked, APPROVE)


def test_an_outsider_finds_no_request(asked):
    with pytest.raises(Http404):
        sign(Team("Rival").founder, asked, APPROVE)


def test_nobody_signs_twice(team, feature, asked):
    sign(team.product, asked, APPROVE)
    with pytest.raises(Refused, match="signed this request already"):
        sign(team.product, asked, APPROVE)
    sign(team.sponsor, asked, APPROVE)
    with pytest.raises(Refused, match="closed"):
        sign(team.founder, asked, APPROVE)
    assert len(signatures(feature)) == 2


def test_signing_takes_a_login_confirmed_in_the_last_five_minutes(team, asked):
    for confirmed_at in (None, timezone.now() - timedelta(minutes=5, seconds=1)):
        with pytest.raises(NotAllowed, match="last five minutes"):
            sign(replace(team.sponsor, confirmed_at=confirmed_at), asked, APPROVE)


def test_signing_takes_a_person(team, feature, asked):
    machines = [through(channel, team.founder) for channel in ("agent", "token", "job", "command line")]
    for actor in (*machines, Actor.operator(), machines[0].as_system()):
        with pytest.raises(NotAllowed, match="person in a browser"):
            sign(actor, asked, APPROVE)


@pytest.mark.parametrize(
    ("decision", "field"),
    [
        (Decision("park", " "), "rationale"),
        (Decision("go_on", "No."), "verdict"),
        (Decision("request_changes", "No."), "statement"),
        (Decision("redirect", "No."), "statement"),
        (Decision("park", "Later.", items=(0,)), "items"),
    ],
)
def test_a_verdict_must_be_complete(team, asked, decision, field):
    with pytest.raises(Invalid) as caught:
        sign(team.sponsor, asked, decision)
    assert caught.value.field == field


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda f: f.edit(f["SC-1"], text="Everything."), id="edit"),
        pytest.param(lambda f: f.add("scope", text="More."), id="added"),
        pytest.param(lambda f: f.archive(f["SC-2"]), id="archived"),
        pytest.param(lambda f: f.link(f["SC-1"], "cites", f["CAND-1"]), id="link"),
    ],
)
def test_an_edit_while_a_request_is_open_is_the_next_change(team, feature, asked, change):
    sent = feature.signoffs.get("G1.5").fresh.digest
    sign(team.product, asked, APPROVE)
    change(feature)
    sign(team.sponsor, asked, APPROVE)
    assert feature.status("G1.5") == Status.CHANGED
    signed = feature.signoffs.version.get("G1.5")
    assert (signed.status, signed.fresh.digest) == (Status.PASSED, sent)


def test_what_was_edited_while_a_request_was_open_is_not_marked_as_signed(team, feature, asked):
    feature.edit(feature["SC-1"], text="Everything.")
    sign(team.founder, asked, APPROVE)
    assert (feature["SC-1"].standing, feature["SC-2"].standing) == ("draft", "ratified")


def test_a_request_that_is_replaced_is_closed_for_good(team, feature, asked):
    sign(team.product, asked, APPROVE)
    feature.edit(feature["SC-1"], text="Everything.")
    feature.ask("G1.5", replaces=True)
    assert feature.signoffs.get("G1.5").open.awaited == ["product", "sponsor"]
    feature.edit(feature["SC-1"], text="Joining a waitlist.")
    with pytest.raises(Refused, match="closed"):
        sign(team.sponsor, asked, APPROVE)


def test_the_signed_version_keeps_what_was_signed(team, feature):
    feature.sign_through("G0").add("persona", title="Unsigned")
    apply_changes(team.product, [Update(feature.root.id, values={"text": "Other."})])
    signed = feature.signoffs.version.graph
    assert (signed.find("INT-1").text, signed.of("persona")) == ("Fill every freed seat.", [])

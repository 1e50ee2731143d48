import re

import pytest

from disco.signoff.kinds import Decision
from disco.signoff.services.verdicts import sign
from disco.signoff.status import Status
from tests.memory import remembered
from tests.team import PASSWORD

APPROVAL = {"verdict": "approve", "rationale": "It is worth doing."}


@pytest.fixture
@remembered
def vision(feature):
    return feature.fill("G0").ask("G0").get_absolute_url()


def words(response):
    return " ".join(re.sub(r"<[^>]+>", " ", response.text).split())


def test_an_old_login_must_give_its_password_and_keeps_the_rationale(team, feature, vision):
    client = team.client(team.sponsor)
    for password, message in (("", "Enter your password"), ("wrong", "That is not your password.")):
        response = client.post(vision, {**APPROVAL, "password": password})
        assert message in response.text
        assert APPROVAL["rationale"] in response.text
    assert feature.status("G0") == Status.OPEN
    client.post(vision, {**APPROVAL, "password": PASSWORD})
    assert feature.status("G0") == Status.PASSED


def test_a_card_left_open_signs_only_what_it_showed_and_the_edit_is_the_next_change(team, feature, vision):
    feature.edit(feature.root, text="Fill every freed sofa.")
    client = team.client(team.sponsor, confirmed=True)
    card = client.get(vision).text
    assert "The text has been edited since it was sent." in card
    assert ("Fill every freed seat." in card, "sofa" in card) == (True, False)
    client.post(vision, APPROVAL)
    assert feature.status("G0") == Status.CHANGED
    assert feature.signoffs.version.graph[feature.root.id].text == "Fill every freed seat."
    assert "<del>seat</del><ins>sofa</ins>" in client.get(feature.space.page_url("sign-offs")).text


def test_someone_without_the_seat_gets_no_form_and_cannot_post_one(team, feature, vision):
    client = team.client(team.engineer, confirmed=True)
    assert 'id="verdict"' not in client.get(vision).text
    assert "That is not yours" in client.post(vision, APPROVAL).text
    assert feature.status("G0") == Status.OPEN


def test_a_verdict_shows_its_impact_and_a_confirmation_fits_that_verdict_only(team, feature, vision):
    client, park = team.client(team.sponsor, confirmed=True), {"verdict": "park", "rationale": "Not now."}
    shown = client.post(vision, park)
    assert "INT-1 is parked : Class waitlist" in words(shown)
    impact = re.search(r'name="impact" value="([^"]+)"', shown.text)[1]
    assert "is abandoned" in client.post(vision, {**park, "verdict": "abandon", "impact": impact}).text
    assert feature.status("G0") == Status.OPEN
    client.post(vision, {**park, "impact": impact})
    assert feature.root.get("lifecycle") == "parked"


def test_confirming_an_impact_never_signs_an_approval_picked_since(team, feature, vision):
    client = team.client(team.sponsor, confirmed=True)
    client.post(vision, {**APPROVAL, "impact": "park:0"})
    assert feature.status("G0") == Status.OPEN


def test_the_scope_card_says_what_is_in_and_what_is_out(team, feature):
    request = feature.sign_through("G0").fill("G1.5").ask("G1.5")
    card = words(team.client(team.sponsor).get(request.get_absolute_url()))
    assert "In scope SC-1 Joining a waitlist." in card
    assert "Out of scope SC-2 Quiet hours." in card


def test_a_reaffirmation_shows_each_signer_what_changed_since_they_signed(team, feature):
    feature.sign_through("G1.5").add("scope", text="Paying to skip the line.", side="out")
    client = team.client(team.sponsor)
    changed = words(client.get(feature.space.page_url("sign-offs")))
    assert "What changes SC-3 Added Out of scope Paying to skip the line." in changed
    card = words(client.get(feature.ask("G1.5").get_absolute_url()))
    assert "What changes SC-3 Added Out of scope Paying to skip the line." in card


def test_a_closed_request_shows_what_was_signed_not_what_is_there_now(team, feature):
    request = feature.fill("G0").ask("G0")
    sign(team.sponsor, request, Decision("approve", "Good."))
    feature.edit(feature.root, text="Something else entirely.")
    frozen = words(team.client(team.viewer).get(request.get_absolute_url()))
    assert "Fill every freed seat." in frozen
    assert "Something else" not in frozen


def test_a_seat_that_a_colleague_can_take_is_not_ticked(team, feature):
    url = feature.sign_through("G0").fill("G1.5").ask("G1.5").get_absolute_url()

    def ticked():
        page = team.client(team.founder).get(url).text
        return re.findall(r'name="seats" value="(\w+)"[^>]* checked', page), page

    seats, page = ticked()
    assert (seats, "Sponsor (or leave it to Sponsor Person)" in page) == (["product"], True)
    team.workspace.memberships.filter(user__in=[team.sponsor.user, team.product.user]).update(roles=["qa"])
    seats, page = ticked()
    assert (seats, "Your verdict as Product and Sponsor" in page) == ([], True)
    team.client(team.founder, confirmed=True).post(url, APPROVAL)
    assert feature.status("G1.5") == Status.PASSED


def test_the_proposed_summary_skips_a_heading(feature):
    feature.sign_through("G1.5").fill("G2")
    feature.edit(feature["BRIEF-1"], text="**Context**\n\nSeats stay empty.\n\nMore.")
    assert feature.signoffs.get("G2").kind.card(feature.graph, None).summary == "Seats stay empty."

import pytest
from django.urls import reverse

from disco.common.errors import Invalid, NotAllowed, Refused
from discovery.recommendation import advice_in, override, recommendation_of, why_not_build
from specs.reviews import names
from tests.specs.drafting import Draft
from tests.team import through

REASON = "A customer has paid for it."


def basis(feature):
    return recommendation_of(feature.graph).basis


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("Do not build.", "do_not_build"),
        ("**Don’t build it** until support has counted the calls.", "do_not_build"),
        ("Stop: the desk solved this with paper.", "do_not_build"),
        ("We recommend not building this.", "do_not_build"),
        ("Test first: text offers by hand.", "test_first"),
        ("Test the response time first, then decide.", "test_first"),
        ("Run a two-week pilot before building.", "test_first"),
        ("Build it, but validate ASM-1 first.", "test_first"),
        ("Build it for evening classes first.", "build"),
        ("Stop double bookings with a waitlist.", None),
        ("Do not build an app; extend the site.", None),
        ("Test reports show the first failure.", None),
    ],
)
def test_only_certain_wording_is_recognised(words, advice):
    assert advice_in(words) == advice


@pytest.mark.parametrize(
    "values", [{"advice": "test_first"}, {"recommendation": "Do not build."}, {"text": "Do not build this."}]
)
def test_advice_against_building_holds_until_a_person_overrides_it(feature, team, values):
    assert why_not_build(feature.graph) is None
    brief = feature.edit(feature["BRIEF-1"], **values)
    assert "must override" in why_not_build(feature.graph).message
    override(team.sponsor, feature.space, basis(feature), REASON)
    assert why_not_build(feature.graph) is None
    assert feature["BRIEF-1"].digest == brief.digest
    assert REASON in feature.space.log.last().body["data"]["what"]
    feature.edit(brief, recommendation="Stop.")
    assert why_not_build(feature.graph)


def test_signed_advice_holds_the_hand_off_whatever_a_pending_change_says(feature, team):
    feature.edit(feature["BRIEF-1"], advice="test_first")
    signed = basis(feature.sign_through("G2"))
    draft = Draft(feature).as_copy_change().sign_through(names.READINESS)
    feature.edit(feature["BRIEF-1"], advice="build")
    assert ["Test first" in gap.message for gap in draft.state.hand_off_gaps] == [True]
    assert signed in team.client(team.sponsor).get(feature.space.page_url("checks")).text
    override(team.sponsor, feature.space, signed, REASON)
    assert draft.state.hand_off_gaps == []


def test_an_override_takes_a_person_a_role_a_reason_and_the_advice_that_was_seen(feature, team):
    seen = basis(feature)
    feature.edit(feature["BRIEF-1"], advice="do_not_build")
    for actor in (through("token", team.product), team.engineer):
        with pytest.raises(NotAllowed):
            override(actor, feature.space, basis(feature), REASON)
    with pytest.raises(Invalid, match="Say why"):
        override(team.product, feature.space, basis(feature), "n/a")
    with pytest.raises(Refused, match="has changed"):
        override(team.product, feature.space, seen, REASON)
    with pytest.raises(Refused):
        feature.edit(feature["BRIEF-1"], override_basis=basis(feature))
    assert why_not_build(feature.graph)


def test_the_page_offers_the_override_and_keeps_a_classified_brief_from_viewers(feature, team):
    feature.edit(feature["BRIEF-1"], advice="test_first", classification="sensitive")
    client, address = team.client(team.product), feature.space.page_url("checks")
    assert "Override and build anyway" in client.get(address).text
    assert "Test first" not in why_not_build(feature.graph).message
    sent = {"basis": basis(feature), "reason": REASON}
    client.post(reverse("recommendation-override", args=[feature.space.pk]), sent)
    assert REASON in client.get(address).text
    shown = team.client(team.viewer).get(address).text + feature.space.log.last().body["data"]["what"]
    assert [words for words in (REASON, "Test first") if words in shown] == []

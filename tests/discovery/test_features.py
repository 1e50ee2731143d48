import pytest

from disco.common.errors import Invalid, NotAllowed, Refused
from discovery.features import set_parked, start_feature
from discovery.progress import progress_of


def test_only_product_starts_or_parks_a_feature(team, feature):
    with pytest.raises(NotAllowed):
        start_feature(team.engineer, team.workspace, "Mine")
    with pytest.raises(NotAllowed):
        set_parked(team.sponsor, feature.space, feature.root.id, parked=True)


@pytest.mark.parametrize("name", [" ", "x" * 201, "a\x00"])
def test_a_feature_needs_a_usable_name(team, name):
    with pytest.raises(Invalid):
        team.start(name)


def test_each_feature_gets_an_address_of_its_own(team):
    assert [team.start(name).space.slug for name in ("A b", "a B", "?")] == ["a-b", "a-b-2", "feature"]


def test_parking_and_resuming_are_logged_once_each(team, feature):
    for parked in (True, True, False):
        set_parked(team.product, feature.space, feature.root.id, parked=parked)
    notes = [entry.body["data"]["what"] for entry in feature.space.log.all()]
    assert (notes, feature.root.get("lifecycle")) == (
        ["Parked the feature.", "Resumed the feature."],
        "draft",
    )


def test_a_goal_is_not_resumed_inside_a_parked_feature(team, feature):
    goal = feature.add("intent", parent=feature.root, title="A goal")
    set_parked(team.product, feature.space, feature.root.id, parked=True)
    with pytest.raises(Refused, match="INT-1, which is parked"):
        set_parked(team.product, feature.space, goal.id, parked=False)


def test_progress_says_what_comes_next_and_who_is_awaited(team, feature):
    def headline():
        return progress_of(feature.signoffs).headline

    assert headline() == "3 things to do before Vision sign-off (G0)."
    feature.fill("G0")
    assert headline() == "Everything is in place for Vision sign-off (G0)."
    feature.ask("G0", named={"sponsor": team.founder.user_id})
    assert headline() == "Vision sign-off (G0) is waiting for Fay Founder (Sponsor)."
    feature.edit(feature.root, text="Other.")
    assert headline() == "Vision sign-off (G0) is waiting for Fay Founder (Sponsor)."

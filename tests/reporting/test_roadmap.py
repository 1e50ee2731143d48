import pytest
from django.test import Client
from django.urls import reverse

from disco.common.errors import Invalid, NotAllowed
from disco.items.spaces import context_of
from disco.reporting.dependencies import add_dependency, remove_dependency
from disco.reporting.roadmap import load_roadmap
from disco.sharing.access import set_access
from disco.sharing.links import make_link
from discovery.features import set_parked
from tests.reporting.test_status import building, health, in_days, move, wait  # noqa: F401
from tests.team import Team


def launching(team, name, days):
    feature = team.start(name)
    feature.launch = feature.add("milestone", title="Launch", release="this", date=in_days(days))
    return feature


def board(team):
    columns = load_roadmap(team.workspace.spaces.all()).columns
    return {horizon.value: [row.status.space.name for row in rows] for horizon, rows in columns}


def make_private(team, feature):
    set_access(team.product, feature.space, is_private=True, named=[team.product.user_id])


def test_features_stand_under_now_next_and_later(team, building):  # noqa: F811
    launching(team, "Soon", 30), launching(team, "Far", 300), team.start("Scoped").sign_through("G1.5")
    parked, shipped = launching(team, "Parked", 20), launching(team, "Out", -10)
    set_parked(team.product, parked.space, parked.root.id, parked=True)
    shipped.edit(shipped.launch, is_reached=True)
    team.start("Old", is_reference=True)
    assert board(team) == {
        "now": [building.space.name],
        "next": ["Soon", "Scoped"],
        "later": ["Parked", "Far"],
        "shipped": ["Out"],
    }


def test_a_row_gives_the_forecast_the_target_and_the_slip(team, building):  # noqa: F811
    move(building, 150)
    [row] = load_roadmap(team.workspace.spaces.all()).rows
    status = row.status
    assert row.dates == (
        f"Forecast {status.when.figure}, target {status.day(in_days(150))}, "
        f"first planned for {status.day(in_days(104))}"
    )
    assert row.roadmap.today_x < row.forecast.x < row.first_x < row.target_x < 100


def test_it_is_not_on_track_before_what_it_needs_is(team, building):  # noqa: F811
    needed = launching(team, "Payments", 200)
    url, client = building.space.page_url("dashboard"), team.client(team.viewer)
    add_dependency(team.product, building.space, needed.space)
    assert health(building) == ("at_risk", "It needs Payments, which is expected after this one’s target.")
    assert "At risk" in client.get(url).text
    move(needed, 50)
    assert health(building) == ("unknown", "It needs Payments, which is not known to be on track.")
    assert "At risk" not in client.get(url).text
    make_private(team, needed)
    assert (
        "Payments"
        not in client.get(url).text + client.get(reverse("roadmap", args=[team.workspace.slug])).text
    )
    remove_dependency(team.product, building.space, needed.space.pk)
    assert health(building)[0] == "on_track"


def test_a_dependency_takes_product_and_makes_no_circle(team):
    first, second, third = (team.start(name).space for name in "ABC")
    add_dependency(team.product, first, second)
    add_dependency(team.product, second, third)
    for feature, needed in ((third, first), (first, first), (first, Team("Rival").start("D").space)):
        with pytest.raises(Invalid):
            add_dependency(team.product, feature, needed)
    with pytest.raises(NotAllowed):
        add_dependency(team.engineer, first, third)


def test_the_file_and_the_link_stay_current_and_leave_out_private_features(team):
    secret = launching(team, "Buy a rival", 30)
    launching(team, "Gift cards", 60)
    made = team.client(team.product).post(reverse("roadmap-share", args=[team.workspace.slug]), {"days": 7})
    address = made.context["link"]
    assert "Buy a rival" in Client().get(address).text
    make_private(team, secret)
    file = team.client(team.product).get(reverse("roadmap-file", args=[team.workspace.slug]))
    for text in (Client().get(address).text, file.text):
        assert ("Gift cards" in text, "Buy a rival" in text, "<a " in text) == (True, False, False)
    assert "studio-roadmap.html" in file["Content-Disposition"]
    assert "Roadmap" in team.client(team.product).get(reverse("sharing-settings", args=["studio"])).text


def test_a_feature_cannot_share_the_roadmap_nor_the_workspace_a_document(team, feature):
    for space, name in ((feature.space, "roadmap"), (context_of(team.workspace.pk), "brd")):
        with pytest.raises(Invalid):
            make_link(team.product, space, name, days=1)


def test_the_page_adds_and_removes_a_dependency_for_product_alone(team):
    sent = {"feature": team.start("A").space.pk, "needed": team.start("B").space.pk}
    url, page = (reverse(name, args=["studio"]) for name in ("roadmap-depend", "roadmap"))
    assert team.client(team.viewer).post(url, sent).status_code == 403
    client = team.client(team.product)
    assert "Needs B" in client.post(url, sent, follow=True).text
    client.post(url, {**sent, "remove": ""})
    assert "Needs B" not in client.get(page).text


def test_the_file_quotes_no_signer(team, feature):
    feature.decide(feature.fill("G0").ask("G0"), "redirect", by=team.sponsor, statement="Too greedy.")
    client = team.client(team.product)
    page, file = (client.get(reverse(name, args=["studio"])).text for name in ("roadmap", "roadmap-file"))
    assert ("Too greedy." in page, "Too greedy." in file, "redirected it" in file) == (True, False, True)

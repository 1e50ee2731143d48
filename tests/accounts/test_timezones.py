from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from django.urls import reverse
from django.utils import timezone

from disco.accounts.models import User
from disco.accounts.timezones import zone_of
from disco.common.tags import stamp
from disco.notifications.schedule import next_digest
from disco.workspaces.invitations import invite
from tests.forms import submit


@pytest.fixture
def shows(team):
    """Whether the members page gives an invitation's end in that zone."""
    end = invite(team.admin, team.workspace, ["qa"])[0].expires_at

    def shows(client, zone):
        return f"{end.astimezone(ZoneInfo(zone)):%H:%M %Z}" in client.get("/w/studio/members/").text

    return shows


def test_the_profile_comes_before_the_browser_and_that_before_utc(team, shows):
    client = team.client(team.admin)
    assert shows(client, "UTC")
    client.cookies["zone"] = "Asia%2FCalcutta"
    assert shows(client, "Asia/Kolkata")
    assert zone_of(User.objects.get(pk=team.admin.user_id)) == "Asia/Calcutta"
    submit(client, reverse("profile"), {"name": "Admin Person", "time_zone": "Asia/Tokyo"})
    assert shows(client, "Asia/Tokyo")
    assert shows(team.client(team.founder), "UTC")
    submit(client, reverse("profile"), {"name": "Admin Person", "time_zone": ""})
    assert shows(client, "Asia/Kolkata")


def test_an_unknown_zone_is_passed_over_or_refused(team, shows):
    client = team.client(team.admin)
    for zone in ("Mars/Olympus", "Europe", "../UTC", "%00"):
        client.cookies["zone"] = zone
        assert shows(client, "UTC")
    page = submit(client, reverse("profile"), {"name": "Ada", "time_zone": "Mars/Olympus"})
    assert "time_zone" in page.context["form"].errors


@pytest.mark.parametrize(
    ("zone", "month", "shown"),
    [
        ("Europe/Berlin", 1, "16 Jan 2026, 00:30 CET"),
        ("Europe/Berlin", 7, "16 Jul 2026, 01:30 CEST"),
        ("Asia/Dubai", 1, "16 Jan 2026, 03:30 UTC+04"),
    ],
)
def test_a_time_names_its_zone(zone, month, shown):
    with timezone.override(zone):
        assert stamp(datetime(2026, month, 15, 23, 30, tzinfo=UTC)) == shown


def test_an_export_is_in_utc_whoever_asks_first(team, feature):
    signed_at = feature.sign_through("G0").signoffs.get("G0").passed.signatures[0].at
    client = team.client(team.product)
    client.cookies["zone"] = "Asia/Tokyo"
    page = client.get(reverse("document", args=["studio", feature.space.slug, "dashboard.html"])).text
    assert f"{signed_at:%H:%M} UTC" in page
    assert " JST" not in page


def test_the_digest_comes_in_the_readers_morning():
    now = datetime(2026, 1, 15, 12, tzinfo=UTC)
    assert next_digest(User(last_browser_zone="Asia/Tokyo"), now) == datetime(2026, 1, 15, 23, tzinfo=UTC)

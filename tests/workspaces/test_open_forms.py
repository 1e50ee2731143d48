"""Forms that are left open while someone else saves, and forms that are sent twice."""

import re

import pytest
from django.core.management import call_command
from django.db import connection
from django.urls import resolve, reverse
from lxml import html

from disco.accounts.models import Workspace
from disco.hooks import signoff_kinds
from disco.items.models import Space
from disco.notifications.models import Webhook
from disco.sharing.models import ShareLink
from disco.signoff.models import LogEntry
from disco.tokens.models import Token
from disco.workspaces.models import Invitation
from tests.forms import hidden_fields, submit
from tests.races import at_once
from tests.site.probing import routes
from tests.team import Team
from tests.workspaces.helpers import link_in, url

SHARING = "/w/studio/f/class-waitlist/sharing/"
BOUNDS = {"budget": 40, "rounds": 12, "share": 40, "depth": 3, "breadth": 5}
SETTINGS_MODULES = (
    "disco.workspaces",
    "disco.tokens",
    "disco.integrations",
    "disco.notifications.views",
    "disco.sharing",
)
# They store a new row, and replace nothing.
ADDING = {
    "invite",
    "tokens",
    "webhooks",
    "private-hosts",
    "new-workspace",
    "share-link-make",
    "roadmap-share",
}
# The old password guards the one, and the others act on the request's own login.
ABOUT_THE_LOGIN = ("account_", "mfa_", "provider-", "passkey", "confirm")


def overwriting(team):
    """For each such form: its page, what a colleague saves, and what the form left open would save."""
    seats, me = {f"{kind.name}-seats": "product" for kind in signoff_kinds}, team.founder.user_id
    return {
        "member": (url("member", team, team.qa.user_id), {"roles": "viewer"}, {"roles": ["qa", "sponsor"]}),
        "policy": (url("policy", team), {**seats, "login": "second_factor"}, {**seats, "login": "nothing"}),
        "agent-settings": (url("agent-settings", team), {**BOUNDS, "budget": 1}, BOUNDS),
        "profile": (reverse("profile"), {"name": "Fay Married"}, {"name": "Fay", "time_zone": "Asia/Tokyo"}),
        "brand": (url("brand", team), {"colour": "#112233"}, {"colour": "#445566"}),
        "sharing": (SHARING, {"is_private": "yes", "named": me}, {"is_private": "no"}),
    }


@pytest.fixture
def client(team, feature):
    call_command("allow_workspaces", team.founder.user.email)
    return team.client(team.founder)


def form_of(client, page, data):
    return {**hidden_fields(client, page, next(iter(data))), **data}


@pytest.mark.parametrize("name", ["member", "policy", "agent-settings", "profile", "brand", "sharing"])
def test_a_form_left_open_undoes_nothing(team, client, name):
    page, first, second = overwriting(team)[name]
    left_open, before = form_of(client, page, second), LogEntry.objects.count()
    sent_twice = form_of(client, page, first)
    for _ in range(2):
        assert "Nothing was saved" not in client.post(page, sent_twice, follow=True).text
    saved = LogEntry.objects.count()
    assert saved > before

    answer = client.post(page, left_open, headers={"Referer": f"http://testserver{page}"}, follow=True)

    assert LogEntry.objects.count() == saved
    assert "Nothing was saved: someone has changed" in answer.text
    assert client.post(page, second).status_code == 409
    client.post(page, form_of(client, page, second))
    assert LogEntry.objects.count() > saved


def test_every_settings_form_is_guarded_or_only_adds(team, client):
    values = {"workspace": "studio", "feature": "class-waitlist", "member": team.qa.user_id}
    guarded, others = set(), set()
    for route in routes():
        if route.is_public or set(route.parameters) - values.keys() or route.name.startswith(ABOUT_THE_LOGIN):
            continue
        page = reverse(route.name, kwargs={name: values[name] for name in route.parameters})
        if not resolve(page).func.__module__.startswith(SETTINGS_MODULES):
            continue
        if (shown := client.get(page)).status_code != 200:
            continue
        for form in html.fromstring(shown.text).xpath("//main//form[@method='post']"):
            if form.xpath(".//select | .//textarea | .//input[not(@type='hidden')]"):
                (guarded if "seen" in form.inputs else others).add(resolve(form.action or page).url_name)
                assert "idempotency_key" in form.inputs, page
    assert (guarded, others) == (set(overwriting(team)), ADDING)


HOOK = {"name": "Ops", "url": "https://ops.studio.example/", "kinds": "pause"}
SECRET = re.compile(r"/accounts/join/[\w-]{40,}|/s/[\w-]{40,}|disco_[0-9a-f]{64}|whsec_[^<]+")


@pytest.mark.parametrize(
    ("page", "action", "data", "model"),
    [
        ("/w/studio/invitations/new/", "", {"roles": "qa"}, Invitation),
        (SHARING, "links/", {"document": "dashboard", "days": 7}, ShareLink),
        ("tokens", "", {"name": "CI", "scope": "read"}, Token),
        ("webhooks", "", HOOK, Webhook),
    ],
)
def test_sent_twice_it_makes_one_and_shows_the_same_secret(team, client, page, action, data, model):
    page = page if "/" in page else url(page, team)
    form = form_of(client, page, data)
    first, second = (client.post(page + action, form) for _ in range(2))
    assert model.objects.count() == 1
    assert SECRET.findall(first.text) == SECRET.findall(second.text) != []
    assert "no-store" in second["Cache-Control"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT cache_key::bytea || decode(value, 'base64') FROM disco_cache")
        kept = b"".join(row for (row,) in cursor.fetchall())
    assert kept
    for secret in (SECRET.search(first.text)[0], form["idempotency_key"]):
        assert secret.encode() not in kept


def test_a_new_form_makes_another_and_a_refused_one_can_be_sent_again(team, client):
    page = url("invite", team)
    form = form_of(client, page, {"roles": "qa", "email": team.qa.user.email})
    assert "is a member already" in client.post(page, form).text
    client.post(url("member-remove", team, team.qa.user_id))
    client.post(page, form)
    assert len({link_in(submit(client, page, {"roles": "qa"}).text) for _ in range(2)}) == 2
    assert Invitation.objects.count() == 3


@pytest.mark.parametrize(
    ("route", "data"),
    [
        ("new-feature", {"name": "Gift cards", "size": "lean"}),
        ("new-study", {"name": "Benchmate", "url": "benchmate.example", "mode": "produce"}),
    ],
)
def test_a_feature_or_a_study_is_made_once(team, client, route, data):
    page, before = url(route, team), Space.objects.count()
    form = form_of(client, page, data)
    assert client.post(page, form).url == client.post(page, form).url
    assert Space.objects.count() == before + 1


def test_a_workspace_is_made_once(client):
    page = reverse("new-workspace")
    form = form_of(client, page, {"name": "Second"})
    assert [client.post(page, form).url for _ in range(2)] == ["/w/second/"] * 2
    assert Workspace.objects.count() == 2


@pytest.mark.django_db(transaction=True)
def test_two_clicks_that_overlap_make_and_mail_one_invitation(smtp, mailoutbox):
    team = Team()
    client, page, links = team.client(team.admin), url("invite", team), []
    form = form_of(client, page, {"roles": "qa", "email": "nia@studio.example"})

    def click(client):
        return lambda: links.append(link_in(client.post(page, form).text))

    at_once(click(client), click(team.client(team.admin)))
    assert links == [link_in(mail.body) for mail in mailoutbox] * 2

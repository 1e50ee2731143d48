"""Every route of the URL table, as someone who should not get through. A new route is covered by itself."""

import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse

from tests.site.world import World, routes, stored_state, text_of
from tests.team import Team

PUBLIC = {
    *("account_login", "account_logout", "account_inactive", "account_reset_password"),
    *("account_reset_password_done", "account_reset_password_from_key"),
    *("first-account", "invitation", "reset-link", "healthz"),
    # "api" takes a token in place of a login. test_token_access.py tries each route behind it.
    *("api", "api-docs", "api-schema"),
}
# A person's own pages, which name no workspace.
OWN = {"start", "profile", "new-workspace", "account_change_password"}
# What every member may do: comment, make a token, and suggest a change, which a Viewer's edit becomes.
OPEN_TO_VIEWERS = {
    "item-comment": {"records.Comment"},
    "item-edit": {"records.Suggestion"},
    "tokens": {"tokens.Token", "signoff.LogEntry"},
}
# These accept a POST, but store nothing that `stored_state` watches.
WITHOUT_EFFECT = {"bulk-options", "document", "folder-download", "image-upload", "import"}
WITHOUT_EFFECT |= {"repository-add", "snapshot-add", "repository-refresh", "import-study"}
# Without an API key no run starts. tests/discovery/agents posts with one.
WITHOUT_EFFECT |= {"agent-ask", "intake-say", "study-analyse"}
# The world's spec has no readiness sign-off. tests/specs/evidence/test_pages.py posts to one that has.
WITHOUT_EFFECT |= {"results-record", "results-match", "results-observe"}
# These need the token of a finding or a passed G2. tests/specs covers their rights.
WITHOUT_EFFECT |= {"spec-review", "spec-attest", "spec-finding"}
INSIDE = [route for route in routes() if route.name not in PUBLIC | OWN]


@pytest.fixture
def world(team):
    return World(team)


def attempt(client, url, data):
    """The answer to a POST and the tables that it changed. The change is then undone."""
    before = stored_state()
    with transaction.atomic():
        response = client.post(url, data)
        after = stored_state()
        transaction.set_rollback(True)
    return response, {table for table in before if before[table] != after[table]}


def test_the_public_routes_are_the_intended_ones():
    assert {route.name for route in routes() if route.is_public} == PUBLIC


def test_logged_out_every_other_route_asks_for_a_login(world):
    client, before = Client(), stored_state()
    for route in (route for route in routes() if not route.is_public):
        for url in world.urls(route):
            for response in (client.get(url), client.post(url, world.valid_post(route))):
                assert (response.status_code, response.url.split("?")[0]) == (
                    302,
                    reverse("account_login"),
                ), url
            assert client.get(url, headers={"HX-Request": "true"}).status_code == 401, url
    assert stored_state() == before


def test_to_a_member_of_another_workspace_nothing_exists(world):
    others = Team("Rival")
    client, before = others.client(others.founder, confirmed=True), stored_state()
    for route in INSIDE:
        for url in world.urls(route):
            answers = {client.get(url).status_code, client.post(url, world.valid_post(route)).status_code}
            assert answers in ({404}, {404, 405}), url
    assert stored_state() == before


def test_a_viewer_changes_nothing_that_the_founder_can(world, team):
    viewer, founder = team.client(team.viewer, confirmed=True), team.client(team.founder, confirmed=True)
    without_effect = set()
    for route in INSIDE:
        url = world.urls(route)[0]
        allowed, changed = attempt(founder, url, world.valid_post(route))
        if allowed.status_code == 405:
            continue
        if not changed:
            without_effect.add(route.name)
        refused, changed = attempt(viewer, url, world.valid_post(route))
        if route.name in OPEN_TO_VIEWERS:
            assert changed == {*OPEN_TO_VIEWERS[route.name], "records.Space"}, url
        else:
            assert not changed, url
            assert refused.status_code == 403 or route.name in (
                "bulk-options",
                "document",
                "folder-download",
            ), url
    # Otherwise a request could be failing for the viewer merely because it is malformed.
    assert without_effect - WITHOUT_EFFECT == set(), "Give each a valid POST in tests/site/world.py."


def test_every_route_answers_the_founder(world, team):
    answers = {url: response.status_code for url, response in world.pages(team.client(team.founder))}
    # The world's spec is not signed. tests/exchange/folder/test_hand_off.py fetches one that is.
    assert answers.pop(reverse("hand-off-download", args=[world.items["spec"]])) == 409
    assert {url: status for url, status in answers.items() if status not in (200, 302, 405)} == {}


def test_no_route_shows_a_viewer_what_is_classified(team):
    world = World(team, "Confidential words", classification="sensitive")

    def showing_it(actor):
        pages = world.pages(team.client(actor))
        return {url for url, response in pages if "Confidential" in text_of(response)}

    assert showing_it(team.viewer) == set()
    assert len(showing_it(team.sponsor)) > 50
    image = reverse("image", args=[world.image.pk])
    assert (team.client(team.viewer).get(image).status_code, team.client(team.qa).get(image).status_code) == (
        404,
        200,
    )


@pytest.mark.parametrize("url", ["/w/stu%00dio/", "/w/studio/f/wait%00list/"])
def test_an_address_with_a_null_character_is_not_found(team, url):
    assert team.client(team.founder).get(url).status_code == 404

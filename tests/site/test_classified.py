"""Every route, API call and share link, for those from whom classified items are withheld."""

import re
import zipfile
from io import BytesIO
from itertools import islice

import pytest
from django.test import Client
from django.urls import reverse

from disco.api.services.downloads import list_exports
from disco.api.services.schemas import Paging
from disco.sharing.links import SHAREABLE
from tests.api.client import Api
from tests.site.calls import ROUTES, WRITING, Caller
from tests.site.probing import text_of
from tests.site.world import World
from tests.team import Team

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module")
def world(module_db):
    return World(Team(), "Confidential words", classification="sensitive")


def test_no_route_shows_a_viewer_what_is_classified(world):
    team = world.team

    def showing_it(actor):
        return (
            url for url, response in world.pages(team.client(actor)) if "Confidential" in text_of(response)
        )

    assert list(showing_it(team.viewer)) == []
    assert len(list(islice(showing_it(team.sponsor), 50))) == 50
    image = reverse("image", args=[world.image.pk])
    assert [team.client(actor).get(image).status_code for actor in (team.viewer, team.qa)] == [404, 200]


@pytest.mark.parametrize("document", SHAREABLE)
def test_no_share_link_shows_what_is_classified_even_to_its_maker(world, document):
    team = world.team
    for from_signed in {False, SHAREABLE[document].has_signed_edition}:
        address = world.share(document, from_signed=from_signed)
        for client in (Client(), team.client(team.product)):
            page = client.get(address, {"classified": 1}).text
            assert "Zeppelin waitlist" in page
            assert "Confidential" not in page


def everything_shown(world):
    api, caller = Api.of(world.team, world.team.founder), Caller(world)
    exports = [each.name for each in list_exports(Paging()).entries if not each.name.endswith(".pdf")]
    answers = {name: caller.call(api, name) for name in ROUTES if name not in WRITING}
    answers |= {name: caller.call(api, "get_export", name=name) for name in exports}
    answers["context"] = caller.call(api, "list_items", feature="_context")
    answers["all items"] = api.get(f"/features/{world.space.slug}/items", limit=500)
    for name, response in answers.items():
        assert response.status_code < 500, name
        content = response.content
        if zipfile.is_zipfile(BytesIO(content)):
            with zipfile.ZipFile(BytesIO(content)) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        yield name, content.decode(errors="replace")


def test_no_route_shows_a_token_what_is_classified_whatever_its_members_roles(world):
    shown = dict(everything_shown(world))
    assert [name for name, text in shown.items() if "Confidential" in text] == []
    assert len(re.findall(r'"withheld": true', shown["all items"])) > 50

"""Script tags and javascript: links, typed into every field, stay text on every route."""

from html.parser import HTMLParser

import pytest

from disco.base.accounts.models import User, Workspace
from tests.site.world import World, text_of

HOSTILE = (
    "words \"'><script>pwned()</script><img src=x onerror=pwned()><svg onload=pwned()></textarea></title>"
    " [a](javascript:pwned()) <javascript:pwned()>"
    " ![b](javascript:pwned()) <a href='javascript:pwned()'>c</a>"
)
HOSTILE_NAME = "\"'><script>pwned()</script><img src=x onerror=pwned()>"
HOLD_TEXT = ("title", "alt", "value", "aria-label", "placeholder", "content", "data-subject")


class Inspection(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.live, self.inline, self._tag = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self._tag = tag
        for name, value in attributes:
            if "pwned" in f"{name}{value}" and name not in HOLD_TEXT:
                self.live.append((tag, name, value))
            if name == "style" or name.startswith(("on", "hx-on")):
                self.inline.append((tag, name))

    def handle_endtag(self, tag):
        self._tag = ""

    def handle_data(self, data):
        if self._tag in ("script", "style") and data.strip():
            (self.live if "pwned" in data else self.inline).append((self._tag, data[:40]))


@pytest.fixture
def pages(team):
    User.objects.update(name=HOSTILE_NAME)
    Workspace.objects.update(name=HOSTILE_NAME)
    for actor in (team.product, team.sponsor, team.engineer):
        actor.user.refresh_from_db()
    world = World(team, HOSTILE)
    world.feature.edit(world.feature.graph.first("feature"), title=HOSTILE_NAME)
    answers = world.pages(team.client(team.founder))
    return [(url, found) for url, found in answers if found.get("Content-Type", "").startswith("text/html")]


def test_the_inspection_notices_live_markup():
    assert len(Inspection(f"<p>{HOSTILE}</p>").live) == 4


def test_nothing_typed_comes_alive_and_no_page_needs_inline_code(pages):
    assert sum("pwned" in text_of(response) for _, response in pages) > 80
    for url, response in pages:
        inspection, policy = Inspection(response.content.decode()), response["Content-Security-Policy"]
        assert inspection.live == [], url
        assert "default-src 'none'" in policy, url
        # An export is one file, and names its own inline code in a policy of its own.
        if "script-src 'self'" in policy:
            assert inspection.inline == [], url
            assert "unsafe" not in policy

"""From a site on loopback to a picked target and four reports, with real workers and real captures."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, press
from tests.browser.test_accessibility import WORKSPACE, findings
from tests.claude import Claude
from tests.discovery.research import replies
from tests.discovery.research.site import hosted, page, slotwise
from tests.installation import Installation, scratch_folder

# Generous, since a crawl and its captures take many requests.
CRAWL_MS = 180_000


@pytest.fixture(scope="module")
def service():
    with Claude() as claude:
        yield claude


@pytest.fixture(scope="module")
def disco(chromium, service):
    """The package's installation has no key."""
    environment = {**service.environment, "DISCO_PRIVATE_NETWORKS": "127.0.0.1", "DISCO_CRAWL_PAUSE_MS": "0"}
    with scratch_folder() as folder, Installation(folder / "data", environment=environment) as found:
        yield found.start("--demo")
        assert "Traceback" not in found.output, found.output


@pytest.fixture(scope="module")
def logins():
    return {}


def home_that_reaches_for(other):
    """Each way in which a page can make a browser call a host that no Admin has allowed."""
    script = (
        f"fetch('{other.url}/fetch'); navigator.sendBeacon('{other.url}/beacon');"
        f"new WebSocket('ws://{other.host}/socket')"
    )
    return page(
        "Slotwise: full classes, every day",
        f'Booking software for independent gyms. <img alt="" src="{other.url}/image">',
        f'<iframe src="{other.url}/frame"></iframe><img alt="" src="/moved.png">',
        head=f'<link rel="preconnect" href="{other.url}"><script>{script}</script>',
    )


def test_from_a_site_to_a_picked_target_and_four_reports(log_in, service):
    replies.script(service)
    with hosted({}) as other, hosted(slotwise()) as site:
        site.pages |= {"/": home_that_reaches_for(other), "/moved.png": (302, {"Location": other.url}, b"")}
        admin, pm = log_in("admin"), log_in("product")
        admin.goto(f"{WORKSPACE}hosts/")
        admin.get_by_label("Host", exact=True).fill(site.host)
        press(admin, "Allow this host")
        expect(admin.locator("#toasts")).to_contain_text("may now call")

        follow(pm, "Research")
        follow(pm, "New study")
        pm.get_by_label("Company").fill("Slotwise")
        pm.get_by_label("Its web address").fill(site.url)
        pm.get_by_label("Its own people").check()
        press(pm, "Start the crawl")
        expect(pm.locator("#next-step")).to_contain_text("35 sources", timeout=CRAWL_MS)
        crawled = site.asked()
        assert (set(crawled.values()), "/site.css" in crawled, other.seen) == ({1}, True, [])

        press(pm, "Analyse the evidence")
        press(pm.locator("#drawer"), "Start")
        expect(pm.locator("#summary")).to_contain_text("three introductions", timeout=CRAWL_MS)
        expect(pm.locator("#steps")).to_have_count(0)
        assert site.asked() == crawled

    assert not [sent.name for sent in service.requests if re.search(r"<(html|p|nav|img|script)\b", sent.text)]
    assert service.sent("DesignReport")[0].text.count("image/jpeg") == 4
    expect(pm.locator(".target .score strong")).to_have_text(["0.85", "0.156"])
    flaws = findings(pm)
    follow(pm.locator(".target").first, "How we do support")
    expect(pm.locator("#drawer")).to_contain_text("says Imke Varga")
    pm.keyboard.press("Escape")

    follow(pm, "Reports")
    expect(pm.locator(".report dl")).to_have_count(4)
    flaws += findings(pm)
    follow(pm, "Evidence (35)")
    expect(pm.locator(".captures img")).to_have_count(4)
    assert flaws + findings(pm) == []

    follow(pm, "Briefing")
    press(pm.locator(".target").first, "Start a feature")
    expect(pm.locator(".rail-title")).to_have_text("Explain a lost booking")
    expect(pm.locator("main")).to_contain_text("Every engineer on support duty.")

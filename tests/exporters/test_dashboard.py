import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from disco.signoff.services.verdicts import sign
from discovery.features import set_parked
from discovery.gates.frozen import chosen_candidate
from tests.exporters.reading import add_spec, export
from tests.memory import remembered
from tests.needs import headless_chromium
from tests.team import APPROVE

TILES = ("when", "built", "waiting-for", "dates", "changed", "threats", "success", "scope")


def sections(page):
    return [name for name in page.values("section", "id") if name not in TILES]


def test_a_new_feature_says_what_is_missing_and_has_no_empty_section(feature):
    page = export(feature, "dashboard.html")
    assert sections(page) == ["overview"]
    for words in ("Nobody has written what it is for yet.", "Too early to say", "To finish the vision."):
        assert words in page.text


def test_it_names_who_is_awaited(feature, team):
    request = feature.sign_through("G0").fill("G1.5").ask("G1.5", named={"sponsor": team.sponsor.user_id})
    sign(team.product, request, APPROVE)
    page = export(feature, "dashboard.html")
    assert "Fill every freed seat." in page.text
    assert "Waiting for Sponsor Person, since today To sign the scope." in page.text


def test_it_names_the_chosen_option_unless_that_is_classified(feature):
    feature.sign_through("G1.5")
    chosen = chosen_candidate(feature.graph)
    assert f"Chosen {chosen.title}" in export(feature, "dashboard.html").text
    feature.edit(chosen, classification="sensitive")
    assert chosen.title not in export(feature, "dashboard.html").text


def test_a_change_that_is_not_sent_is_announced_and_left_out(feature):
    persona = feature.add("persona", title="The Regular")
    feature.sign_through("G2").edit(persona, title="The Newcomer")
    text = export(feature, "dashboard.html").text
    assert ("To send a change" in text, "Regular" in text, "Newcomer" in text) == (True, True, False)


def test_parked_and_reference_features_say_so(feature, team):
    set_parked(team.product, feature.space, feature.root.id, parked=True)
    assert "Parked. Product Person parked it on " in export(feature, "dashboard.html").text
    shipped = export(team.start("Booking", is_reference=True), "dashboard.html").text
    assert "Shipped. It is live." in shipped
    assert "G0" not in shipped


@pytest.fixture
@remembered
def rich(feature):
    feature.add("question", title="Who is first?")
    feature.add("question", title="How long?", status="resolved", answer="Half an hour.")
    feature.add("question", title="Who pays?", classification="sensitive")
    feature.add("persona", title="The Regular", text=f"https://example.com/{'long' * 50}")
    feature.add("risk", text="Texts get lost.", likelihood="high", impact="medium")
    feature.add("risk", text="Nobody joins.")
    step = feature.add("journey_step", title="Joins the line", links={"serves": [feature.root]})
    screen = feature.add("screen", title="Class card", links={"serves": [step]})
    feature.add("service", title="Text gateway", links={"serves": [screen]})
    feature.add("assumption", text="Members answer fast.", kill_condition="Half take an hour.")
    feature.add(
        "assumption",
        text="Members have phones.",
        validation="validated",
        evidence="A survey.",
        kill_condition="One in ten has none.",
    )
    add_spec(feature.sign_through("G2"))
    return feature


def test_the_sections_and_their_numbers(rich):
    page = export(rich, "dashboard.html")
    listed = "overview questions personas decisions risks flows assumptions specs signatures"
    assert sections(page) == listed.split()
    assert "1 Open 0 Direction set 1 Resolved 1 Withheld" in page.text
    assert "Requirements with a criterion 1 of 2 Criteria with a test 1 of 1" in page.text
    assert "Text gateway" in page.between("Joins the line", "Assumptions")
    assert "Members answer fast." in page.text
    assert "Members have phones." not in page.text
    assert "Not on the grid: 1 " in page.text


def test_the_first_screen_has_no_key_or_hash_and_the_file_is_small(rich):
    page = export(rich, "dashboard.html")
    assert not re.search(r"\b[A-Z]{1,5}-\d|G[0-3]\b|[0-9a-f]{12}", page.between("as of", "Questions"))
    assert len(page.source.encode()) < 300_000


def test_in_a_browser(rich, tmp_path):
    for name in ("dashboard", "srs"):
        (tmp_path / f"{name}.html").write_text(export(rich, f"{name}.html").source, "utf-8")
    dashboard, srs = (tmp_path / "dashboard.html").as_uri(), (tmp_path / "srs.html").as_uri()
    path = headless_chromium()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path).new_page(color_scheme="light")
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(dashboard)
        assert ([url for url in requests if not url.startswith("data:")], complaints) == ([dashboard], [])
        expect(page.get_by_role("heading", name="Waiting for")).to_be_in_viewport()
        high_likelihood = page.locator(".risk-grid tbody tr").first
        expect(high_likelihood.locator("td")).to_have_text(["", "RISK-1", ""])
        assert Axe().run(page).response["violations"] == []

        page.get_by_role("button", name="theme").click()
        expect(page.locator("body")).to_have_css("background-color", "rgb(15, 17, 23)")
        assert Axe().run(page).response["violations"] == []

        page.locator("#risks").evaluate("section => section.scrollIntoView()")
        expect(page.locator(".sidebar [aria-current]")).to_contain_text("Risks")

        page.emulate_media(media="print")
        expect(page.locator("body")).to_have_css("color", "rgb(30, 30, 46)")
        expect(page.locator(".sidebar")).to_be_hidden()

        page.emulate_media(media="screen")
        page.set_viewport_size({"width": 390, "height": 844})
        for address in (dashboard, srs):
            page.goto(address)
            assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert Axe().run(page).response["violations"] == []

"""The intake conversation, through a real worker and the loopback service."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, item, press
from tests.browser.test_accessibility import findings
from tests.claude import Claude, Fault
from tests.discovery.agents.replies import ANSWERS, intake_reply
from tests.installation import Installation, scratch_folder


@pytest.fixture(scope="module")
def service():
    with Claude() as claude:
        yield claude


@pytest.fixture(scope="module")
def disco(chromium, service):
    """The package's installation has no key."""
    with scratch_folder() as folder, Installation(folder / "data", environment=service.environment) as found:
        yield found.start("--demo")
        assert "Traceback" not in found.output, found.output


@pytest.fixture(scope="module")
def logins():
    return {}


def test_from_one_prompt_to_a_confirmed_intake(log_in, service):
    first = intake_reply(questions=["Which members?"], who="")
    service.script("IntakeReply", first, Fault(401), intake_reply("So it is for the Regular."))
    page = log_in("product")
    follow(page, "New feature")
    page.get_by_label("Name", exact=True).fill("Seat offers")
    page.get_by_label("The outcome you want").fill("Freed seats stay empty.")
    notes = {"name": "notes.md", "mimeType": "text/markdown", "buffer": b"The desk takes 40 calls a night."}
    page.get_by_label("Documents for Disco").set_input_files(notes)
    press(page, "Start with Disco")

    expect(page.locator("#conversation")).to_contain_text("Which members?")
    expect(page.locator("#intake-draft")).to_contain_text("1 is still blank")
    page.get_by_label("Your message to Disco").fill("The Regular.")
    page.keyboard.press("Control+Enter")
    press(item(page, "ASK-3"), "Write it")
    page.locator(".editor [name=text]").fill("It runs in the web app.")
    page.keyboard.press("Control+Enter")
    page.get_by_label("Replace what ASK-3 says now").wait_for()
    press(page, "Try again")

    expect(page.locator("#conversation")).to_contain_text("So it is for the Regular.")
    assert all(words in service.requests[-1].text for words in ("40 calls a night", '"The Regular."'))
    expect(item(page, "ASK-1")).to_contain_text("Missing")
    assert findings(page) == []
    page.get_by_label("Replace what ASK-3 says now").check()
    press(page, "Confirm and continue")

    expect(item(page, "ASK-2")).to_contain_text(ANSWERS["who"])
    expect(item(page, "ASK-3")).to_contain_text(ANSWERS["decided"])
    expect(page.locator("#gate-ready")).to_contain_text("Vision sign-off")

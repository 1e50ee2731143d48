"""Takes two imported PRDs to where Vision, Scope and Brief can all be asked for, as a new user would.

Each `make_ready_…` takes a page of someone with the Product role, and returns the feature's address.
"""

from itertools import count
from pathlib import Path

from playwright.sync_api import expect

from tests.browser import writing
from tests.browser.steps import DEMO, press, save, write

CASES = Path(__file__).parents[1] / "importers" / "cases"
COPIES = count(2)


def import_case(page, path, home=DEMO):
    page.goto(f"{home}import/")
    page.locator("input[type=file]").first.set_input_files(CASES / path)
    press(page, "Preview the import")
    page.wait_for_selector("#import-confirm")
    # Another test may have imported it into this workspace.
    if (separately := page.get_by_text("Start a separate feature from it instead")).count():
        separately.click()
        name = page.get_by_label("Feature name")
        name.fill(f"{name.input_value()} {next(COPIES)}")
    press(page, "Import as a new feature")
    page.wait_for_url("**/document/", timeout=60_000)
    page.wait_for_selector(".ProseMirror")
    return page.url.removesuffix("document/")


def checklist_of(page):
    """Once the page has scrolled, the checklist shows in full only while it is pointed at."""
    page.locator("#checklist h2").hover()
    return page.locator("#checklist")


def use_the_quoted_text(page):
    press(checklist_of(page), "Use the quoted text")
    expect(page.locator("#checklist .checklist-use")).to_have_count(0)


def accept_offer(page, noun):
    offer = page.locator(".offer", has_text=noun)
    press(offer, "Track it")
    expect(offer).to_have_count(0)


def add_requirement(page, after, requirement, criterion):
    """In a spec's document, types these after the criterion that ends with the words `after`."""
    writing.select(page, after, "after")
    page.keyboard.press("Enter")
    page.keyboard.press("Shift+Tab")
    writing.write(page, f"{requirement}\n\t{criterion}")
    writing.saved(page)
    for noun in ("a requirement", "an acceptance criterion"):
        accept_offer(page, noun)


def expect_all_met(page):
    expect(page.locator("#checklist-met > summary")).to_contain_text("All ")
    expect(page.locator("#save-state")).to_have_text("Saved")


def make_ready_notion_zip(page, home=DEMO):
    """The PRD lacks only how it could be abused."""
    address = import_case(page, "notion-zip/export.zip", home)
    use_the_quoted_text(page)
    write(page, "could be abused", "A member could hide an outage with a window. Each one is logged by name.")
    expect_all_met(page)
    return address


def make_ready_prose_prd(page, home=DEMO):
    """The PRD lacks an alternative, how it could be abused, and what would disprove its assumption."""
    address, checklist = import_case(page, "prose-prd/prd.txt", home), page.locator("#checklist")
    for noun in ("assumption", "question"):
        accept_offer(page, noun)
    use_the_quoted_text(page)
    checklist_of(page).get_by_text("Name one alternative").click()
    press(checklist, "It is to do nothing")
    expect(checklist).not_to_contain_text("Name one alternative")
    press(checklist_of(page), "Say what would prove")
    page.locator("#drawer").get_by_label("We are wrong if").fill("Half of invited people decline to join.")
    save(page, "Saved ASM-1")
    expect(page.locator("#drawer")).to_be_hidden()
    checklist_of(page)
    write(page, "could be abused", "Someone who moved out could still read the list, until they are removed.")
    expect_all_met(page)
    return address

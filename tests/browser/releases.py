"""Steps that move a requirement between releases, or move a date. Each starts on any page of the feature."""

from datetime import date, timedelta

from playwright.sync_api import expect

from tests.browser.steps import go_to, press
from tests.browser.writing import block, choose, select


def _choose_for_block(page, words, choice):
    if not page.locator(".ProseMirror", has_text=words).count():
        go_to(page, "Document")
    expect(page.locator(".ProseMirror")).to_contain_text(words)
    block(page, words).click()
    select(page, words, "after")
    page.keyboard.press("Control+.")
    choose(page, choice)


def move_to_later(page, words, release="v2"):
    """Moves the requirement with these words, in the document that is open or else in the feature's."""
    _choose_for_block(page, words, "Move to a later release")
    drawer = page.locator("#drawer")
    drawer.locator("[name=name]").fill(release)
    press(drawer, "Move", exact=True)
    expect(block(page, words)).to_have_attribute("data-later", f"Later: {release}")


def bring_back(page, words):
    _choose_for_block(page, words, "Bring into this release")
    expect(block(page, words)).not_to_have_attribute("data-later")


def milestone(page, name):
    return page.locator(".dated", has=page.get_by_role("heading", name=name))


def slip(page, name, reason, *, days=14, with_later=False):
    """Moves a milestone on the timeline, and stays there. Returns its new date."""
    go_to(page, "Timeline")
    row, drawer = milestone(page, name), page.locator("#drawer")
    day = date.fromisoformat(row.locator(".day time").get_attribute("datetime")) + timedelta(days)
    press(row, "Move the date")
    drawer.get_by_label("New date").fill(day.isoformat())
    drawer.get_by_label("Why").fill(reason)
    if with_later:
        drawer.get_by_label("Move the later dates").check()
    press(drawer, "Move", exact=True)
    expect(row.locator(".day time")).to_have_attribute("datetime", day.isoformat())
    expect(row).to_contain_text(reason)
    return day

"""A zip through the real worker, and fields that complete from it."""

import re

from playwright.sync_api import expect

from tests.browser.steps import follow, item, press, save, start_feature
from tests.specs.grounding.code import FILES, NEW_RELEASE, zipped


def upload(page, files):
    content = zipped({f"top/{path}": text for path, text in files.items()})
    page.get_by_label("Zip file").set_input_files(
        {"name": "shop.zip", "mimeType": "application/zip", "buffer": content}
    )
    press(page, "Upload the code")


def test_paths_and_symbols_complete_and_new_code_marks_what_cites_it(log_in):
    page = log_in("product")
    # A workspace of its own, as a second repository would change what the demo's new specs are pinned to.
    page.goto("/workspaces/new/")
    page.get_by_label("name").fill("Shop")
    page.keyboard.press("Enter")
    page.wait_for_url("**/w/shop/**")
    follow(page, "Code", exact=True)
    follow(page, "Add a repository")
    follow(page, "From a zip")
    upload(page, FILES)
    follow(page, "Open shop")
    repository = page.url

    start_feature(page, "Seats")
    page.goto("/w/shop/f/seats/specs/")
    press(page, "Add spec")
    page.locator(".adder [name=title]").fill("Release a seat")
    save(page, "Added")
    page.goto("/w/shop/f/seats/specs/SPEC-001/grounding/")
    grounding = page.url
    expect(page.get_by_label("Code snapshot")).to_contain_text("Checked against shop")

    press(page, "Add code reference")
    path, symbol = page.locator(".adder [name=path]"), page.locator(".adder [name=symbol]")
    options = page.get_by_role("listbox").get_by_role("option")
    path.fill("booking/card.html, mess")
    options.get_by_text("booking/messages.py").click()
    expect(path).to_have_value("booking/card.html, booking/messages.py")
    path.fill("book")
    expect(options).to_have_count(4)
    page.keyboard.press("Escape")
    expect(options).to_have_count(0)
    path.fill("")
    symbol.fill("rele")
    expect(options).to_have_text([re.compile(r"Roster\.release")])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(symbol).to_have_value("Roster.release")
    expect(path).to_have_value("booking/roster.py")
    save(page, "Added")

    page.goto(repository)
    follow(page, "Add a snapshot")
    upload(page, FILES | NEW_RELEASE)
    expect(page.locator("main")).to_contain_text("1 item was marked stale.")
    page.goto(grounding)
    expect(item(page, "REF-1")).to_contain_text("Roster.release in booking/roster.py changed.")
    page.locator(".code-pin summary").click()
    press(page, "No code")
    expect(page.get_by_label("Code snapshot")).to_contain_text("Checked against no code")

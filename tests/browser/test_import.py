import pytest
from playwright.sync_api import expect

from tests.browser.steps import (
    compare_options,
    create_account,
    go_to,
    point,
    press,
    sign_alone,
    write,
)
from tests.exporters.reading import Page
from tests.homes import migrated_home
from tests.importers.documents import SAMPLES
from tests.installation import Installation, scratch_folder

PROSE = (SAMPLES / "prose.txt").read_text(encoding="utf-8")
BUILT = "We want everyone in a household to see and tick one list"
BRIEF = "We will build one live list that a whole household can see and tick."


def test_a_chosen_folder_is_previewed_without_its_code(log_in, tmp_path):
    files = {"adr/0001-座席.md": "# 1. Offer seats\n\n## Decision\n\nOffer them.", "src/keys.py": "KEY = 1"}
    for path, text in files.items():
        (tmp_path / path).parent.mkdir()
        (tmp_path / path).write_text(text, encoding="utf-8")
    page = log_in("product")
    page.goto(f"{page.url}import/")
    with page.expect_file_chooser() as chooser:
        press(page, "Or choose a folder")
    chooser.value.set_files(tmp_path)
    expect(page.locator("#toasts")).to_contain_text("1 file is ready to preview.")
    press(page, "Preview the import")
    expect(page.locator(".import-rows")).to_contain_text("Offer seats")


def preview(page, home, text):
    page.goto(f"{home}import/")
    page.get_by_label("Or paste the text").fill(text)
    press(page, "Preview the import")
    return page.locator("#document-text")


def test_tracking_is_corrected_in_the_preview_and_a_new_version_is_merged(log_in):
    page = log_in("product")
    home, text = page.url, (SAMPLES / "notion-export.md").read_text(encoding="utf-8")
    shown = preview(page, home, text)
    menu = page.get_by_role("dialog", name="Track as")
    shown.locator(".block", has_text="rename a saved search").get_by_role("button").click()
    menu.get_by_label("All 2 in this list").check()
    menu.get_by_role("button", name="Leave as text").click()
    shown.locator(".block", has_text="marked as spam").get_by_role("button").click()
    menu.get_by_role("button", name="Assumption").click()
    page.locator(".offer", has_text="acceptance criteria").get_by_role("button", name="Track them").click()
    expect(page.locator("[data-count=criterion] b")).to_have_text("3")
    page.get_by_role("button", name="Import as a new feature").dblclick()
    page.wait_for_url("**/saved-searches/document/", timeout=60_000)

    def block(words):
        return shown.locator(".block", has_text=words)

    expect(block("marked as spam")).to_have_attribute("data-kind", "assumption")
    expect(block("keeps every filter")).to_have_attribute("data-kind", "criterion")
    expect(block("delete a saved search")).not_to_have_attribute("data-kind", "requirement")

    dropped = next(line for line in text.split("\n") if "saved searches expire" in line)
    preview(page, home, text.replace("up to 20", "up to 50").replace(f"{dropped}\n", ""))
    expect(shown.locator("ins")).to_have_text("50")
    page.get_by_label("Remove it").check()
    press(page, "Import into Saved searches")
    page.wait_for_url("**/saved-searches/document/", timeout=60_000)
    expect(block("up to 50")).to_have_attribute("data-kind", "criterion")
    expect(shown).not_to_contain_text("saved searches expire")


def downloaded(page, button):
    with page.expect_download() as started:
        press(page, button)
    return Page(started.value.path().read_bytes())


@pytest.fixture
def page(chromium):
    """The only person on a new installation."""
    with (
        scratch_folder() as folder,
        Installation(migrated_home(folder / "data")).start() as up,
        chromium.new_context(base_url=up.url) as context,
    ):
        yield create_account(context.new_page(), up.first_account_link, "Pat Lee", workspace="Groceries")


def test_a_prd_in_prose_is_signed_with_each_sentence_where_its_author_put_it(page):
    page.get_by_role("link", name="Import a PRD").first.click()
    page.get_by_label("Or paste the text").fill(PROSE)
    press(page, "Preview the import")
    press(page, "Import as a new feature")
    expect(page.locator("#feature-header")).to_be_visible(timeout=60_000)
    go_to(page, "Document")
    for paragraph in PROSE.split("\n\n")[1:]:
        expect(page.locator("#document-text")).to_contain_text(paragraph[:150])

    point(page, "Write the vision", "We want everyone")
    point(page, "what the problem is", "Two people in one home")
    write(page, "who it is for", "The second shopper in a home, who keeps a list of their own today.")
    compare_options(page, "One live list for a household", "Send a copy of a list")
    write(page, "what is out of scope", "Paying together.")
    write(page, "success metric", "Households with double purchases: 10% by June")
    write(page, "could be abused", "Only members see a list.")
    write(page, "could break", "Edits made with no signal are kept.")
    optional = page.locator("#checklist-optional")
    optional.locator("> summary").click()
    optional.get_by_text("Write the brief").click()
    press(optional, "Write it")
    expect(page.locator("#document-text [contenteditable=true]")).to_be_focused()
    page.keyboard.insert_text(BRIEF)
    expect(optional).not_to_contain_text("Write the brief")
    sign_alone(page)

    go_to(page, "All downloads")
    dashboard = downloaded(page, "Download HTML: Dashboard")
    brief, brd = (downloaded(page, f"Download HTML: {name}") for name in ("One-page brief", "Business"))
    assert (BUILT in dashboard.text, BRIEF in brd.text) == (True, True)
    assert "Leeds" not in dashboard.text
    assert (brief.text.count("Leeds"), brd.text.count("Leeds")) == (0, 1)
    for document in (brief, brd):
        assert "DRAFT" not in document.text
        assert "One live list for a household" in document.text
        assert "Chosen" in document.text
    assert (BUILT in brd.text, brd.text.count("Not done: Pre-mortem")) == (True, 1)

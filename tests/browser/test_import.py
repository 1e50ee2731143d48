import pytest
from playwright.sync_api import expect

from tests.browser.steps import (
    compare_options,
    create_account,
    do_the_checks,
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
    point(page, "why now", "Two people in one home")
    point(page, "already decided", "We will launch")
    point(page, "first version stop", "Shared payment")
    write(page, "Who exactly", "The second shopper in a home, who keeps a list of their own today.")
    write(page, "still open", "Whether a child may be a member.")
    sign_alone(page)
    compare_options(page, "One live list for a household", "Send a copy of a list")
    write(page, "what is in scope", "Seeing and ticking one list.", tracked=True)
    write(page, "what is out of scope", "Paying together.", tracked=True)
    sign_alone(page)
    write(page, "Write the brief", BRIEF)
    write(page, "success metric", "Households with double purchases: 10% by June", tracked=True)
    write(page, "could be abused", "Only members see a list.")
    write(page, "could break", "Edits made with no signal are kept.")
    do_the_checks(page)
    sign_alone(page)

    go_to(page, "All downloads")
    dashboard = downloaded(page, "Download HTML: Dashboard")
    brief, brd = (downloaded(page, f"Download HTML: {name}") for name in ("Decision brief", "Business"))
    assert BRIEF in dashboard.text
    assert "The chosen way: One live list for a household" in dashboard.text
    assert "Leeds" not in dashboard.text
    for document in (brief, brd):
        assert "DRAFT" not in document.text
        assert f"INT-1 Vision {BUILT}" in document.text
        assert "CAND-1 One live list for a household Chosen" in document.text
        assert document.text.count("Leeds") == 1
        assert "Leeds" in document.text.partition("ASK-3")[2].partition("ASK-4")[0]

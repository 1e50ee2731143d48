from playwright.sync_api import expect

from tests.browser.steps import press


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

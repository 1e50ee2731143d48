"""Follows docs/tutorial.md against a real `disco up`, and retakes the manual's pictures.

Run it from the checkout: uv run python -m docs.screenshots
"""

import argparse
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from tests import needs
from tests.browser.steps import choose_option, follow, go_to, press, sign, sign_alone
from tests.browser.writing import block, choose, saved, select
from tests.homes import migrated_home
from tests.installation import CHECKOUT, Installation, scratch_folder

IMAGES = CHECKOUT / "docs/images"
PRD = CHECKOUT / "docs/samples/membership-pause.md"
SENTENCE = "The Desk Lead sees each pause that could not be saved."
PASSWORD = "correct horse battery"
PATIENCE_MS = 30_000


def shoot(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.evaluate("document.querySelector('#toasts')?.replaceChildren()")
    picture = Image.open(BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    picture.quantize().save(IMAGES / f"{name}.png", optimize=True)


def create_account(page: Page, link: str) -> None:
    page.goto(link)
    fields = {"name": "Pat Lee", "email": "pat@studio.example", "password": PASSWORD, "workspace": "Studio"}
    for name, value in fields.items():
        page.fill(f"[name={name}]", value)
    press(page, "Create the account")


def import_the_prd(page: Page) -> None:
    follow(page, "Import a PRD")
    page.set_input_files("[name=file]", PRD)
    press(page, "Preview the import")
    expect(page.get_by_label("Feature name")).to_have_value("Membership pause")
    shoot(page, "import")
    press(page, "Import as a new feature")
    expect(page.locator("#feature-header")).to_be_visible()


def open_document(page: Page) -> None:
    go_to(page, "Document")
    page.wait_for_selector(".ProseMirror")


def replace_words(page: Page, old: str, new: str) -> None:
    select(page, old)
    with page.expect_response("**/save/"):
        page.keyboard.insert_text(new)
    saved(page)


def write_and_track(page: Page) -> None:
    open_document(page)
    select(page, "Pausing a pack of credits.", "after")
    page.keyboard.press("Enter")
    page.keyboard.insert_text("Pausing a yearly plan.")
    expect(block(page, "Pausing a yearly plan.")).to_have_attribute("data-kind", "scope")
    press(page, "Track them")
    expect(block(page, "Ask the desk")).to_have_attribute("data-kind", "candidate")
    block(page, SENTENCE).click()
    select(page, SENTENCE)
    press(page, "Track as…")
    shoot(page, "track")
    choose(page.get_by_role("listbox", name="Track as"), "Requirement")
    expect(block(page, SENTENCE)).to_have_attribute("data-kind", "requirement")


def ask_for_sign_off(page: Page) -> None:
    saved(page)
    open_document(page)
    page.locator("#checklist").get_by_text("Choose one option").click()
    shoot(page, "sign")
    choose_option(page, "Pause it yourself")
    sign_alone(page)


def change_what_was_signed(page: Page) -> None:
    open_document(page)
    replace_words(page, "two pauses", "three pauses")
    follow(page.locator("#feature-header"), "Send the change")
    page.get_by_label("Why does it have to change?").fill("Three covers an injury and two holidays.")
    press(page, "Send the change")
    expect(page.locator("#difference ins")).to_contain_text("three")
    shoot(page, "reaffirm")
    sign(page)


def fix_a_finding(page: Page) -> None:
    go_to(page, "Specs")
    page.locator("main a.item-title").click()
    expect(page.locator("#readiness")).to_contain_text("“promptly”")
    shoot(page, "spec")
    page.wait_for_selector(".ProseMirror")
    replace_words(page, "promptly cancel", "cancel")
    expect(page.locator("#readiness")).not_to_contain_text("“promptly”")


def take_it_with_you(page: Page, disco: Installation, folder: Path) -> None:
    go_to(page, "All downloads")
    for label, name in (("HTML: Dashboard", "dashboard.html"), ("JSON: Signed log", "log.json")):
        with page.expect_download() as started:
            page.get_by_label(f"Download {label}").click()
        started.value.save_as(folder / name)
    verified = disco.run("verify", folder / "log.json", "--key", *(disco.home / "public-keys").glob("*.pem"))
    print(verified.stdout)
    assert (verified.returncode, verified.stdout.count(": approve")) == (0, 8)
    page.goto((folder / "dashboard.html").as_uri())
    shoot(page, "dashboard")


def show_the_demo(page: Page, disco: Installation) -> None:
    page.context.clear_cookies()
    page.goto(disco.url)
    for name, value in zip(("login", "password"), disco.logins["product"], strict=True):
        page.fill(f"[name={name}]", value)
    page.keyboard.press("Enter")
    page.locator(".feature-row", has_text="Class waitlist").click()
    expect(page.locator("#feature-header")).to_be_visible()
    open_document(page)
    shoot(page, "feature")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, help="a free one by default")
    expect.set_options(timeout=PATIENCE_MS)
    with (
        scratch_folder() as folder,
        Installation(migrated_home(folder / "home")) as disco,
        sync_playwright() as playwright,
    ):
        if port := parser.parse_args().port:
            disco.port, disco.url = port, f"http://127.0.0.1:{port}"
        disco.start("--demo")
        browser = playwright.chromium.launch(executable_path=needs.chromium())
        page = browser.new_page(viewport={"width": 1360, "height": 820})
        create_account(page, disco.first_account_link)
        import_the_prd(page)
        write_and_track(page)
        ask_for_sign_off(page)
        change_what_was_signed(page)
        fix_a_finding(page)
        take_it_with_you(page, disco, folder)
        show_the_demo(page, disco)


if __name__ == "__main__":
    main()

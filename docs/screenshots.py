"""Follows docs/tutorial.md against a real `disco up`, and retakes the manual's pictures.

Run it from the checkout: uv run python -m docs.screenshots
"""

import argparse
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Locator, Page, expect, sync_playwright

from tests import needs
from tests.browser.steps import (
    choose_the_proposal,
    do_the_checks,
    follow,
    go_to,
    item,
    press,
    save,
    sign_alone,
)
from tests.installation import CHECKOUT, Installation, scratch_folder

IMAGES = CHECKOUT / "docs/images"
PRD = CHECKOUT / "tests/importers/samples/waitlist-prd.md"
PASSWORD = "correct horse battery"
PATIENCE_MS = 30_000


def shoot(page: Page, name: str, *, showing: Locator | None = None) -> None:
    if showing:
        showing.evaluate("part => part.scrollIntoView({block: 'center', behavior: 'instant'})")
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
    page.get_by_label("Feature name").fill("Seat offers")
    shoot(page, "import")
    press(page, "Import as a new feature")
    expect(page.locator("#feature-header")).to_be_visible()


def set_pain_tolerance(page: Page, words: str) -> None:
    go_to(page, "Personas")
    page.get_by_text("Books the same evening class every week").click()
    page.get_by_label("Pain tolerance").fill(words)
    save(page, "Saved PER-1")
    expect(item(page, "PER-1")).to_contain_text("Stated by Pat Lee")


def say_why(page: Page, words: str) -> None:
    page.get_by_label("Why", exact=True).fill(words)
    if (password := page.get_by_label("Your password")).count():
        password.fill(PASSWORD)


def sign_the_gates(page: Page) -> None:
    sign_alone(page)
    choose_the_proposal(page)
    sign_alone(page)
    shoot(page, "sign")
    do_the_checks(page)
    sign_alone(page)


def change_the_alternative(page: Page) -> None:
    go_to(page, "Options compared")
    page.get_by_text("Sell two seats more").click()
    page.get_by_label("How it would work").fill("Sell three seats more than the room holds.")
    save(page, "Saved CAND-1")


def reaffirm(page: Page) -> None:
    go_to(page, "Overview")
    expect(page.locator(".ladder")).to_contain_text("Changed since sign-off")
    shoot(page, "changed")
    follow(page, "See the changes and ask again")
    press(page, "Ask for sign-off")
    say_why(page, "It makes the case stronger.")
    shoot(page, "reaffirm", showing=page.locator("ins").first)
    press(page, "Sign as")
    expect(page.locator("#toasts")).to_contain_text("signed")
    follow(page, "Back to the feature")


def fix_a_finding(page: Page) -> None:
    go_to(page, "Specs")
    page.locator("main a.item-title").click()
    expect(page.locator("#readiness")).to_contain_text("“promptly”")
    shoot(page, "spec")
    follow(page, "Lists and states")
    item(page, "NFR-001").get_by_text("promptly").first.click()
    page.locator(".editor [name=text]").fill("An offer must be sent at once after a cancellation.")
    save(page, "Saved")
    expect(page.locator("#readiness")).not_to_contain_text("“promptly”")


def take_it_with_you(page: Page, disco: Installation, folder: Path) -> None:
    go_to(page, "All downloads")
    for label, name in (("HTML: Dashboard", "dashboard.html"), ("JSON: Signed log", "log.json")):
        with page.expect_download() as started:
            page.get_by_label(f"Download {label}").click()
        started.value.save_as(folder / name)
    verified = disco.run("verify", folder / "log.json", "--key", *(disco.home / "public-keys").glob("*.pem"))
    print(verified.stdout)
    assert (verified.returncode, verified.stdout.count(": approve")) == (0, 7)
    page.goto((folder / "dashboard.html").as_uri())
    shoot(page, "dashboard")


def show_the_demo(page: Page, disco: Installation) -> None:
    page.context.clear_cookies()
    page.goto(disco.url)
    for name, value in zip(("login", "password"), disco.logins["product"], strict=True):
        page.fill(f"[name={name}]", value)
    page.keyboard.press("Enter")
    page.locator(".feature-row", has_text="Substitute instructors").click()
    expect(page.locator("#next-step")).to_be_visible()
    shoot(page, "feature")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, help="a free one by default")
    expect.set_options(timeout=PATIENCE_MS)
    with scratch_folder() as folder, Installation(folder / "home") as disco, sync_playwright() as playwright:
        if port := parser.parse_args().port:
            disco.port, disco.url = port, f"http://127.0.0.1:{port}"
        disco.start("--demo")
        browser = playwright.chromium.launch(executable_path=needs.chromium())
        page = browser.new_page(viewport={"width": 1200, "height": 720})
        create_account(page, disco.first_account_link)
        import_the_prd(page)
        set_pain_tolerance(page, "Leaves after two misses.")
        shoot(page, "personas", showing=page.locator("h1"))
        sign_the_gates(page)
        change_the_alternative(page)
        reaffirm(page)
        fix_a_finding(page)
        take_it_with_you(page, disco, folder)
        show_the_demo(page, disco)


if __name__ == "__main__":
    main()

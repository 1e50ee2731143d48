"""After a launch, the owner records readings, says whether it worked, and keeps the lesson."""

import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.browser.steps import DEMO, press
from tests.browser.test_accessibility import findings

FEATURE = f"{DEMO}f/class-reminders/"


def test_from_the_question_on_home_to_a_lesson(log_in):
    page = log_in("product")
    page.locator("main a", has_text="Did it work?").click()
    metric, drawer = page.locator(".metric", has_text="Booked seats that stay empty"), page.locator("#drawer")
    expect(metric.locator(".standing")).to_contain_text("11.2% target met")
    assert findings(page) == []

    press(metric, "Import CSV")
    rows = f"Date;Empty\n{datetime.now(UTC).date() - timedelta(3)};12,5\n"
    for text, problem in ((f"{rows}Total;12,5\n", "seats.csv: row 3"), (rows, "")):
        file = {"name": "seats.csv", "mimeType": "text/csv", "buffer": text.encode()}
        drawer.get_by_label("CSV file").set_input_files(file)
        drawer.get_by_label("Unit").fill("%")
        press(drawer, "Import")
        expect(drawer if problem else page.locator("#toasts")).to_contain_text(problem or "1 reading added")
    expect(metric.locator(".standing")).to_contain_text("12,5% target missed")

    metric.get_by_text("10 readings").click()
    page.once("dialog", lambda dialog: dialog.accept())
    metric.get_by_role("button", name="Remove the reading").first.click()
    expect(metric.locator(".standing")).to_contain_text("11.2%")
    press(metric, "Record a reading")
    drawer.get_by_label("Value").fill("10.9%")
    press(drawer, "Record")
    expect(metric.get_by_role("img")).to_have_accessible_name(re.compile("10 readings, .* to 10.9%"))

    press(metric, "Answer")
    drawer.get_by_label("It worked", exact=True).check()
    drawer.get_by_label("Why").fill("Forgetting was the main cause.")
    assert findings(page) == []
    press(drawer, "Save")
    press(metric, "Keep as a lesson")
    expect(drawer.get_by_label("Lesson")).to_have_value(re.compile("it worked.*Forgetting"))
    press(drawer, "Keep it")
    expect(metric.get_by_role("link", name="See the lesson")).to_be_visible()
    page.goto(DEMO)
    expect(page.locator("main")).to_contain_text("A lesson awaits approval")
    expect(page.locator("main")).not_to_contain_text("Did it work?")

    phone = log_in("viewer", viewport={"width": 390, "height": 844}, color_scheme="dark")
    phone.goto(FEATURE)
    expect(phone.locator("#success").get_by_text("It worked", exact=True)).to_be_in_viewport()
    expect(phone.locator("#waiting-for")).to_be_in_viewport()
    assert findings(phone) == []
    phone.goto(f"{FEATURE}metrics/")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    expect(phone.get_by_role("button", name="Record a reading")).to_have_count(0)

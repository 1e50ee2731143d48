"""Comments on selected words, by an editor and by a reader on a phone."""

from playwright.sync_api import expect

from tests.browser.steps import press
from tests.browser.test_accessibility import findings
from tests.browser.writing import new_document, saved, select, write

HIGHLIGHTED = """(words) => JSON.stringify(words) === JSON.stringify(
    ["comment", "active-comment"].flatMap((name) => [...CSS.highlights.get(name)].map(String)).sort())"""
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}


def highlights(page, *words):
    page.wait_for_function(HIGHLIGHTED, arg=sorted(words))


def test_a_comment_stays_with_its_words(log_in):
    writer = log_in("product")
    address = new_document(writer, "A paper list works for about one seat in five.\n\nMembers give up.")
    select(writer, "about one seat in five")
    writer.keyboard.press("Control+Alt+m")
    writer.get_by_label("Your comment").fill("Is that counted?")
    writer.keyboard.press("Control+Enter")
    card = writer.locator("#margin-cards .thread-card", has_text="Is that counted?")
    expect(card).to_be_visible()
    highlights(writer, "about one seat in five")

    card.get_by_text("Reply", exact=True).click()
    card.get_by_label("Your reply").fill("Half a thought")
    reader = log_in("viewer", **PHONE)
    reader.goto(address)
    select(reader, "give up")
    reader.locator(".comment-button").tap()
    reader.get_by_label("Your comment").fill("How many?")
    reader.locator("#new-comment").get_by_role("button", name="Comment").tap()
    highlights(writer, "about one seat in five", "give up")
    expect(card.get_by_label("Your reply")).to_have_value("Half a thought")
    press(writer, "Send reply")
    expect(card.locator(".thread-comment")).to_have_count(2)
    assert findings(writer) == []

    reader.get_by_text("2 unresolved comments").tap()
    reader.locator(".thread-link", has_text="Is that counted?").tap()
    expect(reader.locator(".thread-card.is-active")).to_contain_text("Half a thought")
    expect(reader.locator(".thread-card.is-active")).to_be_in_viewport()

    select(writer, "one seat")
    write(writer, "two seats")
    highlights(writer, "about two seats in five", "give up")
    select(writer, "give up")
    write(writer, "leave")
    saved(writer)
    expect(writer.locator("#margin-cards .thread-quote", has_text="give up")).to_be_visible()
    card.get_by_role("button", name="Resolve").click()
    expect(writer.get_by_text("1 unresolved comment")).to_be_visible()
    highlights(writer)

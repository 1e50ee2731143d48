from playwright.sync_api import expect

from tests.browser.steps import go_to, item, press, save
from tests.browser.test_accessibility import WAITLIST, findings


def test_an_engineer_logs_a_correction_without_leaving_the_spec(log_in):
    page = log_in("engineer")
    page.goto(f"{WAITLIST}specs/SPEC-001/behaviour/")
    rule, prompt = item(page, "BR-1"), page.locator(".audit-prompt")
    rule.locator("[data-field=text]").click()
    claim = page.locator(".editor [name=text]").input_value()
    page.locator(".editor [name=text]").fill("The Regular keeps a place in line for one day.")
    save(page, "Saved")
    expect(prompt).to_contain_text("This changes what was established in SPEC-001/BR-1")
    expect(rule).to_be_focused()

    press(prompt, "Log it")
    expect(prompt.locator("ins").last).to_contain_text("day")
    assert findings(page) == []
    prompt.get_by_label("Override").check()
    prompt.get_by_label("What happened").fill("A place cannot be kept for ever")
    save(page, "Logged as AUDIT-")
    expect(prompt).to_have_count(0)

    # Changing one's own words asks nothing, and this puts back the demo that other tests share.
    rule.locator("[data-field=text]").click()
    page.locator(".editor [name=text]").fill(claim)
    save(page, "Saved")
    expect(prompt).to_have_count(0)
    go_to(page, "Audit")
    expect(page.locator("article.item", has_text="A place cannot be kept for ever")).to_contain_text(claim)

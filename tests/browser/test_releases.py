"""A PM cuts a requirement and slips the launch of an imported PRD."""

from playwright.sync_api import expect

from tests.browser.lean import import_case
from tests.browser.releases import bring_back, milestone, move_to_later, slip
from tests.browser.steps import go_to, press
from tests.browser.test_accessibility import findings
from tests.browser.writing import block, saved, select, write

CUT = "Users can end a window early"


def test_a_requirement_moves_to_v2_and_back_and_a_date_slips(log_in):
    page = log_in("product")
    import_case(page, "notion-zip/export.zip")

    move_to_later(page, CUT)
    slip(page, "Beta", "The flag service is late.", with_later=True)

    expect(page.locator("#launch")).to_have_text(
        "Launches on 12 April 2027, 2 weeks later than first planned."
    )
    expect(page.locator("#later")).to_contain_text(CUT)
    assert findings(page) == []

    bring_back(page, CUT)
    expect(block(page, "Target launch")).to_contain_text("12 Apr 2027")
    select(page, "22 Jan")
    write(page, "29 Jan")
    saved(page)
    page.get_by_label("Why Design final moved").fill("The designer was ill.")
    press(page, "Save the reason")
    expect(page.get_by_label("Why Design final moved")).to_have_count(0)

    go_to(page, "Timeline")
    expect(milestone(page, "Design final")).to_contain_text("1 week later than first planned")
    expect(milestone(page, "Design final")).to_contain_text("The designer was ill.")
    expect(page.locator("#this-release")).to_contain_text(CUT)

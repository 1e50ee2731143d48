from playwright.sync_api import expect

from tests.browser.steps import follow, go_to, press
from tests.browser.test_accessibility import WAITLIST, findings
from tests.specs.evidence.making import case, xml


def test_qa_uploads_a_report_matches_a_test_and_finds_it_in_the_matrix(log_in):
    page, content = log_in("qa"), xml(case("test_ac_1_joins_last"), case("test_offering", "failed"))
    page.goto(f"{WAITLIST}specs/SPEC-001/tests/")
    report = {"name": "results.xml", "mimeType": "text/xml", "buffer": content}
    page.get_by_label("JUnit XML report").set_input_files(report)
    for commit, said in (("main", "by its hash"), ("9c41e7a", "Recorded 1 passed, 1 failed at 9c41e7a")):
        page.get_by_label("Commit that was tested").fill(commit)
        press(page, "Upload results")
        expect(page.locator("#toasts")).to_contain_text(said)
    expect(page.locator("#test-results")).to_contain_text("1 of 10 rows passing")
    assert findings(page) == []

    follow(page, "1 without a row")
    press(page, "Match to a row")
    page.get_by_label("The row that this test proves").select_option(label="TB-2 Who gets the offer")
    press(page, "Match", exact=True)
    expect(page.get_by_text("matched by hand")).to_be_visible()
    assert findings(page) == []

    go_to(page, "Traceability")
    page.get_by_label("Result", exact=True).select_option("failed")
    press(page, "Filter")
    expect(page.locator(".trace-test")).to_have_text(["TB-2 Who gets the offer Failing at 9c41e7a"])

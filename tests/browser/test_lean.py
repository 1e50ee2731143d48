"""A lean feature gets ready for sign-off from the words that its PRD has."""

import json

from playwright.sync_api import expect

from tests.browser import writing
from tests.browser.lean import add_requirement, make_ready_notion_zip, make_ready_prose_prd
from tests.browser.steps import go_to, press
from tests.specs.maintenance import command


def test_a_prd_in_prose_is_ready_with_nothing_retyped(log_in):
    page = log_in("product")
    make_ready_prose_prd(page)
    tracked = writing.stored_keys(page)
    assert tracked["CAND-1"].startswith("We want everyone in a household")
    assert tracked["MET-1"].startswith("We will know it works")
    assert tracked["SC-1"] == "Shared payment is out of scope."

    go_to(page, "Brief and checks")
    expect(page.get_by_text("Not done", exact=True)).to_have_count(7)
    page.locator("article.item", has_text="BRIEF-1").hover()
    press(page, "Edit BRIEF-1")
    page.get_by_label("Should we build it").select_option("test_first")
    page.keyboard.press("Control+Enter")
    page.get_by_label("Why build anyway?").fill("The Leeds launch is the test.")
    press(page, "Override and build anyway")
    expect(page.locator("main")).to_contain_text("overrode “Test first”")


def test_a_notion_export_is_ready_and_its_spec_takes_one_more_requirement(log_in, disco):
    page = log_in("product")
    address = make_ready_notion_zip(page)
    tracked = writing.stored_keys(page)
    assert tracked["CAND-1"].startswith("A project gets a Maintenance tab")
    assert tracked["CAND-2"].startswith("We considered")

    done = disco.manage("shell", "-c", command(address.split("/")[-2], disco.logins["engineer"][0]))
    assert done.returncode == 0, done.stderr
    writing.open_editor(page, f"{address}specs/SPEC-001/")
    criterion = "Given an active window, when a user adds 2 hours, then it ends later."
    add_requirement(page, "then it is listed.", "Users can extend a window by up to 24 hours.", criterion)
    assert writing.stored_keys(page)["AC-7"] == criterion
    report = json.loads(disco.run("check", address.split("/")[-2], "--json").stdout)["specs"][0]
    assert [check["id"] for check in report["checks"] if check["result"] == "fail"] == []

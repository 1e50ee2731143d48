import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from specs.evidence.models import Upload
from specs.evidence.services import record_observation
from specs.readiness.results import Report
from tests.exporters.reading import Page, export
from tests.specs.evidence.making import add_spec, case, not_collected, outcomes, sign_ready, upload, xml

FEATURE = "/w/studio/f/class-waitlist/"
RESULTS = f"{FEATURE}specs/SPEC-001/results/"
TESTS = f"{FEATURE}specs/SPEC-001/tests/"
HTMX = {"HX-Request": "true"}


def read(client, url):
    response = client.get(url)
    assert response.status_code == 200, url
    return Page(response.content).text


ALL_PASS = [case(name) for name in ("test_ac_1", "test_ac_2", "test_fm_1")]


def send(client, content, commit="abc1234"):
    data = {"file": SimpleUploadedFile("results.xml", content), "commit": commit}
    return client.post(f"{RESULTS}record/", data, headers=HTMX)


def test_qa_uploads_matches_and_observes(team, feature, spec):
    client, content = team.client(team.qa), xml(case("test_ac_1"), case("test_offering", "failed"))
    for response, said in [(send(client, b""), "is empty"), (send(client, content, "main"), "by its hash")]:
        assert (response.status_code, said in response.text) == (400, True)
    assert send(team.client(team.sponsor), content).status_code == 403
    assert "No row matches 1 test." in send(client, content).headers["HX-Trigger-After-Swap"]
    unmatched = read(client, f"{RESULTS}1/?show=unmatched")
    assert ("test_offering" in unmatched, "test_ac_1" in unmatched) == (True, False)
    assert client.get(f"{RESULTS}1/original/").content == content

    test = Upload.objects.get().read_cases()[1].id
    client.post(f"{RESULTS}match/", {"test": test, "row": feature["TB-2"].id})
    client.post(f"{RESULTS}observe/", {"row": feature["TB-3"].id, "outcome": "passed", "text": "On staging."})
    assert outcomes(feature, spec) == {"TB-1": "passed", "TB-2": "failed", "TB-3": "passed"}
    page = read(client, TESTS)
    assert "2 of 4 rows passing" in page
    assert "Failing at abc1234" in page
    assert "On staging." in read(client, RESULTS)


def test_a_viewer_sees_results_but_no_report_once_part_of_the_spec_is_classified(team, feature, spec):
    upload(feature, spec, case("test_ac_1_xyzzy"))
    record_observation(team.qa, feature.space, spec.id, feature["TB-3"].id, passed=True, text="xyzzy")
    viewer = team.client(team.viewer)
    assert "xyzzy" in read(viewer, f"{RESULTS}1/")
    feature.edit(feature["AC-1"], classification="sensitive")
    assert {viewer.get(f"{RESULTS}1/{rest}").status_code for rest in ("", "original/")} == {403}
    pages = [read(viewer, url) for url in (TESTS, RESULTS, f"{FEATURE}rtm/")]
    assert not any("xyzzy" in page for page in pages)
    assert "2 of 4 rows passing" in pages[0]
    assert "0 of 4 lines match" in read(viewer, f"{FEATURE}rtm/?q=order+is+right")


def test_the_matrix_filters_and_pages_with_totals_over_everything(team, feature, spec, monkeypatch):
    upload(feature, spec, case("test_ac_1"), case("test_ac_2", "failed"), case("test_fm_1", "skipped"))
    other = feature.add("spec", title="Leave")
    feature.add("requirement", parent=other, key="FR-10", text="Leave the line.", priority="could")
    feature.add("edge_case", parent=other, text="Leaving twice.")
    client = team.client(team.viewer)

    def ends(query):
        """The last key of each line that is listed."""
        html = client.get(f"{FEATURE}rtm/?{query}").text
        assert re.search(r"Tests that pass\s+1 of 4\s+3 gaps", Page(html.encode()).text)
        lines = re.findall(r"<tr>\s*<td.*?</tr>", html, re.DOTALL)
        return " ".join(re.findall(r">([A-Z]+-\d+)</a>", line)[-1] for line in lines)

    expected = {
        "": "TB-1 TB-2 TB-3 FM-1 FR-10 EC-1",
        "spec=SPEC-002": "FR-10 EC-1",
        "gap=criterion": "FR-10",
        "gap=failure-test": "EC-1",
        "gap=result": "TB-3",
        "gap=pass": "TB-2 TB-3 FM-1",
        "result=skipped": "FM-1",
        "priority=could": "FR-10",
        "priority=must&result=failed": "TB-2",
        "q=FR-1": "TB-1 TB-2 TB-3",
        "q=spec-1/ac-2": "TB-2",
        "q=TWICE": "FM-1 EC-1",
        "spec=SPEC-002&gap=unknown&page=x": "FR-10 EC-1",
    }
    assert {query: ends(query) for query in expected} == expected
    monkeypatch.setattr("specs.evidence.views.PAGE_SIZE", 2)
    assert ends("gap=pass&page=2") == "FM-1"


def test_the_dashboard_and_documents_show_results_and_signed_editions_only_signed_ones(
    team, feature, spec, monkeypatch
):
    monkeypatch.setattr("specs.reviews.refusals.check_plan", lambda graph, spec: Report([]))
    feature.approve("plan", subject=spec.id)
    upload(feature, spec, case("test_ac_1"), case("test_ac_2"), case("test_fm_1"))
    record_observation(team.qa, feature.space, spec.id, feature["TB-3"].id, passed=True, text="Seen.")
    signed = export(feature, "rtm.html", from_signed=True)
    assert ("Tests that pass" in signed.text, "No result" in signed.text) == (False, False)
    assert "Stage: Build" in export(feature, "dashboard.html").text
    feature.approve("done", subject=spec.id)
    upload(feature, spec, case("test_fm_1", "failed"))

    rtm = export(feature, "rtm.html")
    assert (
        "Failing at aaaa111"
        in rtm.between("Criterion or edge case", "Goals and decisions").partition("EC-1")[2]
    )
    assert "Tests that pass 3 4 1 gap" in rtm.text
    assert "Tests that pass 4 4 None" in export(feature, "rtm.html", from_signed=True).text
    dashboard = export(feature, "dashboard.html").text
    assert "1 test fails" in dashboard
    assert "Tests that pass 3 of 4" in dashboard
    for name, count in (("srs.html", 5), ("brd.html", 1)):
        assert (
            export(feature, name).between("Digests", "The log of signatures, up to").count("of SPEC-001:")
            == count
        )

    feature.edit(feature["TB-1"], text="Another order")
    assert export(feature, "dashboard.html").text.count("send a change for sign-off") == 1
    sign_ready(feature, spec)
    assert "Tests that pass" not in export(feature, "rtm.html", from_signed=True).text


def test_reports_stay_withheld_when_the_classified_item_is_archived(team, feature, spec):
    upload(feature, spec, case("test_ac_1_knees"))
    feature.archive(feature.edit(feature["EC-1"], classification="regulated"))
    for page in ("1/", "1/original/"):
        assert team.client(team.viewer).get(RESULTS + page).status_code == 403
    assert "knees" in read(team.client(team.qa), f"{RESULTS}1/")


def test_a_failure_with_no_row_stands_beside_every_total(team, feature, spec, monkeypatch):
    monkeypatch.setattr("specs.reviews.refusals.check_plan", lambda graph, spec: Report([]))
    feature.approve("plan", subject=spec.id)
    record_observation(team.qa, feature.space, spec.id, feature["TB-3"].id, passed=True, text="Seen.")
    upload(feature, spec, case("test_joining", "failed"), not_collected("SyntaxError", "tests.test_fees"))
    upload(feature, spec, *ALL_PASS)
    said, client = "2 failing tests match no row (upload 1).", team.client(team.engineer)
    feature.approve("done", subject=spec.id)
    assert said in feature.signoffs.get("done", spec.id).passed.facts
    assert said in read(client, TESTS)
    assert f"SPEC-001: {said}" in read(client, f"{FEATURE}rtm/")
    assert f"SPEC-001: {said}" in export(feature, "rtm.html").text
    assert all(said in export(feature, name).text for name in ("dashboard.html", "srs.html"))

    upload(feature, spec, case("test_joining"))
    assert "1 failing test matches no row (upload 1)." in read(client, TESTS)
    upload(feature, spec, case("test_late", classname="tests.test_fees.TestFees"))
    assert "no row (upload" not in read(client, TESTS)
    assert f"SPEC-001: {said}" in export(feature, "rtm.html", from_signed=True).text
    upload(feature, spec, case("test_joining", "failed"), commit="bbbb222")
    assert "1 failing test matches no row (upload 5)." in read(client, TESTS)
    upload(feature, spec, *ALL_PASS, commit="cccc333")
    assert "no row (upload" not in read(client, TESTS)


def test_any_upload_can_be_withdrawn_on_the_record(team, feature, spec):
    upload(feature, spec, *ALL_PASS)
    upload(feature, spec, case("test_ac_1", "failed"), commit="bbbb222")
    withdraw, client = f"{RESULTS}2/withdraw/", team.client(team.qa)
    assert team.client(team.sponsor).post(withdraw).status_code == 403
    assert outcomes(feature, spec) == {"TB-1": "failed"}
    assert client.post(withdraw, headers=HTMX).status_code == 204
    team.client(team.engineer).post(withdraw)
    assert outcomes(feature, spec) == dict.fromkeys(("TB-1", "TB-2", "FM-1"), "passed")
    for url in (RESULTS, f"{RESULTS}2/"):
        assert "Withdrawn by QA Person" in read(client, url)
    assert "Withdrawn, and so not counted: upload 2, with failures." in read(client, TESTS)
    cautions = [gap.message for gap in feature.signoffs.get("done", spec.id).cautions]
    assert cautions[-1] == "Never seen to fail: TB-1, TB-2 and FM-1."
    assert upload(feature, spec, case("test_ac_1", "failed"), commit="bbbb222").is_new

    feature.edit(feature["TB-1"], text="Changed since the sign-off")
    for number in (1, 3):
        client.post(f"{RESULTS}{number}/withdraw/")
    assert outcomes(feature, spec) == {}


@pytest.mark.parametrize("through", ["backlog", "intent"])
def test_the_signed_matrix_shows_no_gap_for_what_is_only_unsigned(feature, through):
    spec = add_spec(feature.sign_through("G2"))
    intent = feature.graph.first("intent")
    place = {"links": {"serves": [intent]}} if through == "backlog" else {"parent": intent}
    entry = feature.add(through, title="Join a line", **place)
    feature.link(spec, "serves", entry)
    feature.add("criterion", parent=spec, text="Nobody tests this.", links={"covers": [feature["FR-1"]]})
    feature.approve("pm-review", subject=spec.id)
    signed = export(feature, "rtm.html", from_signed=True).text
    assert "Requirements that serve an intent 1 1 None" in signed
    assert ("No intent" in signed, "Join a line" in signed, signed.count("No test")) == (False, False, 1)

import pytest
from django.http import Http404

from disco.accounts.actors import Actor
from disco.common.errors import Invalid, NotAllowed, Refused
from disco.signoff.services.requests import NotReady
from disco.signoff.services.verdicts import sign
from specs.evidence.models import Upload
from specs.evidence.results import results_of
from specs.evidence.services import match_by_hand, record_observation
from specs.readiness.results import Report
from tests.specs.evidence.making import (
    add_spec,
    case,
    not_collected,
    outcomes,
    results,
    sign_ready,
    upload,
    without_readiness_checks,
)
from tests.team import APPROVE, Team, through

ALL_PASS = [case(name) for name in ("test_ac_1", "test_ac_2", "test_fm_1")]


def observe(feature, spec, key="TB-3", *, by=None, passed=True, text="Seen on staging."):
    record_observation(
        by or feature.team.qa, feature.space, spec.id, feature[key].id, passed=passed, text=text
    )


def test_an_upload_is_kept_and_disturbs_nothing(team, feature, spec):
    cases = case("test_ac_1"), case("test_ac_2", "skipped"), case("test_other", "failed")
    done = upload(feature, spec, *cases, commit=" AAAA111 ", by=through("token", team.engineer))
    assert done.summary == (
        "Recorded 1 passed, 1 failed, 1 skipped at aaaa111. No row matches 1 test. "
        "1 failing test matches no row (upload 1)."
    )
    kept = Upload.objects.get()
    assert (kept.by, len(kept.read_cases())) == ("token 7", 3)
    assert outcomes(feature, spec) == {"TB-1": "passed", "TB-2": "skipped"}
    upload(feature, spec, *ALL_PASS, by=Actor.operator())
    assert [(node.ref, node.is_assumed) for node in feature.graph.of("results")] == [
        ("SPEC-001/RES-1", False)
    ]
    assert feature.signoffs.get("readiness", spec.id).holds
    assert not feature.stale


def test_who_may_and_with_what(team, feature, spec):
    for actor in (team.viewer, team.sponsor, team.admin, through("agent", team.engineer)):
        with pytest.raises(NotAllowed):
            upload(feature, spec, *ALL_PASS, by=actor)
    with pytest.raises(Http404):
        upload(feature, spec, *ALL_PASS, by=Team("Rival").founder)
    for commit in ("main", "HEAD", "", "abc", "a" * 65):
        with pytest.raises(Invalid, match="by its hash"):
            upload(feature, spec, *ALL_PASS, commit=commit)
    with pytest.raises(Invalid, match="which names web, iOS"):
        upload(feature, spec, *ALL_PASS, platform="Android")
    with pytest.raises(NotAllowed):
        feature.add("results", parent=spec)
    with pytest.raises(Refused, match="SPEC-002 has no readiness sign-off yet"):
        upload(feature, feature.add("spec", title="Leave"), *ALL_PASS)
    assert not Upload.objects.exists()


def test_results_belong_to_the_signed_revision(feature, spec):
    upload(feature, spec, case("test_ac_1", "failed"), case("test_ac_2"))
    observe(feature, spec)
    feature.edit(feature["TB-2"], text="Who is offered the seat")
    assert outcomes(feature, spec) == dict.fromkeys(("TB-1", "TB-2", "TB-3"), "outdated")
    upload(feature, spec, case("test_ac_1", "failed"), case("test_ac_2"), commit="bbbb222")
    signed = feature.signoffs.version.graph
    assert [(each.outcome, each.commit) for each in results_of(signed, signed[spec.id])][:2] == [
        ("failed", "bbbb222"),
        ("passed", "bbbb222"),
    ]
    assert set(outcomes(feature, spec).values()) == {"outdated"}
    upload(feature, sign_ready(feature, spec), case("test_ac_1"))
    assert outcomes(feature, spec) == {"TB-1": "passed", "TB-3": "outdated"}
    assert results(feature, spec)["TB-1"].failed_first


def test_one_commit_adds_up_and_a_new_one_clears(feature, spec):
    observe(feature, spec)
    upload(feature, spec, case("test_ac_1", "failed"), platform="ios")
    upload(feature, spec, case("test_ac_1"), case("test_ac_2"), platform="web", commit="aaaa111" + "f" * 33)
    assert outcomes(feature, spec) == {"TB-1": "failed", "TB-2": "passed", "TB-3": "passed"}
    upload(feature, spec, case("test_ac_1"), platform="iOS")
    assert results(feature, spec)["TB-1"].detail == "2 tests at aaaa111"
    assert outcomes(feature, spec)["TB-1"] == "passed"
    upload(feature, spec, case("test_fm_1"), commit="bbbb222")
    assert outcomes(feature, spec) == {"TB-3": "passed", "FM-1": "passed"}


def test_the_same_report_again_adds_nothing_unless_it_decides_anew(feature, spec):
    runs = [
        case("test_ac_1"),
        case("test_ac_2"),
        case("test_ac_1"),
        case("test_ac_1", "failed"),
        case("test_ac_1"),
    ]
    assert [upload(feature, spec, run).is_new for run in runs] == [True, True, False, True, True]
    assert (Upload.objects.count(), outcomes(feature, spec)["TB-1"]) == (4, "passed")


@pytest.mark.parametrize(
    ("error", "counts"), [("ModuleNotFoundError: No module named 'x'", True), ("SyntaxError: invalid", False)]
)
def test_only_missing_code_counts_as_failing_first(feature, spec, error, counts):
    upload(feature, spec, not_collected(error))
    assert outcomes(feature, spec) == dict.fromkeys(("TB-1", "TB-2", "FM-1"), "failed")
    upload(feature, spec, *ALL_PASS)
    found = results(feature, spec)["FM-1"]
    assert (found.outcome, found.failed_first, found.cause) == ("passed", counts, None)


def test_a_match_by_hand_counts_for_earlier_and_later_uploads_until_undone(team, feature, spec):
    test = upload(feature, spec, case("test_joining", "failed")).upload.read_cases()[0].id
    upload(feature, spec, case("test_joining"), commit="bbbb222")

    def match(key, by=team.qa, **options):
        match_by_hand(by, feature.space, spec.id, test=test, row_id=feature[key].id, **options)

    match("TB-1")
    assert (outcomes(feature, spec), results(feature, spec)["TB-1"].failed_first) == (
        {"TB-1": "passed"},
        True,
    )
    upload(feature, spec, case("test_joining", "skipped"), commit="cccc333")
    assert outcomes(feature, spec) == {"TB-1": "skipped"}
    match("TB-1", undo=True)
    assert outcomes(feature, spec) == {}
    for key in ("TB-3", "FR-1"):
        with pytest.raises(Invalid, match="Pick one of the rows"):
            match(key)
    with pytest.raises(NotAllowed, match="a person"):
        match("TB-1", by=through("token", team.qa))


def test_an_inspection_takes_a_persons_evidence_and_no_test(team, feature, spec):
    upload(feature, spec, case("test_tb_3"))
    assert outcomes(feature, spec) == {}
    for error, options in [
        (Invalid, {"key": "TB-1"}),
        (Invalid, {"text": " "}),
        (NotAllowed, {"by": through("token", team.qa)}),
        (NotAllowed, {"by": team.viewer}),
    ]:
        with pytest.raises(error):
            observe(feature, spec, **options)
    observe(feature, spec)
    observe(feature, spec, passed=False, by=team.product)
    found = results(feature, spec)["TB-3"]
    assert (found.outcome, found.detail) == ("failed", "recorded by Product Person")


def test_done_needs_every_row_passing_and_outlasts_later_uploads(team, feature, spec, monkeypatch):
    monkeypatch.setattr("specs.reviews.refusals.check_plan", lambda graph, spec: Report([]))
    feature.approve("plan", subject=spec.id)
    upload(feature, spec, *ALL_PASS, case("test_ac_2_on_phones", "skipped"))
    with pytest.raises(NotReady, match=r"Skipped: TB-2\. No result: TB-3\."):
        feature.ask("done", subject=spec.id)
    observe(feature, spec)
    upload(feature, spec, *ALL_PASS, commit="bbbb222")
    request = feature.ask("done", subject=spec.id)
    upload(feature, spec, case("test_ac_1", "failed"), commit="bbbb222")
    with pytest.raises(Refused, match="Failing: TB-1"):
        sign(team.engineer, request, APPROVE)
    upload(feature, spec, *ALL_PASS, commit="bbbb222")
    sign(team.engineer, request, APPROVE)
    upload(feature, spec, case("test_ac_1", "failed"), commit="cccc333")
    done = feature.signoffs.get("done", spec.id)
    assert done.holds
    assert "TB-1: passing at bbbb222." in done.passed.facts


@pytest.mark.parametrize("platforms", ["web, iOS", "iOS/web", "web and iOS", "All", "both"])
def test_a_row_for_two_platforms_needs_a_result_from_each(feature, spec, platforms):
    feature.edit(feature["TB-1"], platform=platforms)
    upload(feature, sign_ready(feature, spec), *ALL_PASS, platform="web")
    found = results(feature, spec)
    assert (found["TB-1"].outcome, found["TB-2"].outcome) == ("none", "passed")
    assert found["TB-1"].detail == "at aaaa111: not run on iOS yet"
    upload(feature, spec, *ALL_PASS, platform="iOS")
    assert outcomes(feature, spec)["TB-1"] == "passed"
    upload(feature, spec, case("test_ac_1", "failed"), platform="web", commit="bbbb222")
    assert outcomes(feature, spec)["TB-1"] == "failed"
    upload(feature, spec, *ALL_PASS, commit="cccc333")
    assert outcomes(feature, spec)["TB-1"] == "passed"


def test_an_unrelated_report_blanks_nothing_until_one_of_its_tests_is_matched(team, feature, spec):
    upload(feature, spec, *ALL_PASS)
    other = upload(feature, spec, case("test_invoices", classname="tests.test_billing"), commit="bbbb222")
    assert outcomes(feature, spec) == dict.fromkeys(("TB-1", "TB-2", "FM-1"), "passed")
    assert other.summary.endswith(
        "No row matches any of its tests, so the results stay as they were. "
        "Another commit was tested since, and no test of it has a row (upload 2)."
    )
    test = other.upload.read_cases()[0].id
    match_by_hand(team.qa, feature.space, spec.id, test=test, row_id=feature["TB-2"].id)
    assert outcomes(feature, spec) == {"TB-2": "passed"}


@pytest.mark.parametrize(
    ("first", "then", "detail"),
    [
        ("iOS", "", "at aaaa111: on iOS in upload 1, which only another run on iOS replaces"),
        ("iOS", "web", "at aaaa111: on iOS in upload 1, which only another run on iOS replaces"),
        ("", "iOS", "at aaaa111: in upload 1, which only another run for any platform replaces"),
    ],
)
def test_a_failure_that_outlasts_a_later_pass_says_why(feature, spec, first, then, detail):
    upload(feature, spec, case("test_ac_1", "failed"), platform=first)
    done = upload(feature, spec, *ALL_PASS, platform=then)
    found = results(feature, spec)["TB-1"]
    assert (found.outcome, found.detail) == ("failed", detail)
    assert done.summary.endswith("An earlier upload’s result still stands for TB-1.")
    upload(feature, spec, *ALL_PASS, platform=first)
    assert results(feature, spec)["TB-1"].detail == "2 tests at aaaa111"


def test_a_failure_found_by_its_stack_trace_goes_when_the_test_passes(feature, spec):
    trace = "<failure>at tests.test_waitlist.ac1Joins(Line.java:3)</failure>"
    failing = f'<testcase classname="tests.test_waitlist" name="[1] a">{trace}</testcase>'
    upload(feature, spec, *ALL_PASS, failing)
    assert outcomes(feature, spec)["TB-1"] == "failed"
    upload(feature, spec, *ALL_PASS, case("[1] a"))
    assert outcomes(feature, spec)["TB-1"] == "passed"


def test_done_waits_while_the_latest_commit_has_none_of_the_tests(team, feature, spec):
    upload(feature, spec, *ALL_PASS)
    observe(feature, spec)
    feature.approve("plan", subject=spec.id)
    upload(feature, spec, case("test_invoices", classname="tests.test_billing"), commit="bbbb222")
    with pytest.raises(NotReady, match="none of this spec’s tests"):
        feature.ask("done", subject=spec.id)
    upload(feature, spec, *ALL_PASS, commit="bbbb222")
    feature.approve("done", subject=spec.id)


@pytest.mark.parametrize(
    ("again", "outcome"),
    [(["skipped", "passed"], "failed"), (["passed"], "failed"), (["passed"] * 2, "passed")],
)
def test_a_failure_named_by_its_argument_stands_until_all_of_that_name_have_run_again(
    feature, monkeypatch, again, outcome
):
    without_readiness_checks(monkeypatch)
    spec = sign_ready(feature, add_spec(feature.sign_through("G2"), path="src/test/java/org/LineTest.java"))
    trace = "<failure>x\n\tat org.LineTest.ac1_params(LineTest.java:3)</failure>"
    failed = f'<testcase classname="org.LineTest" name="[1] a">{trace}</testcase>'
    upload(
        feature, spec, failed, *(case(name, classname="org.LineTest") for name in ("[1] a", "ac1_plain()"))
    )
    upload(
        feature,
        spec,
        *(case("[1] a", status, classname="org.LineTest") for status in again),
        case("ac2()", classname="org.LineTest"),
    )
    assert outcomes(feature, spec)["TB-1"] == outcome

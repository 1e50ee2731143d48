"""`disco check`, as a process."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from specs.readiness.report import report_on
from tests.homes import migrated_home
from tests.installation import scratch_folder
from tests.specs.readiness.drafts import FEATURE, PLAN, SAMPLE, SPEC, Sketch, copy_sample, named, rewrite


def disco(home, *arguments, **environment):
    command = [sys.executable, "-m", "disco.cli", *map(str, arguments)]
    environment = {**os.environ, "DISCO_HOME": str(home), **environment}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def results(done):
    (spec,) = json.loads(done.stdout)["specs"]
    return {check["id"]: check["result"] for check in spec["checks"] + spec["plan"]["checks"]}


def test_the_sample_has_no_failure_and_nothing_unchecked_and_needs_no_home(tmp_path):
    done = disco(tmp_path / "home", "check", SAMPLE / FEATURE, "--repo", SAMPLE, "--json")
    assert (done.returncode, done.stderr) == (0, "")
    assert len(results(done)) == 26 + 3
    assert set(results(done).values()) == {"pass", "not_applicable", "needs_attestation"}
    assert not (tmp_path / "home").exists()


def test_a_failure_exits_1_and_names_the_item_the_file_and_the_line(tmp_path):
    root = copy_sample(tmp_path)
    rewrite(root / SPEC, "**Covers:** FR-2", "**Covers:** FR-1")
    done = disco(tmp_path / "home", "check", root, "--json")
    check = next(each for each in json.loads(done.stdout)["specs"][0]["checks"] if each["id"] == "fr-covered")
    (finding,) = check["findings"]
    assert (done.returncode, check["result"], finding["item"]) == (1, "fail", "FR-2")
    assert "**FR-2**" in Path(finding["file"]).read_text().splitlines()[finding["line"] - 1]


def test_a_toolkits_folder_is_checked_with_the_file_and_line_of_each_finding(tmp_path):
    folder = tmp_path / "shop" / ".kiro" / "specs" / "cards"
    folder.mkdir(parents=True)
    (folder / "design.md").write_text("# Design\n\nOne table.\n")
    (folder / "requirements.md").write_text(
        "# Requirements Document\n\n### Requirement 1\n\nSell cards.\n\n#### Acceptance Criteria\n\n"
        "1. WHEN paid THEN it SHALL send\n\n### Requirement 2\n\nRefund cards.\n"
    )
    done = disco(tmp_path / "home", "check", tmp_path / "shop", "--json")
    assert (done.returncode, uncovered(done)) == (1, [("FR-2", str(folder / "requirements.md"), 11)])
    assert not (tmp_path / "home").exists()


def test_one_prd_is_checked(tmp_path):
    (prd := tmp_path / "prd.md").write_text(
        "# Cards\n\n## Requirements\n\n- FR-1: The shop must sell cards.\n"
    )
    done = disco(tmp_path / "home", "check", prd, "--json")
    assert (done.returncode, uncovered(done)) == (1, [("FR-1", str(prd), 5)])
    assert not (tmp_path / "home").exists()


def uncovered(done):
    (spec,) = json.loads(done.stdout)["specs"]
    check = next(each for each in spec["checks"] if each["id"] == "fr-covered")
    return [(each["item"], each["file"], each["line"]) for each in check["findings"]]


def test_a_failing_plan_exits_1_on_any_terminal(tmp_path):
    root = copy_sample(tmp_path)
    rewrite(
        root / PLAN, "FR-1, FR-2, FR-3, FR-4 | booking/waitlist.py", "FR-1, FR-2, FR-3, FR-4, FR-99 | a.py"
    )
    rewrite(root / SPEC, "Join a waitlist and", "Join \x9b2J 予約")
    done = disco(tmp_path / "home", "check", root / "requirements", PYTHONIOENCODING="ascii")
    assert done.returncode == 1
    assert f"{root / PLAN}:6: T-002 cites ?FR-99?" in done.stdout
    assert "UNCHECKED context-paths" in done.stdout
    assert "\x9b" not in done.stdout
    assert done.stdout.endswith("1 spec: 1 failing.\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([SAMPLE / "nowhere"], "there is no such folder"),
        ([SAMPLE / SPEC], "is a file"),
        ([SAMPLE / "booking"], "there is no spec to check"),
        ([SAMPLE, "--repo", SAMPLE / "nowhere"], "--repo takes"),
    ],
)
def test_unusable_input_exits_2_with_one_line(tmp_path, arguments, cause):
    done = disco(tmp_path / "home", "check", *arguments, "--json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
    assert not (tmp_path / "home").exists()


def test_a_stored_feature_gets_the_same_results_as_its_folder():
    with scratch_folder() as folder:
        home = migrated_home(folder / "home")
        assert disco(home, "import", SAMPLE / FEATURE).returncode == 0
        stored = disco(home, "check", "Class Waitlist", "--repo", SAMPLE, "--json")
    assert results(stored) == results(disco(home, "check", SAMPLE, "--repo", SAMPLE, "--json"))


def test_the_words_of_a_classified_item_are_not_printed():
    draft = Sketch().add("rule", "BR-1", "Pay 900 dollars.").alter("BR-1", classification="sensitive")
    assert "900" in named(draft.report, "decisions-cited").findings[0].message
    report = report_on("Fees", draft.graph, draft.spec, draft.report, hides_classified=True)
    assert "900" not in json.dumps(report.as_json()) + "".join(report.as_lines())

"""What a coding agent learns from the hand-off of an imported PRD, before and after a change."""

import json
import re
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.urls import reverse

from disco.api.mcp.size_limit import MOST_BYTES, part_of
from disco.api.services.downloads import HandOff
from disco.cli.main import main
from disco.exporters import cache
from disco.exporters.hand_off import BRIEF, DOCUMENT, RECEIPT, SIGN_OFFS
from disco.exporters.registry import request_for
from disco.items.changes import StillHolds
from disco.items.services import apply_changes
from specs.generation_brief import FEATURE
from specs.reviews import names
from specs.sections import PILLARS
from tests.api.client import Api
from tests.documents.documents import Document
from tests.folder.folders import outcomes, take_in
from tests.importers.documents import bring
from tests.memory import remembered
from tests.specs.drafting import Draft
from tests.specs.maintenance import make_spec_ready
from tests.team import Feature

EXPORT = Path(__file__).parents[1] / "importers" / "cases" / "notion-zip" / "export.zip"
SPEC = "/features/maintenance-windows/specs/SPEC-001"


@pytest.fixture
@remembered
def draft(team):
    feature = Feature(team, bring(team, EXPORT.read_bytes(), EXPORT.name).space)
    return Draft(feature, make_spec_ready(team.engineer, feature.space))


@pytest.fixture
@remembered
def signed(draft):
    first, second = draft.feature.graph.of("question")
    draft.feature.edit(first, status="surfaced", reason="Dana decides.")
    draft.feature.edit(second, status="deferred", reason="Pricing comes later.")
    for topic in PILLARS:
        draft.add("section", topic=topic.value, text="No concern.")
    draft.feature.sign_through("G1.5")
    apply_changes(draft.team.product, [StillHolds(node.id) for node in draft.feature.fill("G2").graph.stale])
    draft.feature.approve("G2")
    return draft.sign_through(names.PLAN)


@pytest.fixture
def api(team):
    return Api.of(team, team.engineer)


def unzipped(response):
    archive = ZipFile(BytesIO(response.content))
    return {path: archive.read(path) for path in archive.namelist()}


def change(signed):
    """Cuts one requirement, adds one, changes a limit and some prose, and slips the beta."""
    feature = signed.feature
    feature.edit(signed["R5"], is_later=True)
    feature.edit(signed["R4"], text="When a window ends, checks that are still down alert within 45 seconds")
    Document(feature).replace("Two rivals", "Three rivals")
    added = signed.add("requirement", text="Users can snooze a window.")
    criterion = signed.add("criterion", text="A snoozed window waits.", links={"covers": [added]})
    row = {"test_type": "inspection", "platform": "web", "parallel": "no"}
    signed.add("test_row", text="Snoozing", links={"covers": [criterion]}, **row)
    signed.add("task", text="Add snoozing", path="monitor/windows.py", links={"covers": [added]})
    return added


def sign_the_change(signed):
    of_the_spec = names.IN_ORDER[: names.IN_ORDER.index(names.PLAN) + 1]
    signed.feature.approve("G0", "G1.5", "G2", *of_the_spec, subject=signed.node.id)


def test_it_has_the_whole_feature_and_says_what_is_open(signed, api):
    signed.feature.edit(signed.feature["MILE-2"], date="2027-03-08")
    files = unzipped(api.get(f"{SPEC}/hand-off.zip"))
    brief, feature = files[BRIEF].decode(), files[FEATURE].decode()
    once = ["we page the on-call", "Google Calendar sync", "feature flag", "a banner on", "paid only?"]
    assert [feature.count(words) for words in once] == [1] * len(once)
    assert "22 Feb 2027" not in feature
    assert "8 Mar" in feature or "2027-03-08" in feature
    assert feature.count("Undecided. Not signed.") == 2
    assert "Not signed." not in feature.partition("## Open questions")[0]
    assert f"This is signed version {signed.feature.signoffs.version_number}." in brief
    assert "**Undecided:** OQ-01, OQ-02." in brief
    assert "- The mitigation of RISK-2: feature flag." in brief
    pictures = api.get(f"{SPEC}/hand-off").json()["pictures"]
    assert len(pictures) == 2
    assert all(files[path].startswith(b"\x89PNG") and f"]({path})" in feature for path in pictures)

    signed.feature.link(signed["R3"], "covers", signed.feature["RISK-2"])
    assert "RISK-2" not in api.get(f"{SPEC}/hand-off").json()["files"][BRIEF]


@pytest.mark.parametrize("is_draft", [False, True])
def test_nothing_classified_leaves(signed, api, is_draft):
    Document(signed.feature).classify(
        "sensitive", "Wireframe of", "stateDiagram", "feature flag", "paid only"
    )
    files = unzipped(api.get(f"{SPEC}/hand-off.zip", draft=is_draft))
    everything = b"".join(files.values())
    assert not any(
        words in everything for words in (b"\x89PNG", b"Scheduled -->", b"feature flag", b"paid only")
    )
    assert b"Withheld (sensitive)" in files[FEATURE]


def test_a_pending_change_is_named_and_none_of_its_words_leave(team, signed, api):
    before = api.get(f"{SPEC}/hand-off").json()
    stored = cache.fingerprint(request_for(signed.feature.space, "srs.html", from_signed=True))
    added = change(signed)
    now = api.get(f"{SPEC}/hand-off").json()
    everything = json.dumps(now)
    assert not any(words in everything for words in ("45 seconds", "nooz", "Three rivals"))
    assert (now["version"], before["pending_change"]) == (before["version"], [])
    assert {"SPEC-001/R4", "SPEC-001/R5", "SPEC-001/AC-4", added.ref} <= set(now["pending_change"])
    assert api.get(f"{SPEC}/changes", since=now["version"]).json()["changed"] == []
    first, more = part_of(HandOff(**now | {"files": {BRIEF: "x" * MOST_BYTES}}), "")
    assert (first.pending_change, bool(more)) == (now["pending_change"], True)
    assert "SPEC-001/R1" not in now["pending_change"]
    assert "- R5: Users can end a window early" in now["files"][BRIEF]
    assert "Change pending" in now["files"][DOCUMENT]
    assert cache.fingerprint(request_for(signed.feature.space, "srs.html", from_signed=True)) != stored

    [spec] = api.get("/specs", ready=True).json()["entries"]
    results, item = api.get(f"{SPEC}/results").json(), api.get(SPEC.replace("specs", "items") + "/R4").json()
    assert spec["pending_change"] == results["pending_change"] == now["pending_change"]
    assert (spec["status"], results["total"], results["version"]) == ("in_development", 6, now["version"])
    assert (item["change_pending"], "60 seconds" in item["signed_values"]["text"]) == (True, True)
    feature = api.get("/features/maintenance-windows").json()
    assert (feature["stage"], feature["change_pending"]) == ("Build", True)
    assert all(gate["in_force"] for gate in feature["gates"])
    page = team.client(team.viewer).get(signed.url("hand-off")).text
    assert ("A change is pending" in page, "Three rivals" in page) == (True, False)


def test_once_it_is_signed_the_agent_can_ask_what_differs(signed, api):
    given = api.get(f"{SPEC}/hand-off").json()["version"]
    added = change(signed)
    sign_the_change(signed)

    now = api.get(f"{SPEC}/hand-off").json()
    everything = "".join(now["files"].values())
    assert not any(words in everything for words in ("end a window early", "when a user ends it", "TB-5"))
    assert [line for line in everything.splitlines() if re.search(r"\bR5\b(?![+/=])", line)] == [
        "**Not to be built**, as left for a later release: R5."
    ]
    changes = api.get(f"{SPEC}/changes", since=given).json()
    assert (changes["version"], changes["removed"], changes["pending_change"]) == (now["version"], [], [])
    assert added.ref in [each["key"] for each in changes["added"]]
    assert {"SPEC-001/R5", "SPEC-001/AC-5", "SPEC-001/TB-5"} <= {each["key"] for each in changes["later"]}
    changed = {each["kind"]: each for each in changes["changed"]}
    assert "60 seconds" in changed["requirement"]["before"]["text"]
    assert "45 seconds" in changed["requirement"]["after"]["text"]
    assert "Three rivals" in changed["passage"]["after"]["text"]

    signed.feature.edit(signed["R4"], classification="sensitive")
    assert "still down alert" not in api.get(f"{SPEC}/changes", since=given).text


@pytest.mark.parametrize("since", [0, -1, 1, 10**30])
def test_an_unknown_version_is_an_error_that_gives_todays(signed, api, since):
    answer = api.get(f"{SPEC}/changes", since=since)
    assert (answer.status_code, answer.json()["field"]) == (400, "since")
    assert f"Today’s is {signed.feature.signoffs.version_number}." in answer.json()["message"]


def test_a_draft_says_so_everywhere_and_imports_as_no_change(team, draft, api):
    assert api.get(f"{SPEC}/hand-off").status_code == 409
    client = team.client(team.viewer)
    assert "Download a draft" in client.get(draft.url("hand-off")).text
    response = client.get(reverse("hand-off-download", args=[draft.node.id]), {"draft": "1"})
    assert "SPEC-001-hand-off-DRAFT.zip" in response["Content-Disposition"]
    answer = api.get(f"{SPEC}/hand-off", draft=True).json()
    files = answer["files"]
    assert (answer["draft"], answer["version"]) == (True, None)
    assert set(unzipped(response)) == {*files, *answer["pictures"]}
    assert not {SIGN_OFFS, RECEIPT} & set(files)
    assert all("DRAFT: not signed" in text[:40] for text in files.values())
    assert outcomes(take_in(team, files)[1]) == {}


def test_the_command_writes_a_draft_but_not_over_a_signed_hand_off(signed, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("disco.cli.export.installation", nullcontext)
    command = ["export", "maintenance-windows", "folder", "--out", str(tmp_path), "--hand-off", "SPEC-001"]
    assert main([*command[:-2], "--draft"]) != 0
    assert main([*command, "--draft"]) == 0
    assert "DRAFT" in capsys.readouterr().out
    assert len(list(tmp_path.glob("hand-off-pictures/*.png"))) == 2
    assert main(command) == 0
    assert not list(tmp_path.glob("requirements/**/*.orig"))
    assert main([*command, "--draft"]) != 0
    assert "holds a signed hand-off" in capsys.readouterr().err
    assert "DRAFT" not in (tmp_path / BRIEF).read_text()

import codecs
import re
import shutil

import pytest

from disco.common.errors import Invalid
from disco.folder.reader import read_folder, read_folders
from disco.folder.writer import folder_name, write_folder
from tests.folder.folders import HAND_WRITTEN, HOME, SAMPLE, SPEC, edited, files_in, read, without_manifest


def keys(graph, ref, link_type):
    return [node.key for node in graph.targets(graph.find(ref), link_type)]


def test_the_sample_reads_with_its_links_marks_and_places():
    reading = read_folder(SAMPLE)
    graph = reading.graph
    assert reading.warnings == []
    counts = {
        "requirement": 4,
        "criterion": 4,
        "state_row": 5,
        "failure_test": 5,
        "option": 6,
        "task": 3,
        "lesson": 1,
    }
    assert {kind: len(graph.of(kind)) for kind in counts} == counts
    assert keys(graph, "FM-2", "covers") == ["EC-2", "RISK-1"]
    assert keys(graph, "BR-1", "cites") == ["PRIN-1"]
    assert sorted(keys(graph, "ADR-001", "mentions")) == ["NTF-02", "PRIN-2"]
    assert keys(graph, "AUDIT-001", "corrects") == ["SPEC-001"]
    assert graph.find("PRIN-1").shared
    assert (graph.find("FR-3").text, graph.find("FR-3").file, graph.find("FR-3").line) == (
        "The system must hold an offer for 30 minutes.",
        SPEC,
        44,
    )
    assert graph.find("SM-2").get("conditions") == "Class full = true\nOn waitlist = false\nHas offer = false"
    assert [node.provenance.origin for node in graph.of("persona")] == ["validated", "assumed"]
    assert [graph.find(key).get("status") for key in ("WF-01", "NTF-01")] == ["resolved", "open"]
    spec = graph.find("SPEC-001")
    assert (spec.get("priority"), spec.get("is_gated"), spec.get("no_contracts")) == ("must", True, False)
    assert graph.first("test_code").title == "tests/test_waitlist.py"


@pytest.mark.parametrize(
    ("below", "file"), [("requirements", "ClassWaitlist/README.md"), (HOME, "README.md")]
)
def test_a_folder_may_be_named_at_any_level(below, file):
    graph = read_folder(SAMPLE / below).graph
    assert (graph.first("term").file, len(graph.of("principle"))) == (file, 2)


def test_several_features_are_read_apart_and_links_are_not_followed(tmp_path):
    for source in (SAMPLE, HAND_WRITTEN):
        shutil.copytree(source / "requirements", tmp_path / "requirements", dirs_exist_ok=True)
    (tmp_path / "secret.md").write_text("Not part of it.")
    (tmp_path / "requirements/GiftCards/link.md").symlink_to(tmp_path / "secret.md")
    waitlist, cards = read_folders(tmp_path)
    assert (waitlist.name, cards.name) == ("Class Waitlist", "Gift Cards")
    assert not cards.graph.of("folder_note", path="link.md")
    with pytest.raises(Invalid, match=r"holds 2 features \(ClassWaitlist, GiftCards\)"):
        read_folder(tmp_path)


def test_a_hand_written_folder_is_numbered_by_position():
    reading = read_folder(HAND_WRITTEN)
    graph = reading.graph
    assert (
        graph.find("AC-2").text == "Given a declined payment, when the Giver pays,\nthen no card is issued."
    )
    assert graph.find("FR-2").text.endswith("once:\n- on the confirmation page\n- in the receipt")
    assert [keys(graph, f"TB-{n}", "covers") for n in (1, 2, 3)] == [["AC-1", "FR-1"], ["AC-2"], []]
    assert [row.get("parallel") for row in graph.of("test_row")] == ["yes", "", "no"]
    assert (graph.find("TB-3").get("dangling"), graph.find("TB-2").text) == ("AC-9", "`paid | declined`")
    assert graph.find("SM-2").text == "Shows the form"
    assert (graph.find("ADR-001").get("status"), graph.first("area").get("prefix")) == ("accepted", "BUY")
    assert [fact.is_assumed for fact in graph.of("fact")] == [False, True]
    assert graph.first("code_ref").get("path") == "src/orders.ts"
    assert len(graph.of("criterion")) == 3
    assert [warning.split(": ", 2)[2][:16] for warning in reading.warnings] == [
        *("“early November”", "“Component” is n", "PAY-07 matches n")
    ]


def test_no_word_of_a_hand_written_folder_is_lost():
    def words(files):
        return set(re.findall(r"[^\W\d]+|\d+", " ".join(files.values())))

    files = files_in(HAND_WRITTEN)
    written = write_folder(read(files).graph)
    # It is written as "End to end".
    assert words(files) - words(without_manifest(written)) == {"E"}
    assert write_folder(read(written).graph) == written


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: re.sub(r"(?m)^\| ((?!#|Decision area|A seat is freed).*) \|$", r"\1", text).encode(),
        lambda text: (
            re.sub(r"(?m)^(##+|-(?= \W)) ", "\\1\xa0", text).replace("# SPEC", "\x1b[31m# SPEC").encode()
        ),
        lambda text: re.sub(r"(?m)^(#.*)\n\n", r"\1\n", text).encode(),
    ],
)
def test_how_a_file_was_saved_changes_nothing(sample, saved):
    graph = read({path: saved(text) for path, text in sample.items()}).graph
    assert without_manifest(write_folder(graph)) == sample


def test_slips_are_named_and_lose_nothing(sample):
    files = edited(sample, ("**FR-2**", "**FR-1**"), ("| The first in line. |", "| The first | in line. |"))
    reading = read(edited(files, ("Missing States\n", "Missing States\n\n````\n")))
    assert [node.key for node in reading.graph.of("requirement")] == ["FR-1", "FR-2", "FR-3", "FR-4"]
    assert len(reading.graph.of("missing_state")) == 1
    assert all(
        any(cause in each for each in reading.warnings)
        for cause in ("never closed", "more cells", "used twice")
    )


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": "x"}, "holds no feature folder"),
        (
            {SPEC: "# A\n\n## Overview\n\n" + "x" * 100_001},
            "SPEC-001.md: line 1: is over the limit of 100,000",
        ),
        ({SPEC: "# A\n\n**Classification**: secret"}, "line 1: “secret” is not a classification"),
        ({SPEC: b"# A\n\0\0\0\xff"}, "SPEC-001.md: line 2: is not text"),
        ({f"{HOME}disco-manifest.json": "[]"}, "disco-manifest.json: is damaged"),
        ({f"{HOME}disco-manifest.json": '{"format": "disco-folder", "version": 3}'}, "is in version 3"),
        ({f"../{SPEC}": "# A"}, "lies outside"),
    ],
)
def test_refusals_name_the_file_and_the_cause(files, cause):
    with pytest.raises(Invalid, match=cause):
        read(files)


@pytest.mark.parametrize(
    ("feature", "name"),
    [
        ("Class waitlist", "ClassWaitlist"),
        ("../../etc", "Etc"),
        ("順番待ち", "順番待ち"),
        ("?!", "Feature"),
        ("con", "ConFeature"),
    ],
)
def test_a_feature_s_name_stays_text_in_its_folder_s(feature, name):
    assert folder_name(feature) == name

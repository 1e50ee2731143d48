"""Words go only where their author put them, and all others are named."""

import re

import pytest

from disco.importers.formats import read
from discovery.tracking.wording import plain
from tests.importers.documents import SAMPLES, reading_of, said, sample
from tests.needs import corpus


def placed(reading):
    """Each item's kind and words, but for the spec and the intake's lists of other items."""
    own = (
        found for found in reading.items if found.values and found.kind != "spec" and not found.copied_from
    )
    return [(found.kind, found.values.get("text") or found.values["title"]) for found in own]


def left(reading):
    return [opening for each in reading.unmapped for opening in each.openings]


def words(text):
    return set(re.findall(r"[^\W\d_]{4,}", text.casefold()))


def test_running_text_fills_no_place_and_each_paragraph_is_named():
    reading = sample("prose.txt")
    assert (reading.title, placed(reading)) == ("Shared lists for households", [])
    assert [opening[:20] for opening in left(reading)] == [
        "Two people in one ho",
        "We want everyone in ",
        "We will launch in Le",
        "Shared payment is ou",
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("## Summary\nThis feature adds a list.", [("brief", "This feature adds a list.")]),
        ("## Vision\nOne list.", [("intent", "One list.")]),
        ("## Solution\nWe will sync it.", [("candidate", "We will sync it.")]),
        ("## Problem\nWe will lose them.", [("intake", "We will lose them.")]),
        ("## What is still open?\nThe price.", [("intake", "The price.")]),
        ("## Background\nRingers shall sign.", [("domain", "Ringers shall sign.")]),
        ("## Introduction\nThis document lists needs.", [("domain", "This document lists needs.")]),
        ("## Overview\nA list.\n### Problem\nWaste.", [("intake", "Waste."), ("brief", "A list.")]),
        ("## Goals\n- Cut waste from 31% to 10%", [("intent", "Cut waste from 31% to 10%")]),
        ("## Stories\n- As a cook, I want a list.", [("requirement", "As a cook, I want a list.")]),
        ("## Security requirements\n- Encrypt it.", [("requirement", "Encrypt it.")]),
        ("## Scope\n- Lists\n### Post-MVP\n- Labels", [("scope", "Lists"), ("scope", "Labels")]),
        ("## Risks and assumptions\n- A-1: It sells.\n- It rains.", [("assumption", "It sells.")]),
        ("## Competitors\n### Overview\nThey sell lists.", []),
        ("## Testing\n### Approach\nBy hand.", []),
        ("## Notes\nAs a cook, I want a list.\n\nThe app must sync. Payment is out of scope.", []),
        ("## Scope\nWe leave payment for later.\n### Phase 9\n- Labels", []),
        ("## Stakeholders\n- Jo: head of legal", []),
        ("## Dependencies\n- Legal agrees to the wording.", []),
        ("## Requirements\n<table>\n<tr><td>A cook can tick.</td></tr>\n</table>", []),
    ],
)
def test_a_passage_fills_only_the_place_that_its_heading_names(body, expected):
    assert placed(reading_of(f"# Lists\n## Timeline\nMarch.\n{body}")) == expected


def test_no_field_is_read_out_of_a_sentence_or_another_item():
    reading = reading_of(
        "# T\n## Solution\nSync it.\n## Assumptions\n- People share.\n## Metrics\n- Waste: from 31% to 10%\n"
        "## Options\n- Paper: a pad\n## Scope\n### Post-MVP\n- Labels"
    )
    assert said(reading, "candidate", "riskiest_assumption") == [None, None]
    assert said(reading, "candidate", "status") == ["chosen", "open"]
    assert (said(reading, "metric", "target"), said(reading, "metric")) == ([None], ["from 31% to 10%"])
    assert said(reading, "scope", "side") == ["out"]


def test_a_label_names_the_riskiest_assumption():
    (chosen,) = reading_of("# T\n## Solution\nSync it.\n\nRiskiest assumption: People share.").of("candidate")
    assert (chosen.values["text"], chosen.values["riskiest_assumption"]) == ("Sync it.", "People share.")


def test_a_toggle_is_a_heading():
    toggle = "<details>\n<summary>Out of scope</summary>\n\n- Washing\n\n</details>"
    reading = reading_of(f"# T\n## Summary\nLend cups.\n\n{toggle}\n## Timeline\nMay.")
    assert placed(reading) == [("scope", "Washing"), ("brief", "Lend cups.")]


@pytest.mark.parametrize(
    "table",
    [
        "| ID | Requirement | Priority |\n|-|-|-|\n| FR-1 | Ask. | Could |\n| FR-2 | Book a\nloaf. | Must |",
        "ID\tRequirement\tPriority\nFR-1\tAsk.\tCould\n\tBook a loaf.\tMust",
    ],
)
def test_cells_stay_in_their_columns(table):
    reading = reading_of(f"# T\n## Requirements\n\n{table}")
    assert [text.split() for text in said(reading, "requirement")] == [["Ask."], ["Book", "a", "loaf."]]
    assert said(reading, "requirement", "priority") == ["could", "must"]


def test_the_sentences_around_a_requirement_are_its_notes():
    reading = reading_of("# T\n## Requirements\nLists get long. It shall sort. By aisle. It shall fold.")
    assert said(reading, "requirement", "notes") == ["Lists get long. By aisle.", None]


UNREAD = re.compile(r"(?s)\A---.*?\n---|<!--.*?-->|```.*?```|</?aside>")
# These become the names and the choices of fields.
LABELS = re.compile(r"(?i)[\w ]+:|\]\([^()]*\)|\b(?:must|should|could|critical|high|medium|resolved|open)\b")


def lost_from(reading):
    """The paragraphs and rows whose words are neither in an item nor in the list of what was not mapped."""
    lines = UNREAD.sub(lambda found: "\n" * found[0].count("\n"), reading.text).split("\n")
    named = [" ".join(re.findall(r"[^\W\d_]+", opening)) for opening in left(reading)]
    is_named = False
    for number, line in enumerate(lines, 1):
        is_header = line.startswith("|") and re.fullmatch(r"[|: -]+", "".join(lines[number : number + 1]))
        is_heading = line.startswith("#") or (len(line.split()) < 5 and not re.match(r"\s*[-|•]|.*\.$", line))
        opening = " ".join(re.findall(r"[^\W\d_]+", plain(line))[:4])
        is_wrapped = is_named and re.match(r"[> ]*[a-z]", line)
        is_named = bool(opening) and (is_wrapped or any(opening in each for each in named))
        if not (is_header or is_heading or is_named):
            held = (found.values for found in reading.items if may_hold(found, number, line))
            if not words(LABELS.sub("", line)) <= words(
                " ".join(str(v) for each in held for v in each.values())
            ):
                yield line


def may_hold(found, number, line):
    """An item that is made of several passages quotes only the first."""
    is_joined = found.kind in ("intake", "review", "candidate") and not found.copied_from
    has_notes = "notes" in found.values
    return is_joined or found.line <= number <= found.end + has_notes or (found.key and found.key in line)


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.iterdir()))
def test_every_paragraph_of_a_sample_is_in_an_item_or_named(name):
    assert list(lost_from(sample(name))) == []


@pytest.mark.parametrize("name", ["privacy-planner-brd.md", "docusaurus-accessibility-conformance-prd.md"])
def test_every_paragraph_of_a_public_document_is_in_an_item_or_named(name):
    assert list(lost_from(read(name, corpus(f"prd/microsoft__hve-core/{name}").read_bytes()))) == []


def test_each_run_of_unmapped_paragraphs_is_named_and_so_is_a_bare_heading():
    reading = reading_of(
        "# T\n## Requirements\nFirst, a word.\n\n- It ticks.\n\nLast, another.\n## Ship in May"
    )
    assert [(str(each), each.openings) for each in reading.unmapped] == [
        ("Requirements (in part, from line 3)", ("First, a word.",)),
        ("Requirements (in part, from line 7)", ("Last, another.",)),
        ("Ship in May (line 8)", ()),
    ]

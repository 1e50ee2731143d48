import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from disco.documents.blocks import Style, write_markdown
from disco.documents.layout import lay_out
from disco.hooks import item_kinds
from tests.importers.documents import SAMPLES, keys, links, reading_of, said, sample

NAMES = sorted(path.name for path in SAMPLES.iterdir() if path.suffix in (".md", ".txt"))
LINES = sorted({line for name in NAMES for line in (SAMPLES / name).read_text("utf-8").split("\n")})


def markdown(reading):
    return write_markdown(each.block for each in reading.blocks)


def offers(reading):
    return [(each.offer, each.block.text) for each in reading.blocks if each.offer]


def answers(reading):
    return {name: [each.block.text for each in blocks] for name, blocks in reading.answers.items()}


def words(text):
    return re.findall(r"[^\W\d_]+", re.sub(r"\[[xX]\]", "", text))


def assert_sound(reading):
    """Every word is there in order, and every tracked block can be drawn again from its item."""
    assert words(reading.text) in (words(markdown(reading)), words(f"{reading.title} {markdown(reading)}"))
    assert reading.unmapped == []
    found = [each for each in reading.items if each.values]
    assert all(each.quote and each.quote in reading.text for each in found)
    assert len({each.anchor for each in found}) == len(found)
    for each in filter(lambda each: each.item, reading.blocks):
        kind, in_row = item_kinds[each.item.kind], each.block.style == Style.ROW
        layout, _ = lay_out(kind, each.block.text, each.spans, in_row=in_row)
        assert layout.fill(kind, {**kind.defaults, **each.item.values}, in_row=in_row)[0] == each.block.text


@pytest.mark.parametrize("name", NAMES)
def test_a_sample_keeps_every_word(name):
    assert_sound(sample(name))


@settings(max_examples=150, deadline=None, database=None, derandomize=True)
@given(st.lists(st.sampled_from(LINES) | st.text("FR-1:|#*[] \t.A", max_size=12), max_size=30))
def test_so_does_any_mix_of_lines(lines):
    assert_sound(reading_of("\n".join(["Title", *lines])))


def test_tables_give_their_columns_to_fields():
    reading = sample("waitlist-prd.md")
    assert reading.title == "Class waitlist"
    assert keys(reading, "requirement") == ["FR-001", "FR-002", "FR-003", "FR-004", "NFR-001", "NFR-002"]
    assert links(reading, "criterion") == [[key] for key in keys(reading, "requirement")]
    assert links(reading, "requirement")[1] == ["G-1", "G-2"]
    assert said(reading, "requirement")[3].endswith("waiting | offered | booked.")
    assert said(reading, "metric", "target") == ["Under 5%", "Under 2 minutes"]
    assert said(reading, "risk", "impact") == ["high"]
    assert said(reading, "question", "status") == ["resolved", "resolved"]
    assert next(reading.of("criterion")).quote == said(reading, "criterion")[0]
    assert reading.warnings == []


def test_stories_bring_their_nested_criteria():
    reading = sample("notion-export.md")
    assert said(reading, "requirement", "priority") == ["must", "should", "must", "must", "could"]
    assert said(reading, "requirement")[3] == "Buyers can delete a saved search, which also stops its emails."
    second_story = list(reading.of("requirement"))[1]
    assert links(reading, "criterion") == [[second_story.line]]
    assert offers(reading)[0] == ("criterion", "The saved search keeps every filter.")
    assert said(reading, "scope", "side") == ["out", "out"]
    assert said(reading, "persona", "title") == ["The Collector", "The Bargain Hunter"]
    assert said(reading, "question", "answer") == [None, "No, an account is needed."]


def test_a_wiki_table_with_no_keys():
    reading = sample("confluence-export.md")
    assert reading.title == "Expense approvals"
    assert said(reading, "requirement", "title") == ["Approve from a notification", "Reject with a reason"]
    assert said(reading, "requirement", "priority") == ["must", "should"]
    assert said(reading, "metric", "title") == ["Median time to approve falls from 4 days to 1 day"]


def test_a_header_in_the_first_row_is_the_header():
    reading = reading_of("# T\n## Plan\n| | |\n|-|-|\n| Risk | Mitigation |\n| Rain | A tent |")
    assert (said(reading, "risk"), said(reading, "risk", "mitigation")) == (["Rain"], ["A tent"])


def test_a_key_is_defined_once_however_often_it_is_listed():
    reading = sample("keyed-headings.md")
    assert keys(reading, "requirement") == ["FR-1", "FR-2", "FR-3", "FR-8a", "FR-1042", "NFR-1", None]
    assert (
        said(reading, "requirement")[0]
        == "The locker shall open when the resident types a valid six-digit code."
    )
    assert links(reading, "criterion") == [["FR-1"], ["FR-1"], ["FR-2"], ["FR-3"]]
    assert said(reading, "risk") == []
    assert [warning for warning in reading.warnings if "FR-" in warning] == []


def test_plain_text():
    reading = sample("plain-text.txt")
    assert said(reading, "requirement", "category") == ["Placing holds"] * 2 + ["Notices"] * 2
    assert next(reading.of("requirement")).quote.endswith("any book that is\n   on loan.")
    assert said(reading, "scope", side="out") == ["Loans between libraries", "Electronic books"]
    assert len(said(reading, "risk")) == 2


def test_another_script():
    reading = sample("japanese.md")
    assert (reading.title, keys(reading, "requirement")) == ("会議室予約", ["FR-1", "FR-2", "NFR-1"])
    assert said(reading, "requirement")[2] == "予約画面は二秒以内に表示される。"


def test_text_pasted_from_a_word_processor_has_no_marks_at_all():
    reading = reading_of(
        "Leave board PRD\n\nGoals\nCut clashes by 50%\n\nFunctional Requirements\n"
        "The board must show all leave for the next four weeks\nManagers can filter by team\nExport to CSV"
    )
    assert reading.title == "Leave board"
    assert said(reading, "requirement")[1:] == ["Managers can filter by team", "Export to CSV"]
    assert said(reading, "intent", "title") == [None, "Cut clashes by 50%"]


def test_running_text_is_only_offered_sentence_by_sentence():
    reading = sample("prose.txt")
    assert [found.kind for found in reading.items if found.values] == []
    assert [name for name, _ in offers(reading)] == [
        "metric",
        "out_of_scope",
        "assumption",
        "risk",
        "question",
    ]
    assert markdown(reading).split("\n")[-2] == reading.text.strip().split("\n")[-1]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "### Sign in\n- **ID**: US-1\n- **Description**: Sign in.\n"
            "- **Acceptance criteria**:\n  - Ay\n  - Be",
            "US-1",
        ),
        (
            "**US-1: Star**\nAs a reader, I want to star.\n\nAcceptance Criteria:\n- AC1: Ay\n- AC2: Be",
            "US-1",
        ),
        (
            "### Story 2: Star\n**As a** reader\n**I want** to star\n\n**Acceptance Criteria**\n1. Ay\n2. Be",
            None,
        ),
        ("### Snooze\nHide a mail.\n\n#### Acceptance criteria\n- Ay\n- Be", None),
        ("As a reader, I want to star.\n**Acceptance criteria:**\n- Ay\n- Be", None),
        ("| ID | Text | Acceptance |\n|-|-|-|\n| FR 1 | Hide it. | - Ay<br>- Be |", "FR-1"),
        ("- FR-1: Hide it.\n\n## Acceptance criteria\n### FR-1\n- Ay\n- Be", "FR-1"),
    ],
)
def test_the_ways_to_write_one_requirement_with_two_criteria(body, expected):
    reading = reading_of(f"# Mail\n\n## Requirements\n\n{body}")
    assert keys(reading, "requirement") == [expected]
    assert said(reading, "criterion") == ["Ay", "Be"]
    assert [to.kind for found in reading.of("criterion") for _, to in found.links] == ["requirement"] * 2


def test_criteria_on_a_storys_line_are_a_run_of_it():
    line = "1. As a porter, I want to tag bikes (Acceptance: an old bike is listed).\n"
    reading = reading_of(f"# T\n## Stories\n{line}")
    assert (said(reading, "criterion"), links(reading, "criterion")) == (["an old bike is listed"], [[3]])
    assert markdown(reading).endswith(line)


def test_a_keyed_heading_over_keyed_items_is_an_item_too():
    reading = reading_of(
        "# T\n## FR-4 Tags\nTags must work.\n- FR-4.1: Add.\n- FR-4.2 the system removes one"
    )
    assert keys(reading, "requirement") == ["FR-4", "FR-4.1", "FR-4.2"]
    assert said(reading, "requirement") == ["Tags must work.", "Add.", "the system removes one"]


def test_the_steps_of_a_scenario_are_one_criterion():
    steps = ["Given a member", "When they log in", "Then they see home"]
    listed = [f"- {step}" for step in steps]
    body = [*listed, "", "**Scenario: A**", *steps, "", "**Scenario: B**", *listed]
    criteria = said(reading_of("\n".join(["# T", "## Acceptance criteria", *body])), "criterion")
    assert [words(text)[-11:] for text in criteria] == [words(" ".join(steps))] * 3


def test_a_list_goes_on_counting_after_an_entry_that_took_in_its_details():
    reading = reading_of("# T\n## Risks\n1. Hail\n2. Rain\n   - Mitigation: a tent\n3. Wind")
    assert said(reading, "risk", "mitigation") == [None, "a tent", None]
    assert re.findall(r"\d\. \w+", markdown(reading)) == ["1. Hail", "2. Rain", "3. Wind"]


def test_a_table_of_metrics_among_the_goals():
    reading = reading_of("# T\n## Goals and metrics\n- Ship\n\n| Metric | Target |\n|-|-|\n| Visits | 500 |")
    assert said(reading, "metric", "target") == ["500"]


def test_a_key_used_twice_keeps_both_and_warns():
    reading = reading_of(
        "# T\n## Requirements\n- FR-1: Save.\n- FR-001: Print.\n- NFR-1: Be fast.\n- AC-1 (FR-9): Yes."
    )
    assert keys(reading, "requirement") == ["FR-1", None, "NFR-1"]
    assert reading.warnings[0].startswith("Line 4: FR-001 is used on line 3 too")
    assert reading.warnings[1].startswith("Line 6: FR-9 is named here")


@pytest.mark.parametrize(
    ("ranks", "expected"),
    [("P1 P2", ["must", "should"]), ("P0 P1", ["must", "should"]), ("Critical High", ["must", "should"])],
)
def test_a_priority_is_read_on_the_documents_own_scale(ranks, expected):
    rows = "".join(f"| It works | {rank} |\n" for rank in ranks.split())
    reading = reading_of(f"# T\n## Requirements\n| Requirement | Priority |\n|-|-|\n{rows}")
    assert said(reading, "requirement", "priority") == expected


def test_a_resolved_row_that_states_only_its_outcome_is_resolved():
    table = "| Question | Status |\n|-|-|\n| Offers go by text | Resolved |\n| By mail too? | Resolved |"
    assert said(reading_of(f"# T\n## Open questions\n{table}"), "question", "status") == ["resolved", "open"]


@pytest.mark.parametrize(
    "opening",
    [
        "# PRD: Lists\n**Owner:** Dana Ortiz (PM) | **Eng lead:** Raj | **Target launch:** 29 March 2027",
        "# Lists - Product Requirements\n| | |\n|-|-|\n| PM | Dana Ortiz |\n| Ship date | 2027-03-29 |",
        "# PRD\n## Product name\nLists\n## Owner\nDana Ortiz\n## Target date\nMarch 29, 2027",
        "---\ntitle: Lists\nauthor: Dana Ortiz\ntarget date: 2027-03-29\n---\n## Problem\nWaste.",
    ],
)
def test_the_name_the_owner_and_the_target_date(opening):
    reading = reading_of(opening)
    assert (reading.title, reading.owner) == ("Lists", "Dana Ortiz")
    assert said(reading, "feature", "target_date") == ["2027-03-29"]


@pytest.mark.parametrize(("title", "first"), [("Lists", "Problem"), ("PRD: Lists", "PRD: Lists")])
def test_a_title_is_left_out_only_if_it_is_the_features_name(title, first):
    assert reading_of(f"# {title}\n## Problem\nWaste.").blocks[0].block.text == first


def test_sections_answer_the_sign_offs_with_no_copy_of_their_words():
    reading = reading_of(
        "# T\n## TL;DR\nOne list.\n## Why now\nWaste.\n## Who it's for\n"
        "Mostly the **home cook** who shops. Also the **agency owner** who pays.\n## Proposal\nSync it.\n"
        "## Not doing\n- Pay\n## Open questions\n- Who?\n"
        "## Security\nTBD\n## Competitors\n### Overview\nNone sync."
    )
    assert answers(reading) == {
        "vision": ["TL;DR"],
        "why": ["Why now"],
        "who": ["Who it's for"],
        "decided": ["Proposal"],
        "open": ["Open questions"],
        "boundary": ["Not doing"],
        "brief": ["Proposal"],
    }
    assert said(reading, "persona", "title") == ["home cook", "agency owner"]
    assert (reading.blocks[1].item, reading.items[0].values) == (reading.items[0], {"text": "One list."})
    assert {found.kind for found in reading.items} == {"intent", "persona", "scope", "question"}

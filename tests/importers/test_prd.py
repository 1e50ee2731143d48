import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from disco.importers.convert.text import COMMENTS
from tests.importers.documents import SAMPLES, keys, links, reading_of, said, sample

NAMES = sorted(path.name for path in SAMPLES.iterdir())
LINES = sorted({line for name in NAMES for line in (SAMPLES / name).read_text("utf-8").split("\n")})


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
    assert [each.section for each in reading.unmapped] == [
        "The opening lines",
        "Class waitlist PRD",
        "Changelog",
    ]
    assert reading.warnings == []


def test_stories_bring_their_nested_criteria():
    reading = sample("notion-export.md")
    assert said(reading, "requirement", "priority") == ["must", "should", "must", "must", "could"]
    assert said(reading, "requirement")[3] == "Buyers can delete a saved search, which also stops its emails."
    assert links(reading, "criterion") == [[43], [43], [46]]
    assert said(reading, "scope", "side") == ["out", "out"]
    assert said(reading, "persona", "title") == ["The Collector", "The Bargain Hunter"]
    assert said(reading, "question", "answer") == [None, "No, an account is needed."]


def test_a_wiki_table_with_no_keys():
    reading = sample("confluence-export.md")
    assert reading.title == "Expense approvals"
    assert said(reading, "requirement", "title") == ["Approve from a notification", "Reject with a reason"]
    assert said(reading, "requirement", "priority") == ["must", "should"]
    assert "Jira Issue: EXP-101" in said(reading, "requirement", "notes")[0]
    assert said(reading, "metric", "title") == ["Median time to approve falls from 4 days to 1 day"]


def test_a_key_is_defined_once_however_often_it_is_listed():
    reading = sample("keyed-headings.md")
    assert keys(reading, "requirement") == ["FR-1", "FR-2", "FR-3", "FR-8a", "FR-1042", "NFR-1", None]
    assert (
        said(reading, "requirement")[0]
        == "The locker shall open when the resident types a valid six-digit code."
    )
    assert links(reading, "criterion") == [["FR-1"], ["FR-1"], ["FR-2"], ["FR-3"]]
    assert (said(reading, "risk"), reading.warnings) == ([], [COMMENTS])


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


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "### Sign in\n- **ID**: US-1\n- **Description**: Sign in.\n"
            "- **Acceptance criteria**:\n  - A\n  - B",
            "US-1",
        ),
        ("**US-1: Star**\nAs a reader, I want to star.\n\nAcceptance Criteria:\n- AC1: A\n- AC2: B", "US-1"),
        (
            "### Story 2: Star\n**As a** reader\n**I want** to star\n\n**Acceptance Criteria**\n1. A\n2. B",
            None,
        ),
        ("### Snooze\nHide a mail.\n\n#### Acceptance criteria\n- A\n- B", None),
        ("| ID | Text | Acceptance |\n|-|-|-|\n| FR 1 | Hide it. | - A<br>- B |", "FR-1"),
        ("- FR-1: Hide it.\n\n## Acceptance criteria\n### FR-1\n- A\n- B", "FR-1"),
    ],
)
def test_the_ways_to_write_one_requirement_with_two_criteria(body, expected):
    reading = reading_of(f"# Mail\n\n## Requirements\n\n{body}")
    assert keys(reading, "requirement") == [expected]
    assert said(reading, "criterion") == ["A", "B"]
    assert [to.kind for found in reading.of("criterion") for _, to in found.links] == ["requirement"] * 2


def test_a_keyed_heading_over_keyed_items_is_an_item_too():
    reading = reading_of(
        "# T\n## FR-4 Tags\nTags must work.\n- FR-4.1: Add.\n- FR-4.2 the system removes one"
    )
    assert keys(reading, "requirement") == ["FR-4", "FR-4.1", "FR-4.2"]
    assert said(reading, "requirement") == ["Tags must work.", "Add.", "the system removes one"]


def test_the_steps_of_a_scenario_are_one_criterion():
    steps = ["Given a member", "When they log in", "Then they see home"]
    body = ["**Scenario: A**", *steps, "", "**Scenario: B**", *(f"- {step}" for step in steps)]
    criteria = said(reading_of("\n".join(["# T", "## Acceptance criteria", *body])), "criterion")
    assert [text.split() for text in criteria] == [
        f"**Scenario: {name}:** {' '.join(steps)}".split() for name in "AB"
    ]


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


def test_a_group_of_requirements_is_not_taken_for_the_section_it_is_named_like():
    reading = reading_of(
        "# T\n## Requirements\n### Users\n- Admins can invite.\n### Goals\n- Members can set one."
    )
    assert said(reading, "requirement", "category") == ["Users", "Goals"]


@settings(max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(LINES) | st.text("FR-1:|#*[] \t.A", max_size=12), max_size=30))
def test_any_mix_of_lines_gives_sound_items(lines):
    reading = reading_of("\n".join(["Title", *lines]))
    found = [each for each in reading.items if each.values]
    assert all(each.quote and each.quote in reading.text for each in found)
    assert len({each.anchor for each in found}) == len(found)


@pytest.mark.parametrize(
    ("outcome", "title"),
    [
        ("Launch date set: 1 March, with the timetable", "Launch date"),
        ("Test data set = last March", "Test data set"),
        ("Offers go by text, not by e-mail", "Offers go by text"),
        ("Offers are not sent at night", "Offers are not sent at night"),
    ],
)
def test_a_resolved_row_that_states_only_its_outcome_is_named_by_its_subject(outcome, title):
    reading = reading_of(
        f"# T\n## Open questions\n| ID | Question | Status |\n|-|-|-|\n| OQ-1 | {outcome} | Resolved |"
    )
    assert said(reading, "question", "title") == [title]
    assert said(reading, "question", "answer") == [outcome]

"""The same thing, as other authors word it."""

import pytest

from disco.importers.formats import read
from tests.importers.documents import reading_of, sample
from tests.importers.papers import docx, heading, para, row, run
from tests.importers.test_prd import assert_sound, offers


def values(text, kind, name="text"):
    assert_sound(reading := reading_of(f"# Seeds\n\n{text}\n"))
    return [found.values.get(name) for found in reading.of(kind)]


@pytest.mark.parametrize("opening", ["## Proposal\n\n", "## Proposed solution\n\n", "**Solution:** "])
def test_the_proposal_is_offered_as_an_option(opening):
    reading = reading_of(f"# Seeds\n\n{opening}We lend seeds. People return them.\n\nThat is all.\n")
    ((section, text),) = offers(reading)
    assert (section, text.endswith("We lend seeds. People return them.")) == ("option", True)


def test_the_proposal_keeps_its_riskiest_assumption():
    assert "\nRiskiest assumption: A text" in dict(offers(sample("waitlist-prd.md")))["option"]


@pytest.mark.parametrize(
    "later", ["Next release", "Not now", "Growth features (Post-MVP)", "Fast follow", "Buiten scope"]
)
def test_what_is_put_off_is_out_of_scope(later):
    text = f"## Scope\n\n### Phase 1 (MVP)\n\n- Listing seeds\n\n### {later}\n\n- Printed labels"
    assert values(text, "scope", "side") == ["in", "out"]


@pytest.mark.parametrize("later", ["### Phase 2\n\n- Labels", "- Labels (post-MVP)"])
def test_what_may_be_put_off_is_offered_as_that(later):
    reading = reading_of(f"# Seeds\n\n## Scope\n\n- Listing seeds\n\n{later}\n")
    assert [section for section, _ in offers(reading)] == ["out_of_scope"]


@pytest.mark.parametrize(
    "criterion",
    [
        "[Acceptance criteria: it boils]",
        "Acceptance – it boils",
        "**Acceptance criteria** it boils",
        "Critères d'acceptation : it boils",
    ],
)
def test_a_criterion_on_its_storys_line(criterion):
    assert values(f"## User stories\n\n- As a cook, I want a pot. {criterion}", "criterion") == ["it boils"]


@pytest.mark.parametrize(
    "opening",
    [
        "# Product Spec\n\nFeature name: Moth",
        "# Untitled\n\n## Working title\n\nMoth",
        "# Lastenheft\n\nProduktname: Moth",
        "# PRD v1.2\n\n- Name: Moth",
        "# PRD\n\n| Project | Moth |\n|--|--|\n| Owner | Dana |",
    ],
)
def test_a_title_that_fits_any_document_names_no_feature(opening):
    assert (
        reading_of(f"{opening}\n\n## Requirements\n\n- FR-1: A volunteer can log a count.\n").title == "Moth"
    )


@pytest.mark.parametrize(
    ("column", "cells", "meant"),
    [
        ("MoSCoW rating", "M W", "must wont"),
        ("Priority", "M C", "must could"),
        ("Priority", "M H", "should must"),
        ("Priorité", "Haute Basse", "must could"),
        ("Prioriteit", "Hoog Laag", "must could"),
    ],
)
def test_a_document_and_a_sheet_read_priorities_alike(column, cells, meant):
    rows = [f"FR-{at}|A bather can book seat {at}.|{cell}" for at, cell in enumerate(cells.split(), 1)]
    table = "".join(f"|{row}|\n" for row in [f"ID|Requirement|{column}", "-|-|-", *rows])
    assert values(table, "requirement", "priority") == meant.split()
    sheet = read("a.csv", "\n".join([f"ID|Requirement|{column}", *rows]).replace("|", ",").encode())
    assert [found.values["priority"] for found in sheet.of("requirement")] == meant.split()


def test_numbered_features_need_no_full_stops():
    text = "## 1) Finding\n\n- A reader can search the boxes\n- Results show the last date"
    assert len(values(text, "requirement")) == 2


def test_how_users_were_studied_is_no_persona():
    reading = reading_of("# Bells\n\n## Personas\n\n### Survey respondents\n\nForty people answered.\n")
    assert (list(reading.of("persona")), offers(reading)) == ([], [])


HTML_TABLE = (
    "<table><tr><th>ID</th><th>Requirement</th><th>Priority</th></tr>\n"
    "<tr><td>FR-1</td><td>A keeper can weigh.</td><td>Must</td></tr>\n"
    "<tr><td>FR-2</td><td>A keeper can treat.</td><td>Could</td></tr></table>"
)
FIRST_PART = "| ID | Requirement | Priority |\n|--|--|--|\n| FR-1 | A keeper can weigh. | Must |\n\n"


@pytest.mark.parametrize(
    "table",
    [
        f'<div align="center">{HTML_TABLE}</div>',
        f"Here they are: {HTML_TABLE}",
        "ID\tRequirement\tPriority\nFR-1\tA keeper can weigh.\tMust\n\t\t\nFR-2\tA keeper can treat.\tCould",
        f"{FIRST_PART}---\n\n| FR-2 | A keeper can treat. | Could |\n|--|--|--|",
        f"{FIRST_PART}(continued)\n\n| FR-2 | A keeper can treat. | Could |\n|--|--|--|",
    ],
)
def test_a_table_that_is_wrapped_or_broken_is_one_table(table):
    assert values(f"## Requirements\n\n{table}", "requirement", "priority") == ["must", "could"]


def test_a_numbered_table_goes_on_after_a_caption_in_word():
    first = row("No.", "Requirement", "Priority") + row("1", "A keeper can weigh.", "Must")
    rest = row("2", "A keeper can treat.", "Could") + row("3", "A keeper can go.", "Should")
    content = docx(
        heading("Requirements"), f"<w:tbl>{first}</w:tbl>", para("(continued)"), f"<w:tbl>{rest}</w:tbl>"
    )
    assert [each.values["priority"] for each in read("a.docx", content).of("requirement")] == [
        "must",
        "could",
        "should",
    ]


def test_an_arrow_and_a_power_that_was_raised_by_hand():
    arrow = '<w:r><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>'
    content = docx(para(run("Open") + arrow + run("10") + run("3", '<w:position w:val="6"/>')))
    assert read("a.docx", content).text == "Open→10³\n"


def test_a_table_under_a_keyed_entry_belongs_to_it():
    text = "- FR-1: It has a fee\n\n  | Size | Fee |\n  |--|--|\n  | Small | 1.75 |\n\n- FR-2: It ends."
    fee, other = values(f"## Requirements\n\n{text}", "requirement")
    assert ("| Small | 1.75" in fee, other) == (True, "It ends.")

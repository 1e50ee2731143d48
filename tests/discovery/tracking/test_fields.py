import random

import pytest

from disco.documents.blocks import Block, Style
from disco.documents.layout import lay_out
from disco.documents.sections import trackable
from disco.hooks import document_sections, item_kinds
from disco.items.validation import MAX_TITLE_LENGTH, check_whole, clean_values
from discovery.tracking.dates import date_in
from discovery.tracking.fields import read_fields


def laid_out(section, block, header=None):
    kind = item_kinds[section.kind]
    spans = [span for span in read_fields(section, block, header) if span.field != "key"]
    return lay_out(kind, block.text, spans, in_row=block.style == Style.ROW)


def fields(name, text, header=""):
    style = Style.ROW if header else Style.GROUP if text.startswith(("#", "- ")) else Style.BULLET
    return laid_out(document_sections[name], Block(style, text), Block(Style.TABLE, header))[1]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("requirement", "FR-3: It ends early. (P1)", {"text": "It ends early.", "priority": "should"}),
        ("requirement", "[Must] It ends.", {"text": "It ends.", "priority": "must"}),
        ("requirement", "**FR-4: Audit.** It is logged.", {"title": "Audit", "text": "It is logged."}),
        ("requirement", "**Buyers** can pay.", {"text": "**Buyers** can pay."}),
        ("requirement", "Status: it is shown.", {"text": "Status: it is shown."}),
        (
            "requirement",
            "### FR-1: Open\n\n**Priority:** P0\n\nIt opens.\n\n**Notes:** At night too.",
            {"title": "Open", "priority": "must", "text": "It opens.", "notes": "At night too."},
        ),
        ("requirement", "### Export to CSV", {"text": "Export to CSV"}),
        ("criterion", "(Acceptance: it is held).", {"text": "it is held"}),
        ("risk", "It hides. Mitigation: a cap.", {"text": "It hides.", "mitigation": "a cap."}),
        (
            "risk",
            "- **Spam**\n  - *Impact*: High\n  - **Mitigation:** A digest.",
            {"text": "**Spam**", "impact": "high", "mitigation": "A digest."},
        ),
        ("risk", "It hides. Impact: lost sales.", {"text": "It hides. Impact: lost sales."}),
        (
            "assumption",
            "People share. We are wrong if few do.",
            {"text": "People share.", "kill_condition": "few do."},
        ),
        ("persona", "**The Regular**: books weekly.", {"title": "The Regular", "text": "books weekly."}),
        ("persona", "Mostly the **SRE** on call.", {"title": "SRE", "text": "on call."}),
        ("question", "Free or paid? (Vera)", {"title": "Free or paid?", "text": "(Vera)"}),
        ("milestone", "Beta on 22 Feb 2027", {"title": "Beta", "date": "2027-02-22"}),
        ("milestone", "**2027-03-29**: Launch", {"title": "Launch", "date": "2027-03-29"}),
        ("milestone", "Beta in March", {"title": "Beta in March"}),
        ("term", "[Offer: a seat](a.html)", {"title": "Offer: a seat"}),
    ],
)
def test_a_line_gives_its_fields(name, text, expected):
    assert fields(name, text) == expected


@pytest.mark.parametrize(
    ("name", "header", "row", "expected"),
    [
        (
            "requirement",
            "| # | Requirement | Priority | Notes | Team |",
            "| R1 | It ends | P0 |  | Core |",
            {"text": "It ends", "priority": "must", "notes": ""},
        ),
        (
            "requirement",
            "| Requirement | User story | Importance |",
            "| Approve | As a boss, I approve | Soon |",
            {"title": "Approve", "text": "As a boss, I approve"},
        ),
        ("requirement", "|  |  |", "| FR-1 | It sells. |", {"text": "It sells."}),
        (
            "metric",
            "| Metric | Today | Target | By |",
            "| **Tickets** | 61 | 20 | Q2 |",
            {"title": "Tickets", "baseline": "61", "target": "20", "timeframe": "Q2"},
        ),
        ("milestone", "| Date | What |", "| 1/2/2027 | Beta |", {"title": "Beta"}),
        (
            "question",
            "| Question | Status | Answer |",
            "| Who? | Closed |  |",
            {"title": "Who?", "answer": ""},
        ),
    ],
)
def test_a_row_gives_its_cells_by_the_header(name, header, row, expected):
    assert fields(name, row, header) == expected


@pytest.mark.parametrize("text", ["FR-3: It ends.", "**R1** It ends.", "| FR-008a | It ends. |"])
def test_the_authors_key_is_found(text):
    block = Block(Style.ROW if text[0] == "|" else Style.BULLET, text)
    (key,) = (
        span for span in read_fields(document_sections["requirement"], block, None) if span.field == "key"
    )
    assert text[key.start : key.end] == key.value
    assert key.value in ("FR-3", "R1", "FR-008a")


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-29",
        "29 March 2027",
        "Mar 29th, 2027",
        "29.3.2027",
        "3/29/2027",
        "29. März 2027",
        "2027年3月29日",
    ],
)
def test_a_date_in_any_usual_spelling(text):
    assert date_in(f"by {text}.") == "2027-03-29"


@pytest.mark.parametrize("text", ["01/02/2027", "March 2027", "29 March", "30 February 2027", "Q2 2027"])
def test_an_ambiguous_or_partial_date_is_none(text):
    assert date_in(text) == ""


PIECES = [
    *[
        "FR-1",
        "R1:",
        "**",
        "*",
        "_",
        "`",
        "~~",
        ":",
        " - ",
        "—",
        "(",
        ")",
        "?",
        ".",
        ",",
        "\\|",
        "<br>",
        "\n",
        "12",
    ],
    *[
        "**Name**",
        "[a: b](c)",
        "![](p.png)",
        "(P0)",
        "[Must]",
        "Story 1:",
        "22 Feb 2027",
        "Resolved",
        "High",
        "語。",
    ],
    *[
        "Mitigation:",
        "**Priority:**",
        "Status:",
        "Answer:",
        "Date:",
        "Description:",
        "We are wrong if",
        "Title:",
    ],
    *["It ends", "the list", "word " * 70],
]
COLUMNS = [
    "",
    "ID",
    "Title",
    "Description",
    "Priority",
    "Status",
    "Answer",
    "Date",
    "Impact",
    "Metric",
    "Team",
]


def random_block(rng):
    def words():
        return "".join(
            rng.choice(PIECES) + rng.choice(["", " ", " "]) for _ in range(rng.randint(0, 7))
        ).strip()

    style = rng.choice([Style.PARAGRAPH, Style.DONE, Style.HEADING, Style.GROUP, Style.ROW])
    if style == Style.ROW:
        cells = [words().replace("\n", " ") for _ in range(rng.randint(1, 4))]
        return Block(style, f"| {' | '.join(cells)} |")
    return Block(style, f"### {words()}\n\n{words()}".strip() if style == Style.GROUP else words() or "a")


@pytest.mark.parametrize("seed", range(10))
def test_any_block_can_be_tracked_as_anything_and_keeps_its_text(seed):
    rng = random.Random(seed)
    space = type("Space", (), {"pk": 1})()
    for _ in range(400):
        block, section = random_block(rng), rng.choice(trackable(in_spec=False))
        header = Block(Style.TABLE, f"| {' | '.join(rng.choices(COLUMNS, k=3))} |")
        kind = item_kinds[section.kind]
        layout, values = laid_out(section, block, header)
        stored = {**kind.defaults, **clean_values(kind, values, space)}
        check_whole(kind, stored, item_id=1, space=None, may_be_empty=False)
        assert len(stored["title"]) <= MAX_TITLE_LENGTH
        assert layout.fill(kind, stored, in_row=block.style == Style.ROW)[0] == block.text

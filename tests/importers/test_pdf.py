from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfWriter
from weasyprint import HTML

from disco.common.errors import Invalid
from disco.importers.formats import read
from disco.importers.pdf.layout import Joiner
from tests.importers.documents import keys, said
from tests.importers.papers import pdf, text_at
from tests.importers.test_convert import INLINE, shown


def page(number, *drawn):
    return b"".join(
        [text_at(70, 40, "Gift cards - Confidential", 8), *drawn, text_at(280, 810, f"Page {number} of 3", 8)]
    )


def table_row(y, *cells, font="F1"):
    return b"".join(
        text_at(x, y + 12 * at, line, font=font)
        for x, cell in zip((70, 140, 420), cells, strict=True)
        for at, line in enumerate(cell.splitlines())
    )


@pytest.fixture(scope="module")
def reading():
    header = ("ID", "Requirement", "Priority")
    pages = [
        page(
            1,
            text_at(70, 120, "Gift cards", 22),
            text_at(70, 150, "Requirements . . . . . . . . . . 1"),
            text_at(70, 180, "Out of scope", 14),
            text_at(80, 200, "•") + text_at(100, 200, "Paper cards."),
            text_at(80, 212, "•") + text_at(100, 212, "Cards in other currencies."),
            text_at(70, 700, "Requirements", 14),
            text_at(
                70,
                728,
                "FR-1: When the holder of a card pays with it at the front desk, the till must show the re-",
            ),
            text_at(
                70,
                740,
                "maining balance before the sale is closed, and must print it on the receipt for the third-",
            ),
        ),
        page(
            2,
            text_at(70, 125, "party auditor."),
            table_row(680, *header, font="F2"),
            table_row(700, "FR-2", "A card must last two years\nfrom its sale.", "Should"),
        ),
        page(
            3, table_row(125, *header, font="F2"), table_row(145, "FR-3", "A lost card must be blocked.", "")
        ),
    ]
    return read("prd.pdf", pdf(*pages))


def test_running_text_and_contents_are_left_out(reading):
    assert reading.name == "Gift cards"
    assert not any(word in reading.text for word in ("Confidential", "Page", ". . ."))


def test_a_statement_is_joined_over_lines_hyphens_and_pages(reading):
    assert said(reading, "requirement")[0] == (
        "When the holder of a card pays with it at the front desk, the till must show the remaining balance "
        "before the sale is closed, and must print it on the receipt for the third-party auditor."
    )
    assert reading.place(next(reading.of("requirement")).line) == "page 1"


def test_lists_and_a_table_over_two_pages_are_read(reading):
    assert said(reading, "scope", side="out") == ["Paper cards.", "Cards in other currencies."]
    assert keys(reading, "requirement") == ["FR-1", "FR-2", "FR-3"]
    assert said(reading, "requirement", priority="should") == ["A card must last two years from its sale."]


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["a front-", "desk job"], "a front-desk job"),
        (["a wait-", "list"], "a waitlist"),
        (["see FR-", "001"], "see FR-001"),
        (["残高を", "表示する"], "残高を表示する"),
    ],
)
def test_the_documents_own_words_decide_whether_a_hyphen_stays(lines, joined):
    assert Joiner(["the front-desk waitlist", "wait for a list", *lines]).join(lines) == joined


def scan():
    Image.new("L", (20, 20)).save(content := BytesIO(), "PDF")
    return content.getvalue()


def locked():
    writer = PdfWriter(BytesIO(pdf(text_at(70, 200, "Secret"))))
    writer.encrypt("invented")
    writer.write(content := BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (scan, "is a scan"),
        (locked, "is protected by a password"),
        (lambda: pdf(b""), "has no text"),
        (lambda: pdf(b"")[:-40], "was cut short"),
        (lambda: b"%PDF-1.4\n%%EOF", "is a damaged PDF"),
        (lambda: pdf(b" " * (26 << 20)), "25 MB a page unpacked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(make, cause):
    with pytest.raises(Invalid, match=rf"^prd\.pdf: .*{cause}"):
        read("prd.pdf", make())


def test_a_row_runs_over_the_page_and_code_is_not_read():
    def header(y):
        return table_row(y, "ID", "Requirement", "Priority", font="F2")

    first = text_at(70, 300, "Requirements", 16, "F2") + header(330)
    pages = [
        first + table_row(350, "FR-1", "A card must last", "Must"),
        header(130) + text_at(140, 150, "for two years.") + table_row(170, "FR-", "A lost card", "Must"),
        header(140)
        + table_row(160, "2", "must be blocked.", "")
        + text_at(70, 300, "FR-8: It must be a sample.", font="F3")
        + text_at(70, 312, "FR-9: It must be another.", font="F3"),
    ]
    reading = read("prd.pdf", pdf(*pages))
    assert keys(reading, "requirement") == ["FR-1", "FR-2"]
    assert said(reading, "requirement") == ["A card must last for two years.", "A lost card must be blocked."]


def test_a_document_that_breaks_only_at_typed_hyphens_keeps_them():
    lines = ["the wall-", "clock time"]
    assert Joiner(["a front-desk job", "the front-", "desk", *lines]).join(lines) == "the wall-clock time"


def test_a_printed_page_keeps_its_order_its_picture_and_its_powers():
    page = (
        f'<h1>Cards</h1><p>Up to 10<sup style="font-size: 70%">6</sup> cards.</p><img src="{INLINE}">'
        "<ol><li>Sell them.</li><li>Refund them.</li></ol>"
        '<p style="position: relative">Drawn late.</p><p>Last.</p>'
    )
    assert shown(read("prd.pdf", HTML(string=page).write_pdf())) == (
        "# Cards\n\nUp to 10⁶ cards.\n\n![](PICTURE)\n\n1. Sell them.\n2. Refund them.\n\n"
        "Drawn late.\n\nLast."
    )


def test_drawings_and_slanted_text_are_named_but_a_tables_lines_are_not():
    words = text_at(70, 200, "FR-1: A holder must see the balance of a card.")
    rules, arrow = b"70 500 200 40 re S 70 480 m 270 480 l S\n", b"100 300 m 200 400 l S\n"
    stamp = b"BT /F1 40 Tf 0.7 0.7 -0.7 0.7 200 200 Tm (DRAFT) Tj ET\n"
    assert read("a.pdf", pdf(words + rules, words + arrow + stamp)).warnings[:2] == [
        "Drawings on these pages are kept only as their words: 2.",
        "Slanted text, such as a watermark, was left out: “DRAFT”.",
    ]

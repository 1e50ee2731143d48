import codecs

import pytest

from disco.common.decoding import decode
from disco.common.errors import Invalid
from disco.folder.files import as_zip
from disco.importers.formats import read
from disco.importers.outline import Paragraph, read_outline
from tests.importers.papers import docx, row

TEXT = "# Café\n\nIt’s “open” – now.\n"


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("now", "\x1b[1mnow\x1b[0m").encode(),
        TEXT.replace("é", "e\u0301").encode(),
        *(TEXT.encode(codec) for codec in ("utf-16", "utf-32", "cp1252")),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    ],
)
def test_a_text_reads_the_same_however_it_was_saved(content):
    assert decode("prd.md", content) == TEXT


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "é",
        "£5",
        "Café",
        "Hyvää päivää",
        "“x” – ’…",
        "«\xa0été\xa0»",
        "«PÅ» «AMANHÃ» „Fuß“",
        "# coding: cp1251\nCafé",
        "a" * 9000 + "é",
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_a_short_text_or_a_lone_accent_is_not_misread(text, codec):
    assert decode("prd.md", text.encode(codec)) == text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("prd.md", b"", "is empty"),
        ("prd.md", codecs.BOM_UTF8 + b" \r\n", "is empty"),
        ("prd.md", b"# Title\n\x00\x01\x02", "line 2: is not text"),
        ("prd.md", bytes(range(256)) * 4, "is not text"),
        ("prd.md", b"\x89PNG\r\n\x1a\n", "is an image, not text"),
        ("prd.md", "# Требования".encode("cp1251"), "line 1: is not text in UTF-8, UTF-16 or Windows-1252"),
        ("prd.md", "é\n".encode() + b"\xff", "line 1: is not text in UTF-8"),
        *(
            ("prd.md", b"\x92\n" + text.encode(), "line 2: is not text in UTF-8")
            for text in ("Straße", "Müller", "A → B", "通知", "🎉")
        ),
        ("prd.md", codecs.BOM_UTF8 + b"Caf\xe9", "line 1: is not text in UTF-8"),
        ("prd.csv", "ID,Text\nFR-1,Войти".encode("cp1251"), "line 2: is not text in UTF-8"),
        ("prd.md", "要件：通知を送る".encode("shift_jis"), "is not text in UTF-8"),
        ("prd.md", TEXT.encode("utf-16-le"), "Save it as UTF-8"),
        ("prd.md", TEXT.encode("utf-16")[:-1], "line 1: is not text in UTF-8, UTF-16"),
        ("prd.md", b"%PDF-1.7", "is a damaged PDF, or was cut short"),
        ("prd.docx", b"PK\x03\x04word/document.xml", "is a damaged zip archive"),
        ("prd.zip", b"PK\x03\x04", "is a damaged zip archive"),
        ("prd.csv", b"ID,Text", "has no rows below its header"),
        ("prd.rtf", b"{\\rtf1", "is damaged, or was cut short"),
        ("a.reqif", b"<REQ-IF>" + b"<a/>" * 1_500_000, "is over the limit of 1,500,000 XML tags"),
        ("prd.docx", docx("<w:p/>" * 100_001), "is over the limit of 100,000 paragraphs"),
        ("prd.docx", docx("<w:tbl>", row(*"a" * 3000), row("b") * 3000, "</w:tbl>"), "5,000,000 cells"),
        (
            "a.xlsx",
            as_zip({"xl/workbook.xml": "", "xl/styles.xml": "<xf/>" * 1_500_001}),
            "1,500,000 XML tags",
        ),
        ("prd.md", b"a" + b"\r" * 1_000_001, "is over the limit of 1,000,000 lines"),
        ("prd.pdf", b"# Title", "is named like a PDF, but is not one"),
        (
            "prd.md",
            b"# T\n\nFR-1: " + b"x" * 100_001,
            "line 3: is over the limit of 100,000 characters a field",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(name, content, cause):
    with pytest.raises(Invalid) as refusal:
        read(name, content)
    assert str(refusal.value).startswith(f"{name}: ")
    assert cause in str(refusal.value)


def test_the_limits_on_size_and_items_are_named(monkeypatch):
    with pytest.raises(Invalid, match="25 MB a file"):
        read("prd.md", b"x" * (25 * 1024 * 1024 + 1))
    with pytest.raises(Invalid, match="100,000 items an import"):
        read("prd.md", b"FR-1: Do it.\n" * 100_001)
    monkeypatch.setattr("disco.importers.limits.MAX_ITEMS", 3)
    with pytest.raises(Invalid, match="limit of 3 items an import"):
        read("prd.md", b"Requirements\n\n" + b"It shall work. " * 9)


def test_a_zip_is_not_taken_for_an_office_file_by_a_part_of_some_path():
    record = (
        "# 1. Use texts\n\n## Status\n\nAccepted\n\n## Context\n\nCalls cost.\n\n## Decision\n\nSend texts.\n"
    )
    files = {"adr/0001-use-texts.md": record, "password/documents.py": "", "xxl/workbook.py": ""}
    assert read("shop.zip", as_zip(files)).format == "adr"


def test_a_line_of_countless_tabs_heads_no_table():
    blocks = read_outline("a" + "\t" * 5000 + "b\n" + "a\tb\n" * 3).root.blocks
    assert [type(block) for block in blocks] == [Paragraph]

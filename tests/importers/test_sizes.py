"""Long lines, long titles and inline pictures."""

import re

import pytest

from disco.common.errors import Invalid
from disco.folder.files import as_zip
from disco.importers.formats import read
from tests.importers.documents import bring, reading_of
from tests.importers.papers import docx
from tests.importers.test_reqif import DOCUMENT
from tests.team import Feature

LINE = "word is " * 30_000
PICTURE = "data:image/png;base64," + "iVBO" * 100_000
LONG = " ".join(f"word{number}" for number in range(200))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("prd.md", f"# T\n\n{LINE}".encode()),
        ("prd.docx", docx(f"<w:p><w:r><w:t>{LINE}</w:t></w:r></w:p>")),
        ("adr.zip", as_zip({"adr/0001-a.md": f"# 1. A\n## Decision\n{LINE}"})),
    ],
    ids=["text", "word", "folder"],
)
def test_an_endless_line_is_refused_before_it_is_read(name, content):
    with pytest.raises(Invalid, match=r"line \d: is over the limit of 200,000 characters a line"):
        read(name, content)


def test_no_pattern_is_compiled_from_a_documents_words(monkeypatch):
    """Compiling one for a wrapped paragraph took ten seconds a megabyte."""
    lengths, compile_ = [0], re.compile
    monkeypatch.setattr(
        re, "compile", lambda text, *flags: lengths.append(len(text)) or compile_(text, *flags)
    )
    paragraph = "the list is sorted by\n" * 2000 + "aisle."
    (found,) = reading_of(f"# T\n## Requirements\nFR-1: {paragraph}").of("requirement")
    assert (found.quote, max(lengths) < 5000) == (f"FR-1: {paragraph}", True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'ID,Requirement\n1,"See {PICTURE}"'.encode()),
        ("a.reqif", DOCUMENT.replace("Keep the order.", f"See {PICTURE}").encode()),
        ("adr.zip", as_zip({"adr/0001-a.md": f"# 1. A\n## Context\nB.\n## Decision\nSee ![]({PICTURE})"})),
    ],
    ids=["table", "reqif", "folder"],
)
def test_an_inline_picture_that_cannot_be_kept_is_named(name, content):
    reading = read(name, content)
    assert any("See [picture left out]" in found.values.get("text", "") for found in reading.items)
    assert "A picture" in [each.section for each in reading.unmapped]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("prd.md", f"# T\n## Requirements\n### FR-1: {LONG}\nIt ticks."),
        ("prd.md", f"# T\n## Goals\n- {LONG}\n## Risks\n- Rain."),
        ("prd.md", f"# T\n## Alternatives\n- {LONG}\n## Risks\n- Rain."),
        ("a.csv", f"ID,Title,Description\n1,{LONG},It ticks."),
        ("0001-a.md", f"# 1. {LONG}\n## Context\nB.\n## Decision\nC."),
        ("spec.md", f"# Feature Specification: {LONG}\n## Requirements\n- **FR-001**: It MUST tick."),
        ("spec.md", f"# Feature Specification: T\n## {LONG}\nMore.\n## Requirements\n- **FR-001**: It MUST."),
    ],
    ids=["heading", "goal", "alternative", "cell", "decision", "spec", "section"],
)
def test_a_long_title_moves_into_the_text(team, name, text):
    graph = Feature(team, bring(team, text, name).space).graph
    assert max(len(node.title) for node in graph) <= 300
    # In a document it goes on in the text, since no word is there twice.
    assert any(LONG in f"{node.title} {node.text}" for node in graph)
    assert set(bring(team, text, name).plan.counts) == {"unchanged"}

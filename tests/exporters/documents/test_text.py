"""The feature's own document as a file, and its prose in the other exports."""

import io
import re
import zipfile

import docx
import pytest
from django.urls import reverse

from disco.accounts.actors import Actor
from disco.common.errors import Invalid, Refused
from disco.exporters import services
from disco.exporters.registry import EXPORTERS, request_for
from disco.importers.formats import read
from disco.importers.services import import_reading
from disco.items.services import apply_changes
from discovery.answers import answer_named, point_at
from tests.documents.documents import Document
from tests.exporters.reading import add_spec, export, export_pdf, paste_image
from tests.importers.documents import bring
from tests.team import Feature

TEXT = """\
## Problem

Evening classes **sell out**.

## Success

| Measure | Target | Notes |
| --- | --- | --- |
| Freed seats filled | 70% | Counted weekly |

## Risks

- Texts arrive late.
  - Only in winter

### Steps

3. Third
4. Fourth

The xyzzy merger.

![Remote](https://example.com/a.png)
"""


@pytest.fixture
def document(feature):
    document = Document(feature, TEXT)
    document.track("metric", "Freed seats")
    feature.edit(document.track("risk", "Texts arrive"), impact="high", mitigation="Quiet hours")
    document.classify("sensitive", "xyzzy")
    return document


def render(feature, name, **options):
    return request_for(feature.space, name, **options).render()


def word_file(feature):
    return docx.Document(io.BytesIO(render(feature, "document.docx")))


def test_markdown_is_the_plain_text(document):
    wanted = TEXT.replace("The xyzzy merger.", "Withheld (sensitive)")
    wanted = wanted.replace("late.\n", "late.\n  - Mitigation: Quiet hours\n")
    assert render(document.feature, "document.md").decode().startswith(f"# Class waitlist\n\n{wanted}")


@pytest.mark.parametrize("suffix", ["html", "pdf", "docx"])
def test_every_word_is_there_in_order_with_keys_and_further_fields(document, suffix):
    feature = document.feature
    if suffix == "pdf":
        pages = export_pdf(feature.space, "document.pdf").pages
        text = " ".join(page.extract_text(extraction_mode="layout") for page in pages)
    elif suffix == "docx":
        text = " ".join(word_file(feature).element.xpath("//w:t/text()"))
    else:
        text = export(feature, "document.html").text
    words = [
        "Problem",
        "sell",
        "Measure",
        "Freed",
        "70%",
        "weekly",
        "Texts",
        "Impact",
        "Quiet",
        "winter",
        "Fourth",
        "Withheld",
        "Remote",
    ]
    assert re.search(".*".join(words), text, re.DOTALL)
    assert ("MET-1" in text, "RISK-1" in text, "xyzzy" in text) == (True, True, False)


def test_word_has_real_styles(document):
    file = word_file(document.feature)
    styles = {each.text.partition("\n")[0].strip(): each.style.name for each in file.paragraphs}
    texts = ("Class waitlist", "Problem", "Steps", "Only in winter", "Third", "RISK-1")
    wanted = ["Title", "Heading 1", "Heading 2", "List Bullet", "List Number", "Gutter Key"]
    assert [styles[text] for text in texts] == wanted
    assert [cell.text for cell in file.tables[0].rows[0].cells] == ["Measure", "Target", "Notes"]


def test_pictures_and_diagrams_travel_in_the_file(document):
    feature, first = document.feature, document["sell out"]
    diagram = "```mermaid\nflowchart LR\n  A --> B\n```"
    document.replace("Evening", f"{paste_image(feature, first.passage)} Evening")
    document.save({"id": "diagram", "style": "code", "text": diagram})
    assert [src[:15] for src in export(feature, "document.html").values("img", "src")] == [
        "data:image/png;"
    ] * 2
    assert len(word_file(feature).inline_shapes) == 2
    markdown = render(feature, "document.md").decode()
    assert all(part in markdown for part in ("![Sketch][image1]", "\n[image1]: <data:image/png;", diagram))
    document.classify("sensitive", "sell out")
    assert "data:" not in render(feature, "document.md").decode()


@pytest.mark.parametrize("suffix", ["md", "docx"])
def test_the_file_imports_again_with_the_same_words_and_pictures(team, feature, suffix):
    document = Document(feature, TEXT.replace("![Remote](https://example.com/a.png)", "Last"))
    document.replace("Last", f"Last {paste_image(feature, document['Last'].passage)}")
    document.track("risk", "Texts arrive")
    content = render(feature, f"document.{suffix}")
    copy = import_reading(team.product, team.workspace, read(f"a.{suffix}", content), content, name="Copy")
    ours, theirs = (
        request_for(space, "document.md").render().decode().partition("\n[disco]: ")[0]
        for space in (feature.space, copy.space)
    )
    assert "[image1]: <data:image/png" in theirs
    if suffix == "md":
        assert theirs == ours.replace("Class waitlist", "Copy")
    words = [
        re.findall(r"\w+", text.partition("Problem")[2].partition("[image1]:")[0]) for text in (ours, theirs)
    ]
    assert words[0] == words[1]


def test_a_picture_outlives_the_block_that_it_was_pasted_into(document):
    gone = document["Fourth"]
    document.replace("Third", f"Third {paste_image(document.feature, gone.passage)}")
    document.save({"id": gone.id, "base": "Fourth", "removed": True})
    assert len(export(document.feature, "document.html").values("img", "src")) == 1


def test_the_signed_edition_has_only_what_was_signed(feature):
    document = Document(feature, "## Notes\n\nSigned words.")
    feature.sign_through("G2")
    document.replace("Signed words", "Later words")
    feature.add("question", title="Do offers go out at night?")
    text = export(feature, "document.html", from_signed=True).text
    assert ("Signed words" in text, "Later words" in text, "at night" in text) == (True, False, False)
    with pytest.raises(Refused, match="not signed yet"):
        render(feature, "document.md", from_signed=True, spec=feature.add("spec", title="Join").key)


def test_each_specs_file_is_its_own(team, feature, client):
    for words in ("First spec", "Second spec"):
        Document(feature, f"{words} prose.", spec=feature.add("spec", title=words))
    client.force_login(team.viewer.user)
    address = reverse("document", args=[team.workspace.slug, feature.space.slug, "document.md"])
    texts = [client.get(address, {"spec": key}).getvalue().decode() for key in ("SPEC-001", "SPEC-002", "")]
    assert [re.findall(r"(\w+) spec prose", text) for text in texts] == [["First"], ["Second"], []]
    with pytest.raises(Invalid, match="has no spec"):
        render(feature, "document.md", spec="INT-1")


def test_the_brd_and_the_srs_print_the_prose_once(document):
    feature, graph = document.feature, document.feature.graph
    apply_changes(
        document.by, [point_at(graph, answer_named(graph, "why"), [document["Problem"].passage.id])]
    )
    feature.add("milestone", title="Pilot", date="2031-05-06")
    Document(feature, "Prose of the spec.", spec=add_spec(feature))
    brd = export(feature, "brd.html").text
    once = ("sell out", "Counted weekly", "Only in winter", "Texts arrive late", "Pilot", "May 2031")
    assert [brd.count(words) for words in once] == [1] * len(once)
    assert "Prose of the spec." in export(feature, "srs.html").text


def test_no_export_shows_a_slot_or_a_passages_key(document):
    feature, graph = document.feature, document.feature.graph
    apply_changes(document.by, [point_at(graph, answer_named(graph, "why"), [document["Risks"].passage.id])])
    Document(feature, "Prose.\n\n- Offer a seat.", spec=add_spec(feature)).track("requirement", "Offer a")
    feature.add("backlog", title="Offers", links={"serves": [feature.root]})
    feature.add("task", parent=feature["SPEC-001"], text="Write the tests.")
    for name, exporter in EXPORTERS.items():
        if name in ("study", "hand-off", "folder", "log"):
            continue
        for suffix in set(exporter.suffixes) - {"pdf"}:
            content = services.make_file(Actor.operator(), request_for(feature.space, f"{name}.{suffix}"))
            if zipfile.is_zipfile(packed := io.BytesIO(content)):
                content = b"".join(map((archive := zipfile.ZipFile(packed)).read, archive.namelist()))
            assert not re.findall("\ufffc|TEXT-\\d|xyzzy", content.decode(errors="ignore")), (name, suffix)


def test_a_signed_answer_ends_where_its_section_did(feature):
    document = Document(
        feature, "## Problem\n\nSeats stay empty.\n\n## Unsigned notes\n\nMembers on the list."
    )
    feature.fill("G0")
    for name, words in {"why": "Problem", "who": "Members on"}.items():
        feature.edit(answer := answer_named(feature.graph, name), text="")
        apply_changes(document.by, [point_at(feature.graph, answer, [document[words].passage.id])])
    feature.approve("G0")
    text = export(feature, "brd.html", from_signed=True).text
    assert [text.count(words) for words in ("Seats stay", "Members on", "Unsigned")] == [1, 1, 0]


def test_a_category_that_the_heading_gives_is_not_printed_again(team):
    text = (
        "# Seats\n\n## Requirements\n\n### Joining\n\n- FR-1: A member can join.\n- FR-2: A member can go.\n"
    )
    feature = Feature(team, bring(team, text).space)
    assert render(feature, "document.md").partition(b"\n[disco]: ")[0] == text.encode()
    feature.edit(feature["FR-2"], category="Leaving")
    assert re.findall(rb"Category: \w+", render(feature, "document.md")) == [b"Category: Leaving"]

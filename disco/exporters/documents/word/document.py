"""A document as a Word file: its cover, contents, sections, header and footer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any

import docx
from django.template.loader import render_to_string
from django.utils.text import Truncator
from docx.document import Document as WordFile
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Twips

from disco.exporters.documents.edition import Edition
from disco.exporters.documents.model import Document, Facts, Section, line, numbered
from disco.exporters.documents.word import xml as word_xml
from disco.exporters.documents.word.content import BlockWriter
from disco.exporters.documents.word.xml import (
    TAB,
    Frame,
    Package,
    Paragraph,
    Piece,
    field,
    joined,
    kept_together,
    printable,
    run,
)

# A4, in twentieths of a point.
PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 11906, 16838, 1247
PAGE = Frame(PAGE_WIDTH - 2 * MARGIN)
CONTENTS_DEPTH = 2
LONG_TITLE = 50
LONGEST_PROPERTY = 255
# By tone: the name in a style's id, the ink and the wash, as in document.css.
TONES = (
    ("Plain", "5C5C6E", "F3F1ED"),
    ("Good", "17663A", "E4F4EA"),
    ("Waiting", "7A4B00", "FDF0D5"),
    ("Bad", "A3201B", "FDE6E3"),
)
# By level: the number, the size in half points, the space above, and the room for the number.
HEADINGS = (
    ("%1", 36, 440, 720),
    ("%1.%2", 25, 300, 780),
    ("%1.%2.%3", 21, 240, 920),
    ("%1.%2.%3.%4", 20, 200, 1100),
)


def document_docx(document: Document, edition: Edition) -> bytes:
    file = blank_file()
    package = Package(file.part)
    writer = BlockWriter(package, edition, Section("", sections=document.sections).items)
    sections = list(numbered(document.sections))
    pieces = [*_cover(document, writer), _contents(sections), *_body(sections, writer, package)]
    fill(file.element.body, f"{joined(pieces)}<w:sectPr/>")
    subject = f"{Truncator(document.subject).chars(LONG_TITLE)} · {document.short_title}"
    set_pages(file, subject, document.footer, mark="" if document.is_signed else _template("draft", {}))
    describe(file, edition, f"{document.subject}: {document.title}")
    file.core_properties.content_status = "Signed" if document.is_signed else "DRAFT"
    file.save(written := BytesIO())
    return written.getvalue()


def blank_file(page: Frame = PAGE, *, plain_headings: Sequence[tuple[int, int]] = ()) -> WordFile:
    """A file with only styles. `plain_headings` take the place of the numbered ones and of the cover's."""
    file = docx.Document()
    context = {
        "tones": TONES,
        "headings": () if plain_headings else HEADINGS,
        "plain_headings": plain_headings,
        "levels": range(9),
        "width": page.width,
    }
    for name, element in (
        ("styles", file.styles.element),
        ("numbering", file.part.numbering_part.element),
        ("settings", file.settings.element),
    ):
        fill(element, _template(name, context))
    # python-docx's template brings a picture of another document, and a second set of styles.
    for relations in (file.part.package.rels, file.part.rels):
        for key, relation in list(relations.items()):
            if relation.reltype.endswith(("/thumbnail", "/stylesWithEffects", "/customXml")):
                del relations[key]
    return file


def _template(name: str, context: dict[str, Any]) -> str:
    return render_to_string(f"exporters/documents/word/{name}.xml", context)


def fill(element: Any, xml: str) -> None:
    element[:] = list(parse_xml(f"<w:content {nsdecls('w', 'r')}>{xml}</w:content>"))


def _cover(document: Document, writer: BlockWriter) -> list[Piece]:
    facts = Facts([(label, line(value)) for label, value in document.cover])
    return [
        Paragraph(run(document.organisation), "Organisation"),
        Paragraph(run(document.subject), "LongTitle" if len(document.subject) > LONG_TITLE else "Title"),
        Paragraph(run(document.title), "Subtitle"),
        *writer.write([facts, *document.notices], PAGE),
    ]


def _bookmark(number: str) -> str:
    return f"_Toc_{number.replace('.', '_')}"


def _contents(sections: Sequence[tuple[str, Section]]) -> str:
    """A field that already holds its entries. Only a word processor can know their page numbers."""
    entries = []
    for number, section in sections:
        if (depth := number.count(".") + 1) <= CONTENTS_DEPTH:
            words = run(number) + TAB + run(section.title)
            page = field(rf"PAGEREF {_bookmark(number)} \h")
            entries.append(Paragraph(word_xml.link_to(_bookmark(number), words + TAB + page), f"TOC{depth}"))
    # LibreOffice works out page numbers by itself, except within a contents field.
    start = word_xml.for_word_only(word_xml.field_start(rf'TOC \o "1-{CONTENTS_DEPTH}" \h \z \u'))
    entries[0] = replace(entries[0], runs=start + entries[0].runs)
    entries[-1] = replace(entries[-1], runs=entries[-1].runs + word_xml.for_word_only(word_xml.FIELD_END))
    gallery = '<w:docPartObj><w:docPartGallery w:val="Table of Contents"/><w:docPartUnique/></w:docPartObj>'
    heading = Paragraph(run("Contents"), "TOCHeading")
    return (
        f"{heading}<w:sdt><w:sdtPr>{gallery}</w:sdtPr><w:sdtContent>{joined(entries)}</w:sdtContent></w:sdt>"
    )


def _body(sections: Sequence[tuple[str, Section]], writer: BlockWriter, package: Package) -> Iterator[Piece]:
    for number, section in sections:
        title = package.bookmark(_bookmark(number), run(section.title))
        yield Paragraph(title, f"Heading{number.count('.') + 1}", starts_page=number == "1")
        yield from kept_together(writer.write(section.blocks, PAGE))


def set_pages(
    file: WordFile, subject: str, footer: str, *, mark: str = "", left_margin: int = MARGIN
) -> None:
    pages = file.sections[0]
    pages.page_width, pages.page_height = Twips(PAGE_WIDTH), Twips(PAGE_HEIGHT)
    pages.left_margin = Twips(left_margin)
    pages.right_margin = pages.bottom_margin = Twips(MARGIN)
    pages.top_margin, pages.gutter = Twips(MARGIN + 150), Twips(0)
    pages.header_distance = pages.footer_distance = Twips(MARGIN // 2)
    pages.different_first_page_header_footer = True
    number = run("Page ") + field("PAGE") + run(" of ") + field("NUMPAGES")
    fill(pages.header.part.element, str(Paragraph(run(subject) + TAB + number + mark, "Header")))
    fill(pages.footer.part.element, str(Paragraph(run(footer), "Footer")))


def describe(file: WordFile, edition: Edition, title: str) -> None:
    about = file.core_properties
    about.title = printable(title)[:LONGEST_PROPERTY]
    about.author = printable(edition.workspace)[:LONGEST_PROPERTY]
    about.last_modified_by, about.comments = "Disco", ""
    about.created = about.modified = edition.made_at

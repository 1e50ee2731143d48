"""The one-page brief as a Word file, with tables for its columns."""

from io import BytesIO
from typing import Any

import docx
from docx.shared import Pt, RGBColor
from PIL import Image

from disco.exporters.brief.fitting import BETWEEN, COLUMNS, GAP, HALF, LOGO, SIZE, WIDTH, Page, Part
from disco.exporters.documents.word.xml import printable

INK, MUTED = "1E1E2E", "62606C"
# The size, the colour and the space above.
STYLES = {
    "Normal": (SIZE, INK, 0),
    "List Bullet": (SIZE, INK, 0),
    "Title": (20, INK, 0),
    "Subtitle": (SIZE, MUTED, 0),
    "Heading 1": (SIZE, INK, 10),
    "Heading 2": (8, MUTED, 0),
    "Footer": (7.5, MUTED, 0),
}


def brief_docx(page: Page) -> bytes:
    file, brief = _blank_file(), page.brief
    file.styles["Heading 1"].font.color.rgb = RGBColor.from_string(brief.brand.ink.lstrip("#"))
    if logo := brief.brand.logo:
        _add_picture(_add(file, ""), logo, brief.edition.workspace, (WIDTH, LOGO))
    _add(file, f"{page.name}{' (DRAFT)' * bool(brief.why_draft)}", "Title")
    _add(file, page.byline, "Subtitle")
    for warning in brief.warnings:
        _add(file, "", label=warning)
    _add(file, f"{page.proposal} " * bool(page.proposal)).add_run(brief.decision, "Strong")
    if page.health:
        _add(file, page.reason, label=f"{page.health.state.label}.")
    if page.view:
        _add(file, page.view)
    problem, picture = _columns(file) if page.is_picture_beside else (file, file)
    _add(problem, "Problem", "Heading 1")
    _list(problem, page.problem, "Not written yet.", "Normal")
    _picture(picture, page)
    _success(file, page.success)
    scope, timeline = _columns(file)
    _scope(scope, page)
    _add(timeline, "Timeline", "Heading 1")
    if brief.when:
        _add(timeline, "", label=brief.when)
    _list(timeline, page.timeline, "No dates yet.")
    if page.asks:
        _add(file, "Asks", "Heading 1")
        _list(file, page.asks, "Nothing is needed from anyone.")
    file.sections[0].footer.paragraphs[0].text = printable(page.footer)
    about = file.core_properties
    about.title, about.author = printable(page.name), printable(brief.edition.workspace)[:255]
    about.last_modified_by, about.comments = "Disco", ""
    about.created = about.modified = brief.edition.made_at
    file.save(written := BytesIO())
    return written.getvalue()


def _blank_file() -> Any:
    file = docx.Document()
    paper = file.sections[0]
    paper.page_width, paper.page_height = Pt(595), Pt(842)
    paper.left_margin = paper.right_margin = Pt(40)
    paper.top_margin = paper.bottom_margin = paper.footer_distance = Pt(28)
    for name, (size, colour, above) in STYLES.items():
        style = file.styles[name]
        # The template's theme fonts would win over a named one.
        for unwanted in style.element.xpath(
            ".//w:rFonts | .//w:pBdr | .//w:spacing | .//w:contextualSpacing"
        ):
            unwanted.getparent().remove(unwanted)
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.color.rgb, font.italic = (
            "Arial",
            Pt(size),
            RGBColor.from_string(colour),
            False,
        )
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(above), Pt(BETWEEN), 1.12
    return file


def _add(place: Any, text: str, style: str = "Normal", *, label: str = "") -> Any:
    # A new cell comes with an empty paragraph.
    is_new_cell = hasattr(place, "merge") and not place.text
    paragraph = place.paragraphs[0] if is_new_cell else place.add_paragraph()
    paragraph.style = style
    if label:
        paragraph.add_run(f"{printable(label)} ", "Strong")
    paragraph.add_run(printable(text))
    return paragraph


def _list(place: Any, part: Part, if_empty: str = "", style: str = "List Bullet") -> None:
    for entry in part.shown:
        _add(place, entry.text, style, label=entry.label)
    if words := part.more if part.entries else if_empty:
        _add(place, words, "Subtitle")


def _table(file: Any, rows: int, widths: tuple[float, ...]) -> Any:
    table = file.add_table(rows, len(widths))
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
        for cell in column.cells:
            cell.width = Pt(width)
    return table


def _columns(file: Any) -> Any:
    return _table(file, 1, (HALF + GAP / 2,) * 2).rows[0].cells


def _picture(place: Any, page: Page) -> None:
    if page.picture:
        paragraph = _add(place, "")
        paragraph.paragraph_format.space_before = Pt(8)
        _add_picture(paragraph, page.picture.content, page.picture.description, page.picture_size)


def _add_picture(paragraph: Any, content: bytes, description: str, room: tuple[float, float]) -> None:
    with Image.open(BytesIO(content)) as image:
        # Word has no WebP.
        image.convert("RGBA").save(png := BytesIO(), "PNG")
        width = min(room[0], room[1] * image.width / image.height)
    shape = paragraph.add_run().add_picture(png, Pt(width * 0.97))
    shape._inline.docPr.set("descr", printable(description))


def _success(file: Any, part: Part) -> None:
    _add(file, "Success", "Heading 1")
    if part.entries:
        rows = [
            ("Measure", "Before", "Target", "By when"),
            *((each.text, *each.cells) for each in part.shown),
        ]
        for number, (row, texts) in enumerate(zip(_table(file, len(rows), COLUMNS).rows, rows, strict=True)):
            for cell, text in zip(row.cells, texts, strict=True):
                _add(cell, text, "Normal" if number else "Subtitle")
    # Also keeps this table apart from the next.
    _add(file, part.more if part.entries else "No measure of success yet.", "Subtitle")


def _scope(place: Any, page: Page) -> None:
    _add(place, "Scope", "Heading 1")
    for side, part in page.scope.items():
        _add(place, side, "Heading 2")
        _list(place, part)
    if not page.scope:
        _add(place, "Not drawn yet.", "Subtitle")

"""Takes out of a Word file or a page what Disco added when it wrote it, and puts diagrams back as text."""

from typing import TYPE_CHECKING

from lxml import etree

from disco.documents.html import DIAGRAM
from disco.importers.convert.conversion import Conversion
from disco.importers.convert.parts import Element, find
from disco.importers.convert.word_styles import Styles

if TYPE_CHECKING:
    from lxml.html import HtmlElement

# The first line of a diagram's description in Word. The rest is its source.
DIAGRAM_MARK = f"%% {DIAGRAM}\n"
ADDED_PARAGRAPHS = ("gutter key", "disco byline", "disco notice")
KEY, DETAILS = "disco key", "disco details"
ADDED_ELEMENTS = (
    "//header/*[@class='byline' or starts-with(@class, 'notice ')]"
    " | //span[@class='gutter-key' or @class='details']"
)
LEFT_OUT = "The keys, the byline and the further fields that Disco added to the file were left out."


def strip_word(conversion: Conversion, document: Element, styles: Styles) -> None:
    for paragraph in list(document.iter("{*}p")):
        if styles.name(paragraph).startswith(ADDED_PARAGRAPHS):
            _leave_out(conversion, [paragraph])
            continue
        runs = list(paragraph.iter("{*}r"))
        _leave_out(conversion, [run for run in runs if styles.name_of_run(run) == KEY])
        details = [at for at, run in enumerate(runs) if styles.name_of_run(run) == DETAILS]
        # A paragraph that someone starts after them has their style too, but not their line break.
        if details and find(runs[details[0]], "br") is not None:
            _leave_out(conversion, runs[details[0] : details[-1] + 1])
        for picture in list(paragraph.iter("{*}docPr")):
            if (description := picture.get("descr", "").replace("\r", "")).startswith(DIAGRAM_MARK):
                _as_code(paragraph, picture, description)


def _leave_out(conversion: Conversion, elements: list[Element]) -> None:
    _note(conversion, "".join(each.text or "" for element in elements for each in element.iter("{*}t")))
    for element in elements:
        element.getparent().remove(element)


def _note(conversion: Conversion, words: str) -> None:
    if words := " ".join(words.split()):
        conversion.added_by_disco.append(words)
        conversion.warn(LEFT_OUT)


def _as_code(paragraph: Element, picture: Element, source: str) -> None:
    w = f"{{{etree.QName(paragraph).namespace}}}"
    for drawing in list(picture.iterancestors("{*}drawing")):
        drawing.getparent().remove(drawing)
    paragraph.addnext(code := etree.Element(f"{w}p"))
    etree.SubElement(etree.SubElement(code, f"{w}pPr"), f"{w}pStyle", {f"{w}val": "Source Code"})
    run = etree.SubElement(code, f"{w}r")
    for at, line in enumerate(source.split("\n")):
        if at:
            etree.SubElement(run, f"{w}br")
        etree.SubElement(run, f"{w}t").text = line


def with_diagrams(markdown: str) -> str:
    """Word's code has no language, so the mark has stood for it."""
    return markdown.replace(f"```\n{DIAGRAM_MARK}", f"```{DIAGRAM}\n")


def strip_page(conversion: Conversion, page: "HtmlElement") -> None:
    if not page.xpath("//meta[@name='disco-download']"):
        return
    for element in page.xpath(ADDED_ELEMENTS):
        _note(conversion, element.text_content())
        element.drop_tree()
    for element in page.xpath("//img[@class='diagram'] | //details[pre]/summary"):
        element.drop_tree()
    for code in page.xpath("//pre[@data-language!='']"):
        code.set("class", f"language-{code.get('data-language')}")
    for key in page.xpath("//*[@class='key']"):
        # Only its class makes a mention bold.
        del key.attrib["class"]
    for tick in page.xpath("//span[@class='tick']"):
        tick.set("class", "checkbox-on" if tick.get("aria-label") == "Done" else "checkbox-off")
    for heading in page.xpath("//*[@data-level='1']"):
        heading.tag = "h1"

"""Converts a Word document.

Pandoc reads it. It knows nothing of automatic numbers such as FR-7, outline levels, hidden text or most text
boxes, so those are first rewritten in the document as what they show.
"""

import re
from collections import Counter

from lxml import etree

from disco.common.archives import Archive
from disco.common.errors import Invalid
from disco.importers.convert import pandoc
from disco.importers.convert.additions import strip_word, with_diagrams
from disco.importers.convert.conversion import (
    COMMENTED,
    CONTENTS,
    EMBEDDED,
    SCAN,
    TRACKED,
    Conversion,
)
from disco.importers.convert.parts import Element, find, is_on, number, read_part, stored, value
from disco.importers.convert.tree import markdown_of
from disco.importers.convert.word_styles import BULLET, Numbering, Styles
from disco.items.keys import is_key
from discovery.tracking.wording import split_key

# Word for the web calls it document2.xml.
MAIN_PART = re.compile(r"word/document\d*\.xml")
PAGE_MARGINS = re.compile(r"word/(?:header|footer)\d*\.xml")
NEEDED = re.compile(
    r"word/(?:media/.*|_rels/.*|(?:diagrams/data\d*|footnotes|endnotes|numbering)\.xml)|media/.*"
)
RELATIONS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    '<Relationship Id="r" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" '
    'Target="{}"/></Relationships>'
)
NAVIGATION = re.compile(r"toc ?(?:\d|heading)|contents (?:\d|heading)|table of figures|index \d")
CODE = re.compile(r"preformatted text|html preformatted|(?:source )?code(?: block)?")
# Pandoc takes these out of the text, or moves them.
MOVED = re.compile(r"title|subtitle|author|date|abstract|.*caption|heading.*")
ORDINARY_LABEL = re.compile(r"\(?(?:\d{1,9}|[a-zA-Z]|[ivxIVX]{1,5})[.)]?")
LONGEST_HEADING, LONGEST_LARGE_HEADING, LONGEST_LABEL = 200, 80, 50
# In half points.
LEAST_RISE = 4
# Word writes the arrows for a typed "-->".
WINGDINGS = {
    "DF": "←",
    "E0": "→",
    "E7": "←",
    "E8": "→",
    "F3": "↔",
    "FB": "✗",
    "FC": "✓",
    "FE": "☑",
    "A8": "☐",
}
REMARKS = {
    ("ins", "del", "moveTo"): TRACKED,
    ("commentReference",): COMMENTED,
    ("altChunk", "OLEObject", "chart"): EMBEDDED,
    ("wgp", "wpc", "group", "relIds"): "Diagrams that were drawn in Word are kept only as their words.",
}


def convert_word(conversion: Conversion, content: bytes) -> str:
    archive = Archive(conversion.name, content)
    main = next(filter(MAIN_PART.fullmatch, archive.files), "")
    document = read_part(archive, main)
    if find(document, "body") is None:
        raise Invalid(f"{conversion.name}: is a damaged Word document: it has no body.")
    met = Counter(etree.QName(element).localname for element in document.iter(etree.Element))
    for tags, remark in REMARKS.items():
        if any(met[tag] for tag in tags):
            conversion.warn(remark)
    for path in filter(PAGE_MARGINS.fullmatch, archive.files):
        conversion.warn_of_margin(each.text or "" for each in read_part(archive, path).iter("{*}t"))
    if not any(met[tag] for tag in ("t", "sym")) and (met["blip"] or met["imagedata"]):
        raise Invalid(f"{conversion.name}: {SCAN}")
    styles = read_part(archive, "word/styles.xml")
    Rewriter(conversion, document, styles, Numbering(read_part(archive, "word/numbering.xml"))).rewrite()
    parts = {path: archive.read(path) for path in archive.files if NEEDED.fullmatch(path)}
    parts |= {main: etree.tostring(document), "word/styles.xml": etree.tostring(styles)}
    parts["_rels/.rels"] = RELATIONS.format(main).encode()
    text = markdown_of(pandoc.parse(conversion.name, stored(parts), "docx"), conversion)
    conversion.check_kept((each.text or "" for each in document.iter("{*}t")), text)
    return with_diagrams(text)


def _words(element: Element) -> str:
    return "".join(each.text or "" for each in element.iter("{*}t")).strip()


def _is_label(words: str) -> bool:
    return len(words) <= LONGEST_LABEL and not words.endswith((".", "。")) and not split_key(words)[0]


def _remove(element: Element | None) -> None:
    if element is not None and (parent := element.getparent()) is not None:
        parent.remove(element)


class Rewriter:
    def __init__(
        self, conversion: Conversion, document: Element, styles: Element, numbers: Numbering
    ) -> None:
        self.conversion, self.document, self.numbering = conversion, document, numbers
        self.styles = Styles(styles)
        self._w = f"{{{etree.QName(document).namespace}}}"
        for name in ("Source Code", *(f"heading {level}" for level in range(1, 7))):
            style = self._add(styles, "style", type="paragraph", styleId=f"Disco {name}")
            self._add(style, "name", val=name)

    def rewrite(self) -> None:
        self._accept_changes()
        self._open_text_boxes()
        strip_word(self.conversion, self.document, self.styles)
        self._drop_unseen()
        self._write_signs()
        # Pandoc skips a row or a cell that stands in a content control.
        etree.strip_elements(self.document, "{*}sdtPr", "{*}sdtEndPr")
        etree.strip_tags(self.document, "{*}sdt", "{*}sdtContent", "{*}customXml")
        for table in list(self.document.iter("{*}tbl")):
            self._complete_grid(table)
        paragraphs = list(self.document.iter("{*}p"))
        # A text file that was saved as a document has the style of code throughout.
        marks_code = 2 * sum(bool(CODE.fullmatch(self.styles.name(p))) for p in paragraphs) < len(paragraphs)
        title = next(
            (each for each in paragraphs if self.styles.name(each) == "title" and _words(each)), None
        )
        levels = {each: level for each in paragraphs if (level := self.styles.heading_level(each))}
        levels = levels if len(levels) > 1 else self._levels_by_size(paragraphs) | levels
        for paragraph in paragraphs:
            level = levels.get(paragraph, 0) if len(_words(paragraph)) <= LONGEST_HEADING else 0
            level = 1 if paragraph is title else level and min(level + (title is not None), 6)
            self._restyle(paragraph, level, marks_code=marks_code)

    def _add(self, parent: Element, tag: str, at: int | None = None, **attributes: str) -> Element:
        element = etree.Element(self._w + tag, {self._w + name: each for name, each in attributes.items()})
        parent.insert(len(parent) if at is None else at, element)
        return element

    def _accept_changes(self) -> None:
        """Accepts tracked changes. Pandoc drops those with no author, and leaves deleted breaks."""
        for each in list(self.document.iter("{*}tr", "{*}p")):
            is_run_on = any(find(each, f"pPr/rPr/{tag}") is not None for tag in ("del", "moveFrom"))
            if find(each, "trPr/del") is not None:
                _remove(each)
            elif is_run_on and (following := each.getnext()) is not None and following.tag == each.tag:
                at = int(find(following, "pPr") is not None)
                following[at:at] = each[1:]
                _remove(each)
        etree.strip_elements(self.document, "{*}del", "{*}moveFrom")
        etree.strip_tags(self.document, "{*}ins", "{*}moveTo")

    def _open_text_boxes(self) -> None:
        """Puts the paragraphs of each text box after the paragraph that holds it."""
        # A fallback says the same again, for older versions of Word.
        for box in self.document.xpath("//*[local-name()='Fallback']//*[local-name()='txbxContent']"):
            _remove(box)
        for holder in reversed(
            self.document.xpath("//*[local-name()='p'][.//*[local-name()='txbxContent']]")
        ):
            boxes = list(holder.iter("{*}txbxContent"))
            labels = [words for box in boxes if _is_label(words := " ".join(filter(None, map(_words, box))))]
            moved = [
                child
                for box in boxes
                if " ".join(filter(None, map(_words, box))) not in labels
                for child in box
            ]
            if any(labels):
                # The words in a diagram's boxes share one line.
                moved.append(line := etree.Element(f"{self._w}p"))
                self._lead(line, " · ".join(filter(None, labels)))
            for child in reversed(moved):
                holder.addnext(child)
            for box in boxes:
                _remove(box)

    def _drop_unseen(self) -> None:
        for run in list(self.document.iter("{*}r")):
            # Requirements tools tag a statement with its key as hidden text.
            if is_on(run, "rPr/vanish") and _words(run) and not is_key(_words(run)):
                self.conversion.warn("Hidden text was left out.")
                _remove(run)
        for each in list(self.document.iter("{*}sdt", "{*}p")):
            is_contents = value(each, "sdtPr/docPartObj/docPartGallery") == "Table of Contents"
            if is_contents or NAVIGATION.fullmatch(self.styles.name(each)):
                self.conversion.warn(CONTENTS)
                _remove(each)
            elif is_on(each, "sdtPr/showingPlcHdr"):
                _remove(each)

    def _write_signs(self) -> None:
        for sign in list(self.document.iter("{*}sym")):
            font, code = sign.get(f"{self._w}font"), sign.get(f"{self._w}char", "")[-2:].upper()
            if font == "Wingdings" and code in WINGDINGS:
                sign.tag, sign.text = f"{self._w}t", WINGDINGS[code]
            elif font != "Symbol":
                self.conversion.warn("Signs in a font such as Wingdings were left out.")
                _remove(sign)
        # A power may be raised by hand, and 10³ would read as 103.
        for position in list(self.document.iter("{*}position")):
            run, rise = next(position.iterancestors("{*}r"), position), position.get(f"{self._w}val", "")
            if re.fullmatch(r"[-−]?\d{1,3}", _words(run)) and number(rise.lstrip("-")) >= LEAST_RISE:
                self._add(
                    position.getparent(), "vertAlign", val="subscript" if "-" in rise else "superscript"
                )

    def _complete_grid(self, table: Element) -> None:
        """Gives a table a column for each cell of its widest row, and fills up the other rows.

        Pandoc drops the cells beyond either.
        """
        widths = {
            row: number(value(row, "trPr/gridBefore"))
            + sum(number(value(cell, "tcPr/gridSpan"), 1) for cell in row.findall("{*}tc"))
            for row in table.findall("{*}tr")
        }
        width = max(widths.values(), default=0)
        # A small file could make a vast table.
        for _ in widths:
            self.conversion.budget.spend(width)
        for row, own in widths.items():
            if own < width:
                self._add(self._add(self._add(row, "tc"), "tcPr"), "gridSpan", val=str(width - own))
        grid = find(table, "tblGrid")
        grid = self._add(table, "tblGrid", 0) if grid is None else grid
        for _ in range(width - len(grid)):
            self._add(grid, "gridCol", w="1000")

    def _levels_by_size(self, paragraphs: list[Element]) -> dict[Element, int]:
        """Ranks the short lines whose type is larger than the text's."""
        sizes: dict[Element, int] = {}
        usual: Counter[int] = Counter()
        for paragraph in paragraphs:
            runs = [run for run in paragraph.iter("{*}r") if _words(run)]
            sizes[paragraph] = min((self.styles.size(paragraph, run) for run in runs), default=0)
            usual[sizes[paragraph]] += len(_words(paragraph))
        body = max(usual, key=usual.__getitem__, default=0)
        large = {
            each: size
            for each, size in sizes.items()
            if size > body + 2 and len(words := _words(each)) <= LONGEST_LARGE_HEADING and words[-1:] != "."
            if next(each.iterancestors("{*}tc"), None) is None
        }
        ranks = sorted(set(large.values()), reverse=True)
        return {each: ranks.index(size) + 1 for each, size in large.items()}

    def _restyle(self, paragraph: Element, level: int, *, marks_code: bool) -> None:
        name, list_id = self.styles.name(paragraph), self.styles.setting(paragraph, "numPr/numId")
        depth = number(self.styles.setting(paragraph, "numPr/ilvl"))
        label = self.numbering.next_label(list_id, depth) if list_id else ""
        is_listed = not level and (label == BULLET or ORDINARY_LABEL.fullmatch(label))
        settings = find(paragraph, "pPr")
        settings = self._add(paragraph, "pPr", 0) if settings is None else settings
        is_special = (
            level or MOVED.fullmatch(name) or CODE.fullmatch(name) or self.styles.heading_level(paragraph)
        )
        # Pandoc takes an indented paragraph for a quotation.
        for tag in ("numPr", "ind", "outlineLvl", *["pStyle"] * bool(is_special or label)):
            _remove(find(settings, tag))
        if level or (marks_code and CODE.fullmatch(name)):
            self._add(settings, "pStyle", 0, val=f"Disco heading {level}" if level else "Disco Source Code")
        if is_listed and list_id:
            numbered = self._add(settings, "numPr")
            self._add(numbered, "ilvl", val=str(depth))
            self._add(numbered, "numId", val=list_id)
        elif label and label != BULLET and _words(paragraph):
            self._lead(paragraph, f"{label.rstrip('.:')}:" if split_key(label)[0] else label)
        elif not label and re.fullmatch(r"list (?:bullet|number) ?\d?", name) and _words(paragraph):
            self._lead(paragraph, "•")

    def _lead(self, paragraph: Element, label: str) -> None:
        self._add(self._add(paragraph, "r", 1), "t").text = f"{label} "

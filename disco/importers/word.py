"""Reads a PRD from a Word document, by writing its paragraphs and tables as Markdown.

Tracked changes count as accepted.
"""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from disco.common.archives import Archive
from disco.common.errors import Invalid
from disco.importers.limits import check_tags
from disco.importers.markdown import LEADER, Indenter, as_heading, as_paragraph, as_table
from disco.importers.prd.reader import read_converted_prd
from disco.importers.reading import Reading
from disco.importers.tables.grid import Budget
from disco.items.keys import is_key
from disco.items.validation import MAX_ITEMS
from discovery.tracking.wording import split_key

PARAGRAPH = re.compile(rb"<\w+:p[ />]")

BULLET = "-"
LEVELS = 9
ROMAN = {"c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}

# Adobe's Symbol encoding, by code.
SYMBOL_FONT = {
    **{ord(sign): sign for sign in f"{string.digits} !#%&()+,./:;<=>?[]_{{|}}"},
    **dict(zip(map(ord, string.ascii_lowercase), "αβχδεφγηιϕκλµνοπθρστυϖωξψζ", strict=True)),
    **dict(zip(map(ord, string.ascii_uppercase), "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
    **dict(zip(b"\x2d\xa3\xa5\xab\xac\xae\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb", "−≤∞↔←→°±≥×•÷≠≈", strict=True)),
}
SHIFTED = {
    "superscript": dict(zip("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", strict=True)),
    "subscript": dict(zip("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋", strict=True)),
}
# By an equation's element: its parts, and how they are put together.
EQUATIONS = {
    "f": (("num", "den"), "{}/{}"),
    "sSup": (("e", "sup"), "{}^{}"),
    "sSub": (("e", "sub"), "{}_{}"),
    "sSubSup": (("e", "sub", "sup"), "{}_{}^{}"),
    "rad": (("deg", "e"), "{}√{}"),
}

CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
NOTES = {"footnoteReference": "note", "endnoteReference": "endnote"}
# A fallback says the same again, for older versions of Word.
SKIPPED = {"pPr", "rPr", "sdtPr", "Fallback", "del", "moveFrom", "rt"}

Piece = tuple[str, bool]

BODY_LEVEL = 9
LONGEST_CHAIN = 20
NAVIGATION = re.compile(r"toc ?(?:\d|heading)|contents (?:\d|heading)|table of figures|index \d")
CODE = re.compile(r"preformatted text|html preformatted|(?:source )?code(?: block)?")

LONGEST_HEADING, LONGEST_LABEL = 200, 50
WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "moveTo")
# Word's own limit.
MOST_COLUMNS = 63

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
# Word for the web calls it document2.xml.
MAIN_PART = re.compile(r"word/document\d*\.xml")
REMARKS = {
    ("ins", "del", "moveTo"): "The document has tracked changes. It was read as if all were accepted.",
    ("struck",): "Text that is struck through was left out.",
    ("hidden",): "Hidden text was left out.",
    ("symbol",): "Signs in a font such as Wingdings were left out.",
    ("commentReference",): "The document's comments were not read.",
    ("blip", "imagedata", "altChunk", "wgp"): "Pictures, diagrams and embedded files were not read.",
}


def read_word(name: str, content: bytes) -> Reading:
    archive = Archive(name, content)
    main = next(filter(MAIN_PART.fullmatch, archive.files), "")
    document = read_part(archive, main).find("body")
    if document is None:
        raise Invalid(f"{name}: is a damaged Word document: it has no body.")
    styles = Styles(read_part(archive, "word/styles.xml"))
    body = Body(document, styles, Numbering(read_part(archive, "word/numbering.xml")), Budget(name))
    try:
        blocks = [*body.blocks(document), *_notes(archive, "footnote"), *_notes(archive, "endnote")]
    except RecursionError as error:
        raise Invalid(f"{name}: {main}: is nested too deeply to be a Word document.") from error
    met = Counter(element.tag for element in document.iter()) + body.runs.met
    if not blocks:
        cause = "holds only pictures, as a scan does. Run text recognition (OCR) on it first"
        raise Invalid(f"{name}: {cause if met['blip'] or met['imagedata'] else 'is empty'}.")
    reading = read_converted_prd(Reading("prd", DOCX, name, "\n\n".join(blocks) + "\n"))
    reading.warnings[:0] = [remark for tags, remark in REMARKS.items() if any(met[tag] for tag in tags)]
    return reading


def _notes(archive: Archive, kind: str) -> Iterator[str]:
    notes = {
        note.get("id"): " ".join(unmarked(list(Runs().pieces(each))) for each in note.findall("p")).strip()
        for note in read_part(archive, f"word/{kind}s.xml").findall(kind)
    }
    if any(notes.values()):
        yield as_heading(2, f"{kind.capitalize()}s")
        yield from (
            as_paragraph(f"[{NOTES[f'{kind}Reference']} {name}] {text}")
            for name, text in notes.items()
            if text
        )


def read_part(archive: Archive, path: str) -> Element:
    """Parses one XML part without namespaces, in which alone the strict and transitional formats differ.

    It is empty if absent.
    """
    if path not in archive.files:
        return Element("absent")
    xml = archive.read(path)
    check_tags(archive.name, xml)
    if len(PARAGRAPH.findall(xml)) > MAX_ITEMS:
        raise Invalid(f"{archive.name}: is over the limit of {MAX_ITEMS:,} paragraphs.")
    try:
        root: Element = fromstring(xml, forbid_dtd=True)
    except DefusedXmlException as error:
        raise Invalid(
            f"{archive.name}: {path}: declares XML entities or a DTD, which Disco refuses."
        ) from error
    except (ParseError, LookupError, ValueError) as error:
        raise Invalid(f"{archive.name}: {path}: is damaged ({error}).") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if element.attrib:
            element.attrib = {name.rpartition("}")[2]: written for name, written in element.attrib.items()}
    return root


def value(element: Element | None, path: str) -> str | None:
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val", "")


def number(written: str | None, default: int = 0) -> int:
    return int(written) if written and written.isdecimal() and len(written) < 10 else default


def is_on(element: Element | None, path: str) -> bool:
    return value(element, path) not in (None, "0", "false", "off")


class Numbering:
    """Counts as Word does. A file holds no "3.2" or "FR-7" that Word numbered, only the rule for it."""

    def __init__(self, part: Element) -> None:
        abstracts = {each.get("abstractNumId"): each for each in part.findall("abstractNum")}
        by_style = {value(each, "styleLink"): name for name, each in abstracts.items()}
        self._levels: dict[str, dict[int, Element]] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        # Lists of one definition count on from each other.
        self._counts: dict[str, dict[int, int]] = {}
        shared: dict[str | None, dict[int, int]] = defaultdict(dict)
        for each in part.findall("num"):
            name, abstract = each.get("numId", ""), value(each, "abstractNumId")
            if linked := value(abstracts.get(abstract), "numStyleLink"):
                abstract = by_style.get(linked)
            levels = abstracts[abstract].findall("lvl") if abstract in abstracts else []
            self._levels[name] = {number(lvl.get("ilvl")): lvl for lvl in (*levels, *each.iter("lvl"))}
            self._counts[name] = shared[abstract]
            self._restarts[name] = {
                number(override.get("ilvl")): number(start)
                for override in each.findall("lvlOverride")
                if (start := value(override, "startOverride"))
            }

    def next_label(self, list_id: str, level: int) -> str:
        """Returns a paragraph's number or bullet, or "" if it shows none."""
        levels = self._levels.get(list_id, {})
        if level not in levels:
            return ""
        counts = self._counts[list_id]
        for above in range(min(level, LEVELS)):
            counts.setdefault(above, number(value(levels.get(above), "start"), 1))
        following = counts[level] + 1 if level in counts else number(value(levels[level], "start"), 1)
        counts[level] = self._restarts[list_id].pop(level, following)
        for deeper in range(level + 1, LEVELS):
            if value(levels.get(deeper), "lvlRestart") != "0":
                counts.pop(deeper, None)
        if value(levels[level], "numFmt") == "bullet":
            return BULLET

        def spell(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            return _spelled(counts.get(at, 1), value(levels.get(at), "numFmt") or "")

        return re.sub(r"%([1-9])", spell, (value(levels[level], "lvlText") or "")[:100]).strip()


def _spelled(count: int, style: str) -> str:
    if style.endswith(("Letter", "Roman")) and 0 < count < 400:
        letters = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
        written = letters if style.endswith("Letter") else _roman(count)
        return written.upper() if style.startswith("upper") else written
    return {"none": "", "decimalZero": f"{count:02}"}.get(style, str(count))


def _roman(count: int) -> str:
    written = ""
    for letters, worth in ROMAN.items():
        times, count = divmod(count, worth)
        written += letters * times
    return written


def symbol(font: str, code: str) -> str | None:
    """Returns the character that a symbol font shows, or None if unknown. Word may add F000 to the code."""
    is_code = len(code) in (2, 4) and all(digit in string.hexdigits for digit in code)
    return SYMBOL_FONT.get(int(code, 16) & 0xFF) if font == "Symbol" and is_code else None


def shifted(text: str, position: str) -> str:
    """Writes a raised or lowered number, as in 10⁶. The "st" of "1st" reads as well on the line."""
    signs = SHIFTED.get(position, {})
    return "".join(signs.get(sign, sign) for sign in text) if set(text.strip()) <= signs.keys() else text


def grouped(term: str) -> str:
    return term if term.isalnum() or not term else f"({term})"


class Runs:
    """Reads the words of a paragraph."""

    def __init__(self) -> None:
        # The text boxes that were met, until they are taken.
        self.boxes: list[Element] = []
        self.met: Counter[str] = Counter()

    def pieces(self, element: Element, is_bold: bool = False) -> Iterator[Piece]:
        for child in element:
            if child.tag == "t":
                yield child.text or "", is_bold
            elif child.tag in CHARACTERS:
                yield CHARACTERS[child.tag], is_bold
            elif child.tag == "sym" or child.tag in EQUATIONS:
                yield self._spelled(child), is_bold
            elif child.tag == "txbxContent":
                self.boxes.append(child)
            elif child.tag in NOTES:
                yield f" [{NOTES[child.tag]} {child.get('id', '')}]", False
            elif child.tag == "r":
                yield from self._run(child)
            elif child.tag not in SKIPPED and not is_on(child, "sdtPr/showingPlcHdr"):
                yield from self.pieces(child, is_bold)

    def _run(self, run: Element) -> Iterator[Piece]:
        look = run.find("rPr")
        if is_on(look, "strike") or is_on(look, "dstrike"):
            self.met["struck"] += 1
        elif is_on(look, "vanish") and not is_key((run.findtext("t") or "").strip()):
            # Requirements tools tag a statement with its key as hidden text.
            self.met["hidden"] += bool(run.findtext("t"))
        else:
            position = value(look, "vertAlign")
            for text, is_bold in self.pieces(run, is_on(look, "b")):
                yield shifted(text, position) if position else text, is_bold

    def _spelled(self, element: Element) -> str:
        if element.tag == "sym":
            sign = symbol(element.get("font", ""), element.get("char", ""))
            self.met["symbol"] += sign is None
            return sign or ""
        names, shape = EQUATIONS[element.tag]
        terms = ([piece for part in element.findall(name) for piece in self.pieces(part)] for name in names)
        return shape.format(*(grouped(unmarked(term)) for term in terms))


def unmarked(pieces: list[Piece]) -> str:
    return "".join(text for text, _ in pieces)


def with_bold_lead(pieces: list[Piece]) -> str:
    """Joins a paragraph's pieces, keeping only the bold at its start, which marks a name or a label."""
    whole = unmarked(pieces).lstrip()
    for is_bold, run in groupby(pieces, key=lambda piece: piece[1] or not piece[0].strip()):
        lead = unmarked(list(run)).strip().partition("\n")[0].strip()
        rest = whole[len(lead) :]
        if is_bold and lead and "*" not in lead and not rest[:1].isalnum():
            return f"**{lead}**{rest}"
        break
    return whole


class Styles:
    """Looks up what a paragraph's style says. Styles inherit, and their ids differ with Word's language."""

    def __init__(self, part: Element) -> None:
        self._styles = {style.get("styleId"): style for style in part.iter("style")}

    def name(self, paragraph: Element) -> str:
        style = value(paragraph, "pPr/pStyle")
        return (value(self._styles.get(style), "name") or style or "").lower()

    def setting(self, paragraph: Element, path: str) -> str | None:
        holders = (paragraph, *self._chain(paragraph))
        return next(
            (written for each in holders if (written := value(each, f"pPr/{path}")) is not None), None
        )

    def is_navigation(self, paragraph: Element) -> bool:
        return NAVIGATION.fullmatch(self.name(paragraph)) is not None

    def is_code(self, paragraph: Element) -> bool:
        return CODE.fullmatch(self.name(paragraph)) is not None

    def heading_level(self, paragraph: Element) -> int:
        """Returns a heading's level, or 0 for any other paragraph."""
        if (level := self.setting(paragraph, "outlineLvl")) is not None:
            return (min(number(level, BODY_LEVEL), BODY_LEVEL) + 1) % (BODY_LEVEL + 1)
        names = (self.name(paragraph), *(value(style, "name") or "" for style in self._chain(paragraph)))
        return next((int(found[1]) for name in names if (found := re.match(r"(?i)heading ?(\d)", name))), 0)

    def _chain(self, paragraph: Element) -> list[Element]:
        chain: list[Element] = []
        name = value(paragraph, "pPr/pStyle")
        while name and name in self._styles and len(chain) < LONGEST_CHAIN:
            chain.append(self._styles[name])
            name = value(chain[-1], "basedOn")
        return chain


class Body:
    """Writes a document's paragraphs and tables as blocks of Markdown."""

    def __init__(self, document: Element, styles: Styles, numbering: Numbering, budget: Budget) -> None:
        self.styles, self.numbering, self._budget = styles, numbering, budget
        # A text file that was saved as a document has the style of code throughout.
        are_code = [styles.is_code(paragraph) for paragraph in document.iter("p")]
        self._marks_code = 2 * sum(are_code) < len(are_code)
        self.runs = Runs()
        self._lists = Indenter()
        self._has_title = False

    def blocks(self, container: Element) -> Iterator[str]:
        for element, pieces in self._content(container):
            if element.tag == "tbl":
                self._lists.close()
                yield from self._table(element)
            elif block := self._paragraph(element, pieces):
                yield block

    def _content(self, container: Element) -> Iterator[tuple[Element, list[Piece]]]:
        """Yields the paragraphs and tables in reading order.

        A paragraph whose end was deleted runs on into the next. A text box follows its paragraph.
        """
        pieces: list[Piece] = []
        for element in _within(container, "p", "tbl"):
            if element.tag == "tbl":
                yield element, []
                continue
            pieces += self.runs.pieces(element)
            if element.find("pPr/rPr/del") is None and element.find("pPr/rPr/moveFrom") is None:
                boxes, self.runs.boxes = self.runs.boxes, []
                yield element, pieces
                pieces = []
                for box in filter(_is_more_than_a_label, boxes):
                    yield from self._content(box)
        if pieces:
            yield Element("p"), pieces

    def _label(self, paragraph: Element) -> tuple[str, int]:
        list_id = self.styles.setting(paragraph, "numPr/numId")
        level = number(self.styles.setting(paragraph, "numPr/ilvl"))
        return (self.numbering.next_label(list_id, level) if list_id else ""), level

    def _paragraph(self, paragraph: Element, pieces: list[Piece]) -> str:
        label, depth = self._label(paragraph)
        words, style = unmarked(pieces).strip(), self.styles.name(paragraph)
        if not words or self.styles.is_navigation(paragraph) or LEADER.search(words[-30:]):
            return ""
        if self._marks_code and self.styles.is_code(paragraph):
            self._lists.close()
            return "\n".join(["```", *map(as_paragraph, words.split("\n")), "```"])
        is_key = bool(split_key(label)[0])
        if is_key:
            label = f"{label.rstrip('.:')}:"
        level = self.styles.heading_level(paragraph)
        if style == "title" and not self._has_title:
            self._has_title = True
            return as_heading(1, words)
        if level and len(words) <= LONGEST_HEADING:
            self._lists.close()
            return as_heading(level + self._has_title, words if label == BULLET else f"{label} {words}")
        text = with_bold_lead(pieces)
        if label and not (is_key and not depth):
            return self._list_item(label, depth, text, is_key=is_key)
        if not label and (listed := re.fullmatch(r"list (?:bullet|number) ?(\d?)", style)):
            return self._lists.item(number(listed[1], 1) - 1, BULLET, text)
        self._lists.close()
        return "\n".join(filter(None, map(as_paragraph, f"{label} {text}".split("\n"))))

    def _list_item(self, label: str, depth: int, text: str, *, is_key: bool) -> str:
        if re.fullmatch(r"\d{1,9}[.)]", label):
            return self._lists.item(depth, label, text)
        if label == BULLET:
            # Bullets after a numbered item are its details, though Word keeps them in a list of their own.
            return self._lists.item(depth + 0.5, label, text)
        is_told = is_key or re.search(r"\d\.\d|[^\W\d]{5}", label)
        return self._lists.item(
            depth + (0 if is_told else 0.25), BULLET, f"{label} {text}" if is_told else text
        )

    def _table(self, table: Element) -> Iterator[str]:
        rows = [list(_within(row, "tc")) for row in _rows(table)]
        if len(rows) < 2 or max(map(len, rows)) < 2:
            # It only frames its content.
            for cells in rows:
                yield from self._frame(cells)
            return
        # Every row is padded to the widest, so a small file could make a vast table.
        width = max(sum(map(_span, cells)) for cells in rows)
        for _ in rows:
            self._budget.spend(width)
        filled = [row for row in map(self._cells, rows) if any(row)]
        while len(filled) > 1 and not any(filled[0][1:]) and len(rows[0]) == 1:
            # A row that spans the table above its header is a caption.
            yield as_paragraph(filled.pop(0)[0])
            rows.pop(0)
        if filled and split_key(filled[0][0])[0]:
            # With no header, its first row would be taken for one.
            filled.insert(0, ["ID", "Description", *["Notes"] * (max(map(len, filled)) - 2)])
        if filled:
            yield as_table(filled)

    def _frame(self, cells: list[Element]) -> Iterator[str]:
        blocks = [block for cell in cells for block in self.blocks(cell)]
        if len(cells) > 1 and len(blocks) > 1 and (key := split_key(blocks[0]))[0] and not key[2].strip("*"):
            blocks[:2] = [f"{key[0]}: {blocks[1]}"]
        yield from blocks

    def _cells(self, cells: list[Element]) -> list[str]:
        texts = []
        for cell in cells:
            texts += ["\n".join(self._lines(cell)).strip(), *[""] * (_span(cell) - 1)]
        return texts

    def _lines(self, cell: Element) -> Iterator[str]:
        for element, pieces in self._content(cell):
            if element.tag == "tbl":
                for row in _rows(element):
                    yield "; ".join(filter(None, self._cells(list(_within(row, "tc")))))
            else:
                yield f"{self._label(element)[0]} {unmarked(pieces)}".strip()


def _is_more_than_a_label(box: Element) -> bool:
    """Tells a text box of prose from one in a diagram."""
    words = " ".join(unmarked(list(Runs().pieces(each))) for each in box.iter("p")).strip()
    return len(words) > LONGEST_LABEL or words.endswith((".", "。")) or bool(split_key(words)[0])


def _span(cell: Element) -> int:
    return max(1, min(number(value(cell, "tcPr/gridSpan"), 1), MOST_COLUMNS))


def _rows(table: Element) -> Iterator[Element]:
    return (row for row in _within(table, "tr") if row.find("trPr/del") is None)


def _within(container: Element, *tags: str) -> Iterator[Element]:
    """Looks through content controls and tracked insertions, but not into a table of contents."""
    for child in container:
        if child.tag in tags:
            yield child
        elif child.tag in WRAPPERS and value(child, "sdtPr/docPartObj/docPartGallery") != "Table of Contents":
            yield from _within(child, *tags)

"""Reads a PRD from a PDF."""

import re
from collections import Counter, deque
from collections.abc import Iterator

from disco.common.errors import Invalid
from disco.importers.convert.conversion import CONTENTS, Conversion
from disco.importers.markdown import LEADER
from disco.importers.pdf.layout import Block, Layout
from disco.importers.pdf.order import in_reading_order
from disco.importers.pdf.pages import Page, load_pages, without_margins
from disco.importers.prd.reader import read_converted_prd
from disco.importers.reading import Reading, SourcePart
from disco.importers.report import listed

# How pdfminer writes a character whose font does not say which it is.
UNKNOWN_GLYPH = re.compile(r"\(cid:\d+\)")
LINE = re.compile(r"\b([Ll])ine (\d+)")
# A scanned page may carry a stamp or a number as text.
FEWEST_CHARACTERS = 40
OCR = "Run text recognition (OCR) on it, or import the document that it was made from."


def read_pdf(name: str, content: bytes) -> Reading:
    return read_pages(name, load_pages(name, content))


def read_pages(name: str, pages: list[Page]) -> Reading:
    scanned = [str(number) for number, page in enumerate(pages, 1) if _is_scan(page)]
    conversion = Conversion(name)
    spans = without_margins(pages, conversion)
    unknown = 0
    for span in spans:
        span.text, count = UNKNOWN_GLYPH.subn("", span.text)
        span.text, unknown = span.text.strip(), unknown + count
    spans = in_reading_order([span for span in spans if span.text])
    if unknown > sum(len(span.text) for span in spans):
        raise Invalid(f"{name}: its fonts do not say which letters they draw. {OCR}")
    if len(scanned) == len(pages) or (scanned and not spans):
        raise Invalid(f"{name}: is a scan, with no text to read. {OCR}")
    written = [(span, text) for span, text in Layout(spans).blocks() if text] if spans else []
    if not written:
        raise Invalid(f"{name}: has no text.")
    if any(LEADER.search(span.text[-30:]) for span in spans):
        conversion.warn(CONTENTS)
    _warn_of_drawings(conversion, pages)
    if unknown:
        conversion.warn(f"{unknown:,} signs were left out, as their font does not say which they are.")
    blocks = list(_with_pictures(conversion, written, pages))
    reading = Reading("prd", "application/pdf", name, "\n\n".join(text for _, text in blocks) + "\n")
    line = 1
    for page, text in blocks:
        reading.source_parts.append(SourcePart(line, f"page {page}"))
        line += text.count("\n") + 2
    read_converted_prd(reading)
    reading.warnings = [
        LINE.sub(
            lambda found: reading.place(int(found[2])).replace("p", "P" if found[1] == "L" else "p"), each
        )
        for each in reading.warnings
    ]
    if scanned:
        reading.warnings.insert(
            0, f"These pages hold only pictures, whose words were not read: {listed(scanned)}."
        )
    return conversion.finish(reading)


def _warn_of_drawings(conversion: Conversion, pages: list[Page]) -> None:
    for number, page in enumerate(pages, 1):
        if page.has_drawing:
            conversion.warn("Drawings on these pages are kept only as their words", str(number))
        if page.slanted:
            conversion.warn("Slanted text, such as a watermark, was left out", f"“{page.slanted[:60]}”")


def _with_pictures(
    conversion: Conversion, blocks: list[Block], pages: list[Page]
) -> Iterator[tuple[int, str]]:
    """Puts each picture before the first block below it. One that most pages repeat is a logo, shown once."""
    counts = Counter(file for page in pages for _, file in page.pictures)
    waiting: deque[tuple[int, float, str]] = deque()
    for number, page in enumerate(pages, 1):
        for top, file in sorted(page.pictures):
            if not file:
                conversion.warn("Pictures on these pages could not be kept", str(number))
            elif counts[file]:
                waiting.append((number, top, conversion.picture(f"data:;base64,{file}")))
                counts[file] *= counts[file] < max(3, len(pages) / 2)
    for span, text in blocks:
        while waiting and waiting[0][:2] < (span.page, span.y):
            yield waiting[0][0], waiting.popleft()[2]
        yield span.page, text
    yield from ((number, text) for number, _, text in waiting)


def _is_scan(page: Page) -> bool:
    return page.has_image and sum(len(span.text) for span in page.spans) < FEWEST_CHARACTERS

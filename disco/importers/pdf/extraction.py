"""Takes the placed words out of a PDF with pdfminer.

It runs in the sandbox, because a small PDF can unpack to any size, or draw itself without end.
"""

import logging
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from itertools import islice, pairwise
from typing import Any

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTComponent, LTContainer, LTCurve, LTImage, LTPage
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import stream_value

from disco.importers.pdf.pictures import encoded

MAX_PAGES = 1000
MAX_PAGE_BYTES = 25 * 1024 * 1024
# Gaps, as shares of the type's size: between two words, and between two cells.
WORD_GAP, CELL_GAP = 0.14, 1.1
# In points.
LARGEST_ICON, SMALLEST_STROKE = 24, 6
RAISED, LOWERED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"), str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
UNPACKED = "is over the limit of 25 MB a page unpacked"


def extract(content: bytes) -> dict[str, Any]:
    """Returns the `pages`, or a `refusal` that says why there are none."""
    logging.disable(logging.ERROR)
    try:
        return _extract(content)
    except PDFEncryptionError:
        return {"refusal": "is protected by a password. Save a copy without one"}
    except MemoryError:
        return {"refusal": "is over the limit of 600 MB of memory unpacked"}


def _extract(content: bytes) -> dict[str, Any]:
    pages = list(islice(PDFPage.create_pages(PDFDocument(PDFParser(BytesIO(content)))), MAX_PAGES + 1))
    if len(pages) > MAX_PAGES:
        return {"refusal": f"is over the limit of {MAX_PAGES:,} pages"}
    resources = PDFResourceManager()
    device = PDFPageAggregator(resources)
    interpreter = PDFPageInterpreter(resources, device)
    read = []
    for number, page in enumerate(pages, 1):
        if sum(len(stream_value(each).get_data()) for each in page.contents) > MAX_PAGE_BYTES:
            return {"refusal": f"page {number}: {UNPACKED}"}
        interpreter.process_page(page)
        read.append(_page(device.get_result()))
    return {"pages": read}


def _page(page: LTPage) -> dict[str, Any]:
    drawn = list(_leaves(page))
    rules = [each for each in drawn if isinstance(each, LTCurve) and each.height > 5]
    runs: list[list[LTChar]] = []
    # The run's largest letter gives its line, from which subscripts and superscripts stray.
    base: LTChar | None = None
    right = 0.0
    # Slanted text is a watermark or a stamp.
    for char in (each for each in drawn if isinstance(each, LTChar) and not _is_slanted(each)):
        if char.get_text().strip():
            if base is None or _is_apart(base, right, char, rules):
                runs.append([])
                base, right = char, char.x1
            base, right = (char if char.size > base.size else base), max(right, char.x1)
        if runs:
            runs[-1].append(char)
    spans = [_span(run, page.height) for run in runs]
    dots = [each for each in drawn if isinstance(each, LTCurve) and 1.5 < each.width < 6 > each.height > 1.5]
    for span in spans:
        # Browsers draw a list's bullets as shapes.
        middle = page.height - span["y"] + span["size"] * 0.35
        if any(
            0 < span["left"] - dot.x1 < 1.5 * span["size"] and abs(dot.y0 - middle) < 4 for dot in dots[:200]
        ):
            span["text"] = f"• {span['text']}"
    return {
        "height": page.height,
        "has_image": any(isinstance(each, LTImage) for each in drawn),
        "has_drawing": any(map(_is_stroke, drawn)),
        "slanted": "".join(
            each.get_text() for each in drawn if isinstance(each, LTChar) and _is_slanted(each)
        ),
        "spans": spans,
        "pictures": [
            (page.height - each.y1, encoded(each))
            for each in drawn
            if isinstance(each, LTImage) and min(each.width, each.height) > LARGEST_ICON
        ],
    }


def _is_slanted(char: LTChar) -> bool:
    return bool(abs(char.matrix[1]) >= 0.05)


def _is_stroke(shape: LTComponent) -> bool:
    """Whether it is a curve or a slanted line. Tables have neither, and bullets are smaller."""
    if not isinstance(shape, LTCurve) or min(shape.width, shape.height) < SMALLEST_STROKE:
        return False
    # A rounded box behind code or a callout is filled, and has no outline.
    is_slanted = any(abs(a[0] - b[0]) > 2 < abs(a[1] - b[1]) for a, b in pairwise(shape.pts))
    return is_slanted and (shape.stroke or len(shape.pts) <= 4)


def _leaves(container: LTContainer[Any]) -> Iterator[LTComponent]:
    for each in container:
        if isinstance(each, LTContainer):
            yield from _leaves(each)
        else:
            yield each


def _is_apart(base: LTChar, right: float, char: LTChar, rules: list[LTCurve]) -> bool:
    size, gap = max(base.size, char.size), char.x0 - right
    if abs(char.matrix[5] - base.matrix[5]) > 0.7 * size or not -2.5 * size < gap < CELL_GAP * size:
        return True
    return gap > 0.35 * size and any(
        rule.y0 < char.matrix[5] < rule.y1 and (right < rule.x0 < char.x0 or right < rule.x1 < char.x0)
        for rule in rules[:1000]
    )


def _span(run: list[LTChar], height: float) -> dict[str, Any]:
    inked = [char for char in run if char.get_text().strip()]
    size = Counter(round(char.size, 1) for char in inked).most_common(1)[0][0]
    baseline = next(char.matrix[5] for char in inked if round(char.size, 1) == size)
    text = _sign(run[0], size, baseline) + "".join(
        " " * (char.x0 - last.x1 > WORD_GAP * char.size) + _sign(char, size, baseline)
        for last, char in pairwise(run)
    )
    fonts = {str(char.fontname).lower() for char in inked}
    return {
        "text": " ".join(text.split()),
        "left": inked[0].x0,
        "right": inked[-1].x1,
        "y": height - baseline,
        "size": size,
        "is_bold": all(any(word in font for word in ("bold", "black", "bx", "-medi")) for font in fonts),
        "is_code": all(
            any(word in font for word in ("mono", "courier", "consol", "menlo")) for font in fonts
        ),
    }


def _sign(char: LTChar, size: float, baseline: float) -> str:
    """Writes a small digit above or below the line as such, or 10⁶ would read as 106."""
    rise = (char.matrix[5] - baseline) / (size or 1) if char.size < 0.9 * size else 0
    return char.get_text().translate(RAISED if rise > 0.2 else LOWERED if rise < -0.1 else {})

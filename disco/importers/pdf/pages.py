"""A PDF's text as placed spans, without what each page repeats in its margins."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from disco.common.errors import Invalid
from disco.common.sandbox import Crashed, Sandbox, TimedOut
from disco.importers.convert.conversion import MARGINS, Conversion
from discovery.tracking.wording import split_key

EXTRACT = "disco.importers.pdf.extraction:extract"
MAX_SECONDS = 120
MAX_MEMORY = 600 * 2**20
# The share of a page's height, at its top and at its foot, in which running text can stand.
MARGIN = 0.14
PAGE_NUMBER = re.compile(r"(?i)[-–— ]*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d{1,4})?[-–— ]*")
DAMAGED = "is a damaged PDF, or was cut short. Save or download it again."


@dataclass(eq=False)
class Span:
    """Words on one line with no wide gap between them. `y` is the baseline, from the top of the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    is_bold: bool
    page: int
    is_code: bool = False


@dataclass
class Page:
    height: float
    has_image: bool
    # In the order of drawing, which is that of reading: column by column, and cell by cell.
    spans: list[Span]
    # How far down the page each starts, and its file in Base64, or nothing if it could not be read.
    pictures: Sequence[tuple[float, str]] = ()
    has_drawing: bool = False
    # The words that do not run from left to right.
    slanted: str = ""


def load_pages(name: str, content: bytes) -> list[Page]:
    if b"%%EOF" not in content.rstrip(b"\0")[-4096:]:
        raise Invalid(f"{name}: {DAMAGED}")
    try:
        with Sandbox(EXTRACT, memory=MAX_MEMORY, seconds=MAX_SECONDS) as sandbox:
            result = sandbox.call(content)
    except TimedOut as error:
        raise Invalid(f"{name}: is over the limit of {MAX_SECONDS} seconds of reading. Split it.") from error
    except Crashed as error:
        raise Invalid(f"{name}: {DAMAGED}") from error
    if not result.get("pages"):
        raise Invalid(f"{name}: {result.get('refusal', 'has no pages')}.")
    return [
        Page(
            page["height"],
            page["has_image"],
            [Span(**span, page=number) for span in page["spans"]],
            page["pictures"],
            page["has_drawing"],
            " ".join(page["slanted"].split()),
        )
        for number, page in enumerate(result["pages"], 1)
    ]


def without_margins(pages: list[Page], conversion: Conversion) -> list[Span]:
    """Drops page numbers, headers and footers: lines that repeat at one height, but for their numbers."""
    repeats: dict[tuple[int, str], list[list[Span]]] = defaultdict(list)
    dropped: set[Span] = set()
    for page in pages:
        for line, is_outermost in _outer_lines(page):
            text = " ".join(span.text for span in line)
            if is_outermost and PAGE_NUMBER.fullmatch(text):
                dropped.update(line)
            elif not _is_statement(text):
                repeats[round(line[0].y), re.sub(r"\d+", "#", text)].append(line)
    for lines in repeats.values():
        if len(lines) >= (2 if len(pages) < 5 else 3):
            dropped.update(span for line in lines for span in line)
            conversion.warn(MARGINS, f"“{' '.join(span.text for span in lines[0])[:60]}”")
    return [span for page in pages for span in page.spans if span not in dropped]


def _is_statement(text: str) -> bool:
    key = split_key(text)[0]
    return bool(key) and not re.match("PRD|BRD|SRS|DOC", key or "")


def _outer_lines(page: Page) -> list[tuple[list[Span], bool]]:
    """The lines that a gap sets off from the body, each with whether it is the first or the last."""
    by_height: dict[int, list[Span]] = defaultdict(list)
    for span in page.spans:
        by_height[round(span.y)].append(span)
    heights, outer = sorted(by_height), []
    for edge, inward in ((0.0, heights), (page.height, heights[::-1])):
        near = [y for y in inward[:4] if abs(y - edge) < MARGIN * page.height]
        following = [*inward[1:5], 2 * page.height]
        ends = [at for at, y in enumerate(near) if abs(following[at] - y) > 1.7 * by_height[y][0].size]
        outer += [(by_height[y], not at) for at, y in enumerate(near[: ends[0] + 1 if ends else 0])]
    return outer

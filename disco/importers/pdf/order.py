"""Puts back in its place what a PDF draws late.

Pages are mostly drawn in the order of reading, but browsers draw list markers and positioned boxes last.
"""

from itertools import groupby

from disco.importers.pdf.layout import MARKER
from disco.importers.pdf.pages import Span

# Looking for a place takes time that grows with the square of a page's spans.
MOST_SPANS = 2000


def in_reading_order(spans: list[Span]) -> list[Span]:
    pages = (list(page) for _, page in groupby(spans, lambda span: span.page))
    return [span for page in pages for span in (_ordered(page) if len(page) <= MOST_SPANS else page)]


def _ordered(drawn: list[Span]) -> list[Span]:
    ordered: list[Span] = []
    lowest = 0.0
    for span in drawn:
        is_marker = MARKER.fullmatch(span.text)
        at = _entry_of(span, ordered) if is_marker else None
        if at is None and not is_marker and span.y < lowest - 2 * span.size:
            at = _first_below(span, ordered)
        ordered.insert(len(ordered) if at is None else at, span)
        lowest = max(lowest, span.y)
    return ordered


def _entry_of(marker: Span, spans: list[Span]) -> int | None:
    beside = (
        at
        for at, span in enumerate(spans)
        if abs(span.y - marker.y) < 0.4 * span.size and -1 < span.left - marker.right < 2 * span.size
    )
    return next(beside, None)


def _first_below(late: Span, spans: list[Span]) -> int | None:
    """Finds the first line under it in its own column. The next cell or the next column has none."""
    below = (
        at
        for at, span in enumerate(spans)
        if span.y > late.y + 0.5 * late.size and span.left < late.right and late.left < span.right
    )
    at = next(below, None)
    while at and abs(spans[at - 1].y - spans[at].y) < 0.5 * late.size:
        at -= 1
    return at

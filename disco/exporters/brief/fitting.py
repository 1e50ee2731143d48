"""Cuts a brief to one A4 page. Sizes are in points, and follow brief.css.

Text is measured by its font, erring wide, so a browser, a PDF and Word get the same cut with no trial layout.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import ceil
from typing import Any

from disco.exporters.brief.content import Brief, Entry
from disco.exporters.documents.assets import STATIC

WIDTH, HEIGHT = 515, 762
GAP = 18
HALF = (WIDTH - GAP) / 2
SIZE, LINE, BETWEEN = 9, 12.6, 2.5
# A heading with the space above and below it.
HEADING = 31
LOGO = 20
BULLET, SIDE, DATE = 11, 30, 78
COLUMNS = (200, 95, 115, 105)
CELL_PADDING = 8
PICTURE_HEIGHT, WIDE_PICTURE_HEIGHT = 170, 125
# A picture of this shape gets the whole width.
WIDE = 2.6
# In ems. A letter beyond Latin may come from any font, and counts as this wide.
WIDEST = 1.05
LAST_LATIN = "\u017f"
# For kerning, and for Word's Arial.
ALLOWANCE = 1.03


@cache
def _font() -> Any:
    # Imported late, as Pillow slows the start of every command.
    from PIL import ImageFont

    return ImageFont.truetype(STATIC / "fonts/inter-regular.ttf", 1000)


@lru_cache(maxsize=4096)
def _letter(letter: str) -> float:
    is_in_the_font = letter <= LAST_LATIN or letter in "“”‘’–…"
    return _font().getlength(letter) / 1000 * ALLOWANCE if is_in_the_font else WIDEST


def _ems(word: str) -> float:
    return sum(map(_letter, word))


def lines_of(text: str, width: float, size: float = SIZE) -> int:
    lines, room, used = 1, width / size, 0.0
    for word in text.split():
        # A Latin word that is too long also leaves its bullet on a line alone.
        if used + (ems := _ems(word)) > room and (used or word[0] <= LAST_LATIN):
            lines, used = lines + 1, 0
        # A word that is longer than a line is broken, and loses up to a letter at each end.
        whole = ceil(ems / (room - WIDEST)) - 1 if ems > room else 0
        lines, used = lines + whole, used + ems - whole * (room - WIDEST) + _letter(" ")
    return lines


def cut(text: str, most_lines: int, width: float, size: float = SIZE) -> str:
    while lines_of(text, width, size) > most_lines:
        text = text[: len(text) * 9 // 10].rstrip("… ") + "…"
    return text


@dataclass
class Part:
    """A list of which the page shows the first few."""

    entries: Sequence[Entry]
    # Of the text and of each further cell.
    widths: Sequence[float]
    most_lines: int = 2
    # What "and N more" calls them.
    noun: str = ""
    # Its labels have a column of their own.
    has_dates: bool = False
    count: int = 1

    @property
    def shown(self) -> list[Entry]:
        return sorted(map(self._cut, self.entries[: self.count]), key=lambda entry: entry.day)

    @property
    def more(self) -> str:
        left = len(self.entries) - self.count
        noun = f" {self.noun}{'s' * (left > 1)}" if self.noun else ""
        return f"and {left:,} more{noun}" if left > 0 else ""

    def _cut(self, entry: Entry) -> Entry:
        label = cut(entry.label, 1, HALF)
        lead = "" if self.has_dates or not label else f"{label} "
        texts = zip((lead + entry.text, *entry.cells), self.widths, strict=True)
        text, *cells = (cut(each, self.most_lines, width) for each, width in texts)
        return entry._replace(text=text.removeprefix(lead), label=label, cells=tuple(cells))

    @property
    def height(self) -> float:
        def lines(entry: Entry) -> int:
            # A label is bold, and so wider.
            text = entry.text if self.has_dates else f"{entry.label.upper()} {entry.text}"
            return max(map(lines_of, (text, *entry.cells), self.widths))

        between = 2 * BETWEEN if self.widths[1:] else BETWEEN
        heights = [lines(entry) * LINE + between for entry in self.shown]
        return sum(heights) + (LINE + BETWEEN) * bool(self.more or not heights)


class Page:
    def __init__(self, brief: Brief) -> None:
        self.brief, self.picture, self.health = brief, brief.picture, brief.health
        self.name = cut(brief.name, 2, WIDTH - 90, 22)
        self.byline = cut(brief.byline, 1, WIDTH)
        self.proposal = cut(brief.proposal, 4, WIDTH, 10.5)
        self.reason = cut(self.health.reason, 2, WIDTH - 110) if self.health else ""
        self.view = cut(brief.view_words, 2, WIDTH - 10)
        self.footer = cut(brief.footer, 2, WIDTH, 7.5)
        width, height = (self.picture and self.picture.size) or (0, 1)
        self.is_picture_wide = width / height >= WIDE
        room = (WIDTH, WIDE_PICTURE_HEIGHT) if self.is_picture_wide else (HALF, PICTURE_HEIGHT)
        # A small one is not blown up: a pixel is three quarters of a point.
        scale = min(room[0] / max(width, 1), room[1] / height, 0.75)
        self.picture_size = (width * scale, height * scale if width else 0)
        self.is_picture_beside = bool(self.picture) and not self.is_picture_wide
        self.problem = Part(
            brief.problem,
            [HALF if self.is_picture_beside else WIDTH],
            10 if self.is_picture_beside else 5,
            "paragraph",
        )
        self.success = Part(brief.success, [each - CELL_PADDING for each in COLUMNS])
        sides = brief.scope.items()
        self.scope = {side: Part(entries, [HALF - SIDE - BULLET]) for side, entries in sides if entries}
        self.timeline = Part(brief.timeline, [HALF - DATE], has_dates=True)
        self.asks = None if (asks := brief.asks) is None else Part(asks, [WIDTH - 20 - BULLET])
        self._fill()

    def _fill(self) -> None:
        """The lists take turns to show one more, for as long as that fits."""
        parts = [self.asks, self.success, *self.scope.values(), self.timeline, self.problem]
        growing = [part for part in parts if part]
        if self.height > HEIGHT:
            self._shorten(growing)
        while growing := [part for part in growing if self._grow(part)]:
            pass

    def _shorten(self, parts: Sequence[Part]) -> None:
        """For when not even the first entry of each list fits: first the prose gives way, then each line."""
        self.problem.most_lines //= 2
        self.proposal = cut(self.proposal, 2, WIDTH, 10.5)
        if self.height > HEIGHT:
            self.name, self.reason = cut(self.name, 1, WIDTH - 90, 22), cut(self.reason, 1, WIDTH - 110)
            self.view = cut(self.view, 1, WIDTH - 10)
            for part in (each for each in parts if each is not self.problem):
                part.most_lines = 1

    def _grow(self, part: Part) -> bool:
        if part.count >= len(part.entries):
            return False
        part.count += 1
        if self.height > HEIGHT:
            part.count -= 1
            return False
        return True

    @property
    def height(self) -> float:
        picture, problem = self.picture_size[1], HEADING + self.problem.height
        first = max(problem, picture + 12) if self.is_picture_beside else problem + (picture and picture + 8)
        success = HEADING + self.success.height + 16 * bool(self.success.entries)
        scope = sum(part.height + BETWEEN for part in self.scope.values()) or LINE
        timeline = self.timeline.height + (LINE + BETWEEN) * bool(self.brief.when)
        asks = HEADING + self.asks.height + 14 if self.asks else 0
        return self._head + first + success + HEADING + max(scope, timeline) + asks + self._foot

    @property
    def _head(self) -> float:
        title = lines_of(self.name, WIDTH - 90, 22) * 24 + 2 + LINE
        lead = lines_of(f"{self.proposal} {self.brief.decision.upper()}", WIDTH, 10.5) * 15 + 8
        health = lines_of(self.reason, WIDTH - 110) * LINE + 8 if self.health else 0
        health += lines_of(self.view, WIDTH - 10) * LINE + 8 if self.view else 0
        logo = (LOGO + 6) * bool(self.brief.brand.logo)
        return logo + title + lead + health + len(self.brief.warnings) * (LINE + 10)

    @property
    def _foot(self) -> float:
        return lines_of(self.footer, WIDTH, 7.5) * 10.5 + 16

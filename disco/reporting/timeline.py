"""A feature's dates along one line. Positions are percentages, so the picture fits any width."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

from django.utils import timezone

from disco.hooks import signoff_kinds
from disco.reporting.status import Status
from disco.reporting.words import item_words, range_words
from discovery.dates import date_of, launch_of, milestones_by_date

MARGIN = 2
# The share of the width that a letter takes, where the picture is narrowest.
LETTER = 0.88
ROW, MOST_ROWS, MOST_BARS = 16, 4, 4


@dataclass(frozen=True)
class Point:
    day: date
    label: str
    # "reached", "missed", "planned", "launch", "today" or "forecast".
    sort: str
    # Where it was first planned, or for a forecast where it ends.
    other: date | None = None
    x: float = 0
    other_x: float = 0
    label_x: float = 0
    # Counted up from the line. None if there is no room for its label.
    row: int | None = None

    @property
    def width(self) -> float:
        return round(max(self.other_x - self.x, 0.8), 2)


@dataclass(frozen=True)
class Bar:
    label: str
    x: float
    width: float
    done_width: float
    y: int

    @property
    def is_late_in_the_line(self) -> bool:
        return self.x + LETTER * len(self.label) > 100 - MARGIN


@dataclass
class Timeline:
    status: Status

    def _points(self) -> Iterator[Point]:
        status, by_day = self.status, dict[date, list[str]]()
        for gate, asked in status.first_signed.items():
            day = timezone.localdate(asked.review.signatures[-1].at)
            by_day.setdefault(day, []).append(signoff_kinds[gate].short_label)
        for day, gates in by_day.items():
            yield Point(day, f"{gates[-1]} signed, {status.day(day)}", "reached")
        for node in milestones_by_date(status.graph):
            if (planned := date_of(node)) and node.get("release") != "later":
                moves = status.history.moves.get(node.id)
                first = moves[0].new if moves and moves[0].new != planned else None
                sort = "launch" if node is launch_of(status.graph) else "planned"
                sort = "reached" if node.get("is_reached") else "missed" if planned < status.today else sort
                slip = f" (was {status.day(first)})" if first else ""
                yield Point(planned, f"{item_words(node, 26)}, {status.day(planned)}{slip}", sort, first)
        found = None if status.has_shipped else status.delivery.forecast
        if found and found.earliest and found.latest and status.progress.is_active:
            label = f"Forecast, {range_words(found.earliest, found.latest, status.today)}"
            yield Point(found.earliest, label, "forecast", found.latest)
        yield Point(status.today, "Today", "today")

    @cached_property
    def _span(self) -> tuple[date, date]:
        days = [day for point in self._points() for day in (point.day, point.other) if day]
        days += [work.start for work in self.status.delivery.by_spec]
        return min(days), max([*days, min(days) + timedelta(1)])

    def x(self, day: date) -> float:
        first, last = self._span
        return round(MARGIN + (100 - 2 * MARGIN) * (day - first) / (last - first), 2)

    @cached_property
    def points(self) -> list[Point]:
        """In the order of their days, each label in the lowest row that has room for it."""
        placed, ends = [], [-100.0] * MOST_ROWS
        for point in sorted(self._points(), key=lambda each: each.day):
            x, other_x = self.x(point.day), self.x(point.other or point.day)
            half = LETTER * len(point.label) / 2
            middle = min(max((x + other_x) / 2 if point.sort == "forecast" else x, half), 100 - half)
            row = next((row for row, end in enumerate(ends) if end + 1 < middle - half), None)
            if row is not None:
                ends[row] = middle + half
            placed.append(replace(point, x=x, other_x=other_x, label_x=round(middle, 2), row=row))
        return placed

    @property
    def is_empty(self) -> bool:
        return len(self.points) < 2

    @property
    def line_y(self) -> int:
        return ROW * (max(point.row or 0 for point in self.points) + 1) + 14

    @property
    def labels(self) -> list[tuple[Point, int]]:
        return [(each, self.line_y - 16 - ROW * each.row) for each in self.points if each.row is not None]

    @property
    def today_x(self) -> float:
        return self.x(self.status.today)

    @cached_property
    def bars(self) -> list[Bar]:
        status, bars = self.status, list[Bar]()
        latest = status.delivery.forecast.latest if status.delivery.forecast else None
        for work in status.delivery.by_spec[:MOST_BARS]:
            start = self.x(work.start)
            so_far, end = (
                max(self.x(day) - start, 0.8)
                for day in (work.end or status.today, work.end or latest or status.today)
            )
            label = f"{status.words_of(work.spec)[:40]}: {work.done} of {work.total} tasks"
            bars.append(Bar(label, start, round(end, 2), round(so_far, 2), self.line_y + 16 + 22 * len(bars)))
        return bars

    @property
    def height(self) -> int:
        return self.line_y + 14 + 22 * len(self.bars)

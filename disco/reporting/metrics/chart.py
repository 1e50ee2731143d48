"""Lays out a metric's readings against its baseline and target. Places are in percent, from the top left."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from django.utils.dateformat import format as date_format

from disco.reporting.metrics.models import Reading

MOST_DOTS = 40
# A longer line keeps each stretch's highest and lowest reading, so that the one-file dashboard stays small.
STRETCHES = 100
LABEL_HEIGHT = 14


class Level(NamedTuple):
    name: str
    words: str
    number: Decimal

    @property
    def figure(self) -> str:
        """Such as "$3k" for "At most $3k / month"."""
        found = re.search(r"\S*[0-9]\S*", self.words)
        return found[0].lstrip("<>=≤≥") if found else ""


class Dot(NamedTuple):
    x: float
    y: float
    reading: Reading


@dataclass
class Chart:
    series: Sequence[tuple[Reading, Decimal]]
    levels: Sequence[Level]
    launch: date | None

    @property
    def first_day(self) -> date:
        return min(self.series[0][0].day, self.launch or date.max)

    @property
    def last_day(self) -> date:
        return self.series[-1][0].day

    @cached_property
    def _range(self) -> tuple[Decimal, Decimal]:
        numbers = [*(number for _, number in self.series), *(level.number for level in self.levels)]
        return min(numbers), max(numbers)

    def _x(self, day: date) -> float:
        span = self.last_day - self.first_day
        return round(100 * ((day - self.first_day) / span), 1) if span else 50

    def _y(self, number: Decimal) -> float:
        low, high = self._range
        return round(float(100 * (high - number) / (high - low)), 1) if high > low else 50

    @cached_property
    def _all(self) -> list[Dot]:
        return [Dot(self._x(each.day), self._y(number), each) for each, number in self.series]

    @property
    def dots(self) -> list[Dot]:
        return self._all if len(self._all) <= MOST_DOTS else self._all[-1:]

    @property
    def line(self) -> str:
        dots, size = self._all, len(self._all) // STRETCHES + 1
        stretches = (dots[at : at + size] for at in range(0, len(dots), size))
        ends = (pick(each, key=lambda dot: dot.y) for each in stretches for pick in (min, max))
        kept = {dot.reading.day: f"{dot.x},{dot.y}" for dot in (dots[0], *ends, dots[-1])}
        return " ".join(kept[day] for day in sorted(kept))

    @property
    def rules(self) -> list[tuple[Level, float, float]]:
        """Each level with the height of its line and of its label, which keeps clear of the other's."""
        placed: list[tuple[Level, float, float]] = []
        for level in sorted(self.levels, key=lambda each: -each.number):
            y = self._y(level.number)
            placed.append((level, y, max(y, placed[-1][2] + LABEL_HEIGHT) if placed else y))
        return placed

    @property
    def launch_x(self) -> float | None:
        return self._x(self.launch) if self.launch and self.launch <= self.last_day else None

    @property
    def summary(self) -> str:
        """What the picture shows, in words."""
        by_size = sorted(self.series, key=lambda pair: pair[1])
        first, last, low, high = (
            f"{each.value} on {date_format(each.day, 'j M Y')}"
            for each, _ in (self.series[0], self.series[-1], by_size[0], by_size[-1])
        )
        levels = "".join(f" {level.name.capitalize()}: {level.words}." for level in self.levels)
        if len(self.series) == 1:
            return f"One reading: {last}.{levels}"
        span = f"{len(self.series)} readings, from {first} to {last}."
        return f"{span} Lowest {low}; highest {high}.{levels}"

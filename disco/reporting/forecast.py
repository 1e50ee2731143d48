"""When the tasks that are left will be done, from how fast tasks have really been closed and added.

It runs the rest of the project many times. Each run draws a pace, a trend in that pace and a rate of new
work, from what the history leaves uncertain, and then adds the luck of the days to come.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from statistics import fmean, pvariance

# The share of projects that end within their range.
CONFIDENCE = 0.8
FEWEST_TASKS, FEWEST_DAYS_WITH_ONE, SHORTEST_HISTORY = 5, 3, 7
# In days. Older work says little about today's team.
WINDOW = 56
HORIZON = 730
STEP = 3
RUNS = 300
# How much a pace tends to change in a day, and how many days such a trend tends to last.
USUAL_TREND, TREND_LASTS = 0.006, 60
# The last tasks cannot be shared out, which costs as much time as up to this many more.
WIND_DOWN = 6


@dataclass(frozen=True)
class Forecast:
    # None where it is over two years away, as when tasks are added as fast as they are closed.
    earliest: date | None
    latest: date | None
    closed: int
    added: int
    days: int
    left: int


def forecast(
    closed: Sequence[date], added: Sequence[date], left: int, start: date, today: date
) -> Forecast | None:
    """Takes the day on which each task was closed or added. Returns None if that is too little to go by."""
    first = max(start, today - timedelta(WINDOW - 1))
    days = (today - first).days + 1
    closing = _by_day(closed, first, days)
    # The plan itself is no growth.
    adding = _by_day([day for day in added if day > start], first, days)
    is_enough = sum(closing) >= FEWEST_TASKS and sum(map(bool, closing)) >= FEWEST_DAYS_WITH_ONE
    if not (left and is_enough and days >= SHORTEST_HISTORY):
        return None
    earliest, latest = (today + timedelta(n) if n < HORIZON else None for n in _range(closing, adding, left))
    return Forecast(earliest, latest, sum(closing), sum(adding), days, left)


def _by_day(days: Sequence[date], first: date, length: int) -> tuple[int, ...]:
    counts = [0] * max(length, 0)
    for day in days:
        if 0 <= (at := (day - first).days) < length:
            counts[at] += 1
    return tuple(counts)


def _lumpiness(counts: Sequence[int]) -> float:
    """How many tasks tend to come at once. Ten that are closed together say less than ten on ten days."""
    return max(1, pvariance(counts) / mean) if (mean := fmean(counts)) else 1


def _trend(closing: Sequence[int], lump: float) -> tuple[float, float]:
    """The daily change in the logarithm of the pace: what it is thought to be, and the spread of that."""
    middle = (len(closing) - 1) / 2
    spread = pvariance(range(len(closing)))
    pull = sum(count * (day - middle) for day, count in enumerate(closing)) / lump
    precision = sum(closing) * spread / lump + USUAL_TREND**-2
    return pull / precision, precision**-0.5


@lru_cache(maxsize=2000)
def _range(closing: tuple[int, ...], adding: tuple[int, ...], left: int) -> tuple[int, int]:
    # Seeded, so that every page and file gives the same dates for the same history.
    draw, days = random.Random(0), len(closing)
    lump, new_lump = _lumpiness(closing), _lumpiness(adding)
    trend, trend_spread = _trend(closing, lump)
    ends = []
    for _ in range(RUNS):
        slope = draw.gauss(trend, trend_spread)
        pace = draw.gammavariate(sum(closing) / lump, lump) / days * math.exp(slope * days / 2)
        growth = draw.gammavariate(sum(adding) / new_lump + 0.1, new_lump) / days
        work = left + draw.uniform(0, WIND_DOWN)
        ends.append(_days_to_finish(work, pace, slope, growth, draw.gauss(), lump, new_lump))
    ends.sort()
    tail = round(RUNS * (1 - CONFIDENCE) / 2)
    return max(1, math.floor(ends[tail])), math.ceil(ends[-tail - 1])


def _days_to_finish(
    left: float, pace: float, slope: float, growth: float, luck: float, lump: float, new_lump: float
) -> float:
    closed = gap = 0.0
    for day in range(0, HORIZON, STEP):
        before = gap if day else left
        closed += STEP * pace * math.exp(slope * TREND_LASTS * -math.expm1(-(day + STEP / 2) / TREND_LASTS))
        added = growth * (day + STEP)
        gap = left + added - closed + luck * math.sqrt(closed * lump + added * new_lump)
        if gap <= 0:
            return day + STEP * before / (before - gap)
    return HORIZON

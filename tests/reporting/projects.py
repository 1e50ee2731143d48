"""Invented projects for the forecast to be tried on. Each is a team that works on weekdays, task by task."""

import math
import random
from datetime import date, timedelta

from disco.reporting.forecast import forecast

START = date(2027, 1, 4)
KINDS = ("steady", "slowing", "growing")


def run_project(kind, draw):
    """Returns the day on which each task was added, and on which each was closed."""
    people, effort = draw.randint(2, 6), draw.uniform(1.5, 4)
    added, closed = [START] * draw.randint(20, 60), []
    # A slowing team halves its speed in 6 to 16 weeks, down to a third. New tasks come in batches.
    halving = draw.uniform(42, 112) if kind == "slowing" else math.inf
    new_per_day = draw.uniform(0.15, 0.45) * people / effort if kind == "growing" else 0
    in_hand, day = [], START
    while len(closed) < len(added):
        if day.weekday() < 5:
            if draw.random() < new_per_day / 2:
                added += [day] * draw.randint(1, 3)
            while len(in_hand) < min(people, len(added) - len(closed)):
                in_hand.append(effort * draw.lognormvariate(-0.4, 0.9))
            speed = max(1 / 3, 0.5 ** ((day - START).days / halving))
            in_hand = [work - speed * (draw.random() > 0.15) for work in in_hand]
            closed += [day] * sum(work <= 0 for work in in_hand)
            in_hand = [work for work in in_hand if work > 0]
        day += timedelta(1)
    return added, closed


def coverage(kind, seed, projects):
    """The shares of forecasts, each made at a random point of a project, that were late, right and early."""
    draw, counts = random.Random(f"{kind} {seed}"), [0, 0, 0]
    while sum(counts) < projects:
        added, closed = run_project(kind, draw)
        today = START + (closed[-1] - START) * draw.uniform(0.2, 0.8)
        so_far = [[day for day in days if day <= today] for days in (closed, added)]
        if found := forecast(*so_far, len(so_far[1]) - len(so_far[0]), START, today):
            is_before = closed[-1] < (found.earliest or date.max)
            counts[0 if is_before else 1 if closed[-1] <= (found.latest or date.max) else 2] += 1
    return [count / projects for count in counts]

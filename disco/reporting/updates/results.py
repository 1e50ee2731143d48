"""What a feature has achieved since some moment: bets answered, metrics read and milestones reached."""

from collections.abc import Iterator
from datetime import datetime

from django.utils import timezone
from django.utils.text import get_text_list

from disco.items.loading import load_as_of
from disco.items.models import Item
from disco.reporting.metrics.measures import Measure, measures_of
from disco.reporting.status import Status
from disco.reporting.words import item_words, short
from discovery.dates import launch_of, milestones_by_date


def results_since(status: Status, moment: datetime) -> list[str]:
    measures = measures_of(status.space, status.graph) if status.graph.of("metric") else []
    return [
        *(line for each in measures for line in _answer(each, moment)),
        *_reached(status, moment),
        *(line for each in measures for line in _reading(each, moment)),
    ]


def _answer(measure: Measure, moment: datetime) -> Iterator[str]:
    """Only its day is stored, so it is news all that day."""
    day = measure.bet.answered_on if measure.bet else None
    if measure.answer and day and day >= timezone.localdate(moment):
        reason = f" “{short(measure.reason)}”" if measure.reason else ""
        yield f"{measure.answer.words}: {measure.name.rstrip('.')}.{reason}"


def _reading(measure: Measure, moment: datetime) -> Iterator[str]:
    if measure.latest and measure.latest.recorded_at > moment:
        aim = f", against a target of “{measure.aim.rstrip('.')}”" if measure.aim else ""
        verdict = f": {measure.verdict.words}" if measure.verdict else ""
        reading = f"{measure.latest.value} on {measure.latest_day}"
        yield f"Measured: {measure.name.rstrip('.')}, {reading}{aim}{verdict}"


def _reached(status: Status, moment: datetime) -> Iterator[str]:
    """Not the launch, which the first lines tell of."""
    launch = launch_of(status.graph)
    shown = (node for node in milestones_by_date(status.graph) if not node.withheld and node is not launch)
    if reached := [node for node in shown if node.get("is_reached")]:
        then = load_as_of(status.space, Item.objects.filter(pk__in=[node.id for node in reached]), moment)
        before = {node.id for node in then.of("milestone", is_reached=True)}
        if names := [item_words(node, 40) for node in reached if node.id not in before]:
            yield f"Reached: {get_text_list([*names], 'and')}"

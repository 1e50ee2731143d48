"""A feature's success metrics, and their readings."""

import datetime
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat, Strict, StrictInt, StrictStr

from disco.api.services.caller import Caller, find_readable
from disco.api.services.schemas import Given, Key, Page, Paging
from disco.items.loading import load_graph
from disco.items.models import Item
from disco.items.withholding import withhold
from disco.reporting.metrics import models, services
from disco.reporting.metrics.files import read_readings
from disco.reporting.metrics.measures import Measure, in_force, measures_of
from disco.reporting.metrics.quantities import THOUSANDS_OR_DECIMAL
from disco.signoff.loading import load_signoffs
from disco.tokens.models import Scope


class NewReading(Given):
    date: datetime.date
    value: StrictStr | StrictInt | Annotated[FiniteFloat, Strict()] = Field(
        description="With its unit, as the target has it: 14%."
    )

    @property
    def text(self) -> str:
        if not isinstance(self.value, float):
            return str(self.value)
        # As text, 1.234 could be over a thousand. A JSON number leaves no such doubt.
        digits = f"{Decimal(str(self.value)):f}"
        return digits + "0" * bool(THOUSANDS_OR_DECIMAL.fullmatch(digits.lstrip("-")))


class NewReadings(Given):
    readings: list[NewReading] = Field(min_length=1, max_length=services.MOST_READINGS)


class Reading(BaseModel):
    date: datetime.date
    value: str
    by: str


class Metric(BaseModel):
    key: Key
    name: str
    withheld: bool
    baseline: str
    target: str = Field(description="The signed one, while a change to it is pending.")
    latest: Reading | None = Field(description="The last that compares with the target, or else the last.")
    target_met: bool | None = Field(description="By the latest reading. Null where that is not certain.")
    why_no_verdict: str
    date: datetime.date | None = Field(description="When the owner is asked whether it worked.")
    answer: str | None = Field(description="paid, partly or lost. Only a person gives it.")
    reason: str


class RecordedReadings(BaseModel):
    added: int
    replaced: int = Field(description="Their day had another value.")
    unchanged: int
    metric: Metric


def _reading(found: models.Reading) -> Reading:
    return Reading(date=found.day, value=found.value, by=found.by)


def _described(measure: Measure) -> Metric:
    return Metric(
        key=measure.node.ref,
        name=measure.name,
        withheld=measure.node.withheld,
        baseline=measure.before,
        target=measure.aim,
        latest=_reading(measure.latest) if measure.latest else None,
        target_met=measure.is_met,
        why_no_verdict=measure.why_no_verdict,
        date=measure.due,
        answer=measure.bet.answer or None if measure.bet else None,
        reason=measure.reason,
    )


def _measures(caller: Caller, feature: str) -> list[Measure]:
    space = caller.feature(feature)
    return measures_of(space, withhold(in_force(space, load_signoffs(space))))


def _metric(caller: Caller, feature: str, key: str) -> Item:
    return Item.objects.get(pk=find_readable(load_graph(caller.feature(feature)), key, "metric").id)


def list_metrics(caller: Caller, paging: Paging, feature: str) -> Page[Metric]:
    return paging.cut(_measures(caller, feature), _described)


def list_readings(caller: Caller, paging: Paging, feature: str, key: str) -> Page[Reading]:
    found = models.Reading.objects.filter(metric=_metric(caller, feature, key)).order_by("-day")
    return paging.cut(list(found), _reading)


def record_readings(
    caller: Caller, feature: str, key: str, readings: Sequence[NewReading]
) -> RecordedReadings:
    caller.token.require(Scope.UPLOAD)
    given = [services.NewReading(each.date, each.text, f"readings.{at}") for at, each in enumerate(readings)]
    return _record(caller, feature, _metric(caller, feature, key), given)


def upload_readings(
    caller: Caller, feature: str, key: str, file_name: str, content: bytes, *, unit: str
) -> RecordedReadings:
    caller.token.require(Scope.UPLOAD)
    metric = _metric(caller, feature, key)
    services.check_recorder(caller.actor, metric.space)
    return _record(caller, feature, metric, read_readings(file_name, content, metric, unit=unit.strip()))


def _record(
    caller: Caller, feature: str, metric: Item, readings: Sequence[services.NewReading]
) -> RecordedReadings:
    recorded = services.record_readings(caller.actor, metric, readings)
    measure = next(each for each in _measures(caller, feature) if each.node.id == metric.pk)
    return RecordedReadings(**recorded._asdict(), metric=_described(measure))

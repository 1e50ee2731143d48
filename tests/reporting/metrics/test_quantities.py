"""A verdict is given only where the reading and the target can both be read with certainty."""

from datetime import date
from types import SimpleNamespace

import pytest

from disco.reporting.metrics.dates import default_date
from disco.reporting.metrics.measures import Measure
from disco.reporting.metrics.models import Reading

TODAY = date(2027, 1, 31)


def measure(baseline, target, *values, is_assumed=False):
    fields = {"baseline": baseline, "target": target}
    node = SimpleNamespace(values=fields, is_assumed=is_assumed, is_proposal=False)
    readings = [Reading(day=date.fromordinal(730000 + at), value=each) for at, each in enumerate(values)]
    return Measure(node, readings, None, None, None, TODAY, False)


@pytest.mark.parametrize(
    ("baseline", "target", "value", "words"),
    [
        ("14%", "Under 5%", "4.9 %", "target met"),
        ("14%", "Under 5%", "5%", "better, not yet met"),
        ("14%", "**Under 5%.**", "15 percent", "worse than before"),
        ("14%", "< 5%", "4,5%", "target met"),
        ("", "> 5%", "4%", "not yet met"),
        ("", ">=5%", "5%", "target met"),
        ("11", "At most 1", "1", "target met"),
        ("11", "1 or fewer", "0", "target met"),
        ("$12k", "At most $10,000", "$9.6k", "target met"),
        ("$12k", "At most $9,500", "$9.6k", "better, not yet met"),
        ("", "Over $1.2M", "$1,200,001", "target met"),
        ("", "At least €1.234,5", "€1 300", "target met"),
        ("310 / quarter", "Under 100 per quarter", "61 / quarter", "target met"),
        ("20%", "70%", "71%", "target met"),
        ("6", "0", "2", "better, not yet met"),
        ("", "Over 1400", "1.4005E+03", "target met"),
        ("", "100+", "99", "not yet met"),
        ("", "At least 99.999%", "99.99%", "not yet met"),
        ("-10", "At least 20", "−12", "worse than before"),
        ("", "Under 5 min", "4 min", "target met"),
    ],
)
def test_a_verdict(baseline, target, value, words):
    assert measure(baseline, target, value).verdict.words == words


@pytest.mark.parametrize(
    ("baseline", "target", "value"),
    [
        ("14%", "Under 5%", "0.14"),
        ("310", "Under 100", "61 / quarter"),
        ("", "Under 100 / quarter", "61 / month"),
        ("", "Under $5", "€4"),
        ("", "Under 5 s", "4 ms"),
        ("", "Under $5M", "$4m"),
        ("", "70%", "71%"),
        ("70%", "70%", "71%"),
        ("40%", "+10%", "41%"),
        ("40%", "-20%", "-30%"),
        ("40%", "At least 20% fewer", "39%"),
        ("40%", "Down 20%", "10%"),
        ("", "5-10%", "7%"),
        ("", "Under 5% by June 2027", "4%"),
        ("", "Not under 5%", "4%"),
        ("", "Under 5%", "~4%"),
        ("", "Under 5%", "4% or so"),
        ("", "Under 5%", "4% (est.)"),
        ("", "Under 5", "1.234"),
        ("1,5", "Over 5", "1,234"),
        ("", "Over 5%", "1,234%"),
        ("", "Under 500", "1,2,3"),
        ("", "Under 500", "1e9"),
        ("", "Fewer complaints", "3"),
        ("", "", "3"),
    ],
)
def test_no_verdict_on_a_guess(baseline, target, value):
    found = measure(baseline, target, value)
    assert (found.verdict, found.is_met, bool(found.why_no_verdict)) == (None, None, True)


@pytest.mark.parametrize("odd", ["10.9", "3 s", "unknown"])
def test_an_odd_reading_hides_neither_the_chart_nor_the_verdict(odd):
    found = measure("14%", "Under 5%", "9%", "4%", odd)
    assert (found.latest.value, found.verdict.words, found.passed_over.value) == ("4%", "target met", odd)
    assert (len(found.chart.series), len(found.chart.levels)) == (2, 2)
    assert len(measure("", "", "9%", "4%", odd).chart.series) == 2


def test_only_a_confirmed_metric_is_judged():
    assert measure("", "Under 5%", "4%", is_assumed=True).verdict is None


def test_the_chart_holds_one_unit_and_keeps_a_spike_among_many_readings():
    values = ["10%"] * 3000
    values[1501], values[7] = "90%", "12 seats"
    found = measure("14 seats", "Under 5%", *values)
    points = found.chart.line.split()
    assert (found.uncharted, [level.name for level in found.chart.levels]) == (1, ["target"])
    assert len(points) < 210
    assert sum(point.endswith(",0.0") for point in points) == 1
    assert "highest 90%" in found.chart.summary
    assert measure("", "", "3").chart.line == "50,50"


@pytest.mark.parametrize(
    ("timeframe", "day"),
    [
        ("Month 1", "2027-02-28"),
        ("Three months after launch", "2027-04-30"),
        ("within 90 days of launch", "2027-05-01"),
        ("By the end of week 2", "2027-02-14"),
        ("A year post-launch.", "2028-01-31"),
        ("By 3 March 2027", "2027-03-03"),
        *((vague, None) for vague in ("Q3", "3 months", "01/02/2027", "Month 3 of the pilot", "")),
        ("Two weeks after 3 March 2027", None),
    ],
)
def test_the_date_that_a_timeframe_gives(timeframe, day):
    assert default_date(timeframe, TODAY) == (day and date.fromisoformat(day))

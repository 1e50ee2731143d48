from datetime import timedelta

import pytest

from disco.reporting.forecast import CONFIDENCE, forecast
from tests.reporting.projects import KINDS, START, coverage


def days(*numbers):
    return [START + timedelta(number) for number in numbers]


@pytest.mark.parametrize("kind", KINDS)
def test_the_range_holds_the_true_date_about_as_often_as_it_claims(kind):
    _, right, _ = coverage(kind, "not tuned on", 200)
    assert right == pytest.approx(CONFIDENCE, abs=0.14)


@pytest.mark.parametrize(
    ("closed", "today"),
    [((1, 2, 3, 4), 10), ((9, 9, 9, 9, 9, 10, 10), 10), ((0, 1, 2, 3, 4), 5), ((0, 1, 2, 3, 4), 70)],
    ids=["few tasks", "on two days", "under a week", "long ago"],
)
def test_too_little_history_gives_none(closed, today):
    assert forecast(days(*closed), [], 10, START, *days(today)) is None


def test_one_task_a_day_with_twenty_left_takes_about_three_weeks():
    [today] = days(27)
    found = forecast(days(*range(28)), [], 20, START, today)
    assert (found.earliest - today).days in range(12, 20)
    assert (found.latest - today).days in range(26, 42)


def test_a_plan_that_grows_as_fast_as_it_is_done_has_no_end():
    assert forecast(days(*range(28)), days(*range(28)), 20, START, *days(27)).latest is None

"""Gives the demo a past."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from django.utils import timezone


@contextmanager
def days_ago(days: int) -> Iterator[None]:
    """Sets this process's clock back from the real time. It keeps running, so writes stay in order.

    Revisions and the signed log both take their times from `timezone.now`.
    """
    before = timezone.now
    timezone.now = lambda: datetime.now(UTC) - timedelta(days)
    try:
        yield
    finally:
        timezone.now = before

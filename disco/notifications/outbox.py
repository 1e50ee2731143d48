"""Claiming messages, and recording how sending went. No row is locked while anything is sent."""

from collections.abc import Sequence
from datetime import timedelta
from typing import TypeVar

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from disco.notifications.models import Message

M = TypeVar("M", bound=Message)
Status = Message.Status

# If its sender dies, a claimed message is due again after this long.
LEASE = timedelta(minutes=5)
FIRST_PAUSE = timedelta(seconds=30)
LONGEST_PAUSE = timedelta(hours=1)
# About a week of them.
MOST_ATTEMPTS = 175


def due(messages: QuerySet[M]) -> QuerySet[M]:
    return messages.filter(status=Status.WAITING, due_at__lte=timezone.now())


@transaction.atomic
def update_unlocked(messages: QuerySet[M], **fields: object) -> None:
    """Updates the rows that nobody has locked. To wait for one while holding others could deadlock."""
    free = messages.select_for_update(of=["self"], skip_locked=True).values_list("pk", flat=True)
    messages.model._default_manager.filter(pk__in=list(free)).update(**fields)


@transaction.atomic
def claim(messages: QuerySet[M], most: int) -> list[M]:
    """Claims due messages for sending. A claimed one gains no more items, so what is sent is all of it."""
    free = due(messages).select_for_update(of=["self"], skip_locked=True).order_by("pk")
    claimed = messages.filter(pk__in=list(free.values_list("pk", flat=True)[:most]))
    claimed.update(attempts=F("attempts") + 1, due_at=timezone.now() + LEASE, failure="")
    return list(claimed.select_related("space__workspace", "comment__item", "request").order_by("pk"))


def finish(messages: Sequence[Message], status: Status, failure: str = "") -> None:
    for message in messages:
        _record(message, status=status, due_at=None, failure=failure[:300])


def pause_after(attempts: int) -> timedelta:
    return min(FIRST_PAUSE * 2 ** min(attempts - 1, 10), LONGEST_PAUSE)


def try_later(messages: Sequence[Message], failure: str, *, pause: timedelta | None = None) -> None:
    finish([message for message in messages if message.attempts >= MOST_ATTEMPTS], Status.FAILED, failure)
    now = timezone.now()
    for message in messages:
        _record(message, due_at=now + (pause or pause_after(message.attempts)), failure=failure[:300])


def retry_now(messages: QuerySet[M]) -> None:
    """Makes the messages that failed earlier due at once, for when the receiver answers again."""
    update_unlocked(messages.filter(status=Status.WAITING).exclude(failure=""), due_at=timezone.now())


def _record(message: Message, **fields: object) -> None:
    # It may have been called off meanwhile.
    type(message)._default_manager.filter(pk=message.pk, status=Status.WAITING).update(**fields)

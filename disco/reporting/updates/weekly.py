"""Sends an update each Monday to the followers who asked for one, whether or not anybody posted."""

from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from disco.accounts.timezones import zone_of
from disco.items.models import Space
from disco.jobs.kinds import JobKind, Progress, Queue
from disco.jobs.models import Job
from disco.jobs.services import enqueue
from disco.notifications.models import Kind
from disco.notifications.services import Event, notify
from disco.reporting.status import load_status
from disco.reporting.updates.draft import Draft
from disco.reporting.updates.models import Follow
from disco.reporting.updates.reading import Secrets
from disco.reporting.updates.services import WEEK, next_monday
from disco.reporting.updates.since import Since

RETRY_AFTER = timedelta(hours=1)
# Neither a late sending nor a move to another time zone brings two within this.
SHORTEST_GAP = timedelta(2)


def _due() -> QuerySet[Follow]:
    return Follow.objects.filter(weekly_due_at__lte=timezone.now())


def enqueue_due_updates() -> None:
    for space in Space.objects.filter(pk__in=_due().values("space")):
        enqueue(WEEKLY_JOB.name, workspace_id=space.workspace_id, space=space, key=f"weekly-{space.pk}")


@transaction.atomic
def send_weekly_updates(space: Space) -> None:
    """The notices and the next due times are stored together, so a second worker or attempt sends none."""
    rows = _due().filter(space=space).select_related("user")
    due, now = list(rows.select_for_update(of=["self"], skip_locked=True)), timezone.now()
    members = set(space.members().filter(user__is_active=True).values_list("user", flat=True))

    def shared(follow: Follow) -> tuple[str, datetime]:
        return zone_of(follow.user), follow.weekly_since or now - WEEK

    for (zone, since), some in groupby(sorted((f for f in due if f.user_id in members), key=shared), shared):
        with timezone.override(zone):
            _send(space, since, now, [follow.user_id for follow in some])
    for follow in due:
        follow.weekly_since, follow.weekly_due_at = now, next_monday(follow.user, now + SHORTEST_GAP)
    Follow.objects.bulk_update(due, ["weekly_since", "weekly_due_at"])


def _send(space: Space, since: datetime, now: datetime, people: list[int]) -> None:
    status = load_status(space)
    draft, health = Draft(status, Since(since, f"since {status.day(since)}")), status.health
    # That it was parked is news, once.
    is_news = draft.has_news or not _was_known(space, since, health.state)
    if status.progress.is_active or is_news:
        update = space.updates.create(
            is_weekly=True,
            by="Disco",
            since=since,
            drafted_at=now,
            lines=draft.lines,
            coincidences=list(filter(Secrets(space).are_in, draft.lines)),
            state=health.state,
        )
        notify(Event(Kind.WEEKLY, space, "Disco", lines=[str(health.state.label)], update=update.pk), people)


def _was_known(space: Space, since: datetime, state: str) -> bool:
    """Whether it was in this state at the last update before then, or has not been touched since."""
    last = space.updates.filter(drafted_at__lte=since).order_by("drafted_at").last()
    return space.changed_at <= since or bool(last and last.state == state)


def _run(job: Job, progress: Progress) -> dict[str, Any]:
    assert job.space is not None
    send_weekly_updates(job.space)
    return {}


def _try_later(job: Job) -> None:
    """Or every sweep would start it again."""
    _due().filter(space=job.space).update(weekly_due_at=timezone.now() + RETRY_AFTER)


WEEKLY_JOB = JobKind("notices-weekly", "Writing weekly updates", _run, "", Queue.SLOW, _try_later)

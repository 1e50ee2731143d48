"""Claiming, running and rescuing jobs."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import Error, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.http import Http404
from django.utils import timezone

from disco.base.errors import Refused
from disco.base.jobs.kinds import JobKind, Progress, job_kinds, queues_in_use, routines
from disco.base.jobs.models import SILENCE_MEANS_LOST, Job
from disco.base.jobs.queueing import deliver

logger = logging.getLogger(__name__)

HEARTBEAT = timedelta(seconds=5)
MAX_ATTEMPTS = 3
KEEP_FINISHED = timedelta(days=14)

NO_ACCESS = "Whoever asked for it no longer has access."
BUG = "Something went wrong. The server’s log has more."
INTERRUPTED = "It was interrupted each time it was tried."
# These quote nothing of a job's content, unlike a refusal.
OWN_MESSAGES = (NO_ACCESS, BUG, INTERRUPTED)


def run_job(job_id: int) -> None:
    """Does nothing unless the job is waiting, so a second delivery is harmless."""
    waiting = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED)
    if not waiting.update(status=Job.Status.RUNNING, attempts=F("attempts") + 1, heard_at=timezone.now()):
        return
    job = Job.objects.select_related("space__workspace", "requested_by").get(pk=job_id)
    # If the sweeper gave the job to another worker meanwhile, this matches nothing.
    this_attempt = Job.objects.filter(pk=job_id, status=Job.Status.RUNNING, attempts=job.attempts)
    try:
        with _reporting(this_attempt) as progress:
            result = job_kinds[job.kind].run(job, progress)
        _finish(this_attempt, Job.Status.DONE, result=result, percent=100, message="")
    except Refused as refusal:
        _finish(this_attempt, Job.Status.FAILED, message=str(refusal))
    except Http404:
        _finish(this_attempt, Job.Status.FAILED, message=NO_ACCESS)
    except OperationalError:
        # A lost connection or a deadlock is not the job's fault. It falls silent, and the sweeper retries it.
        logger.exception("%s was interrupted.", job)
    except Exception:
        logger.exception("%s failed.", job)
        _finish(this_attempt, Job.Status.FAILED, message=BUG)


def fail_unfinished(message: str) -> None:
    """For when no worker runs. A job's failure may queue another, such as the crawl that waited for it."""
    while (unfinished := Job.objects.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING])).exists():
        _finish(unfinished, Job.Status.FAILED, message=message)


def _finish(attempt: QuerySet[Job], status: Job.Status, **outcome: Any) -> None:
    with transaction.atomic():
        for job in attempt.select_for_update():
            Job.objects.filter(pk=job.pk).update(status=status, finished_at=timezone.now(), **outcome)
            transaction.on_commit(partial(_log_ending, job, status))
            if status == Job.Status.FAILED and (kind := job_kinds.get(job.kind)):
                job.refresh_from_db()
                _clean_up(kind, job)


def _log_ending(job: Job, status: Job.Status) -> None:
    seconds = round((timezone.now() - job.created_at).total_seconds(), 1)
    facts = {"job": job.pk, "kind": job.kind, "status": status, "attempts": job.attempts, "seconds": seconds}
    logger.info("%s is %s.", job, status, extra=facts)


def _clean_up(kind: JobKind, job: Job) -> None:
    try:
        with transaction.atomic():
            kind.on_failure(job)
    except OperationalError:
        # The job stays unfinished, so the sweeper comes back to it.
        raise
    except Exception:
        # Else every sweep would stop at this job, and rescue no other.
        logger.exception("Could not clean up after %s.", job)


def sweep() -> None:
    """Send again what never arrived, and what lost its worker. Then start what is due."""
    now = timezone.now()
    silent = Job.objects.filter(heard_at__lt=now - SILENCE_MEANS_LOST)
    lost = silent.filter(status=Job.Status.RUNNING)
    hopeless = lost.filter(attempts__gte=MAX_ATTEMPTS)
    # One at a time: `on_failure` may lock a space, and two held out of order could deadlock.
    for pk in hopeless.values_list("pk", flat=True):
        _finish(hopeless.filter(pk=pk), Job.Status.FAILED, message=INTERRUPTED)
    lost.update(status=Job.Status.QUEUED, percent=0, message="")
    # Messages would pile up without end in a queue that has no worker, as when the API key was taken away.
    served = [kind.name for kind in job_kinds if kind.queue in queues_in_use()]
    for job in silent.filter(status=Job.Status.QUEUED, kind__in=served):
        if Job.objects.filter(pk=job.pk, heard_at=job.heard_at).update(heard_at=now):
            deliver(job)
    Job.objects.filter(finished_at__lt=now - KEEP_FINISHED).delete()
    for routine in routines:
        routine()


@contextmanager
def _reporting(attempt: QuerySet[Job]) -> Iterator[Progress]:
    """Progress and heartbeat go out on another connection, so they show during the job's transaction."""
    latest: dict[str, Any] = {}
    news, finished = threading.Event(), threading.Event()

    def progress(percent: int, message: str) -> None:
        latest.update(percent=min(max(percent, 0), 100), message=message)
        news.set()

    def report() -> None:
        while True:
            news.wait(HEARTBEAT.total_seconds())
            news.clear()
            if finished.is_set():
                return
            try:
                attempt.update(heard_at=timezone.now(), **latest)
            except Error:
                logger.exception("Could not report a job's progress.")
            finally:
                connection.close()

    with ThreadPoolExecutor(1) as reporter:
        reporter.submit(report)
        try:
            yield progress
        finally:
            finished.set()
            news.set()

"""Starting and ending crawls."""

from collections.abc import Mapping

from django.db import transaction
from django.utils import timezone

from disco.base.accounts.actors import Actor
from disco.base.errors import Refused
from disco.base.jobs.queueing import enqueue
from disco.base.records.spaces import touch
from discovery.research.locking import lock_study
from discovery.research.models import Crawl, Study

JOB = "crawl"


@transaction.atomic
def start_crawl(actor: Actor, study: Study, only: Mapping[str, str] | None = None) -> Crawl:
    """Of the whole site, or of `only` these addresses, each with its origin."""
    study = lock_study(actor, study, to="crawl a site")
    if running := study.crawls.unfinished().first():
        if only or running.only:
            raise Refused("A crawl is under way. Try again when it has finished.")
        return running
    crawl = Crawl.objects.create(study=study, only=only)
    space = study.space
    crawl.job = enqueue(
        JOB,
        workspace_id=space.workspace_id,
        space=space,
        requested_by=actor.user,
        payload={"crawl": crawl.pk},
    )
    crawl.save(update_fields=["job"])
    touch(space, actor)
    return crawl


@transaction.atomic
def cancel_crawl(actor: Actor, study: Study) -> None:
    study = lock_study(actor, study, to="cancel a crawl")
    if not (crawl := study.crawls.unfinished().first()):
        raise Refused("The crawl has ended already.")
    end_crawl(crawl, Crawl.Status.CANCELLED, f"{actor.name} cancelled it.")


@transaction.atomic
def end_crawl(crawl: Crawl, status: Crawl.Status, message: str = "") -> None:
    study = lock_study(Actor.operator(), crawl.study)
    if (
        study.crawls.unfinished()
        .filter(pk=crawl.pk)
        .update(status=status, message=message, finished_at=timezone.now())
    ):
        if status != Crawl.Status.DONE and not crawl.only:
            # What waited for fresh evidence must not be paid for on the old.
            Study.objects.filter(pk=study.pk).update(agenda=[])
        touch(study.space, None)

"""Runs agents in the test's own process, through the real job, gateway and SDK."""

from disco.base.agents.contracts import contracts
from disco.base.agents.starting import start
from disco.base.jobs.models import Job
from disco.base.jobs.running import run_job


def work_off():
    """Does what the workers would, until no job is left. Exports are not made."""
    while (
        job := Job.objects.filter(status=Job.Status.QUEUED)
        .exclude(kind__startswith="export")
        .order_by("pk")
        .first()
    ):
        run_job(job.pk)


def run_agent(feature, name, subject=None, *, by=None, **asked):
    actor, subject = by or feature.team.product, subject and subject.id
    run = start(actor, feature.space, name, subject=subject, asked=contracts[name].input(**asked))
    work_off()
    run.refresh_from_db()
    return run


def drafted(key="new-1", **values):
    return {"key": key, "basis": "the intake", "quote": "", **values}

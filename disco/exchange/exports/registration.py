from disco.base.jobs.kinds import job_kinds
from disco.base.records.spaces import watchers
from disco.exchange.exports import jobs


def register() -> None:
    job_kinds.register(jobs.HTML_JOB, jobs.PDF_JOB)
    watchers.append(jobs.keep_current)

from disco.base.jobs.kinds import job_kinds, routines
from disco.base.records import watchers
from disco.exchange.exports import jobs, printouts
from discovery.panels import Panel, panels

LEDE = "Each is one file that you can send on, made from the feature as it stands."


def register() -> None:
    job_kinds.register(jobs.HTML_JOB, jobs.PDF_JOB)
    routines.append(printouts.forget_uncollected)
    panels.register(Panel("documents", "Documents", "Outputs", "download", LEDE))
    watchers.of_spaces.append(jobs.keep_current)

from disco.base.jobs.kinds import job_kinds
from disco.exchange.imports.uploads import IMPORT


def register() -> None:
    job_kinds.register(IMPORT)

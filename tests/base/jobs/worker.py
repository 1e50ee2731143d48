"""A real worker that also knows the tests' job kinds: `python -m tests.base.jobs.worker`."""

import sys

if __name__ == "__main__":
    import disco.celery  # noqa: F401
    from disco.base.jobs.kinds import job_kinds
    from disco.local.services import worker
    from tests.base.jobs.kinds import KINDS

    job_kinds.register(*KINDS)
    worker(sys.argv[1])

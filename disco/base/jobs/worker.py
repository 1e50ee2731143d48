"""What a Celery worker runs: the one task, and the sweeper beside it."""

import logging
import threading
from typing import Any

from celery import bootsteps
from django.db import DatabaseError, connection

from disco.base.jobs.broker import TASK, app
from disco.base.jobs.running import run_job, sweep

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 10


@app.task(name=TASK)
def run(job_id: int) -> None:
    try:
        run_job(job_id)
    finally:
        connection.close()


class Sweeper(bootsteps.StartStopStep):
    def start(self, parent: Any) -> None:
        self.stopped = threading.Event()
        threading.Thread(target=self._sweep_until_stopped, daemon=True).start()

    def stop(self, parent: Any) -> None:
        if hasattr(self, "stopped"):
            self.stopped.set()

    def _sweep_until_stopped(self) -> None:
        while not self.stopped.is_set():
            try:
                sweep()
            except DatabaseError:
                logger.exception("Could not sweep the jobs.")
            finally:
                connection.close()
            self.stopped.wait(SWEEP_SECONDS)

"""Gives a command a database: the one in DATABASE_URL, or else the embedded one."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from disco.local.cluster import Cluster
from disco.local.home import Home, SetupError
from disco.local.keeper import keeper_lock, users_lock
from disco.local.locks import is_locked, locked

START_TIMEOUT_SECONDS = 120


@contextmanager
def database(home: Home) -> Iterator[None]:
    home.prepare()
    if os.environ.get("DATABASE_URL"):
        yield
        return
    try:
        with locked(users_lock(home), shared=True):
            _ensure_running(home)
            yield
    finally:
        _wait_for_shutdown(home)


def _ensure_running(home: Home) -> None:
    cluster = Cluster(home)
    log = home.logs / "postgres.log"
    with locked(home.locks / "database-start"):
        if not is_locked(keeper_lock(home)):
            cluster.prepare()
            with log.open("a") as output:
                # Its own session keeps Ctrl-C away from it until everything else has stopped.
                subprocess.Popen(
                    [sys.executable, "-m", "disco.local.keeper", str(home.path)],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while not (is_locked(keeper_lock(home)) and cluster.accepts_connections()):
            if time.monotonic() > deadline:
                raise SetupError(f"PostgreSQL did not start. See {log}.")
            time.sleep(0.05)
        cluster.create_database()


def _wait_for_shutdown(home: Home) -> None:
    """Return once the server has stopped, or at once if another command still uses it."""
    while is_locked(keeper_lock(home)):
        if is_locked(users_lock(home)):
            # A shared lock has to wait only when the holder is the keeper, stopping the server.
            with locked(users_lock(home), shared=True):
                return
        time.sleep(0.05)

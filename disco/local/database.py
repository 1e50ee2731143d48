"""Gives a command a database: the one in DATABASE_URL, or else the embedded one."""

import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from disco.local.cluster import Cluster
from disco.local.home import Home, SetupError
from disco.local.keeper import keeper_lock, users_lock
from disco.local.locks import POLL_SECONDS, acquire, is_locked, locked
from disco.local.supervisor import python_module

START_TIMEOUT_SECONDS = 120


def is_embedded() -> bool:
    return not os.environ.get("DATABASE_URL")


@contextmanager
def database(home: Home) -> Iterator[None]:
    home.prepare()
    if not is_embedded():
        yield
        return
    try:
        with locked(users_lock(home), shared=True):
            _ensure_running(home)
            yield
    finally:
        _wait_for_shutdown(home)


def revive(home: Home) -> bool:
    """For a command that runs for long, inside `database`. Returns whether the keeper had died."""
    has_died = is_embedded() and not is_locked(keeper_lock(home))
    if has_died:
        _ensure_running(home)
    return has_died


def _ensure_running(home: Home) -> None:
    cluster = Cluster(home)
    log = home.logs / "postgres.log"
    keeper = None
    with locked(home.locks / "database-start"):
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while not (is_locked(keeper_lock(home)) and cluster.accepts_connections()):
            if keeper is None and not is_locked(keeper_lock(home)):
                cluster.prepare()
                keeper = _start_keeper(home, log)
            if (keeper and keeper.returncode is not None) or time.monotonic() > deadline:
                raise SetupError(f"PostgreSQL did not start. {log} says why.")
            time.sleep(POLL_SECONDS)
        cluster.create_database()


def _start_keeper(home: Home, log: Path) -> subprocess.Popen[bytes]:
    with log.open("a") as output:
        keeper = subprocess.Popen(
            python_module("disco.local.keeper", str(home.path)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # Its own session keeps Ctrl-C away from it until everything else has stopped.
            start_new_session=True,
        )
    threading.Thread(target=keeper.wait, daemon=True).start()
    return keeper


def _wait_for_shutdown(home: Home) -> None:
    """Return once the server has stopped, or at once if another command still uses it."""
    while is_locked(keeper_lock(home)):
        with users_lock(home).open("a") as users:
            # Only the keeper, stopping the server, keeps a shared lock from being had.
            if not acquire(users) and acquire(users, shared=True):
                return
        time.sleep(POLL_SECONDS)

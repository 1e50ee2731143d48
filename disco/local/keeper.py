"""The process that keeps PostgreSQL running for as long as any Disco command needs it.

Each command holds a shared lock on the users file. The keeper waits for the exclusive lock, which it
gets when the last of them has ended, however that came about.
"""

import fcntl
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from disco.local.cluster import Cluster
from disco.local.home import Home
from disco.local.locks import locked

POLL_SECONDS = 0.1
RESTART_PAUSE_SECONDS = 1


def users_lock(home: Home) -> Path:
    return home.locks / "database-users"


def keeper_lock(home: Home) -> Path:
    return home.locks / "database-keeper"


def keep(home: Home) -> None:
    cluster = Cluster(home)
    with users_lock(home).open("a") as users, locked(keeper_lock(home)):
        _stop_leftover_server(cluster)
        server = subprocess.Popen(cluster.server_command(), **cluster.process_options())
        while _in_use(users):
            time.sleep(POLL_SECONDS)
            if server.poll() is not None:
                time.sleep(RESTART_PAUSE_SECONDS)
                server = subprocess.Popen(cluster.server_command(), **cluster.process_options())
        server.send_signal(signal.SIGINT)
        server.wait()
        shutil.rmtree(home.socket_folder, ignore_errors=True)


def _in_use(users: IO[str]) -> bool:
    try:
        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def _stop_leftover_server(cluster: Cluster) -> None:
    """A killed keeper leaves its server behind. The id is checked, as it may have been reused."""
    with suppress(OSError, ValueError, IndexError, psutil.Error):
        server = psutil.Process(int((cluster.data / "postmaster.pid").read_text().splitlines()[0]))
        if str(cluster.data) in server.cmdline():
            server.send_signal(signal.SIGINT)
            server.wait(timeout=30)


if __name__ == "__main__":
    keep(Home(Path(sys.argv[1])))

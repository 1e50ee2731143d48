"""Which queues have a worker. Each worker keeps a named connection open, which ends when it does."""

from typing import Any

import psycopg
from django.db import connection

from disco.base.jobs.broker import conninfo
from disco.base.jobs.kinds import Queue


def _name(queue: str) -> str:
    return f"disco worker: {queue}"


def announce(queue: str) -> psycopg.Connection[Any]:
    return psycopg.connect(conninfo(), application_name=_name(queue), autocommit=True)


def worker_counts() -> dict[Queue, int]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT application_name FROM pg_stat_activity WHERE datname = current_database()")
        names = [name for (name,) in cursor.fetchall()]
    return {queue: names.count(_name(queue)) for queue in Queue}

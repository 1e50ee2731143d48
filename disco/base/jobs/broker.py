"""The Celery app, on PGMQ in Disco's own database."""

import os
from typing import Any

from celery import Celery
from django.db import connection
from psycopg.conninfo import make_conninfo

from disco.base.jobs.kinds import Queue

TASK = "disco.run_job"


def conninfo() -> str:
    """Django's database, for the connections that are made outside its pool."""
    database = connection.settings_dict
    parts = {
        "host": database["HOST"],
        "port": database["PORT"],
        "dbname": database["NAME"],
        "user": database["USER"],
        "password": database["PASSWORD"],
        **{name: value for name, value in database["OPTIONS"].items() if name != "pool"},
    }
    return make_conninfo(**{name: value for name, value in parts.items() if value})


def _configuration() -> dict[str, Any]:
    return {
        # The host is only a name for the logs.
        "broker_url": "pgmq://database",
        "broker_transport_options": {
            # A socket's folder cannot be written in the URL, which would then fall back to port 5432.
            "conn_string": conninfo(),
            "init_extension": False,
            "pool_size": 4,
            "pool_timeout": 5,
            "wait_time_seconds": 1,
            "polling_interval": 0.05,
        },
        "broker_connection_max_retries": None,
        "task_default_queue": Queue.QUICK.value,
        "task_ignore_result": True,
        "task_publish_retry": False,
        "worker_enable_remote_control": False,
        "worker_hijack_root_logger": False,
    }


# Celery would otherwise take a broker meant for another program from the environment.
os.environ.pop("CELERY_BROKER_URL", None)
app = Celery("disco", fixups=[])
app.add_defaults(_configuration)

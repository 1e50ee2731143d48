from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection

from disco.base.errors import Refused


def at_once(*acts):
    """Runs each on its own connection, and returns the refusals. A deadlock fails the test."""
    start = Barrier(len(acts))

    def run(act):
        try:
            connection.ensure_connection()
            start.wait(timeout=60)
            act()
        except Refused as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(acts)) as pool:
        return [refusal for refusal in pool.map(run, acts) if refusal]

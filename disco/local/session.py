"""Sets Django up for a command, with or without a database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django

from disco.local.database import database
from disco.local.home import Home
from disco.local.locks import locked


def set_up_django() -> None:
    """Enough for the item kinds and the importers' readers. Touches neither the home nor a database."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "disco.settings"
    django.setup()


@contextmanager
def installation() -> Iterator[Home]:
    """A running, migrated database and this installation's secrets, for as long as the block lasts."""
    home = Home.from_environment()
    with database(home):
        set_up_django()
        from django.core.management import call_command
        from django.db import connection

        from disco.base.signoff.keystore import ensure_signing_key

        try:
            with locked(home.locks / "migrate"):
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
                ensure_signing_key()
            yield home
        finally:
            connection.close()
            connection.close_pool()  # type: ignore[attr-defined]

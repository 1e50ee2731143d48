"""Sets Django up for a command, with or without a database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connections

from disco.base.signoff.keystore import ensure_signing_key
from disco.local.database import database
from disco.local.home import Home, SetupError
from disco.local.locks import locked


def set_up_django() -> None:
    """Enough for the item kinds and the importers' readers. Touches neither the home nor a database."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "disco.settings"
    django.setup()


@contextmanager
def installation() -> Iterator[Home]:
    """A running, migrated database and this installation's secrets, for as long as the block lasts."""
    home = Home.from_environment()
    with database(home), closing_connections():
        set_up_django()
        with locked(home.locks / "migrate"):
            _migrate(home)
            _make_signing_key()
        yield home


@contextmanager
def closing_connections() -> Iterator[None]:
    """Else the pool would complain when the database stops."""
    try:
        yield
    finally:
        if settings.configured:
            for connection in connections.all(initialized_only=True):
                connection.close()
                connection.close_pool()  # type: ignore[attr-defined]


def _migrate(home: Home) -> None:
    # This needs Django to be set up.
    from disco.local.backups.upgrading import back_up_before_migrating

    try:
        back_up_before_migrating(home)
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except DatabaseError as error:
        raise SetupError(f"The database could not be migrated: {str(error).splitlines()[0]}") from error


def _make_signing_key() -> None:
    try:
        ensure_signing_key()
    except OSError as error:
        raise SetupError(
            f"{error.filename}: cannot keep the signing keys here ({error.strerror})."
        ) from error

#!/usr/bin/env python
"""Django's command line. It starts the embedded database for as long as a command needs it."""

import os
import sys

from django.core.management import execute_from_command_line

from disco.local.database import database
from disco.local.home import Home, SetupError
from disco.local.session import closing_connections

NEED_NO_DATABASE = {"help", "--help", "-h", "version", "--version", "test"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "disco.settings")
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    if command == "runserver":
        os.environ.setdefault("DISCO_DEBUG", "1")
    if command in NEED_NO_DATABASE:
        execute_from_command_line()
        return
    with database(Home.from_environment()), closing_connections():
        execute_from_command_line()


if __name__ == "__main__":
    try:
        main()
    except SetupError as error:
        print(f"manage.py: {error}", file=sys.stderr)
        sys.exit(2)

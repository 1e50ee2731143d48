#!/usr/bin/env python
"""Django's command line. It starts the embedded database for as long as a command needs it."""

import os
import sys

from disco.local.database import database
from disco.local.home import Home


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "disco.settings")
    from django.core.management import execute_from_command_line

    with database(Home.from_environment()):
        execute_from_command_line(sys.argv)


if __name__ == "__main__":
    main()

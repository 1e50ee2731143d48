"""Bring the database up to this release, after a backup. The first run makes the signing key."""

import argparse

from disco.local.session import installation


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options."""


def run(options: argparse.Namespace) -> int:
    with installation(may_migrate=True):
        from disco.local.greeting import first_account_lines

        print("\n".join(["The database is up to date.", *first_account_lines()]).rstrip())
    return 0

"""Start the database, the workers and the web server."""

import argparse

from disco.local.environment import DEFAULT_PORT
from disco.local.serving import serve

HIGHEST_PORT = 65535


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=_port, default=DEFAULT_PORT, metavar="N", help="on 127.0.0.1 (default: %(default)s)"
    )
    parser.add_argument("--demo", action="store_true", help="add an invented workspace to look around in")


def run(options: argparse.Namespace) -> int:
    serve(options.port, demo=options.demo)
    return 0


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= HIGHEST_PORT):
        raise argparse.ArgumentTypeError(f"“{text}” is not a number from 1 to {HIGHEST_PORT}")
    return int(text)

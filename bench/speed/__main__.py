"""Times Disco beside StrictDoc, Doorstop and Sphinx-Needs, on one invented project in several sizes.

Prints the figures and the targets as Markdown. Exits with 1 if a target is missed, and with 2 if a tool
fails or its output is incomplete.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from bench import peer_data
from bench.speed import commands, pages
from bench.speed.project import Project, Wrong
from bench.speed.report import TARGET_SIZE, markdown, targets
from bench.speed.results import Results
from bench.speed.tools import DISCO, PEERS, STRICTDOC, Tool, installed

MEASURES = ("import", "check", "html", "pages")
ITEMS_A_SPEC = 3 * peer_data.ITEMS_PER_DOCUMENT


def parse() -> argparse.Namespace:
    names = [tool.package for tool in (DISCO, *PEERS)]
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    add = parser.add_argument
    add("--items", type=int, nargs="+", default=[900, 9000, 90_000], help="peers run up to 9,000")
    add("--measures", nargs="+", choices=MEASURES, default=MEASURES)
    add("--tools", nargs="+", choices=names, default=names)
    add("--runs", type=int, default=1, help="the median is reported")
    add("--peers", type=Path, metavar="DIR", help="keep the peers' virtualenvs here")
    add("--results", type=Path, metavar="FILE", help="save each figure here as it is taken, as JSON")
    add("--keep", action="store_true", help="keep the figures in that file that this run does not retake")
    add("--port", type=int, default=8120, help="for the servers, on 127.0.0.1")
    options = parser.parse_args()
    if any(items < 2 * ITEMS_A_SPEC or items % ITEMS_A_SPEC for items in options.items):
        parser.error(f"--items takes multiples of {ITEMS_A_SPEC}, from {2 * ITEMS_A_SPEC}")
    if options.runs < 1:
        parser.error("--runs takes at least 1")
    if options.keep and not (options.results and options.results.is_file()):
        parser.error("--keep needs the --results file of an earlier run")
    return options


def measure(project: Project, options: argparse.Namespace) -> None:
    wanted, tool = set(options.measures), project.tool
    if "check" in wanted:
        commands.check(project)
    if tool is not DISCO:
        if "html" in wanted:
            commands.build_html(project)
        if "pages" in wanted and tool is STRICTDOC:
            pages.of_strictdoc(project, options.port)
    elif wanted - {"check"}:
        with commands.imported(project):
            if "html" in wanted:
                commands.export_html(project)
            if "pages" in wanted:
                pages.of_disco(project, options.port)


def measure_all(options: argparse.Namespace, results: Results, scratch: Path) -> None:
    tools: dict[Tool, Path] = {}
    for tool in (tool for tool in (DISCO, *PEERS) if tool.package in options.tools):
        tools[tool], results.versions[tool.package] = installed(tool, (options.peers or scratch).resolve())
    for items in options.items:
        for _ in range(options.runs):
            for tool, programs in tools.items():
                if tool is DISCO or items <= TARGET_SIZE:
                    with tempfile.TemporaryDirectory(dir=scratch) as folder:
                        measure(Project(tool, programs, items, Path(folder), results), options)


def main() -> int:
    options, began = parse(), time.monotonic()
    # So that nothing here can reach a real installation, or a model.
    for name in [name for name in os.environ if name.startswith(("DISCO_", "ANTHROPIC_", "DATABASE_URL"))]:
        del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    results, failure = Results(options.results, keep=options.keep), None
    with tempfile.TemporaryDirectory(prefix="disco-bench-") as scratch:
        try:
            measure_all(options, results, Path(scratch))
        except Wrong as wrong:
            failure = wrong
    print(markdown(results))
    print(failure or f"That took {(time.monotonic() - began) / 60:.1f} minutes.", file=sys.stderr)
    return 2 if failure else int(not all(target.is_met for target in targets(results)))


if __name__ == "__main__":
    sys.exit(main())

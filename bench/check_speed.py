"""Times `disco check` beside StrictDoc, Doorstop and Sphinx-Needs, on one synthetic project.

Each tool gets the same items and links, with the same one link broken, and must report it.
"""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import peer_data

CHECKS = 26
LARGEST_SHARE = 1 / 3
MOST_MEGABYTES = 300
NOWHERE = "AC01-999"


@dataclass(frozen=True)
class Run:
    cpu_seconds: float
    megabytes: float
    exit_code: int
    output: str


@dataclass(frozen=True)
class Tool:
    package: str
    write: Callable[[list[peer_data.Document], Path], None]
    command: str


DISCO = Tool("disco", peer_data.write_disco, "disco check requirements/Bench --json")
PEERS = (
    Tool("strictdoc", peer_data.write_strictdoc, "strictdoc export . --formats json --output-dir ../out"),
    Tool("doorstop", peer_data.write_doorstop, "doorstop --no-reformat"),
    Tool("sphinx-needs", peer_data.write_needs, "sphinx-build -q -W -b needs . ../out"),
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=9000, help="a multiple of 3")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peers", type=Path, metavar="DIR", help="keep the peers' virtualenvs here")
    options = parser.parse_args()
    if options.items <= 0 or options.items % 3 or options.runs < 1:
        parser.error("--items takes a positive multiple of 3, and --runs at least 1")
    documents = peer_data.build(options.items)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        bins = {DISCO: Path(sys.executable).parent}
        bins |= {tool: install(tool, (options.peers or scratch).resolve()) for tool in PEERS}
        runs: dict[Tool, list[Run]] = {tool: [] for tool in bins}
        for _ in range(options.runs):
            for tool, folder in bins.items():
                runs[tool].append(run(tool, folder, documents, scratch / "run", is_broken=tool is DISCO))
        # Apart from the timed runs, because StrictDoc stops at the first broken link.
        for tool in PEERS:
            run(
                tool,
                bins[tool],
                peer_data.build(peer_data.ITEMS_PER_DOCUMENT),
                scratch / "run",
                is_broken=True,
            )
        versions = {tool: version(tool, folder) for tool, folder in bins.items()}
    return report(runs, versions, options.items)


def install(tool: Tool, parent: Path) -> Path:
    python = parent / tool.package / "bin" / "python"
    if not python.exists():
        subprocess.run(
            ["uv", "venv", "--quiet", "--python", sys.executable, parent / tool.package], check=True
        )
    install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", python, tool.package]
    subprocess.run(install, check=True, cwd=parent)
    return python.parent


def version(tool: Tool, folder: Path) -> str:
    script = f"from importlib.metadata import version; print(version({tool.package!r}))"
    return subprocess.check_output([folder / "python", "-c", script], text=True).strip()


def run(
    tool: Tool, folder: Path, documents: list[peer_data.Document], scratch: Path, *, is_broken: bool
) -> Run:
    """On newly written files each time, so that no tool finds a cache."""
    shutil.rmtree(scratch, ignore_errors=True)
    project = scratch / "project"
    write(tool, documents, project, is_broken=is_broken)
    program, *arguments = tool.command.split()
    with (scratch / "output").open("w+") as output:
        process = subprocess.Popen([folder / program, *arguments], cwd=project, stdout=output, stderr=output)
        # The usage includes that of the tool's own children.
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        done = Run(usage.ru_utime + usage.ru_stime, peak / 1e6, process.returncode, output.read())
    if not did_its_job(tool, done, documents, is_broken=is_broken):
        sys.exit(f"{tool.package} gave the wrong answer (exit {done.exit_code}):\n{done.output[-2000:]}")
    return done


def write(tool: Tool, documents: list[peer_data.Document], project: Path, *, is_broken: bool) -> None:
    if is_broken and tool is not DISCO:
        *tests, last = documents[-1].items
        broken = replace(last, parent=replace(last, uid=NOWHERE))
        documents = [*documents[:-1], replace(documents[-1], items=[*tests, broken])]
    tool.write(documents, project)
    if is_broken and tool is DISCO:
        spec = max(project.glob("requirements/Bench/specs/*.md"))
        spec.write_text(re.sub(r"\| AC-\d+(, .*\n)\Z", r"| AC-999\1", spec.read_text()))
    subprocess.run(["git", "init", "--quiet"], cwd=project, check=True)


def did_its_job(tool: Tool, done: Run, documents: list[peer_data.Document], *, is_broken: bool) -> bool:
    if tool is not DISCO:
        return done.exit_code != 0 and NOWHERE in done.output if is_broken else done.exit_code == 0
    if not done.output.startswith("{"):
        return False
    specs = json.loads(done.output)["specs"]
    broken = [
        (spec["key"], finding["item"])
        for spec in specs
        for check in spec["checks"]
        for finding in check["findings"]
        if check["id"] == "ac-test-links" and "does not exist" in finding["message"]
    ]
    planted = (specs[-1]["key"], f"TB-{len(documents[-1].items)}")
    return [len(spec["checks"]) for spec in specs] == [CHECKS] * (len(documents) // 3) and broken == [planted]


def report(runs: dict[Tool, list[Run]], versions: dict[Tool, str], items: int) -> int:
    seconds = {tool: median(run.cpu_seconds for run in done) for tool, done in runs.items()}
    megabytes = {tool: max(run.megabytes for run in done) for tool, done in runs.items()}
    print(f"{items:,} items, Python {platform.python_version()}, {os.cpu_count()} cores\n")
    print("| Tool | CPU seconds, median (range) | Peak memory, MB |\n|---|---|---|")
    for tool, done in runs.items():
        each = sorted(run.cpu_seconds for run in done)
        spread = f"{seconds[tool]:.1f} ({each[0]:.1f}–{each[-1]:.1f})"
        print(f"| {tool.package} {versions[tool]} | {spread} | {megabytes[tool]:.0f} |")
    share = seconds[DISCO] / min(seconds[tool] for tool in PEERS)
    is_met = share <= LARGEST_SHARE and megabytes[DISCO] < MOST_MEGABYTES
    print(
        f"\nDisco takes {share:.0%} of the fastest peer's CPU time: target {'met' if is_met else 'missed'}."
    )
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())

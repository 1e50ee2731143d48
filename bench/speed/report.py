"""The figures as Markdown, and the targets that they are held to."""

import os
import platform
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

import psutil

from bench.speed.results import Figure, Results
from bench.speed.tools import DISCO, PEERS

TARGET_SIZE = 9000
LARGE_SIZE = 90_000
# Of the fastest peer's figure.
LARGEST_SHARES = {
    Figure.CHECK: 1 / 3,
    Figure.HTML: 1 / 10,
    Figure.DOCUMENT_FIRST: 1 / 5,
    Figure.MATRIX_FIRST: 1 / 5,
}
CEILINGS = {Figure.IMPORT: 15, Figure.CHECK_MEMORY: 300, Figure.HTML_MEMORY: 300}
MOST_GROWTH = 12


@dataclass(frozen=True)
class Target:
    what: str
    limit: str
    measured: str
    is_met: bool


def targets(results: Results) -> Iterator[Target]:
    """Those whose figures were taken."""
    for figure in Figure:
        if (own := results.get(figure, DISCO.package, TARGET_SIZE)) is None:
            continue
        what = f"{figure.label}, {figure.unit}"
        if ceiling := CEILINGS.get(figure):
            yield Target(what, f"under {ceiling}", _number(own), own < ceiling)
        peers = [(value, p.name) for p in PEERS if (value := results.get(figure, p.package, TARGET_SIZE))]
        if (share := LARGEST_SHARES.get(figure)) and peers:
            best, name = min(peers)
            yield Target(what, f"{share:.0%} of {name}'s", f"{own / best:.1%}", own <= best * share)
    if grown := {
        figure: times for figure in Figure if figure.is_time and (times := _growth(results, figure))
    }:
        worst = max(grown, key=grown.__getitem__)
        what = f"Each time, from {TARGET_SIZE:,} to {LARGE_SIZE:,} items"
        measured = f"at most {grown[worst]:.1f} times ({worst.label}, {worst.unit})"
        yield Target(what, f"{MOST_GROWTH} times", measured, grown[worst] <= MOST_GROWTH)


def _growth(results: Results, figure: Figure) -> float | None:
    small, large = (results.get(figure, DISCO.package, items) for items in (TARGET_SIZE, LARGE_SIZE))
    return large / small if small and large else None


def markdown(results: Results) -> str:
    held = [[t.what, t.limit, t.measured, "met" if t.is_met else "**missed**"] for t in targets(results)]
    heads = [f"Target at {TARGET_SIZE:,} items", "Limit", "Measured", "Result"]
    sizes = [f"{items:,}" for items in results.sizes]
    parts = [
        _setting(results),
        _table(heads, held) if held else "These figures decide no target.",
        _table(["Measure", "Tool", *sizes], list(_figures(results))),
    ]
    return "\n\n".join(parts)


def _figures(results: Results) -> Iterator[list[str]]:
    for figure in Figure:
        label = f"{figure.label}, {figure.unit}"
        for tool in (DISCO, *PEERS):
            values = [results.get(figure, tool.package, items) for items in results.sizes]
            if any(values):
                yield [label, tool.name, *(_number(value) if value else "" for value in values)]
                label = ""


def _setting(results: Results) -> str:
    tools = ", ".join(
        f"{t.name} {results.versions[t.package]}" for t in (DISCO, *PEERS) if t.package in results.versions
    )
    memory = psutil.virtual_memory().total / 1e9
    machine = f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB"
    return (
        f"{tools}; Python {platform.python_version()}; {machine}.\n"
        f"The figures come from {'one run' if results.is_one_run else 'several runs'} of the command, "
        f"under a median load average of {median(results.loads or [0]):.1f}."
    )


def _table(heads: list[str], rows: list[list[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in (heads, *rows))
    return "\n".join([head, "|---" * len(heads) + "|", *body])


def _number(value: float) -> str:
    return f"{value:,.{3 if value < 1 else 1 if value < 100 else 0}f}"

"""Where each test row of a spec stands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db import models

from disco.common.text import counted, first_few
from disco.items.graph import Graph, Node, once_per_graph
from specs.contents import parts, revision_of
from specs.releases import this_release

ROW_KINDS = ("test_row", "failure_test")
# One item a spec holds the latest result of each row, so that rules and documents need no database.
RESULTS_KIND = "results"
SHORT_COMMIT = 7
UPLOADS_NAMED = 5


class Outcome(models.TextChoices):
    PASSED = "passed", "Passing"
    FAILED = "failed", "Failing"
    SKIPPED = "skipped"
    NONE = "none", "No result"
    OUTDATED = "outdated", "Ran on an earlier revision"


TONES = {
    Outcome.PASSED: "good",
    Outcome.FAILED: "bad",
    Outcome.SKIPPED: "warn",
    Outcome.OUTDATED: "warn",
    Outcome.NONE: "",
}


class Cause(models.TextChoices):
    """Why a whole test file failed. Only the first is a right way to fail first."""

    MISSING = "missing", "the code is not written yet"
    SYNTAX = "syntax", "the test file has a syntax error"
    OTHER = "other", "the test file does not load"
    CRASH = "crash", "the run failed before or after its tests"


@dataclass(frozen=True)
class RowResult:
    row: Node
    outcome: Outcome = Outcome.NONE
    commit: str = ""
    # It was seen to fail, for a right reason, before it passed.
    failed_first: bool = False
    cause: Cause | None = None
    tests: int = 0
    # Who recorded the evidence, on a row that no test runs.
    by: str = ""
    # The platforms that it has yet to run on, having passed on the others.
    awaited: Sequence[str] = ()
    # Why a result from before the row's latest upload still decides.
    outlasts: str = ""

    @property
    def tone(self) -> str:
        return TONES[self.outcome]

    @property
    def detail(self) -> str:
        """What the outcome rests on, in a few words."""
        if self.outlasts and self.outcome is not Outcome.OUTDATED:
            return f"at {self.commit[:SHORT_COMMIT]}: {self.outlasts}"
        if self.cause and self.outcome is Outcome.FAILED:
            return f"at {self.commit[:SHORT_COMMIT]}: {self.cause.label}"
        if self.awaited:
            return f"at {self.commit[:SHORT_COMMIT]}: not run on {', '.join(self.awaited)} yet"
        if self.commit:
            return f"{f'{self.tests} tests ' * (self.tests > 1)}at {self.commit[:SHORT_COMMIT]}"
        return f"recorded by {self.by}" if self.by else ""


@once_per_graph
def results_by_row(graph: Graph) -> Mapping[int, RowResult]:
    """The result of every test row of this release, by the row's id."""
    return {found.row.id: found for spec in graph.of("spec") for found in results_of(graph, spec)}


def results_of(graph: Graph, spec: Node) -> list[RowResult]:
    held = next(iter(graph.children(spec, RESULTS_KIND)), None)
    stored = (held and held.get("rows")) or {}
    revision = revision_of(graph, spec) if stored else ""
    results = []
    for row in parts(this_release(graph), spec, *ROW_KINDS):
        if found := stored.get(str(row.id)):
            outcome = Outcome(found["status"]) if found["revision"] == revision else Outcome.OUTDATED
            cause = Cause(found["cause"]) if found.get("cause") else None
            result = RowResult(
                row,
                outcome,
                found["commit"],
                found["failed_first"],
                cause,
                found.get("tests", 0),
                found.get("by", ""),
            )
            # Both name platforms, which are the spec's words.
            placed = {name: found[name] for name in ("awaited", "outlasts") if found.get(name)}
            results.append(replace(result, **placed) if placed and not row.withheld else result)
        else:
            results.append(RowResult(row))
    return results


def uncounted_failures(graph: Graph, spec: Node) -> list[str]:
    """Sentences on the failures and later runs that no row shows, to stand beside every total."""
    if not (found := _uncounted(graph, spec)):
        return []
    sentences = []
    if count := found["unmatched"]:
        tests = counted(count, "failing test matches", "failing tests match")
        sentences.append(f"{tests} no row ({_uploads(found['unmatched_in'])}).")
    if later := found["passed_over"]:
        sentences.append(f"Another commit was tested since, and no test of it has a row ({_uploads(later)}).")
    if found["withdrawn"]:
        sentences.append(f"Withdrawn, and so not counted: {_uploads(found['withdrawn'])}, with failures.")
    return sentences


def uploads_without_its_tests(graph: Graph, spec: Node) -> list[int]:
    """The numbers of those for the latest commit, if none of their tests has a row."""
    return _uncounted(graph, spec).get("passed_over", [])


def _uncounted(graph: Graph, spec: Node) -> dict[str, Any]:
    held = next(iter(graph.children(spec, RESULTS_KIND)), None)
    found = (held and held.get("uncounted")) or {}
    return found if found and found["revision"] == revision_of(graph, spec) else {}


def _uploads(numbers: Sequence[int]) -> str:
    return f"upload{'s' * (len(numbers) > 1)} {first_few([*map(str, numbers)], UPLOADS_NAMED)}"


def passing_of(graph: Graph, spec: Node, results: Mapping[int, RowResult]) -> tuple[int, int]:
    """How many of the spec's rows pass, and how many there are."""
    rows = parts(this_release(graph), spec, *ROW_KINDS)
    return sum(results[row.id].outcome is Outcome.PASSED for row in rows), len(rows)

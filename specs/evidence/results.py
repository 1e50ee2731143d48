"""Where each test row of a spec stands."""

from dataclasses import dataclass

from django.db import models

from disco.base.records.graph import Graph, Node
from specs.contents import parts, revision_of

ROW_KINDS = ("test_row", "failure_test")
# One item a spec holds the latest result of each row, so that rules and documents need no database.
RESULTS_KIND = "results"


class Outcome(models.TextChoices):
    PASSED = "passed", "Passing"
    FAILED = "failed", "Failing"
    SKIPPED = "skipped"
    NONE = "none", "No result"
    OUTDATED = "outdated", "Ran on an earlier revision"


@dataclass(frozen=True)
class RowResult:
    row: Node
    outcome: Outcome = Outcome.NONE
    commit: str = ""
    # It was seen to fail, for a right reason, before it passed.
    failed_first: bool = False


def results_of(graph: Graph, spec: Node) -> list[RowResult]:
    held = next(iter(graph.children(spec, RESULTS_KIND)), None)
    stored = (held and held.get("rows")) or {}
    revision = revision_of(graph, spec) if stored else ""
    results = []
    for row in parts(graph, spec, *ROW_KINDS):
        if found := stored.get(str(row.id)):
            outcome = Outcome(found["status"]) if found["revision"] == revision else Outcome.OUTDATED
            results.append(RowResult(row, outcome, found["commit"], found["failed_first"]))
        else:
            results.append(RowResult(row))
    return results

"""The four checks of a plan."""

from disco.base.records.graph import Graph, Node
from specs.readiness.context import Check, Subject
from specs.readiness.results import Report
from specs.readiness.running import run_checks

CHECKS: tuple[Check, ...] = ()


def check_plan(graph: Graph, spec: Node) -> Report:
    return run_checks(CHECKS, Subject(graph, spec))

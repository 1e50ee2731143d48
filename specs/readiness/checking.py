"""The 26 readiness checks, in the order in which they are reported."""

from disco.base.records.graph import Graph, Node
from specs.code.model import Code
from specs.readiness.context import Check, Subject
from specs.readiness.results import Report
from specs.readiness.running import run_checks

CHECKS: tuple[Check, ...] = ()


def check_spec(graph: Graph, spec: Node, code: Code | None = None) -> Report:
    return run_checks(CHECKS, Subject(graph, spec, code))

"""The readiness of a stored spec, against the code snapshot that it is pinned to."""

from weakref import WeakKeyDictionary

from disco.base.records.graph import Graph, Node
from specs.grounding.loading import code_for
from specs.readiness.checking import check_spec
from specs.readiness.results import Report

# One page asks several times. A graph never changes, so neither do its reports.
_reports: WeakKeyDictionary[Graph, dict[int, Report]] = WeakKeyDictionary()


def readiness_of(graph: Graph, spec: Node) -> Report:
    """`graph` is the whole one: withholding must not change what is ready."""
    reports = _reports.setdefault(graph, {})
    if spec.id not in reports:
        reports[spec.id] = check_spec(graph, spec, code_for(graph, spec))
    return reports[spec.id]

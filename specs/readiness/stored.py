"""The readiness of a stored spec, against the code snapshot that it is pinned to."""

from disco.base.records.graph import Graph, Node, once_per_graph
from specs.grounding.loading import code_for
from specs.readiness.checking import check_spec
from specs.readiness.results import Report

_checked = once_per_graph(check_spec)


def readiness_of(graph: Graph, spec: Node) -> Report:
    """`graph` is the whole one: withholding must not change what is ready."""
    return _checked(graph, spec, code_for(graph, spec))

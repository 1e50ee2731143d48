from disco.base.records.graph import Graph, Node
from specs.code.model import Code


def code_for(graph: Graph, spec: Node) -> Code | None:
    """The snapshot that the spec is pinned to."""
    return None

"""Makes the graph that a reading would give a new feature, so that it can be checked with no database."""

from disco.hooks import item_kinds
from disco.importers.destination import Target
from disco.importers.reading import Reading
from disco.importers.report import expected_keys
from disco.items.graph import Edge, Graph, Node
from disco.items.state import Origin, Provenance


def graph_of(reading: Reading) -> Graph:
    """Each node's `file` is its path in the folder that was read, or else empty."""
    keys = expected_keys(Target().plan(reading))
    ids = {found: number for number, found in enumerate(reading.items, 1)}
    nodes = []
    for found, number in ids.items():
        kind, key, parent = item_kinds[found.kind], keys.get(found, ""), found.parent
        file, line = reading.file_and_line(found.line)
        nodes.append(
            Node(
                id=number,
                kind=found.kind,
                key=key,
                ref=f"{keys.get(parent)}/{key}" if parent and kind.tree.scoped else key,
                values={**kind.defaults, **found.values},
                parent=ids[parent] if parent else None,
                order=number,
                provenance=Provenance(Origin.SOURCED.value, line=found.line),
                file=file,
                line=line,
            )
        )
    edges = (Edge(ids[found], name, ids[to]) for found in ids for name, to in found.links if to in ids)
    return Graph(nodes, edges)

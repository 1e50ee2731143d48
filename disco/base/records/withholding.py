"""Takes sensitive and regulated content out of a graph or a text, leaving a visible placeholder."""

from collections.abc import Iterable
from dataclasses import replace

from disco.base.records.graph import Graph, Node
from disco.base.records.kinds import item_kinds
from disco.base.records.state import Provenance

PLACEHOLDER = "[withheld]"
SHORTEST_PASSAGE = 4


def withhold(graph: Graph) -> Graph:
    passages = [node.provenance.quote for node in graph if node.is_classified]
    if not passages:
        return graph
    return graph.with_nodes(
        placeholder(node) if node.is_classified else _without_passages(graph, node, passages)
        for node in graph
    )


def placeholder(node: Node) -> Node:
    # What places the item on its page stays; it says nothing of the content.
    placing = {name: node.get(name) for name in item_kinds[node.kind].placing}
    return replace(
        node,
        values={**placing, "title": f"Withheld ({node.classification})", "text": ""},
        provenance=Provenance(origin=node.provenance.origin),
        marks=tuple(replace(mark, reason="") for mark in node.marks),
        comments=0,
        suggestions=0,
        withheld=True,
    )


def mask(text: str, passages: Iterable[str]) -> str:
    """Line by line, so that a passage is still covered where the lines around it have changed."""
    lines = {line.strip() for passage in passages for line in passage.splitlines()}
    for line in sorted(lines, key=len, reverse=True):
        if len(line) >= SHORTEST_PASSAGE:
            text = text.replace(line, PLACEHOLDER)
    return text


def _without_passages(graph: Graph, node: Node, passages: list[str]) -> Node:
    quote, source = node.provenance.quote, graph.get(node.provenance.source)
    if not quote:
        return node
    is_covered = (source and source.is_classified) or any(quote in passage for passage in passages)
    masked = PLACEHOLDER if is_covered else mask(quote, passages)
    return replace(node, provenance=replace(node.provenance, quote=masked))

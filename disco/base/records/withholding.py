"""Takes sensitive and regulated content out of a graph or a text, leaving a visible placeholder."""

from collections.abc import Iterable
from dataclasses import replace

from disco.base.records.graph import Graph, Node, once_per_graph
from disco.base.records.kinds import item_kinds
from disco.base.records.state import Provenance

PLACEHOLDER = "[withheld]"
SHORTEST_PASSAGE = 4


def withhold(graph: Graph, *, passages: Iterable[str] = (), sources: Iterable[int] = ()) -> Graph:
    """`passages` and `sources` add the classified ones that the graph lacks, such as archived ones."""
    return _withheld(graph, frozenset(passages), frozenset(sources)) or graph


@once_per_graph
def _withheld(graph: Graph, passages: frozenset[str], sources: frozenset[int]) -> Graph | None:
    """None if there is nothing to withhold: a graph that held itself would wait for the garbage collector."""
    classified = [node for node in graph if node.is_classified]
    quotes = {*passages, *(node.provenance.quote for node in classified)}
    closed = {*sources, *(node.id for node in classified)}
    if not quotes and not closed:
        return None
    # No text holds a null character, so no quote can match across two passages.
    joined, lines = "\0".join(quotes), _lines_of(quotes)

    def without_passages(node: Node) -> Node:
        if not (quote := node.provenance.quote):
            return node
        is_covered = node.provenance.source in closed or quote in joined
        masked = PLACEHOLDER if is_covered else _without(quote, lines)
        return replace(node, provenance=replace(node.provenance, quote=masked))

    return graph.with_nodes(
        placeholder(node) if node.is_classified else without_passages(node) for node in graph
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
    return _without(text, _lines_of(passages))


def _lines_of(passages: Iterable[str]) -> list[str]:
    """Line by line, so that a passage is still covered where the lines around it have changed."""
    lines = {line.strip() for passage in passages for line in passage.splitlines()}
    return sorted((line for line in lines if len(line) >= SHORTEST_PASSAGE), key=len, reverse=True)


def _without(text: str, lines: list[str]) -> str:
    for line in lines:
        if line in text:
            text = text.replace(line, PLACEHOLDER)
    return text

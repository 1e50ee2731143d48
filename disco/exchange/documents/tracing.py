"""Follows each requirement up to its intents and decisions, and down to its criteria and tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from disco.base.records.graph import Graph, Node
from disco.base.records.vocabulary import CITES, COVERS, MENTIONS, SERVES
from specs.coverage import covering


@dataclass(frozen=True)
class Trace:
    """One line of the matrix. What is missing from it is a gap."""

    requirement: Node | None = None
    criterion: Node | None = None
    tests: Sequence[Node] = ()
    intents: Sequence[Node] = ()
    decisions: Sequence[Node] = ()


def traces(graph: Graph, spec: Node) -> Iterator[Trace]:
    """Every requirement, criterion and test row of the spec is on at least one line."""
    spec_intents = _intents_served(graph, spec)
    for requirement in graph.children(spec, "requirement"):
        intents = _intents_served(graph, requirement) or spec_intents
        decisions = [node for node in graph.targets(requirement, CITES, MENTIONS) if node.kind == "decision"]
        criteria = covering(graph, requirement, "criterion")
        listed: set[Node] = set()
        for criterion in criteria:
            tests = covering(graph, criterion, "test_row")
            listed.update(tests)
            yield Trace(requirement, criterion, tests, intents, decisions)
        direct = [test for test in covering(graph, requirement, "test_row") if test not in listed]
        if direct or not criteria:
            yield Trace(requirement, None, direct, intents, decisions)
    for criterion in graph.children(spec, "criterion"):
        if not graph.targets(criterion, COVERS):
            yield Trace(criterion=criterion, tests=covering(graph, criterion, "test_row"))
    for test in graph.children(spec, "test_row"):
        if not graph.targets(test, COVERS):
            yield Trace(tests=[test])


def _intents_served(graph: Graph, start: Node) -> list[Node]:
    """The nearest intents, through whatever levels of the trace chain lie between."""
    intents: list[Node] = []
    seen, frontier = {start}, [start]
    while frontier:
        for node in graph.targets(frontier.pop(), SERVES):
            if node not in seen:
                seen.add(node)
                (intents if node.kind == "intent" else frontier).append(node)
    return intents

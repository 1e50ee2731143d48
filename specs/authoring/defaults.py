"""Defaults that follow from the rest of a spec, and common risks to offer as prompts."""

from collections.abc import Iterator
from itertools import islice

from disco.items.changes import Create, Target, Update
from disco.items.graph import Graph, Node
from disco.items.kinds import Prefill
from disco.items.models import Space
from disco.items.state import COVERS
from specs.code.citations import files_in
from specs.contents import listed, parts, uncovered
from specs.fields import is_by_hand
from specs.state_matrix import Matrix, write_conditions

BRANCHES = ("Available", "Exhausted", "Absent", "Early return")
MOST_NEW_STATES = 64
SHARED_BY_TESTS = {
    "test_row": ("test_type", "framework", "platform", "path", "parallel"),
    "failure_test": ("test_type", "path"),
}
TYPED_SETTINGS = ("framework", "platform", "path")


def covering_origin(graph: Graph, origin: Node | None) -> Prefill:
    return Prefill(links={COVERS: [origin.id]} if origin else {})


def prefill_test_row(graph: Graph, origin: Node | None) -> Prefill:
    return _prefill_test("test_row", graph, origin)


def prefill_failure_test(graph: Graph, origin: Node | None) -> Prefill:
    return _prefill_test("failure_test", graph, origin)


def row_for_new_criterion(graph: Graph, new: Create) -> list[Create]:
    return [_test_for_new("test_row", graph, new)]


def test_for_new_edge_case(graph: Graph, new: Create) -> list[Create]:
    return [_test_for_new("failure_test", graph, new)]


def rows_for_first_test_file(graph: Graph, new: Create) -> list[Update]:
    """Criteria are written before the tests, so their rows have waited for a file."""
    assert isinstance(new.parent, int)
    spec, paths = graph[new.parent], files_in(new.values.get("title"))
    if len(paths) != 1 or graph.children(spec, "test_code"):
        return []
    rows = parts(graph, spec, *SHARED_BY_TESTS)
    waiting = (row for row in rows if not (row.get("path") or row.withheld or is_by_hand(row)))
    return [Update(row.id, values={"path": paths[0]}, defaults_from=[new]) for row in waiting]


def missing_tests(space: Space, graph: Graph, spec: Node) -> Iterator[Create]:
    for kind, covered in (("test_row", "criterion"), ("failure_test", "edge_case")):
        usual = _usual(kind, graph, spec)
        for node in uncovered(graph, spec, covered, by=kind):
            if not node.withheld:
                test = _test(space, kind, spec, usual, node.text, node.id)
                # Copying a model's words does not make them a person's.
                test.assumed = f"Copied from {node.key}" if node.is_assumed else ""
                yield test


def missing_states(space: Space, graph: Graph, spec: Node) -> Iterator[Create]:
    rows = graph.children(spec, "state_row")
    # The names and values of the conditions come from these rows.
    originals = [row.id for row in rows]
    for conditions in islice(Matrix(rows).missing(), MOST_NEW_STATES):
        values = {"conditions": write_conditions(conditions)}
        yield Create(space, "state_row", values, spec.id, copied_from=originals)


def missing_branches(space: Space, graph: Graph, spec: Node) -> Iterator[Create]:
    for name in unnamed_branches(graph, spec):
        yield Create(space, "branch", {"title": name}, spec.id)


def unnamed_branches(graph: Graph, spec: Node) -> list[str]:
    titles = [node.title.casefold().replace("-", " ") for node in graph.children(spec, "branch")]
    return [name for name in BRANCHES if not any(title.startswith(name.casefold()) for title in titles)]


def _prefill_test(kind: str, graph: Graph, origin: Node | None) -> Prefill:
    if origin is None or (spec := graph.get(origin.parent)) is None:
        return covering_origin(graph, origin)
    usual = _usual(kind, graph, spec)
    values = {**usual.values, "text": origin.text}
    return Prefill(values, {COVERS: [origin.id]}, [origin.id], usual.defaults_from)


def _test_for_new(kind: str, graph: Graph, new: Create) -> Create:
    assert isinstance(new.parent, int)
    spec = graph[new.parent]
    return _test(new.space, kind, spec, _usual(kind, graph, spec), new.values["text"], new)


def _test(space: Space, kind: str, spec: Node, usual: Prefill, text: str, covers: Target) -> Create:
    test = Create(space, kind, {**usual.values, "text": text}, spec.id, {COVERS: [covers]})
    test.copied_from, test.defaults_from = [covers], list(usual.defaults_from.values())
    return test


def _usual(kind: str, graph: Graph, spec: Node) -> Prefill:
    """Where and how the spec's last test runs, which is the best guess for the next."""
    earlier = [*graph.children(spec, "test_row"), *graph.children(spec, kind)]
    earlier = [node for node in earlier if node.get("path") and not node.is_classified]
    first = {"platform": next(iter(listed(spec.get("platforms"))), ""), "parallel": "no"}
    taken = {name: earlier[-1].get(name) for name in SHARED_BY_TESTS[kind]} if earlier else {}
    # The first test with a setting is the one in which somebody typed it.
    typed_in = {
        name: next(node.id for node in earlier if node.get(name) == value)
        for name, value in taken.items()
        if value and value != first.get(name) and name in TYPED_SETTINGS
    }
    files = [node for node in graph.children(spec, "test_code") if not node.is_classified]
    if not earlier and len(files) == 1 and len(paths := files_in(files[0].title)) == 1:
        taken["path"], typed_in["path"] = paths[0], files[0].id
    values = {name: taken.get(name) or first.get(name, "") for name in SHARED_BY_TESTS[kind]}
    return Prefill(values, defaults_from=typed_in)


UNIVERSAL_RISKS = {
    "Data loss": "What is left if it stops halfway through a write?",
    "Slowness": "Does it add work where people are already waiting?",
    "Wide impact": "How much else uses the code that it touches?",
    "Untested breakage": "What could it break that no test would notice?",
    "Store or platform review": "Does a third party have to approve it?",
    "Failure in front of a customer": "Can it fail while someone is in the middle of a task?",
    "No way back": "Can it be switched off without a new release?",
}


def risks_to_consider(graph: Graph, spec: Node) -> dict[str, str]:
    named = {node.title for node in graph.children(spec, "spec_risk")}
    return {name: question for name, question in UNIVERSAL_RISKS.items() if name not in named}

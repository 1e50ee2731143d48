"""What each of a spec's sign-offs freezes."""

from collections.abc import Sequence

from disco.documents.kinds import PASSAGE
from disco.documents.signing import Outlines, freeze_with_documents, signed_blocks
from disco.items.graph import Graph, Node
from disco.items.state import COVERS, SHOWS
from disco.signoff.kinds import Frozen, freeze
from specs.contents import CODE_KIND, ENDORSEMENT_KINDS, INTENT_KINDS, content_of, parts
from specs.evidence.results import RowResult, results_of, uncounted_failures


def intent(graph: Graph, spec: Node) -> Frozen:
    return _with_document(graph, spec, [spec, *parts(graph, spec, *INTENT_KINDS)])


def grounded(graph: Graph, spec: Node) -> Frozen:
    return _with_document(graph, spec, [*content_of(graph, spec), *parts(graph, spec, CODE_KIND)])


def attested(graph: Graph, spec: Node) -> Frozen:
    items = [*content_of(graph, spec), *parts(graph, spec, CODE_KIND, *ENDORSEMENT_KINDS)]
    return _with_document(graph, spec, items)


def _with_document(graph: Graph, spec: Node, items: Sequence[Node]) -> Frozen:
    """Freezes the items with the spec's prose, and with the passages that show them in either document."""
    covered = set(items)
    in_the_feature = [
        passage
        for item in items
        for passage in graph.sources(item, SHOWS)
        if passage.kind == PASSAGE.name and passage.get("slots")
    ]

    def pick(outlines: Outlines) -> list[Node | None]:
        own = signed_blocks(outlines(spec.id).entries, covered.__contains__)
        return [*items, *(entry.passage for entry in own), *in_the_feature]

    return freeze_with_documents(graph, pick)


def plan(graph: Graph, spec: Node) -> Frozen:
    """Freezes the tasks with what they cover, so that none can be pointed elsewhere after approval."""
    tasks = parts(graph, spec, "task")
    covered = (f"{task.key} covers {node.ref}." for task in tasks for node in graph.targets(task, COVERS))
    return freeze(graph, tasks, covered)


def results(graph: Graph, spec: Node) -> Frozen:
    """Has no passages, as no test runs on prose. The reviews that Done comes after cover those."""
    facts = [*map(_result_line, results_of(graph, spec)), *uncounted_failures(graph, spec)]
    return freeze(graph, content_of(graph, spec), facts)


def _result_line(result: RowResult) -> str:
    commit = f" at {result.commit}" if result.commit else ""
    return (
        f"{result.row.key}: {result.outcome.label.lower()}{commit}{', failed first' * result.failed_first}."
    )

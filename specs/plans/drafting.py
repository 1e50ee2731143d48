"""A first plan, by rule: the tests, then each requirement in turn."""

from collections.abc import Iterator

from disco.base.records.changes import Create
from disco.base.records.graph import Graph, Node
from disco.base.records.models import Space
from disco.base.records.vocabulary import AFTER, COVERS, strictest
from specs.code.citations import citations_of
from specs.contents import parts
from specs.coverage import uncovered
from specs.evidence.results import ROW_KINDS


def draft_tasks(space: Space, graph: Graph, spec: Node) -> Iterator[Create]:
    """Only for what no task covers yet. They run one after another, which is never wrong."""
    files: dict[str, list[Node]] = {}
    if not graph.children(spec, "task"):
        for row in parts(graph, spec, *ROW_KINDS):
            files.setdefault(row.get("path"), []).append(row)
    files.pop("", None)
    drafts = [("Write the failing tests", path, rows) for path, rows in files.items()]
    home = _likely_files(graph, spec)
    drafts += [
        (f"Build {node.key}", home, [node]) for node in uncovered(graph, spec, "requirement", by="task")
    ]
    last: Create | int | None = next((task.id for task in reversed(graph.children(spec, "task"))), None)
    for text, path, covered in drafts:
        links = {COVERS: [node.id for node in covered], AFTER: [last] if last else []}
        task = Create(space, "task", {"text": text, "path": path}, spec.id, links)  # type: ignore[arg-type]
        if (naming := files.get(path)) and all(row.is_classified for row in naming):
            # No other row tells of this file.
            task.classification = strictest(row.classification for row in naming)
        yield (last := task)


def _likely_files(graph: Graph, spec: Node) -> str:
    """The contracts' new modules, or else the first file of the codebase context."""
    contracts = [node for node in graph.children(spec, "contract") if not node.is_classified]
    modules = [found.path for node in contracts for found in citations_of(node) if found.may_be_new]
    context = [node.get("path") for node in graph.children(spec, "code_ref") if not node.is_classified]
    return ", ".join(dict.fromkeys(modules or [path for path in context if path][:1]))

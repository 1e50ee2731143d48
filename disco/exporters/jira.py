"""The backlog and the plan as CSV for Jira's importer, which wants each parent above its children."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from disco.exporters.base import Exporter, ExportRequest, Group
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.items import provenance
from disco.exporters.spreadsheets import status, words
from disco.importers.tables.csv_files import write_csv
from disco.importers.tables.grid import Heading, Sheet, cut, tidy
from disco.items.graph import Graph, Node
from disco.items.state import AFTER, COVERS, SERVES, Standing
from discovery.fields import Priority
from specs.releases import this_release

COLUMNS = ("Issue ID", "Issue Type", "Summary", "Description", "Priority", "Parent", "Labels")
PRIORITIES = {
    Priority.MUST: "High",
    Priority.SHOULD: "Medium",
    Priority.COULD: "Low",
    Priority.WONT: "Lowest",
}
LONGEST_SUMMARY = 255


class BacklogExporter(Exporter):
    name = "backlog"
    label = "Backlog for Jira"
    description = "For Jira’s CSV importer: an epic, with a story for each entry."
    icon = "list-ordered"
    group = Group.TABLES
    suffixes = ("csv",)

    def render(self, export: ExportRequest) -> bytes:
        return _backlog(export.load_edition())


class PlanExporter(Exporter):
    name = "plan"
    label = "Plan for Jira"
    description = "For Jira’s CSV importer: an epic for each spec, with its tasks."
    icon = "list-checks"
    group = Group.TABLES
    suffixes = ("csv",)

    def render(self, export: ExportRequest) -> bytes:
        return _plan(export.load_edition())


@dataclass(eq=False)
class Issue:
    type: str
    summary: str
    paragraphs: list[str] = field(default_factory=list)
    node: Node | None = None
    parent: "Issue | None" = None


def _backlog(edition: Edition) -> bytes:
    """Writes an epic with its stories. In a signed edition those are specs, as no backlog is signed."""
    graph = this_release(edition.graph)
    epic = Issue("Epic", edition.name)
    entries, specs = _wanted(graph.of("backlog")), _wanted(graph.of("spec"))
    issues, listed = [epic], set()
    for entry in entries:
        own = [spec for spec in _wanted(graph.sources(entry, SERVES)) if spec.kind == "spec"]
        listed.update(own)
        details = [text for spec in own for text in (f"{spec.key}: {spec.title}", *_contents(graph, spec))]
        issues.append(_issue(edition, "Story", entry, epic, details))
    issues += [
        _issue(edition, "Story", spec, epic, _contents(graph, spec)) for spec in specs if spec not in listed
    ]
    return _write(edition, issues)


def _plan(edition: Edition) -> bytes:
    graph = this_release(edition.graph)
    epics, tasks = [], []
    for spec in _wanted(graph.of("spec")):
        if planned := _wanted(graph.children(spec, "task")):
            epics.append(epic := _issue(edition, "Epic", spec, None, []))
            tasks += [_issue(edition, "Task", task, epic, _task_details(graph, task)) for task in planned]
    return _write(edition, [*epics, *tasks])


def _wanted(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if node.standing != Standing.REJECTED]


def _issue(edition: Edition, kind: str, node: Node, parent: Issue | None, details: list[str]) -> Issue:
    # Both cells start with the key, so neither needs an apostrophe, which Jira would keep.
    origin = f"{node.ref} in Disco. {status(node)}. {provenance(edition, node)}."
    return Issue(
        kind, f"{node.key} {node.title or words(node)}", [origin, words(node), *details], node, parent
    )


def _listed(label: str, nodes: list[Node]) -> str:
    lines = [f"* {node.key}: {words(node)}{' (Assumed)' * node.is_assumed}" for node in _wanted(nodes)]
    return "\n".join([f"{label}:", *lines]) if lines else ""


def _contents(graph: Graph, spec: Node) -> list[str]:
    parts = (
        ("Requirements", "requirement"),
        ("Business rules", "rule"),
        ("Acceptance criteria", "criterion"),
    )
    return [_listed(label, graph.children(spec, kind)) for label, kind in parts]


def _task_details(graph: Graph, task: Node) -> list[str]:
    return [
        f"Files: {task.get('path')}" if task.get("path") else "",
        "Can be done beside other tasks." if task.get("parallel") else "",
        _listed("Covers", graph.targets(task, COVERS)),
    ]


def _write(edition: Edition, issues: list[Issue]) -> bytes:
    numbers = {issue: str(number) for number, issue in enumerate(issues, 1)}
    by_node = {issue.node: numbers[issue] for issue in issues}
    blocked = [
        [by_node[later] for later in edition.graph.sources(issue.node, AFTER) if later in by_node]
        if issue.node
        else []
        for issue in issues
    ]
    # A field with several values takes a column for each.
    width = max(map(len, blocked), default=0)
    rows = []
    for issue, later in zip(issues, blocked, strict=True):
        summary = " ".join(issue.summary.split())
        rows.append(
            [
                numbers[issue],
                issue.type,
                summary if len(summary) <= LONGEST_SUMMARY else summary[: LONGEST_SUMMARY - 1] + "…",
                cut(tidy("\n\n".join(filter(None, issue.paragraphs)))),
                PRIORITIES.get(issue.node.get_if_any("priority"), "") if issue.node else "",
                numbers[issue.parent] if issue.parent else "",
                edition.slug,
                *later,
                *[""] * (width - len(later)),
            ]
        )
    headings = [Heading(label) for label in (*COLUMNS, *["Blocks"] * width)]
    return write_csv(Sheet("", headings, rows), for_excel=False)

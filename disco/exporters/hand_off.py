"""The hand-off, for a developer or a coding agent: one spec as it was signed, and what it relies on."""

import json
from collections.abc import Iterator

from disco.common.errors import Refused
from disco.documents.layout import escaped
from disco.exporters.base import ExportRequest, spec_named
from disco.exporters.documents.text import DocumentText
from disco.exporters.folder import FolderExporter, at_revisions, only
from disco.folder.syntax.tables import as_table
from disco.folder.syntax.text import as_cell
from disco.folder.writer import exportable, write_folder
from disco.items.graph import Graph, Node
from disco.items.withholding import withhold
from disco.signoff.export import signed_tip
from disco.signoff.loading import load_signed_graph, load_signoffs
from disco.signoff.status import Signoff, Signoffs
from specs.generation_brief import test_generation_brief
from specs.progress import SpecState

BRIEF, SIGN_OFFS, RECEIPT = "TEST-GENERATION-BRIEF.md", "SIGN-OFFS.md", "receipt.json"
DOCUMENT = "DOCUMENT.md"
# A spec uses these by name, with no link.
ALWAYS_NEEDED = ("persona", "term", "scope", "principle", "context")


class HandOffExporter(FolderExporter):
    name = "hand-off"
    label = "Hand-off"
    group = None
    takes_spec = needs_spec = True
    # It is always of the signed revisions.
    has_signed_edition = False

    def check(self, export: ExportRequest) -> None:
        _ready_spec(export, load_signoffs(export.space))

    def files(self, export: ExportRequest) -> dict[str, str]:
        space = export.space
        signoffs = load_signoffs(space)
        state = _ready_spec(export, signoffs)
        spec, has_plan = state.spec, state.has_approved_plan
        signed = at_revisions(space, signoffs, load_signed_graph(space, signoffs))
        graph = exportable(signoffs, signed)
        graph = only(graph, _needed(graph, graph[spec.id], with_plan=has_plan))
        graph = graph if export.includes_classified else withhold(graph)
        files = write_folder(graph)
        standing = [each for each in (*signoffs.ladder, *state.ladder) if each.stands and each.passed]
        brief = test_generation_brief(graph, graph[spec.id], has_approved_plan=has_plan)
        shown = signed if export.includes_classified else withhold(signed)
        text = DocumentText(shown, shown[spec.id]).markdown(with_keys=True)
        return {
            BRIEF: brief + _guide(graph, spec, files),
            DOCUMENT: f"# {spec.key}: {escaped(shown[spec.id].title)}\n\n{text}",
            SIGN_OFFS: _sign_offs(spec, standing),
            RECEIPT: json.dumps(signed_tip(space, signoffs.ledger), indent=2, ensure_ascii=False) + "\n",
            **files,
        }

    def name_in_log(self, export: ExportRequest) -> str:
        return f"the hand-off of {_ready_spec(export, load_signoffs(export.space)).spec.key}"


def _ready_spec(export: ExportRequest, signoffs: Signoffs) -> SpecState:
    """Finds the spec, and refuses one that cannot be handed off."""
    spec = spec_named(export.space, signoffs.graph, export.spec)
    state = SpecState(signoffs, spec)
    if gaps := state.hand_off_gaps:
        raise Refused(f"{spec.key} cannot be handed off yet. {' '.join(gap.message for gap in gaps[:3])}")
    return state


def _needed(graph: Graph, spec: Node, *, with_plan: bool) -> set[Node]:
    """Returns the spec, and all that it leads to. Other specs and their parts stay out."""
    needed = {node for node in graph.subtree(spec) if with_plan or node.kind != "task"}
    barred = {node for other in graph.of("spec") for node in graph.subtree(other)} - needed
    waiting = [*needed, *graph.of(*ALWAYS_NEEDED)]
    needed.update(waiting)
    while waiting:
        for reached in _next_to(graph, waiting.pop()):
            if reached not in needed and reached not in barred:
                needed.add(reached)
                waiting.append(reached)
    return needed


def _next_to(graph: Graph, node: Node) -> Iterator[Node]:
    yield from (graph[edge.target] for edge in graph.outgoing(node))
    yield from graph.children(node, "option")
    yield from graph.children(node, "fact")


def _guide(graph: Graph, spec: Node, files: dict[str, str]) -> str:
    own = [path for path in files if path.endswith((f"/specs/{spec.key}.md", f"/specs/{spec.key}/PLAN.md"))]
    lines = [
        f"- `{DOCUMENT}`: the spec's document, as its authors wrote it.",
        *(f"- `{path}`: the {'approved plan' if path.endswith('PLAN.md') else 'spec'}." for path in own),
        "- The other files under `requirements/`: the questions, decisions and principles that it relies on.",
        f"- `{SIGN_OFFS}`: who signed what.",
    ]
    if withheld := [node.ref for node in graph if node.withheld]:
        lines.append(f"- Withheld as sensitive or regulated: {', '.join(withheld)}. Ask; do not guess them.")
    return "\n".join(["", "## In this hand-off", "", *lines, ""])


def _sign_offs(spec: Node, standing: list[Signoff]) -> str:
    rows = [
        [
            signoff.label,
            each.name,
            each.seat.capitalize(),
            each.meaning,
            f"{each.at:%Y-%m-%d %H:%M %Z}",
            str(each.entry),
            asked.digest,
        ]
        for signoff in standing
        if (asked := signoff.passed)
        for each in asked.signatures
    ]
    labels = ("Sign-off", "Signed By", "As", "Meaning", "When", "Log Entry", "Content Digest")
    table = as_table(labels, ([as_cell(cell) for cell in row] for row in rows))
    how = f"export the feature's log and run `disco verify LOG.json --tip {RECEIPT}`"
    return f"# Sign-offs: {spec.key}\n\n{table}\n\nThis table is a copy. To check it, {how}.\n"

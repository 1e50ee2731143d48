"""The decision brief: what the signers of G2 decide on."""

from disco.exporters.documents import sections
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.exporter import DocumentExporter
from disco.exporters.documents.items import item_blocks, item_table, written
from disco.exporters.documents.layout import Outline
from disco.exporters.documents.model import Section
from discovery.models import Scope


def _sections(edition: Edition) -> list[Section]:
    graph = edition.graph
    alternatives = item_blocks(edition, sections.candidates(edition, chosen=False))
    constraints = Section("Constraints", sections.scope_lines(edition, Scope.Side.CONSTRAINT))
    return [
        Section("What we propose", [*sections.summary(edition), *sections.all_of(edition, "direction")]),
        Section("Background", sections.intake(edition)),
        Section("Approach", sections.chosen_candidate(edition), [Section("Other candidates", alternatives)]),
        Section("Scope", sections=[*sections.scope(edition), constraints]),
        Section("Success metrics", sections.metrics(edition)),
        Section("Personas", sections.all_of(edition, "persona")),
        Section("Assumptions", sections.all_of(edition, "assumption")),
        Section(
            "Decisions", item_blocks(edition, [n for n in graph.of("decision") if not n.get("is_detail")])
        ),
        Section("Questions still open", sections.questions(edition, resolved=False)),
        Section(
            "What was checked",
            sections=[
                Section("Reviews", item_table(edition, written(edition, graph.of("review")), "Review")),
                Section("Findings", item_table(edition, graph.of("finding"), "Finding")),
                Section("Checks", item_table(edition, graph.of("coverage"), "Check")),
            ],
        ),
    ]


class BriefExporter(DocumentExporter):
    name = "brief"
    label = "Decision brief"
    description = "For those who decide: the proposal and its checks."
    icon = "scroll-text"
    outline = Outline("Decision Brief", "Brief", _sections, owed=lambda edition: ())

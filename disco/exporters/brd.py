"""The business requirements document."""

from disco.accounts.roles import Role
from disco.exporters.documents import sections
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.exporter import DocumentExporter
from disco.exporters.documents.items import item_table
from disco.exporters.documents.layout import Outline
from disco.exporters.documents.model import Block, Column, Section, Strong, Table, Width, line
from disco.exporters.documents.signatures import signed_items
from disco.hooks import item_kinds
from disco.items.graph import Node
from discovery.dates import milestones_by_date
from discovery.models import Scope
from specs.releases import this_release


def _sections(edition: Edition) -> list[Section]:
    def requirements(spec: Node) -> list[Block]:
        fields = {"priority": Width.NARROW}
        found = this_release(edition.graph).children(spec, "requirement")
        return item_table(edition, found, "Requirement", fields)

    milestones = item_table(edition, milestones_by_date(edition.graph), "Milestone", {"date": Width.MEDIUM})
    prose = Section("The rest of the document", sections.prose(edition))
    return [
        Section(
            "Summary",
            [*sections.all_of(edition, "summary"), *sections.summary(edition)],
            [Section("Background", sections.intake(edition))],
        ),
        Section(
            "Objectives and success metrics",
            sections=[
                Section("Objectives", sections.goals(edition)),
                Section("Success metrics", sections.metrics(edition)),
            ],
        ),
        Section(
            "Stakeholders and personas",
            sections=[
                Section("Stakeholders", _stakeholders(edition)),
                Section("Personas", sections.all_of(edition, "persona")),
            ],
        ),
        Section(
            "Scope",
            sections=[
                Section("Approach", sections.chosen_candidate(edition)),
                *sections.scope(edition),
                Section("Milestones", milestones),
            ],
        ),
        Section(
            "Business requirements and rules",
            sections=[
                sections.by_spec(edition, "Requirements", requirements),
                sections.rules(edition),
                *sections.later(edition, "requirement"),
            ],
        ),
        Section(
            "Assumptions and constraints",
            sections=[
                Section("Assumptions", sections.all_of(edition, "assumption")),
                Section("Constraints", sections.scope_lines(edition, Scope.Side.CONSTRAINT)),
                Section("Principles", item_table(edition, edition.graph.of("principle"), "Principle")),
            ],
        ),
        Section("Risks", sections.risks(edition)),
        Section(
            "Decisions",
            sections.all_of(edition, "decision"),
            [Section("Questions answered", sections.questions(edition, resolved=True))],
        ),
        Section("Open questions", sections.questions(edition, resolved=False)),
        *([prose] if prose.blocks else []),
    ]


def _stakeholders(edition: Edition) -> list[Block]:
    """The owner, and everyone who has given a verdict."""
    people: dict[str, dict[str, None]] = {}
    if owner := edition.detail("owner"):
        people[owner] = {"Owns the feature": None}
    for signoff in edition.signoffs.all:
        for signature in (signature for asked in signoff.history for signature in asked.signatures):
            part = f"{Role(signature.seat).label} seat at {signoff.label}"
            people.setdefault(signature.name, {})[part] = None
    rows = [[[line(Strong(name))], [line("; ".join(roles))]] for name, roles in people.items()]
    return [Table([Column("Name", Width.WIDE), Column("Part in this feature")], rows)] if rows else []


def _signed_at_gates(edition: Edition) -> list[Node]:
    """The coverage record, and what a risk trigger put before a gate. A spec's parts are the SRS's."""
    signed = signed_items(edition) | {node.id for node in edition.graph.of("coverage")}
    unspecified = (
        node for node in edition.graph if "spec" not in (node.kind, *item_kinds[node.kind].tree.parents)
    )
    return [node for node in unspecified if node.id in signed]


class BrdExporter(DocumentExporter):
    name = "brd"
    label = "Business requirements (BRD)"
    description = "For sponsors: objectives, scope and risks."
    icon = "target"
    outline = Outline("Business Requirements Document", "BRD", _sections, owed=_signed_at_gates)

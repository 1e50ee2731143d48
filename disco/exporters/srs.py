"""The software requirements specification, after ISO/IEC/IEEE 29148."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from disco.exporters.documents import sections
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.exporter import DocumentExporter
from disco.exporters.documents.items import item_block, item_blocks, item_table
from disco.exporters.documents.layout import Outline
from disco.exporters.documents.model import Badge, Block, Column, Section, Table, Tone, Width, line
from disco.exporters.rtm import uncounted_in
from disco.hooks import item_kinds
from disco.items.graph import Node
from disco.items.state import COVERS
from discovery.models import Scope
from specs.contents import CODE_KIND, coverage_of, covering
from specs.evidence.results import passing_of
from specs.models import Requirement
from specs.releases import FOLLOWING_KINDS, this_release
from specs.sections import PILLARS, Topic, sections_of

HEADINGS = {
    Requirement.Type.INTERFACE: "External interfaces",
    Requirement.Type.FUNCTIONAL: "Functions",
    Requirement.Type.QUALITY: "Quality attributes",
    Requirement.Type.DATA: "Data",
    Requirement.Type.CONSTRAINT: "Design constraints",
}
TEST_FIELDS = {"test_type": Width.MEDIUM}


def _sections(edition: Edition) -> list[Section]:
    graph = edition.graph
    overview = [
        Section("Specs", sections.all_of(edition, "spec")),
        Section("User characteristics", sections.all_of(edition, "persona")),
        _table(edition, "Roles", "role", "Persona"),
        Section("Journey", item_table(edition, graph.of("journey_step"), "Step")),
        Section("Screens", sections.all_of(edition, "screen")),
    ]
    return [
        Section(
            "Introduction",
            sections=[
                Section("Purpose", sections.summary(edition)),
                Section(
                    "Scope",
                    sections=[
                        *sections.scope(edition),
                        _text(edition, Topic.OUT_OF_SCOPE, "Out of scope: left for later"),
                    ],
                ),
                Section("Product overview", sections=overview),
                Section("Definitions", sections.glossary(edition)),
            ],
        ),
        Section(
            "References",
            sections=[
                Section("Source documents", sections.all_of(edition, "source")),
                Section("Decisions", sections.all_of(edition, "decision")),
                _table(edition, "Clarifications", "clarification", "Question and answer"),
            ],
        ),
        Section("Requirements", sections=_requirements(edition)),
        Section("Verification", _coverage(edition), _verification(edition)),
        Section(
            "Assumptions and dependencies",
            sections=[
                Section("Assumptions", sections.all_of(edition, "assumption")),
                Section("Constraints", sections.scope_lines(edition, Scope.Side.CONSTRAINT)),
                _text(edition, Topic.DEPENDENCIES),
                Section("Services", item_table(edition, graph.of("service"), "Service")),
            ],
        ),
        Section(
            "Codebase",
            sections=[
                _in_full(edition, "Repository and commit", CODE_KIND),
                _table(edition, "Codebase context", "code_ref", "File"),
                _table(edition, "Adjacent code health", "health", "Finding"),
                _text(edition, Topic.ADJACENT_HEALTH),
            ],
        ),
        Section(
            "Risks and review",
            sections=[
                _table(edition, "Risk register", "spec_risk", "Risk", sections.RISK_FIELDS),
                *(_text(edition, pillar) for pillar in PILLARS),
                _table(edition, "Exceptions to the principles", "relaxation", "Exception"),
                _table(edition, "Attestations", "attestation", "What was checked"),
                _table(edition, "Waivers", "waiver", "Reason"),
            ],
        ),
        _table(edition, "Plan", "task", "Task"),
        *sections.later(edition, "requirement", *FOLLOWING_KINDS),
    ]


def _requirements(edition: Edition) -> list[Section]:
    """Each type of requirement, and after it the parts of a spec that say more on that subject."""
    interface, functional, quality, data, constraint = (_of_type(edition, wanted) for wanted in HEADINGS)
    branch_fields = {"state_changes": Width.MEDIUM, "user_sees": Width.MEDIUM}
    return [
        interface,
        _text(edition, Topic.API_SURFACE),
        _in_full(edition, "Contracts", "contract"),
        _text(edition, Topic.DESIGN_SURFACES),
        _text(edition, Topic.DEVIATIONS),
        _table(edition, "Screen components", "component", "Design surface", {"existing": Width.MEDIUM}),
        functional,
        _table(edition, "States", "state_row", "What people see", {"conditions": Width.WIDE}),
        _table(edition, "States that the design lacks", "missing_state", "Component"),
        _text(edition, Topic.MISSING_STATES),
        _table(edition, "Branches", "branch", "Branch and condition", branch_fields),
        _table(edition, "Edge cases", "edge_case", "What could happen"),
        _table(edition, "Access rules", "gate", "What is decided"),
        quality,
        data,
        _text(edition, Topic.DATA_MODEL),
        constraint,
        sections.rules(edition),
        _in_full(edition, "Further sections", "spec_note"),
        sections.by_spec(edition, "The rest of the document", partial(sections.prose, edition)),
    ]


def _table(
    edition: Edition, title: str, kind: str, label: str, fields: Mapping[str, Width] | None = None
) -> Section:
    graph = this_release(edition.graph)
    return sections.by_spec(
        edition, title, lambda spec: item_table(edition, graph.children(spec, kind), label, fields)
    )


def _in_full(edition: Edition, title: str, kind: str) -> Section:
    return sections.by_spec(
        edition, title, lambda spec: item_blocks(edition, edition.graph.children(spec, kind))
    )


def _text(edition: Edition, topic: Topic, title: str = "") -> Section:
    def blocks(spec: Node) -> list[Block]:
        # The section's heading names it already.
        return [
            replace(item_block(edition, node), title="") for node in sections_of(edition.graph, spec, topic)
        ]

    return sections.by_spec(edition, title or str(topic.label), blocks)


def _of_type(edition: Edition, wanted: Requirement.Type) -> Section:
    def requirements(spec: Node) -> list[Block]:
        found = this_release(edition.graph).children(spec, "requirement")
        return [_requirement(edition, node) for node in found if node.get("type") == wanted]

    return sections.by_spec(edition, HEADINGS[wanted], requirements)


def _requirement(edition: Edition, node: Node) -> Block:
    criteria = item_blocks(edition, covering(edition.graph, node, "criterion"))
    return item_block(edition, node, *(criteria or [line(Badge("No acceptance criterion", Tone.WAITING))]))


def _coverage(edition: Edition) -> list[Block]:
    rows = []
    for spec in edition.graph.of("spec"):
        found = coverage_of(edition.graph, spec)
        passing, tests = passing_of(edition.graph, spec, edition.results)
        is_unsigned = edition.is_from_signed and not tests
        tested = "Not signed" if is_unsigned else f"{found.criteria_tested} of {found.criteria}"
        passed = "Not signed" if edition.is_from_signed and not passing else f"{passing} of {tests}"
        texts = (
            f"{spec.ref} {spec.title}",
            f"{found.requirements_covered} of {found.requirements}",
            tested,
            " · ".join([passed, *uncounted_in(edition, spec)]),
        )
        rows.append([[line(text)] for text in texts])
    columns = [
        Column("Spec"),
        Column("Requirements with a criterion", Width.MEDIUM),
        Column("Criteria with a test", Width.MEDIUM),
        Column("Tests that pass", Width.MEDIUM),
    ]
    return [Table(columns, rows)] if rows else []


def _verification(edition: Edition) -> list[Section]:
    graph = edition.graph

    def loose_criteria(spec: Node) -> list[Block]:
        loose = [node for node in graph.children(spec, "criterion") if not graph.targets(node, COVERS)]
        return item_table(edition, loose, "Criterion")

    return [
        sections.by_spec(edition, "Criteria that name no requirement", loose_criteria),
        _text(edition, Topic.TEST_ENVIRONMENT),
        _table(edition, "Tests", "test_row", "What it tests", TEST_FIELDS),
        _table(edition, "Failure tests", "failure_test", "What goes wrong", {"expected": Width.WIDE}),
        _in_full(edition, "Test code", "test_code"),
    ]


def _parts_of_specs(edition: Edition) -> list[Node]:
    """Returns the specs' parts that have words of their own. Verification sums up the test results."""
    found = (node for spec in edition.graph.of("spec") for node in edition.graph.children(spec))
    return [node for node in found if item_kinds[node.kind].title or item_kinds[node.kind].text]


class SrsExporter(DocumentExporter):
    name = "srs"
    label = "Software requirements (SRS)"
    description = "For engineers: requirements and criteria."
    icon = "file-text"
    outline = Outline(
        "Software Requirements Specification", "SRS", _sections, needs_spec_reviews=True, owed=_parts_of_specs
    )

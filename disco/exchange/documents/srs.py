"""The software requirements specification, after ISO/IEC/IEEE 29148."""

from dataclasses import replace

from disco.base.records.graph import Node
from disco.base.records.vocabulary import COVERS
from disco.exchange.documents import parts
from disco.exchange.documents.assembly import Outline
from disco.exchange.documents.edition import Edition
from disco.exchange.documents.items import item_block, item_blocks, item_table
from disco.exchange.documents.model import Badge, Block, Column, Section, Table, Tone, Width, line
from discovery.models import Scope
from specs.coverage import coverage_of, covering
from specs.models import Requirement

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
        Section("Specs", parts.all_of(edition, "spec")),
        Section("User characteristics", parts.all_of(edition, "persona")),
        Section("Journey", item_table(edition, graph.of("journey_step"), "Step")),
        Section("Screens", parts.all_of(edition, "screen")),
    ]
    return [
        Section(
            "Introduction",
            sections=[
                Section("Purpose", parts.summary(edition)),
                Section("Scope", sections=parts.scope(edition)),
                Section("Product overview", sections=overview),
                Section("Definitions", parts.glossary(edition)),
            ],
        ),
        Section(
            "References",
            sections=[
                Section("Source documents", item_blocks(edition, map(_without_notes, graph.of("source")))),
                Section("Decisions", parts.all_of(edition, "decision")),
            ],
        ),
        Section("Requirements", sections=[*(_of_type(edition, t) for t in HEADINGS), parts.rules(edition)]),
        Section("Verification", _coverage(edition), _verification(edition)),
        Section(
            "Assumptions and dependencies",
            sections=[
                Section("Assumptions", parts.all_of(edition, "assumption")),
                Section("Constraints", parts.scope_lines(edition, Scope.Side.CONSTRAINT)),
                Section("Services", item_table(edition, graph.of("service"), "Service")),
            ],
        ),
    ]


def _without_notes(source: Node) -> Node:
    """A source's notes tell the team what an import left unmapped, which is no part of a reference."""
    return replace(source, values={"title": source.title})


def _of_type(edition: Edition, wanted: Requirement.Type) -> Section:
    def requirements(spec: Node) -> list[Block]:
        found = edition.graph.children(spec, "requirement")
        return [_requirement(edition, node) for node in found if node.get("type") == wanted]

    return parts.by_spec(edition, HEADINGS[wanted], requirements)


def _requirement(edition: Edition, node: Node) -> Block:
    criteria = item_blocks(edition, covering(edition.graph, node, "criterion"))
    return item_block(edition, node, *(criteria or [line(Badge("No acceptance criterion", Tone.WAITING))]))


def _coverage(edition: Edition) -> list[Block]:
    rows = []
    for spec in edition.graph.of("spec"):
        found = coverage_of(edition.graph, spec)
        tested = "Not signed" if edition.is_from_signed else f"{found.criteria_tested} of {found.criteria}"
        texts = (f"{spec.ref} {spec.title}", f"{found.requirements_covered} of {found.requirements}", tested)
        rows.append([[line(text)] for text in texts])
    columns = [
        Column("Spec"),
        Column("Requirements with a criterion", Width.MEDIUM),
        Column("Criteria with a test", Width.MEDIUM),
    ]
    return [Table(columns, rows)] if rows else []


def _verification(edition: Edition) -> list[Section]:
    graph = edition.graph

    def loose_criteria(spec: Node) -> list[Block]:
        loose = [node for node in graph.children(spec, "criterion") if not graph.targets(node, COVERS)]
        return item_table(edition, loose, "Criterion")

    def tests(spec: Node) -> list[Block]:
        return item_table(edition, graph.children(spec, "test_row"), "What it tests", TEST_FIELDS)

    return [
        parts.by_spec(edition, "Criteria that name no requirement", loose_criteria),
        parts.by_spec(edition, "Tests", tests),
    ]


SRS = Outline("Software Requirements Specification", "SRS", _sections, needs_spec_reviews=True)

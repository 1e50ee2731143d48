"""The layouts of specs/SPEC-001.md and its plan."""

from dataclasses import replace

from disco.folder.attributes import NO, UNKNOWN_LABEL, YES
from disco.folder.layouts.common import KEY, KEYED_TITLE, NO_RECORD, STATEMENT, each, field, statements, table
from disco.folder.syntax.blocks import Block, Bullets, Fences, Items, Prose
from disco.folder.syntax.fields import (
    BOLD_KEY,
    COLON_OUTSIDE,
    MARK_FIRST,
    TICK,
    Affix,
    DerivedField,
    Field,
    FirstLine,
    FlagsField,
    links,
)
from disco.folder.syntax.sections import FileLayout, ItemSection, OutputFile, Section
from disco.folder.syntax.state import WriteState
from disco.folder.syntax.tables import MatrixTable, Table
from disco.items.graph import Graph, Node
from disco.items.state import AFTER, ALLOWED_BY, ANSWERS, CITES, COVERS, RELAXES, SERVES, TESTED_BY
from specs.contents import TRAITS
from specs.models import Requirement
from specs.sections import Topic


def _file_of_question(state: WriteState, clarification: Node) -> str:
    areas = (question.parent or 0 for question in state.graph.targets(clarification, ANSWERS))
    # The first file, as a folder does not keep the order of questions across areas.
    return min((state.paths[area] for area in areas if area in state.paths), default="")


def topic(name: str) -> ItemSection:
    return ItemSection(Items("section", {"topic": name}, keyless=True))


def prose(title: str, name: str, *also: str) -> Section:
    return Section(title, [topic(name)], also)


def or_table(bullets: Bullets, *labels: str) -> list[Block]:
    return either(bullets, KEY, field("text", *labels, "Description"))


def either(bullets: Bullets, *columns: Field) -> list[Block]:
    """Returns the blocks for a list that people also write as a table.

    An item with a column of their own stays in the table.
    """

    def is_plain(node: Node) -> bool:
        return bullets.items.where(node) and not any(
            name.startswith(UNKNOWN_LABEL) for name in node.provenance.claims
        )

    return [replace(bullets, items=replace(bullets.items, where=is_plain)), Table(bullets.items, columns)]


def requirements(items: Items) -> list[Block]:
    return or_table(Bullets(items, STATEMENT, is_numbered=True), "Requirement")


def endorsements(title: str, kind: str) -> Section:
    columns = (
        field("check_id", "Check"),
        field("subject", "About"),
        field("text", "Reason"),
        field("by", "By"),
    )
    return Section(title, [table(kind, KEY, *columns, field("date", "Date"))])


PRIORITY = field("priority", "Priority", words={"Must": "P0", "Should": "P1", "Could": "P2", "Won’t": "P3"})
TEST_TYPE = field("test_type", "Test Type", "Type", synonyms={"E2E": "End to end", "Manual": "Inspection"})
TEST_FILE = field("path", "Test File Path", "Test File", "File")
TESTS = links(TESTED_BY, "Test", "Tests", keeps_unmatched=True)
FAILURES = {
    "Bad input": "input",
    **{name: name.lower() for name in ("Connectivity", "Concurrency", "Permission", "Other")},
}
SOURCE_OF_ANSWER = DerivedField(f"{UNKNOWN_LABEL}Source", "Source", derive=_file_of_question)

CLARIFICATIONS = table(
    "clarification",
    field("date", "Date"),
    links(ANSWERS, "OQ ID", "OQ", keeps_unmatched=True),
    *(field("title", "Question"), field("text", "Answer"), field("asked_by", "Asked By"), SOURCE_OF_ANSWER),
)
ROLES = Bullets(
    Items("role", keyless=True),
    FirstLine("text", (BOLD_KEY, Affix("title", "**{}** ", r"\*\*([^\n]+?):?\*\*:?\s*(?:[—–-] )?"))),
)
CRITERIA = Bullets(
    Items("criterion"),
    FirstLine(
        "text",
        (
            TICK,
            Affix("", "[ ] ", r"\[ \]\s+"),
            BOLD_KEY,
            Affix("", "**Behavior:** ", r"\*\*Behaviou?r(?::\*\*|\*\*:)\s*"),
            MARK_FIRST,
        ),
        STATEMENT.after,
    ),
    (
        field("text", "Behavior"),
        field("assertion", "Assertion", wrap="`"),
        links(COVERS, "Covers", keeps_unmatched=True),
    ),
)
MATRIX = MatrixTable(Items("state_row"), (KEY, field("text", "→ UI Behavior", "Outcome"), TESTS))
GATES = table(
    "gate",
    field("title", "Gate"),
    field("source", "Canonical Source", "Source", wrap="`"),
    field("consumers", "Consumers", wrap="`"),
)
TEST_ROWS = table(
    "test_row",
    *(
        KEY,
        links(COVERS, "Requirement", "AC/FR", "AC", keeps_unmatched=True),
        TEST_TYPE,
        field("text", "What It Tests"),
    ),
    *(field("framework", "Framework"), field("platform", "Platform"), TEST_FILE),
    field("parallel", "Parallel", words={"Yes [P]": "[P]"}, dash=NO),
)
FAILURE_TESTS = table(
    "failure_test",
    *(KEY, field("text", "Failure Scenario", "Scenario"), field("expected", "Expected Behavior")),
    *(
        field("failure", "Kind", words=FAILURES),
        TEST_TYPE,
        TEST_FILE,
        links(COVERS, "Covers", keeps_unmatched=True),
    ),
)
BRANCHES = table(
    "branch",
    *(
        field("title", "Branch", wrap="**"),
        field("text", "Condition"),
        field("state_changes", "State Changes"),
    ),
    *(field("user_sees", "User Sees"), field("cleanup", "Cleanup"), TESTS),
)
RISK_COLUMNS = (
    KEY,
    field("text", "Risk"),
    *(field(name.lower(), name) for name in ("Likelihood", "Impact", "Mitigation")),
)
EXCEPTIONS = table(
    "relaxation",
    KEY,
    links(RELAXES, "Principle"),
    field("text", "How It Is Relaxed"),
    links(ALLOWED_BY, "Allowed By"),
)
CODE_REFERENCES = Bullets(
    Items("code_ref", keyless=True),
    FirstLine(
        "text",
        (
            BOLD_KEY,
            Affix("path", "`{}` ", r"`([^`\n]+)`:?\s*(?:[—–-] )?"),
            Affix("path", "", r"`([\w@.-]*/[\w@./-]*)`", is_within=True),
        ),
    ),
)
HEALTH = table(
    "health", field("path", "File"), field("text", "Issue"), field("impact", "Impact on This Feature")
)
SURFACES = ItemSection(
    topic(Topic.DESIGN_SURFACES).items,
    fields=[field("text", "Design surfaces")],
    starts_with_text=False,
    style=COLON_OUTSIDE,
)
COMPONENTS = table(
    "component",
    *(field("title", "Design Surface", "Figma Frame", "Surface"), field("existing", "Existing Component")),
    *(field("path", "Path"), field("strategy", "Reuse Strategy")),
)
MISSING_STATES = table(
    "missing_state",
    *(field("title", "Component"), field("state", "Missing State")),
    *(field("text", "Why It's Needed"), field("behaviour", "Suggested Behavior")),
)


QUALITY = Requirement.Type.QUALITY

SECTIONS = (
    Section("Overview", [Prose("text")]),
    Section("Clarifications", [CLARIFICATIONS]),
    Section("Users & Roles", either(ROLES, field("title", "Role", "Persona"), field("text", "Description"))),
    Section("Acceptance Criteria", or_table(CRITERIA, "Behavior", "Criterion")),
    Section(
        "Functional Requirements",
        requirements(Items("requirement", where=lambda node: node.get("type") != QUALITY)),
    ),
    Section("Non-Functional Requirements", requirements(Items("requirement", {"type": QUALITY}))),
    Section("Business Rules", or_table(statements("rule"), "Rule")),
    Section("State Combination Matrix", [MATRIX], ("State Matrix",)),
    Section(
        "Contract Definitions",
        [Fences(Items("contract", keyless=True))],
        ("Contracts",),
        [Section("Gates", [GATES])],
    ),
    prose("Data Model (Draft)", Topic.DATA_MODEL, "Data Model"),
    prose("API Surface", Topic.API_SURFACE),
    Section(
        "Test Specification",
        below=(
            prose("Test Environment", Topic.TEST_ENVIRONMENT),
            Section("Test Boundary Map", [TEST_ROWS]),
            Section(
                "Failing Tests (Write First)",
                [Fences(Items("test_code", keyless=True), True)],
                ("Failing Tests",),
            ),
            Section("Failure Mode Tests", [FAILURE_TESTS]),
        ),
    ),
    Section(
        "Edge Cases",
        or_table(statements("edge_case"), "Edge Case", "Case"),
        below=[Section("Branch Enumeration", [BRANCHES])],
    ),
    Section(
        "Risk Assessment",
        below=(
            prose("Business Impact", Topic.BUSINESS_IMPACT),
            prose("Technical Excellence", Topic.TECHNICAL_EXCELLENCE),
            prose("Team Velocity", Topic.TEAM_VELOCITY),
            Section("Risk Register", [table("spec_risk", *RISK_COLUMNS)]),
        ),
    ),
    Section("Exceptions to the Principles", [EXCEPTIONS]),
    prose("Out of Scope", Topic.OUT_OF_SCOPE),
    prose("Dependencies", Topic.DEPENDENCIES),
    Section(
        "Codebase Context",
        [CODE_REFERENCES],
        below=[Section("Adjacent Code Health", [HEALTH, topic(Topic.ADJACENT_HEALTH)])],
    ),
    Section(
        "Component Reuse Audit",
        [SURFACES],
        below=(
            Section("Figma-to-Component Map", [COMPONENTS], ("Component Map",)),
            prose("Design System Deviations", Topic.DEVIATIONS),
            Section("Missing States", [MISSING_STATES, topic(Topic.MISSING_STATES)]),
        ),
    ),
    endorsements("Attestations", "attestation"),
    endorsements("Waivers", "waiver"),
)
HEAD = (
    field("imported_status", "Status"),
    links(SERVES, "Discovery source", only=("area",), as_paths=True),
    links(CITES, "Decision records", only=("decision",)),
    PRIORITY,
    field("platforms", "Platforms", "Platform"),
    FlagsField("traits", "Traits", words={field: word for word, field in TRAITS.items()}),
)
TASKS = table(
    "task",
    *(
        KEY,
        field("text", "Task"),
        links(COVERS, "Covers", keeps_unmatched=True),
        field("path", "File", "Files"),
    ),
    *(field("parallel", "Parallel", words={YES: "[P]"}, dash=NO), links(AFTER, "After", "Depends on")),
)


def _plans(graph: Graph) -> list[OutputFile]:
    return [OutputFile(f"specs/{spec.key}/PLAN.md", spec, f"Plan: {spec.key}") for spec in graph.of("spec")]


SPEC = FileLayout(
    rf"specs/{NO_RECORD}[^/]+\.md",
    each("spec", lambda spec: f"specs/{spec.key}.md"),
    ItemSection(
        Items("spec"),
        KEYED_TITLE,
        HEAD,
        starts_with_text=False,
        sections=SECTIONS,
        style=COLON_OUTSIDE,
        is_open=True,
    ),
    note_kind="spec_note",
)
PLAN = FileLayout(
    r"specs/([^/]+)/PLAN\.md",
    _plans,
    sections=[Section("", [TASKS]), Section("Tasks", [TASKS])],
    title_word="plan",
    owner=r"specs/\1",
)

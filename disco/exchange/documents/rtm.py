"""The requirements traceability matrix: intent → decision → requirement → criterion → test → result."""

from collections.abc import Iterable, Iterator, Sequence

from disco.base.records.graph import Node
from disco.base.records.keys import scope_of
from disco.exchange.documents import parts
from disco.exchange.documents.assembly import Outline
from disco.exchange.documents.edition import Edition
from disco.exchange.documents.items import badges, item_table, key, provenance
from disco.exchange.documents.model import (
    Badge,
    Block,
    Cell,
    Column,
    Line,
    Prose,
    Section,
    Strong,
    Table,
    Tone,
    Width,
    aside,
    line,
)
from disco.exchange.documents.tracing import Trace, traces
from specs.coverage import covering

COLUMNS = (
    Column("Intent", Width.NARROW),
    Column("Decision", Width.NARROW),
    Column("Requirement"),
    Column("Criterion"),
    Column("Test", Width.MEDIUM),
    Column("Result", Width.NARROW),
)
TOTALS = (Column("Link"), *(Column(label, Width.MEDIUM) for label in ("In place", "Out of", "Gaps")))
SIGNED_ONLY = (
    "No signature covers test rows or the backlog, so this edition leaves them out, and shows a gap "
    "wherever a trace runs through them."
)


def _sections(edition: Edition) -> list[Section]:
    by_spec = {spec: list(traces(edition.graph, spec)) for spec in edition.graph.of("spec")}
    lines = [trace for found in by_spec.values() for trace in found]

    def matrix(spec: Node) -> list[Block]:
        return [Table(COLUMNS, list(_rows(edition, by_spec[spec])))] if by_spec[spec] else []

    intents = _distinct(node for trace in lines for node in trace.intents)
    decisions = _distinct(node for trace in lines for node in trace.decisions)
    return [
        Section("Totals", _totals(edition, lines) if lines else []),
        parts.by_spec(edition, "Matrix", matrix),
        Section(
            "Intents and decisions traced",
            [*item_table(edition, intents, "Intent"), *item_table(edition, decisions, "Decision")],
        ),
    ]


def _distinct(nodes: Iterable[Node]) -> list[Node]:
    return sorted(set(nodes), key=lambda node: (node.order, node.id))


def _totals(edition: Edition, lines: Sequence[Trace]) -> list[Block]:
    graph = edition.graph
    requirements = {trace.requirement: trace for trace in lines if trace.requirement}
    criteria = _distinct(trace.criterion for trace in lines if trace.criterion)
    tests = _distinct(test for trace in lines for test in trace.tests)
    tied = {trace.criterion for trace in lines if trace.requirement}
    checks = {
        "Requirements that serve an intent": [bool(trace.intents) for trace in requirements.values()],
        "Requirements with a criterion": [bool(covering(graph, node, "criterion")) for node in requirements],
        "Criteria that name a requirement": [node in tied for node in criteria],
        "Criteria with a test": [bool(covering(graph, node, "test_row")) for node in criteria],
        # Disco takes no test results yet.
        "Tests with a result": [False for _ in tests],
    }
    decided = sum(bool(trace.decisions) for trace in requirements.values())
    note = f"Requirements that rely on a recorded decision: {decided}. Not every requirement needs one."
    table = Table(TOTALS, [_total(label, found) for label, found in checks.items()])
    return [table, aside(note), *([aside(SIGNED_ONLY)] if edition.is_from_signed else [])]


def _total(label: str, found: Sequence[bool]) -> list[Cell]:
    gaps = found.count(False)
    badge = Badge(f"{gaps} gap{'s' * (gaps > 1)}", Tone.BAD) if gaps else Badge("None")
    return [[line(label)], [line(str(sum(found)))], [line(str(len(found)))], [line(badge)]]


def _rows(edition: Edition, lines: Iterable[Trace]) -> Iterator[list[Cell]]:
    previous = None
    for trace in lines:
        requirement, criterion = trace.requirement, trace.criterion
        lead: list[Cell]
        if requirement is None:
            lead = [[], [], _gap("requirement")]
        elif requirement is previous:
            lead = [[], [], [aside(key(edition, requirement), "continued")]]
        else:
            intents, decisions = _keys(edition, trace.intents), _keys(edition, trace.decisions)
            lead = [intents or _gap("intent"), decisions or [aside("None")], _in_full(edition, requirement)]
        no_criterion = [aside("Tested directly")] if requirement and requirement is previous else None
        tests = [block for test in trace.tests for block in _test(edition, test)]
        yield [
            *lead,
            _in_full(edition, criterion) if criterion else no_criterion or _gap("criterion"),
            tests or _gap("test"),
            [aside("No result")],
        ]
        previous = requirement


def _gap(what: str) -> Cell:
    return [line(Badge(f"No {what}", Tone.BAD))]


def _keys(edition: Edition, nodes: Sequence[Node]) -> Cell:
    return [line(key(edition, node)) for node in nodes]


def _in_full(edition: Edition, node: Node, *details: Line) -> list[Block]:
    head = line(key(edition, node, is_home=True), Strong(node.title), *badges(node))
    return [head, Prose(node.text, scope_of(node.ref)), *details, aside(provenance(edition, node))]


def _test(edition: Edition, test: Node) -> list[Block]:
    return _in_full(edition, test, *([aside(test.get("path"))] if test.get("path") else []))


RTM = Outline(
    "Requirements Traceability Matrix", "RTM", _sections, needs_spec_reviews=True, is_landscape=True
)

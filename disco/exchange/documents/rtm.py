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
from specs.evidence.results import RowResult
from specs.evidence.tracing import Total, Trace, totals, traces

COLUMNS = (
    Column("Intent", Width.NARROW),
    Column("Decision", Width.NARROW),
    Column("Requirement"),
    Column("Criterion or edge case"),
    Column("Test", Width.MEDIUM),
    Column("Result", Width.NARROW),
)
TOTALS = (Column("Link"), *(Column(label, Width.MEDIUM) for label in ("In place", "Out of", "Gaps")))
RESULT_TONES = {"good": Tone.GOOD, "bad": Tone.BAD, "warn": Tone.WAITING, "": Tone.PLAIN}
SIGNED_ONLY = (
    "This edition leaves out the backlog, test rows before a spec’s engineering review and results before "
    "its Done sign-off, as no signature covers them. It shows a gap wherever a trace runs through them."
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
    decided = len({trace.requirement for trace in lines if trace.decisions})
    note = f"Requirements that rely on a recorded decision: {decided}. Not every requirement needs one."
    table = Table(TOTALS, [_total(total) for total in totals(lines, edition.results) if total.out_of])
    return [table, aside(note), *([aside(SIGNED_ONLY)] if edition.is_from_signed else [])]


def _total(total: Total) -> list[Cell]:
    gaps = len(total.lacking)
    badge = Badge(f"{gaps} gap{'s' * (gaps > 1)}", Tone.BAD) if gaps else Badge("None")
    return [[line(part)] for part in (total.label, str(total.done), str(total.out_of), badge)]


def _rows(edition: Edition, lines: Iterable[Trace]) -> Iterator[list[Cell]]:
    """A row for each test, so that its result stands beside it."""
    previous = None
    for trace in lines:
        lead = [
            *_requirement(edition, trace, is_repeat=trace.requirement is previous),
            _criterion(edition, trace),
        ]
        if not trace.tests:
            yield [*lead, _gap("test"), []]
        for test in trace.tests:
            yield [*lead, _test(edition, test), _result(edition.results[test.id])]
            lead = [[], [], *(_continued(edition, node) for node in (trace.requirement, trace.criterion))]
        previous = trace.requirement


def _requirement(edition: Edition, trace: Trace, *, is_repeat: bool) -> list[Cell]:
    if trace.is_failure_mode:
        return [[], [], [aside("What could go wrong")]]
    if trace.requirement is None:
        return [[], [], _gap("requirement") if trace.criterion else []]
    if is_repeat:
        return [[], [], _continued(edition, trace.requirement)]
    intents, decisions = _keys(edition, trace.intents), _keys(edition, trace.decisions)
    return [intents or _gap("intent"), decisions or [aside("None")], _in_full(edition, trace.requirement)]


def _criterion(edition: Edition, trace: Trace) -> Cell:
    if trace.criterion:
        return _in_full(edition, trace.criterion)
    if trace.is_direct:
        return [aside("Tested directly")]
    return _gap("criterion") if trace.requirement else [line(Badge("Covers nothing", Tone.BAD))]


def _continued(edition: Edition, node: Node | None) -> Cell:
    return [aside(key(edition, node), "continued")] if node else []


def _result(result: RowResult) -> Cell:
    badge = Badge(str(result.outcome.label), RESULT_TONES[result.tone])
    return [line(badge), *([aside(result.detail)] if result.detail else [])]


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

"""Whether every state and every branch has one answer, and every gate one home."""

import re
from collections.abc import Iterator
from itertools import combinations, islice

from disco.base.records.graph import Node
from specs.authoring.deriving import unnamed_branches
from specs.readiness.context import Subject
from specs.readiness.phrasing import MOST_NAMED, grouped, quoted, series
from specs.readiness.prose import english, is_blank, says_nothing
from specs.readiness.results import Finding
from specs.state_matrix import ANY, Matrix, is_impossible, read_conditions
from specs.traits import listed

DEPENDS = re.compile(r"\bdepend(?:s|ing)\b", re.IGNORECASE)
BRACKETS = re.compile(r"\([^()]*\)|<[^<>]*>")
CONJUNCTION = re.compile(r" (?:and|or|&|\+|/) |(?<=`) (?=`)")


def state_matrix(subject: Subject) -> Iterator[Finding]:
    rows = subject.of("state_row")
    if not rows:
        message = (
            "There is no state matrix. Add a row for each combination of conditions, with what people see."
        )
        yield Finding(message, subject.spec, missing="state_row")
    yield from grouped(
        [row for row in rows if is_blank(row.text)],
        "has no outcome. Say what people see, or write “N/A:” and why it cannot happen.",
        "have no outcome. Say what people see, or write “N/A:” and why it cannot happen.",
    )
    yield from grouped(
        [row for row in rows if not is_impossible(row) and DEPENDS.search(english(row.text))],
        "says that the outcome depends. Add what it depends on as a condition, with a row for each value.",
        "say that the outcome depends. Add what it depends on as a condition, with a row for each value.",
    )
    unreadable = [row for row in rows if not _is_readable(row)]
    yield from grouped(
        unreadable,
        "has conditions that cannot be read. Write each once, on its own line, such as “Class full = true”.",
        "have conditions that cannot be read. Write each once, on its own line, such as “Class full = true”.",
    )
    if not unreadable:
        yield from _gaps(subject.spec, matrix := Matrix(rows))
        yield from _disagreements(matrix)


def _is_readable(row: Node) -> bool:
    try:
        read_conditions(row.get("conditions") or "")
    except ValueError:
        return False
    return True


def _gaps(spec: Node, matrix: Matrix) -> Iterator[Finding]:
    if gaps := list(islice(matrix.missing(), MOST_NAMED + 1)):
        cases = [
            ", ".join(f"{name} = {value}" for name, value in gap.items() if value != ANY) for gap in gaps
        ]
        shown = "; or ".join(cases[:MOST_NAMED]) + ("; and more" if len(cases) > MOST_NAMED else "")
        yield Finding(
            f"No row says what people see when {shown}. Add a row, with “N/A:” if it cannot happen.",
            spec,
            # The conditions are quoted from these.
            [row for row in matrix.rows if row.is_classified],
            missing="state_row",
        )


def _disagreements(matrix: Matrix) -> Iterator[Finding]:
    outcomes = {row: _outcome(row) for row in matrix.rows if not is_blank(row.text)}
    rivals: dict[Node, list[Node]] = {}
    for earlier, later in combinations(outcomes, 2):
        if outcomes[earlier] != outcomes[later] and matrix.overlap(earlier, later):
            rivals.setdefault(later, []).append(earlier)
    for row, others in rivals.items():
        yield Finding(
            f"{row.key} can apply at the same time as {series((other.key for other in others), 'or')}, "
            "with a different outcome. Narrow the conditions so that only one applies.",
            row,
            others,
        )


def _outcome(row: Node) -> str | None:
    return (
        None
        if is_impossible(row)
        else " ".join(re.sub(r"[\"“”*`]", "", row.text).casefold().split()).rstrip(".")
    )


def branches_enumerated(subject: Subject) -> Iterator[Finding]:
    if names := unnamed_branches(subject.graph, subject.spec):
        message = f"There is no branch for {series(map(quoted, names), 'or')}. Add what happens then."
        yield Finding(message, subject.spec, missing="branch")


def gate_single_source(subject: Subject) -> Iterator[Finding]:
    gates = subject.of("gate")
    if not gates:
        message = "Access is gated, and no access rule is listed. Add what is decided, where, and what asks."
        yield Finding(message, subject.spec, missing="gate")
    sources = {gate: len(_entries(gate.get("source"))) for gate in gates}
    yield from grouped(
        [gate for gate in gates if not sources[gate]],
        "has no source. Name the one place in the code that decides.",
        "have no source. For each, name the one place in the code that decides.",
    )
    yield from grouped(
        [gate for gate in gates if sources[gate] > 1],
        "is decided in more than one place. Keep one source, and list the others as consumers that ask it.",
        "are decided in more than one place. Keep one source each, and list the others as consumers.",
    )
    yield from grouped(
        [gate for gate in gates if not _entries(gate.get("consumers"))],
        "has no consumers. List the screens and the code that ask it.",
        "have no consumers. List the screens and the code that ask each.",
    )


def _entries(field: str | None) -> list[str]:
    entries = listed(CONJUNCTION.sub(",", BRACKETS.sub("", (field or "").replace("<br>", ","))))
    return [entry for entry in entries if not says_nothing(entry)]

"""Whether every state and every branch has one answer, and every gate one home."""

import re
from collections.abc import Iterator
from itertools import combinations, islice

from disco.common.markdown import unescaped
from disco.items.graph import Node
from specs.authoring.defaults import unnamed_branches
from specs.code.blocks import COMMENT
from specs.code.citations import cited_in, files_in
from specs.code.model import Citation
from specs.code.paths import is_within
from specs.contents import listed
from specs.readiness.checks.grounding import files_exist
from specs.readiness.results import Attest, Finding, Subject
from specs.readiness.text import MOST_NAMED, english, grouped, is_blank, quoted, says_nothing, series
from specs.state_matrix import ANY, IMPOSSIBLE, Matrix, is_impossible, read_conditions

DEPENDS = re.compile(r"\bdepend(?:s|ing)\b", re.IGNORECASE)
OUTCOME = ("state_changes", "user_sees")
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
        [row for row in rows if is_blank(row.text) or _lacks_a_reason(row)],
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
        yield from grouped(
            [] if any(matrix.columns.values()) else rows,
            "has no condition. Say what the screen depends on, such as “Class full = true”.",
            "have no condition. Say what the screen depends on, such as “Class full = true”.",
        )


def _lacks_a_reason(node: Node) -> bool:
    return is_impossible(node) and is_blank(
        unescaped(node.text).lstrip("*_")[len(IMPOSSIBLE) :].strip("*_: ")
    )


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
        else " ".join(re.sub(r"[\"“”*`]", "", unescaped(row.text)).casefold().split()).rstrip(".")
    )


def branches_enumerated(subject: Subject) -> Iterator[Finding]:
    if names := unnamed_branches(subject.graph, subject.spec):
        message = f"There is no branch for {series(map(quoted, names), 'or')}. Add what happens then."
        yield Finding(message, subject.spec, missing="branch")
    branches = subject.of("branch")
    unsaid = [node for node in branches if is_blank(node.text) or _lacks_a_reason(node)]
    yield from grouped(
        unsaid,
        "does not say when it applies. Write its condition, or “N/A:” and why it cannot happen.",
        "do not say when they apply. Write the condition of each, or “N/A:” and why it cannot happen.",
    )
    possible = [node for node in branches if not is_impossible(node)]
    yield from grouped(
        [node for node in possible if all(is_blank(node.get(name) or "") for name in OUTCOME)],
        "does not say what happens. Write what changes, or what people see.",
        "do not say what happens. For each, write what changes, or what people see.",
    )


def gate_single_source(subject: Subject) -> Iterator[Finding | Attest]:
    gates = subject.of("gate")
    if not gates:
        message = "Access is gated, and no access rule is listed. Add what is decided, where, and what asks."
        yield Finding(message, subject.spec, missing="gate")
    sources = {gate: len(_entries(gate.get("source"))) for gate in gates}
    yield from grouped(
        [gate for gate in gates if not sources[gate] or not cited_in(gate.get("source"))],
        "has no source. Name the one symbol or file in the code that decides.",
        "have no source. For each, name the one symbol or file in the code that decides.",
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
    statement = "What the access rules name, and the spec does not add, exists"
    yield from files_exist(subject, _not_added(subject, [gate for gate in gates if sources[gate]]), statement)


def _not_added(subject: Subject, gates: list[Node]) -> Iterator[tuple[Node, Citation]]:
    """What they name, less what the spec itself adds. A consumer that is no file may be a screen's name."""
    code = (line for contract in subject.contracts for line in contract.lines if not COMMENT.match(line))
    promised = set(re.findall(r"[\w$]+", "\n".join(code)))
    new = {path for contract in subject.contracts for path in contract.modules}
    new |= {path for node in subject.of("component") for path in files_in(node.get("path"))}
    for gate in gates:
        consumers = [Citation(cited.path) for cited in cited_in(gate.get("consumers")) if cited.path]
        for cited in (*cited_in(gate.get("source")), *consumers):
            if not cited.symbol:
                is_added = any(is_within(cited.path, place) for place in new)
            else:
                is_added = promised.issuperset(cited.symbol.split("."))
            if not (is_added or (cited in consumers and subject.is_in_context(cited.path))):
                yield gate, cited


def _entries(field: str | None) -> list[str]:
    entries = listed(CONJUNCTION.sub(",", BRACKETS.sub("", (field or "").replace("<br>", ","))))
    return [entry for entry in entries if not says_nothing(entry)]

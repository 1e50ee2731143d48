"""Which agent step a feature needs next."""

from collections.abc import Iterator
from dataclasses import dataclass

from disco.base.agents.contracts import Input
from disco.base.records.graph import Node
from disco.base.signoff.board import Board
from discovery.progress import progress_of
from specs.reviews.names import READINESS


@dataclass(frozen=True)
class Due:
    contract: str
    subject: Node | None
    # Names items by key alone.
    reason: str
    # None for the contract's usual input.
    input: Input | None = None


def steps_due(board: Board) -> Iterator[Due]:
    """In order. The next step is the first of these that its contract accepts from the caller."""
    graph = board.graph
    if not progress_of(board).is_active:
        return
    for spec in graph.of("spec"):
        has = {part.kind for part in graph.children(spec) if part.kind != "test_row" or part.get("path")}
        if board.get(READINESS, spec.id).stands:
            if "task" not in has:
                yield Due("plan", spec, f"{spec.ref} is signed, and has no plan.")
        elif not has >= {"requirement", "criterion"}:
            yield Due("spec", spec, f"{spec.ref} lacks requirements or criteria.")
        elif has.isdisjoint({"code_ref", "contract"}):
            yield Due("grounding", spec, f"{spec.ref} is not grounded in the code.")
        elif "test_row" not in has:
            yield Due("tests", spec, f"{spec.ref} names no tests.")
    for question in graph.of("question", status="open"):
        if not graph.children(question, "option"):
            yield Due("options", question, f"{question.ref} is open, and has no options.")

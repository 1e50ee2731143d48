"""The gates as a feature's header shows them: a word each, and how it stands."""

from typing import NamedTuple

from disco.common.text import counted
from disco.signoff.status import Signoff, Signoffs, Status
from discovery.gates.names import SHORT

STANDINGS = {
    Status.READY: "ready",
    Status.OPEN: "asked",
    Status.LAPSED: "ask again",
}


class Chip(NamedTuple):
    signoff: Signoff
    name: str
    # Empty where the icon says it all.
    standing: str


def chips_of(signoffs: Signoffs, current: Signoff | None) -> list[Chip]:
    """An automatic gate has a chip only while a risk trigger makes it need a signature."""
    gates = (gate for gate in signoffs.ladder if gate.needs_signature)
    return [Chip(gate, SHORT[gate.kind.name], _standing(gate, gate is current)) for gate in gates]


def _standing(gate: Signoff, is_current: bool) -> str:
    """One that is signed stays so. A change to it has a chip of its own."""
    if gate.passed:
        return ""
    if is_current and gate.status == Status.NOT_READY:
        return f"{counted(len(gate.refusals), 'thing')} to do"
    return STANDINGS.get(gate.status, "")

"""One small real call for a contract, to see that the service takes its schema and answers in it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.conf import settings

from disco.base.agents.composing import Context, system_prompt, wrapped
from disco.base.agents.contracts import Contract, Shape, Tool, no_tools
from disco.base.agents.conversing import Conversation
from disco.base.agents.prices import Usage, cost_of
from disco.base.errors import Refused

ITEMS = """\
{"key": "INT-1", "kind": "intent", "text": "Offer a freed gym seat to the next member who waits for it."}
{"key": "PER-1", "kind": "persona", "title": "The Regular", "text": "Comes to one class every week."}
{"key": "OQ-01", "kind": "question", "title": "Who gets a freed seat?"}
{"key": "SPEC-001", "kind": "spec", "title": "Join a waitlist"}"""
REQUEST = (
    "<request>\nThis is a check of the connection, on an invented feature. Answer as briefly as the form "
    "allows: one entry at most in each list, and a few words in each field. Look nothing up.\n</request>"
)


class Lookup(Shape):
    name: str


# Stands in for a contract's own tools, which need a workspace, so that tools and a schema are sent together.
LOOKUP = Tool("look_up", "Looks a name up.", Lookup, lambda asked: "")


@dataclass
class Probe:
    contract: str
    version: int
    calls: int = 0
    cost: Decimal = Decimal(0)
    # Empty if the answer was valid.
    problem: str = ""

    def open(self, most: Usage) -> None:
        self.calls += 1

    def update(self, usage: Usage) -> None:
        """Only the total matters here."""

    def close(self, usage: Usage, ending: str) -> None:
        self.cost += cost_of(settings.AGENT_MODEL, usage)

    def say(self, message: str) -> None:
        """Nobody watches its progress."""


def probe(contract: Contract[Any]) -> Probe:
    found = Probe(contract.name, contract.version)
    context = Context(system_prompt(contract), current=f"{wrapped('items', ITEMS)}\n\n{REQUEST}")
    try:
        Conversation(contract, context, () if contract.tools is no_tools else [LOOKUP], found).answer()
    except Refused as refusal:
        found.problem = str(refusal)
    return found

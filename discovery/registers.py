"""Registers: pages that list all items of a kind with all their fields. The document shows the same items."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from disco.items.graph import Graph, Node
from discovery.intents import root_intent
from discovery.panels import Menu, Panel


@dataclass(frozen=True)
class Listed:
    """One list of a register. Its title, its line of help and its example default to its kind's."""

    kind: str
    title: str = ""
    about: str | None = None
    example: str = ""
    having: Mapping[str, str] = field(default_factory=dict)
    under: Callable[[Graph], Node | None] = lambda graph: None
    is_hidden_if_empty: bool = False


@dataclass(frozen=True)
class Register(Panel):
    menu: Menu | None = Menu.REGISTERS
    template: str = "discovery/register.html"
    lists: tuple[Listed, ...] = ()
    # Templates for what stands above and below the lists, such as a picture.
    above: str = ""
    below: str = ""


REGISTERS = (
    Register(
        "goals",
        "Goals and metrics",
        icon="target",
        lists=(
            Listed("direction", is_hidden_if_empty=True),
            Listed("intent", example="Fewer phone calls at the front desk", under=root_intent),
            Listed("metric"),
        ),
    ),
    Register("personas", "Personas", icon="users", lists=(Listed("persona", "People"),)),
    Register(
        "options",
        "Options compared",
        icon="shapes",
        lists=(Listed("candidate"),),
        above="discovery/pictures/candidates.html",
    ),
    Register(
        "scope",
        "Scope",
        icon="list-checks",
        lists=(
            Listed("scope", "In scope", "What the first version does.", having={"side": "in"}),
            Listed(
                "scope", "Out of scope", "What it leaves out on purpose.", "Quiet hours.", {"side": "out"}
            ),
            Listed(
                "scope",
                "Constraints",
                "Limits that any solution must respect.",
                "It uses the text gateway that we already pay for.",
                {"side": "constraint"},
            ),
            Listed("domain"),
        ),
    ),
    Register(
        "journey",
        "Journey and screens",
        icon="route",
        lists=(Listed("journey_step"), Listed("screen"), Listed("service")),
        above="discovery/pictures/trace.html",
    ),
    Register(
        "assumptions",
        "Assumptions",
        icon="flask-conical",
        lists=(Listed("assumption", "What must be true"),),
        above="discovery/registers/assumptions.html",
    ),
    Register(
        "risks",
        "Risks",
        icon="shield-alert",
        lists=(Listed("risk", "Risk register"),),
        above="discovery/pictures/risks.html",
    ),
    Register(
        "checks",
        "Brief and checks",
        icon="clipboard-check",
        lists=(
            Listed("brief", "The brief", "What Product and Engineering are asked to decide."),
            Listed(
                "review",
                "Two reviews",
                "Say what was checked. Add a finding for what needs action, then resolve or defer it.",
            ),
            Listed(
                "coverage",
                "Seven checks",
                "An answer puts your name to the check. A lean feature with no risk trigger can leave them "
                "out, and its signers then see that they were not done.",
            ),
        ),
        above="discovery/recommendation.html",
        below="discovery/registers/checks.html",
    ),
    Register("glossary", "Glossary", icon="book-a", lists=(Listed("term", "Terms"),)),
    Register(
        "backlog",
        "Backlog",
        icon="list-ordered",
        lists=(Listed("backlog", "In order"),),
        below="discovery/registers/parked.html",
    ),
)

"""A feature's pages: six tabs, and those in its menu. Higher apps register theirs in `AppConfig.ready()`."""

from collections.abc import Callable, Sized
from dataclasses import dataclass
from enum import Enum, auto

from disco.hooks import item_kinds, panels
from disco.items.graph import Graph
from discovery.models import unsettled_questions

OVERVIEW = ""
TABS = (OVERVIEW, "document", "questions", "evidence", "specs", "history")


class Menu(Enum):
    REGISTERS = auto()
    MORE = auto()


@dataclass(frozen=True)
class Panel:
    # The last part of the page's address.
    name: str
    label: str
    # None for a tab, and for a page with a button of its own.
    menu: Menu | None = None
    icon: str = "file-text"
    lede: str = ""
    # Set for a page that needs no view of its own.
    template: str = ""
    # What its tab counts.
    counts: Callable[[Graph], Sized] = lambda graph: ()


def tabs_of(graph: Graph) -> list[tuple[Panel, int]]:
    return [(panels[name], len(panels[name].counts(graph))) for name in TABS]


def in_menu(menu: Menu) -> list[Panel]:
    return [panel for panel in panels if panel.menu is menu]


def page_of_item(graph: Graph, item_id: int) -> str:
    node = graph[item_id]
    return item_kinds[node.kind].page_of(node.ref, node.parent).partition("/")[0]


def _own(name: str, label: str, group: str, icon: str, lede: str) -> Panel:
    return Panel(name, label, Menu.REGISTERS, icon, lede, template=f"discovery/pages/{name}.html")


DISCOVERY_PANELS = (
    Panel(OVERVIEW, "Overview", icon="flag"),
    Panel("document", "Document"),
    Panel(
        "questions",
        "Questions and decisions",
        icon="circle-help",
        template="discovery/pages/questions.html",
        counts=unsettled_questions,
    ),
    Panel(
        "evidence",
        "Evidence",
        icon="files",
        template="discovery/pages/sources.html",
        counts=lambda graph: graph.of("source"),
    ),
    Panel("history", "History", icon="history"),
    _own(
        "intake",
        "Intake",
        "Frame",
        "inbox",
        "The vision, and five questions that a sponsor will ask about it.",
    ),
    _own(
        "strategy",
        "Strategy",
        "Frame",
        "target",
        "What success looks like, and what must be true to get there.",
    ),
    _own("shape", "Shape", "Frame", "shapes", "Compare ways to solve it, choose one, and draw its boundary."),
    _own("personas", "Personas", "Converge", "users", "Whom this is for."),
    _own("decisions", "Decisions", "Converge", "scale", "What was decided, and why."),
    _own(
        "experience", "Experience", "Converge", "route", "From the vision to the steps, screens and services."
    ),
    _own("risks", "Risks", "Converge", "shield-alert", "What could go wrong."),
    _own("glossary", "Glossary", "Converge", "book-a", "The words that this feature uses."),
    _own(
        "reviews",
        "Reviews",
        "Converge",
        "list-checks",
        "Two reviews and seven checks before the brief is signed.",
    ),
    _own(
        "brief",
        "Decision brief",
        "Converge",
        "scroll-text",
        "The one page that Product and Engineering sign.",
    ),
    _own("backlog", "Backlog", "Deliver", "list-ordered", "What to build, in which order."),
    _own("sources", "Sources", "Outputs", "files", "The documents that this feature’s items quote."),
)

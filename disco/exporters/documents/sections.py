"""Content that the brief and the dashboard print."""

from django.utils.formats import date_format

from disco.exporters.documents.edition import Edition
from disco.exporters.documents.items import item_block, item_blocks, item_table, written
from disco.exporters.documents.model import Block, Section
from disco.items.graph import Node
from discovery.dates import launch_date
from discovery.models import Candidate, OpenQuestion, Scope


def launch_words(edition: Edition) -> str:
    """Today's launch date, in any edition: no signature covers a date."""
    day = launch_date(edition.current)
    return date_format(day, "j M Y") if day else ""


def vision(edition: Edition) -> list[Block]:
    roots = [node for node in edition.graph.of("intent") if node.parent is None]
    return item_blocks(edition, written(edition, roots))


def summary(edition: Edition) -> list[Block]:
    briefs = written(edition, edition.graph.of("brief"))
    return [*vision(edition), *(item_block(edition, node, title="Decision brief") for node in briefs)]


def intake(edition: Edition) -> list[Block]:
    return item_blocks(edition, written(edition, edition.graph.of("intake")))


def metrics(edition: Edition) -> list[Block]:
    return item_table(edition, edition.graph.of("metric"))


def all_of(edition: Edition, kind: str) -> list[Block]:
    return item_blocks(edition, edition.graph.of(kind))


def chosen_candidate(edition: Edition) -> list[Block]:
    return item_blocks(edition, candidates(edition, chosen=True))


def candidates(edition: Edition, *, chosen: bool) -> list[Node]:
    # A withheld candidate has no status, yet which one was chosen says nothing of its content.
    whole = edition.signed_graph or edition.signoffs.graph
    ids = {node.id for node in whole.of("candidate", status=Candidate.Status.CHOSEN)}
    return [node for node in edition.graph.of("candidate") if (node.id in ids) == chosen]


def scope_lines(edition: Edition, side: Scope.Side) -> list[Block]:
    return item_table(edition, edition.graph.of("scope", side=side), "Statement", said=["side"])


def scope(edition: Edition) -> list[Section]:
    return [Section(str(side.label), scope_lines(edition, side)) for side in (Scope.Side.IN, Scope.Side.OUT)]


def questions(edition: Edition, *, resolved: bool) -> list[Block]:
    return [
        _question(edition, node)
        for node in edition.graph.of("question")
        if (node.get("status") == OpenQuestion.Status.RESOLVED) == resolved
    ]


def _question(edition: Edition, node: Node) -> Block:
    """Prints a question, with its options until it is resolved."""
    is_resolved = node.get("status") == OpenQuestion.Status.RESOLVED
    options = [] if is_resolved else edition.graph.children(node, "option")
    return item_block(edition, node, *item_blocks(edition, options))

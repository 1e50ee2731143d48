"""What the vision, the five intake answers, the two reviews and the brief say.

Each has words of its own, or points at passages that already say it. A heading stands for its whole section.
So read them with `words_of`, and never with `node.text`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from disco.documents.blocks import Block, Style, write_markdown
from disco.documents.outline import Entry, Outline, items_for
from disco.documents.signing import has_words, stored_outline
from disco.hooks import document_sections, item_kinds
from disco.items.changes import Target, Update
from disco.items.graph import Graph, Node, once_per_graph
from disco.items.state import SAID_IN
from disco.items.withholding import PLACEHOLDER
from discovery.models import Intake


def answer_named(graph: Graph, name: str) -> Node | None:
    """The item behind a section's name: "vision", an intake topic, a review's lens or "brief"."""
    section = document_sections.get(name)
    found = items_for(graph, None, section) if section else []
    return next((node for node in found if can_point(node)), None)


def can_point(node: Node) -> bool:
    return SAID_IN in item_kinds[node.kind].hidden_links and node.parent is None


def point_at(graph: Graph, answer: Node, passages: Sequence[Target]) -> Update:
    """The change that points an answer at these passages alone. The same change set may create them."""
    before = [node.id for node in graph.targets(answer, SAID_IN)]
    return Update(answer.id, link={SAID_IN: passages}, unlink={SAID_IN: before})


def is_of_a_spec(node: Node) -> bool:
    return "spec" in (node.kind, *item_kinds[node.kind].tree.parents)


def pointed_at(graph: Graph, answer: Node, outline: Outline) -> list[Entry]:
    """The blocks that an answer points at."""
    return [outline.by_item[node.id] for node in graph.targets(answer, SAID_IN) if node.id in outline.by_item]


def blocks_saying(graph: Graph, answer: Node, outline: Outline) -> list[Entry]:
    """The blocks with the words that an answer points at, in order. None, if there are only headings."""
    found = {
        entry
        for target in pointed_at(graph, answer, outline)
        for entry in (
            outline.under(target) if target.block.style == Style.HEADING else outline.line_of(target)
        )
        if has_words(entry) and _may_say(entry.item, answer)
    }
    if all(entry.block.style in (Style.HEADING, Style.TABLE, Style.DIVIDER) for entry in found):
        return []
    return sorted(found, key=lambda entry: outline.positions[entry.id])


def _may_say(item: Node | None, answer: Node) -> bool:
    """A gate is not met by words that it leaves unsigned. Only what is still open is said by questions."""
    if item and item.kind == "question":
        return answer.get_if_any("topic") == Intake.Topic.OPEN
    return item is None or not (item.id == answer.id or item.get_if_any("is_detail") or is_of_a_spec(item))


def _borrowed(graph: Graph, node: Node) -> list[Entry]:
    if node.text or node.withheld or not graph.targets(node, SAID_IN):
        return []
    return blocks_saying(graph, node, stored_outline(graph, None))


def words_of(graph: Graph, node: Node) -> str:
    """An item's own text, or else the words that it points at, as Markdown."""
    return node.text or _borrowed_words(graph, node)


@once_per_graph
def _borrowed_words(graph: Graph, node: Node) -> str:
    withheld = Block(Style.PARAGRAPH, PLACEHOLDER)
    return write_markdown(
        withheld if each.is_withheld else each.block for each in _borrowed(graph, node)
    ).strip()


def is_partly_withheld(graph: Graph, node: Node) -> bool:
    return node.withheld or any(entry.is_withheld for entry in _borrowed(graph, node))


def with_words(graph: Graph, nodes: Iterable[Node]) -> list[Node]:
    """Copies of the items to print, each with what it says as its text."""
    return [
        replace(node, values={**node.values, "text": words})
        if not node.text and (words := words_of(graph, node))
        else node
        for node in nodes
    ]

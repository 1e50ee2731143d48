"""What a request covers and what has changed, with its passages drawn as a document."""

from dataclasses import replace
from typing import Any

from django import template
from django.template import Context
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from disco.common.text import word_diff
from disco.documents.blocks import ROW_STYLES, WHOLE_STYLES, Block, Style, cells_of
from disco.documents.html import Marked, Sources, content_of, draw
from disco.documents.layout import SLOT
from disco.documents.outline import Entry, Outline, outline_of
from disco.documents.pinned import PinnedView
from disco.documents.signing import has_words
from disco.items.display.rows import Reader
from disco.items.graph import Graph, Node
from disco.items.kinds import own_words
from disco.items.state import SAID_IN, SHOWS
from disco.items.withholding import PLACEHOLDER
from disco.signoff.display.cards import RequestCard, by_kind
from disco.signoff.display.changes import ADDED, CHANGED, LEFT_OUT, Comparison, ItemChange

register = template.Library()


@register.inclusion_tag("signoff/content.html", takes_context=True)
def pinned_content(context: Context, card: RequestCard) -> dict[Any, Any]:
    """The documents of the specs that a request covers, then its items that stand in no document."""
    reader, frozen = card.reader, card.frozen
    specs = [] if card.stands_alone else [reader.graph[n.id] for n in frozen.nodes if n.kind == "spec"]
    views = [PinnedView(card, spec) for spec in specs]
    outlines = [view.outline for view in views] + [outline_of(reader.graph, None)] * (not card.stands_alone)
    rest = (
        node
        for node in frozen.nodes
        if not any(node.id in each.by_item for each in outlines) and not _only_points(reader, node)
    )
    # A spec whose every item stands in the feature's document has nothing to add.
    views = [view for view in views if any(_is_only_in(each, outlines[-1]) for each in view.outline)]
    return {**context.flatten(), "views": views, "artifacts": by_kind(reader, rest), "reader": reader}


def _is_only_in(entry: Entry, feature: Outline) -> bool:
    if entry.item:
        return entry.item.id not in feature.by_item
    return has_words(entry) and entry.passage is not None


def _only_points(reader: Reader, node: Node) -> bool:
    """Whether all that it has to show is in the passages that it points at, or it was left blank."""
    row = reader.row(reader.graph[node.id])
    if row.is_fixed and not (row.node.text or row.details or row.node.withheld):
        return not row.kind.display.fixed_page or row.node.title in ("", reader.space.name)
    has_more = (
        row.node.text or row.details or row.chips or row.links or node.title not in ("", reader.space.name)
    )
    return bool(reader.graph.targets(row.node, SAID_IN)) and not has_more and not row.node.withheld


@register.simple_tag(takes_context=True)
def changed_text(context: Context, comparison: Comparison, discard_token: str = "") -> SafeString:
    """The passages that differ, in the document's order and each under its heading."""
    listed = {change.node.id for change in comparison.items}
    changes = sorted(comparison.passages, key=lambda each: (each.node.parent or 0, each.node.get("rank")))
    marked: list[Marked] = []
    last = None
    for change in changes:
        graph = comparison.new_shown if change.what in (ADDED, CHANGED) else comparison.old_shown
        node = change.node
        shows_a_listed_item = listed & {item.id for item in graph.targets(node, SHOWS)}
        if (
            change.what != CHANGED
            and shows_a_listed_item
            and (change.what == LEFT_OUT or not own_words(node.text))
        ):
            continue
        heading = _heading_above(graph, node)
        if heading and heading.id != last and heading.passage is not node and not heading.is_withheld:
            marked.append(Marked(heading.block, ' data-context=""'))
        last = heading and heading.id
        shown = _changed(change, _block(graph, node), comparison.old_shown)
        button = ""
        if discard_token and not shows_a_listed_item:
            named = {"space": context["space"], "is_sent": context["reviews"].open}
            button = render_to_string(
                "signoff/discard_button.html", {**named, "node": node, "token": discard_token}
            )
        marked.append(replace(shown, after=format_html("{}{}", shown.after, button)))
    return draw(marked, Sources())


def _heading_above(graph: Graph, passage: Node) -> Entry | None:
    if passage.parent and passage.parent not in graph:
        return None
    outline = outline_of(graph, passage.parent)
    entry = outline.by_item.get(passage.id)
    above = range(outline.positions[entry.id], -1, -1) if entry else ()
    return next((outline.entries[at] for at in above if outline.blocks[at].style == Style.HEADING), None)


def _block(graph: Graph, passage: Node) -> Block:
    """As it reads. A signed version lacks the items that another sign-off covers."""
    is_there = passage.parent is None or passage.parent in graph
    entry = outline_of(graph, passage.parent).by_item.get(passage.id) if is_there else None
    values = passage.values
    block = entry.block if entry else Block(values["style"], passage.text.replace(SLOT, "…"), values["depth"])
    if passage.withheld or (entry and entry.is_withheld):
        return Block(Style.PARAGRAPH, PLACEHOLDER)
    # On its own, as the block before it in this list is seldom the one before it in the document.
    if block.style in ROW_STYLES:
        return Block(Style.PARAGRAPH, " · ".join(cells_of(block.text)))
    return replace(block, style=Style.PARAGRAPH) if block.style == Style.RUN else block


def _changed(change: ItemChange, block: Block, old_shown: Graph) -> Marked:
    what, content = change.what, "".join(content_of(block, Sources()))
    if what == "Changed":
        before = old_shown[change.node.id]
        if before.withheld or change.node.withheld or before.text != change.node.text:
            content = word_diff(_block(old_shown, before).text, block.text)
            block = replace(block, style=Style.PARAGRAPH) if block.style in WHOLE_STYLES else block
        else:
            what = "Moved" if before.get("rank") != change.node.get("rank") else "Restyled"
    tone = {"Added": "good", "Removed": "bad"}.get(what, "warn")
    chip = format_html(' <span class="chip {}">{}</span>', tone, what)
    return Marked(block, format_html(' data-change="{}"', what.lower()), after=chip, content=[content])

"""Filters for what other pages show of dates and releases."""

from django import template

from disco.documents.display import DocumentView
from disco.items.display.rows import Reader, Row
from disco.items.graph import Node
from discovery.tracking.releases import is_release, says_now
from specs.releases import is_wont_but_not_later
from specs.timeline.display import days_in_words, unexplained_moves, wont_rows

register = template.Library()
register.filter("days_in_words", days_in_words)
register.filter("is_wont_but_not_later", is_wont_but_not_later)
register.filter("unexplained_moves", unexplained_moves)
register.filter("wont_rows", wont_rows)


@register.filter
def later_rows(reader: Reader, spec: Node) -> list[Row]:
    return [reader.row(node) for node in reader.graph.children(spec, "requirement") if node.get("is_later")]


@register.filter
def later_label(row: Row) -> str:
    return row.kind.display.later_label(row.reader.graph, row.node)


@register.filter
def block_of(view: DocumentView, node: Node) -> str:
    """The id of the block that shows an item. Empty if this document has none."""
    return entry.id if (entry := view.outline.by_item.get(node.id)) else ""


@register.filter
def later_name(requirement: Node) -> str:
    """The release that it names, if that may be a later one."""
    name = requirement.get("release")
    return name if is_release(name) and not says_now(name) else ""

from django import template

from disco.base.records.display.rows import Row
from disco.base.records.graph import Node
from disco.base.records.kinds import item_kinds
from disco.base.records.vocabulary import SERVES
from specs.coverage import covering

register = template.Library()


@register.filter
def spec_of(entry: Row) -> Node | None:
    return next(
        (node for node in entry.reader.graph.sources(entry.node, SERVES) if node.kind == "spec"), None
    )


@register.filter
def may_start_spec(entry: Row) -> bool:
    return entry.reader.may_edit(item_kinds["spec"])


@register.inclusion_tag("specs/rows/cover.html")
def cover(row: Row, kind: str) -> dict[str, object]:
    """Says so when nothing of this kind covers the item, and offers to add one."""
    is_covered = bool(covering(row.reader.graph, row.node, kind))
    may_add = row.reader.may_edit(item_kinds[kind])
    return {"row": row, "kind": item_kinds[kind], "is_covered": is_covered, "may_add": may_add}

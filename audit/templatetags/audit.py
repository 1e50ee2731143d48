from typing import Any

from django import template
from django.template import Context

from audit.corrections import is_auditable
from audit.kinds import ENTRY
from audit.lessons import is_approved, lessons_in_force
from audit.sections import FOUNDATIONS, SECTIONS
from disco.base.records.display.rows import Row
from disco.base.records.graph import Node
from disco.base.records.kinds import item_kinds
from disco.base.records.vocabulary import CORRECTS, LEARNED_FROM
from specs.kinds.parts import page_on
from specs.sections import GUIDES

register = template.Library()
register.filter(is_approved)


@register.inclusion_tag("audit/reminder.html", takes_context=True)
def lessons_on(context: Context, page: str, spec: Node | None = None) -> dict[str, Any]:
    """The lessons in force for whatever is written on this page of the feature, or of the spec."""
    if spec:
        sections = [name for name in SECTIONS if _page_of(name, spec.ref) == page_on(page, spec.ref)]
    else:
        sections = [name for name in FOUNDATIONS if item_kinds[name].page == page]
    lessons = lessons_in_force(context["graph"], *sections, general="spec" in sections) if sections else []
    return {"rows": [context["reader"].row(node) for node in lessons]}


def _page_of(section: str, spec: str) -> str:
    if section in GUIDES:
        return page_on(GUIDES[section].tab, spec)
    return item_kinds[section].page_of(spec, None)


@register.filter
def shown(node: Node, name: str) -> str:
    return item_kinds[node.kind].show(name, node.get(name), {})


@register.filter
def may_be_audited(row: Row) -> bool:
    return is_auditable(row.node.kind) and row.reader.may_edit(ENTRY)


@register.filter
def corrected(entry: Row) -> list[Node]:
    return entry.reader.graph.targets(entry.node, CORRECTS)


@register.filter
def lessons_drawn(entry: Row) -> list[Node]:
    return entry.reader.graph.sources(entry.node, LEARNED_FROM)

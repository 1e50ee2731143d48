"""Template tags for the mitigations and in-scope lines that no requirement covers."""

from typing import Any

from django import template
from django.template import Context

from disco.hooks import item_kinds
from disco.items.display.rows import Reader
from disco.items.graph import Node
from specs.authoring.covering import token_of
from specs.releases import this_release
from specs.uncovered import Uncovered, nearest_first, open_findings, promise_of, uncovered_in

register = template.Library()

MOST_SHOWN = 30
MOST_OFFERED = 40


@register.filter
def uncovered_count(reader: Reader, spec: Node) -> int:
    return len(open_findings(reader.graph, spec))


@register.inclusion_tag("specs/uncovered.html", takes_context=True)
def uncovered(context: Context) -> dict[str, Any]:
    reader, spec = context["reader"], context["spec"]
    findings = uncovered_in(reader.graph, spec)
    requirements = this_release(reader.graph).children(spec, "requirement")

    def shown(found: Uncovered) -> dict[str, Any]:
        item = found.item
        return {
            "item": item,
            "is_scope": found.is_scope,
            "words": reader.prose(promise_of(item), item.ref),
            "token": token_of(item),
            "nearest": [] if found.waiver else nearest_first(item, requirements)[:MOST_OFFERED],
            "waiver": found.waiver,
        }

    unanswered = [found for found in findings if not found.waiver]
    return {
        "spec": spec,
        "findings": [*map(shown, unanswered[:MOST_SHOWN])],
        "more": len(unanswered[MOST_SHOWN:]),
        "waived": [shown(found) for found in findings if found.waiver],
        "may_answer": reader.may_edit(item_kinds["requirement"]) and not spec.withheld,
    }

"""Template tags for a spec's parts, checks and sign-offs, on its pages and its cards."""

from typing import Any

from django import template
from django.template import Context
from django.template.loader import render_to_string

from disco.hooks import item_kinds
from disco.items.display.rows import Reader, Row
from disco.items.graph import Graph, Node
from disco.items.templatetags.items import items
from disco.signoff.status import Signoff
from specs.authoring import defaults, services
from specs.authoring.defaults import risks_to_consider
from specs.contents import coverage_of, covering_within
from specs.plans.checks import check_plan
from specs.plans.draft import plan_picture
from specs.progress import SpecState, SpecStatus, headline_of, page_headline_of
from specs.readiness.display import ShownReport
from specs.readiness.stored import readiness_of
from specs.releases import this_release
from specs.sections import GUIDES, PILLARS, Topic, sections_of
from specs.state_matrix import ANY, Matrix

register = template.Library()
register.filter("headline", headline_of)
register.filter("page_headline", page_headline_of)

TONES = {SpecStatus.REVIEW: "info", SpecStatus.APPROVED: "good", SpecStatus.IN_DEVELOPMENT: "accent"}


@register.filter
def status_tone(state: SpecState) -> str:
    return "good" if state.status is SpecStatus.DONE else TONES.get(state.status, "")


@register.filter
def readiness(reader: Reader, signoff: Signoff) -> ShownReport | None:
    spec = signoff.subject
    return ShownReport(reader, spec, readiness_of(signoff.graph, spec)) if spec else None


@register.filter
def plan_checks(reader: Reader, signoff: Signoff) -> ShownReport | None:
    spec = signoff.subject
    return ShownReport(reader, spec, check_plan(signoff.graph, spec)) if spec else None


@register.filter
def pillars(reader: Reader, signoff: Signoff) -> list[tuple[str, str]]:
    graph = reader.graph
    if signoff.subject is None:
        return []
    spec = graph[signoff.subject.id]
    written = [(topic.label, sections_of(graph, spec, topic)) for topic in PILLARS]
    texts = [(label, "\n\n".join(node.text or node.title for node in nodes)) for label, nodes in written]
    risks = (
        f"- {risk.key} {' '.join((risk.text or risk.title).split())}"
        for risk in graph.children(spec, "spec_risk")
    )
    texts.append(("Risk register", "\n".join(risks)))
    return [(label, reader.prose(text, spec.ref)) for label, text in texts if text]


register.filter("coverage", coverage_of)
register.filter("plan_picture", plan_picture)
register.filter("risks_to_consider", risks_to_consider)


@register.inclusion_tag("specs/part.html", takes_context=True)
def part(context: Context, kind: str, *, when: object = True, optional: bool = False, **options: Any) -> Any:
    """Renders a list, `when` a trait calls for it or it has items. If optional, it starts as a button."""
    found = items(context, kind, under=context["spec"], **options)
    is_shown = found["listing"].nodes or (when and (not optional or found["listing"].may_add))
    is_usual = found["listing"].preset.get("type", "functional") == "functional"
    return {
        **found,
        "reader": context["reader"],
        "is_shown": is_shown,
        "optional": optional,
        "anchor": kind if is_usual else "",
    }


@register.inclusion_tag("specs/section.html", takes_context=True)
def section(context: Context, topic: str, *, when: object = True, optional: bool = False) -> dict[str, Any]:
    listing = context["reader"].listing("section", context["spec"], topic=topic)
    is_shown = listing.nodes or (when and (not optional or listing.may_add))
    label = Topic(topic).label
    return {
        "reader": context["reader"],
        "topic": topic,
        "listing": listing,
        "label": label,
        "guide": GUIDES[topic],
        "is_shown": is_shown,
        "optional": optional,
    }


@register.simple_tag(takes_context=True)
def lacking(context: Context) -> dict[str, Any]:
    """What one click could add, for those who may add it."""
    reader, spec = context["reader"], context["spec"]
    graph, may_edit = reader.graph, reader.may_edit(item_kinds["spec"]) and not spec.withheld
    tests = (
        defaults.missing_tests(reader.space, graph, spec) if reader.may_edit(item_kinds["test_row"]) else ()
    )
    return {
        "tests": len(list(tests)),
        "matrix": may_edit and not graph.children(spec, "state_row"),
        "states": may_edit and len(list(defaults.missing_states(reader.space, graph, spec))),
        "branches": may_edit and defaults.unnamed_branches(graph, spec),
    }


@register.inclusion_tag("specs/matrix.html", takes_context=True)
def state_matrix(context: Context) -> dict[str, Any]:
    matrix = Matrix(context["reader"].graph.children(context["spec"], "state_row"))
    rows = [(row, [matrix.cells[row.id].get(name) or ANY for name in matrix.columns]) for row in matrix.rows]
    return {"columns": list(matrix.columns), "rows": rows}


@register.filter
def has(graph: Graph, spec: Node) -> dict[str, int]:
    """How many items of each kind the spec has."""
    return {kind.name: len(graph.children(spec, kind.name)) for kind in item_kinds if kind.tree.scoped}


@register.filter
def spec_of(origin: Row) -> Node | None:
    return services.spec_of(origin.reader.graph, origin.node)


@register.filter
def may_start_spec(origin: Row) -> bool:
    return origin.reader.may_edit(item_kinds["spec"])


@register.simple_tag
def cover(row: Row, kind: str) -> str:
    """Says so when nothing of this kind covers the item, and offers to add one."""
    graph = this_release(row.reader.graph)
    if not row.is_interactive or row.node.id not in graph or covering_within(graph, row.node, kind):
        return ""
    context = {"row": row, "kind": item_kinds[kind], "may_add": row.reader.may_edit(item_kinds[kind])}
    return render_to_string("specs/rows/cover.html", context)

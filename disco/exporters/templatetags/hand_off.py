"""A template tag that shows what a spec's hand-off holds."""

from typing import Any

from django import template
from django.template import Context

from disco.exporters.hand_off_text import HandOffText
from disco.items.kinds import is_passage, name_of
from specs.generation_brief import generation_brief
from specs.hand_off import hand_off_of

register = template.Library()


@register.simple_tag(takes_context=True)
def hand_off_preview(context: Context) -> dict[str, Any]:
    """The signed hand-off, or a draft while there is none. Classified items are withheld."""
    reader, state = context["reader"], context["state"]
    hand_off = hand_off_of(state, is_draft=bool(state.hand_off_gaps))
    graph, spec = hand_off.graph, hand_off.spec
    brief = generation_brief(graph, spec, has_approved_plan=hand_off.has_approved_plan)
    return {
        "hand_off": hand_off,
        "pending": [(node, "" if is_passage(node) else node.key, name_of(node)) for node in hand_off.pending],
        "added": [node for node in hand_off.pending_additions if not is_passage(node)],
        "later": [node for node in hand_off.later if node.kind == "requirement"],
        "brief": reader.prose(brief.partition("\n")[2], spec.ref),
        "feature": reader.prose(HandOffText(hand_off, None, draws=False).whole().partition("\n")[2]),
    }

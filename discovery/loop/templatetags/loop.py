from typing import Any

from django import template

from discovery.loop.display import ShownLoop

register = template.Library()


@register.inclusion_tag("discovery/loop/card.html", takes_context=True)
def loop_card(context: template.Context) -> dict[str, Any]:
    shown = ShownLoop(context["reader"].actor, context["space"], context["board"])
    # It has nothing to say to someone who cannot start it, or once the gates are behind.
    is_of_use = context["progress"].gate and (shown.loop or shown.may_direct)
    return {
        "agents": shown if is_of_use else None,
        "space": context["space"],
        "workspace": context["workspace"],
    }

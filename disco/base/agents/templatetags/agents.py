from decimal import Decimal
from typing import Any

from django import template
from django.urls import reverse

from disco.base.agents.contracts import contracts
from disco.base.records.display.reader import Reader
from disco.base.records.graph import Node

register = template.Library()


@register.inclusion_tag("agents/button.html")
def agent_button(
    reader: Reader,
    name: str,
    subject: Node | None = None,
    *,
    look: str = "compact",
    label: str = "",
    **asked: Any,
) -> dict[str, Any]:
    """Opens the drawer that starts this agent, or says what is missing."""
    contract = contracts[name]
    if reader.read_only or not reader.actor.holds(contract.roles, reader.space.workspace_id):
        return {}
    query = {"subject": subject.id, **asked} if subject else asked
    url = reverse("agent-ask", args=[reader.space.pk, name], query=query)
    return {
        "contract": contract,
        "url": url,
        "subject": subject,
        "look": look,
        "label": label or contract.action,
    }


@register.filter
def usd(amount: Decimal) -> str:
    return "under $0.01" if 0 < amount < Decimal("0.005") else f"${amount:,.2f}"

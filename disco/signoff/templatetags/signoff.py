import re

from django import template
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import get_text_list

from disco.accounts.models import User
from disco.hooks import item_kinds
from disco.items.display.rows import Reader
from disco.items.graph import Node
from disco.items.kinds import is_passage, name_of
from disco.items.models import Space
from disco.signoff.kinds import PAGE, Gap
from disco.signoff.ledger import Round
from disco.signoff.policy import why_not_sign
from disco.signoff.status import Signoff, Status

register = template.Library()

GATE_NUMBER = re.compile(r"\(G\d(?:\.\d)?\)")

# The tone and icon of each status. A status is never told by its colour alone.
LOOKS = {
    Status.NOT_READY: ("", "circle-dashed"),
    Status.READY: ("accent", "arrow-right"),
    Status.OPEN: ("info", "clock"),
    Status.LAPSED: ("warn", "triangle-alert"),
    Status.PASSED: ("good", "check"),
    Status.AUTOMATIC: ("good", "zap"),
    Status.CHANGED: ("warn", "triangle-alert"),
}


@register.filter
def tone(signoff: Signoff) -> str:
    return LOOKS[signoff.status][0]


@register.filter
def symbol(signoff: Signoff) -> str:
    return LOOKS[signoff.status][1]


@register.filter
def small_print(text: str) -> SafeString:
    """Sets a gate's number, as in "Vision sign-off (G0)", in small print."""
    return mark_safe(GATE_NUMBER.sub(r'<span class="small-print">\g<0></span>', escape(text)))


@register.simple_tag
def signoff_url(space: Space, signoff: Signoff) -> str:
    if signoff.open:
        return reverse("signoff-request", args=[signoff.open.uid])
    url = space.page_url(PAGE)
    return f"{url}?for={signoff.key}" if signoff.kind.stands_alone else url


@register.simple_tag
def gap_url(space: Space, gap: Gap) -> str:
    if gap.signoff:
        return space.page_url(PAGE)
    return reverse("item", args=[gap.item]) if gap.item else space.page_url(gap.page)


@register.filter
def named_in(gap: Gap, reader: Reader) -> str:
    """Returns the name of the item that a gap mentions by key, as this reader may see it."""
    node = reader.graph.get(gap.item)
    return name_of(node) if node and node.ref in gap.message and " more" not in gap.message else ""


@register.inclusion_tag("signoff/login_needed.html")
def login_needed(user: User, space: Space) -> dict[str, str]:
    return {"why": why_not_sign(user, space.workspace_id)}


@register.filter
def signer_names(asked: Round) -> str:
    return get_text_list([*dict.fromkeys(each.name for each in asked.signatures)], "and")


@register.filter
def kind_and_state(node: Node) -> str:
    """Such as "Task · Doing", so that a signer sees what work a change cuts into."""
    kind = item_kinds[node.kind]
    return " · ".join(filter(None, [kind.label, kind.show("state", node.get_if_any("state"), {})]))


register.filter(is_passage)

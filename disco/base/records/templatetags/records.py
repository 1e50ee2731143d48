from typing import Any

from django import template
from django.template import Context
from django.utils.safestring import SafeString

from disco.base.records.display.excerpts import excerpt, marked
from disco.base.records.display.reader import Reader
from disco.base.records.display.rows import Row
from disco.base.records.graph import Node
from disco.base.records.kinds import item_kinds, name_of

register = template.Library()
register.filter("name", name_of)
register.filter(excerpt)
register.filter(marked)


@register.inclusion_tag("records/listing.html", takes_context=True)
def items(
    context: Context,
    kind: str,
    *,
    under: Node | None = None,
    title: str = "",
    about: str | None = None,
    example: str = "",
    **preset: Any,
) -> dict[str, Any]:
    """A titled list of one kind's items, each editable in place."""
    listing = context["reader"].listing(kind, under, **preset)
    return {
        "listing": listing,
        "title": title or listing.kind.plural,
        "about": listing.kind.about if about is None else about,
        "example": example or listing.example,
    }


@register.filter
def row(reader: Reader, node: Node) -> Row:
    return reader.row(node)


@register.filter
def prose(reader: Reader, text: str) -> SafeString:
    return reader.prose(text)


@register.filter
def group(node: Node) -> str:
    return item_kinds[node.kind].group_of(node)


@register.filter
def claims(node: Node) -> str:
    """A name that starts with a question mark is the file's own label."""
    kind = item_kinds[node.kind]
    labels = {
        name: name[1:] if name.startswith("?") else kind.field_label(name) for name in node.provenance.claims
    }
    return "; ".join(f"{labels[name]}: {text}" for name, text in sorted(node.provenance.claims.items()))

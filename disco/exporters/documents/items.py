"""An item as a card, with its state and where it comes from, as the dashboard shows it."""

from collections.abc import Iterable, Iterator
from functools import cache

from django.db import models

from disco.exporters.documents.details import PINNED, joined, key_in, label_of, links, usual_scope, value_of
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.model import (
    Badge,
    Block,
    Inline,
    ItemBlock,
    Key,
    Labelled,
    Line,
    Prose,
    Tone,
    aside,
    line,
)
from disco.hooks import item_kinds
from disco.items.graph import Node
from disco.items.keys import scope_of
from disco.items.state import Origin, Standing
from discovery.checks import NOT_DONE, is_attested, says_something
from discovery.intents import is_set_aside
from discovery.models import Intent
from specs.contents import CODE_KIND

STATUS_FIELDS = ("status", "validation", "advice")
# They steer Disco, or the section that an item stands in says them already.
UNPRINTED_FIELDS = ("is_detail", "override_basis", "side", "topic", "type")
SHORT_FIELDS = (
    "aliases",
    "category",
    "deciders",
    "framework",
    "language",
    "platform",
    "platforms",
    "release",
    "asked_by",
    "by",
    "check_id",
    "prefix",
    "subject",
)
TONES = {
    **dict.fromkeys(("accepted", "chosen", "resolved", "validated"), Tone.GOOD),
    **dict.fromkeys(("open", "proposed", "surfaced", "hypothesis", "validating"), Tone.WAITING),
    **dict.fromkeys(("refuted", "test_first", "do_not_build"), Tone.BAD),
}


def _is_not_done(node: Node) -> bool:
    if node.kind == "review":
        # One with no text may point at the document.
        return bool(node.text) and not says_something(node.text)
    return node.kind == "coverage" and not node.withheld and not is_attested(node)


def key(edition: Edition, node: Node, *, is_home: bool = False) -> Key:
    return key_in(node, usual_scope(edition), is_home=is_home)


def badges(node: Node) -> list[Badge]:
    kind = item_kinds[node.kind]
    statuses = [(name, value) for name in _status_fields(node.kind) if (value := node.get(name))]
    found = [Badge(kind.show(name, value, {}), TONES.get(value, Tone.PLAIN)) for name, value in statuses]
    if node.get_if_any("type") == Intent.Type.SUB_IDEA:
        found.append(Badge(str(Intent.Type.SUB_IDEA.label)))
    if is_set_aside(node):
        found.append(Badge(node.get("lifecycle").capitalize()))
    if node.standing == Standing.REJECTED:
        found.append(Badge("Rejected", Tone.BAD))
    if _is_not_done(node):
        found.append(Badge(NOT_DONE))
    if node.is_assumed:
        found.append(Badge("Assumed", Tone.WAITING))
    if node.is_stale:
        found.append(Badge("Stale", Tone.BAD))
    if node.is_classified and not node.withheld:
        found.append(Badge(node.classification.capitalize(), Tone.BAD))
    return found


@cache
def _status_fields(kind_name: str) -> list[str]:
    return [name for name in STATUS_FIELDS if name in item_kinds[kind_name].defaults]


def provenance(edition: Edition, node: Node) -> str:
    found = node.provenance
    if node.kind == CODE_KIND:
        return PINNED
    if found.origin == Origin.ASSUMED:
        return f"Assumed: {found.basis}" if found.basis else "Assumed"
    if _is_not_done(node):
        return "Nobody has attested this"
    if found.origin == Origin.SOURCED:
        source = edition.current.get(found.source)
        name = f" from {_short_name(source)}" if source else ""
        return f"Sourced{name}, line {found.line}" if found.line else f"Sourced{name}"
    words = found.origin.capitalize() + (f" by {found.by}" if found.by else "")
    if found.evidence and found.evidence != node.get_if_any("evidence"):
        return f"{words}: {found.evidence}"
    return words


def _short_name(source: Node) -> str:
    """Shortens a source's name, which is printed under every item that quotes it."""
    if source.withheld:
        return source.ref
    return source.title if len(source.title) <= 32 else f"{source.title[:24].rstrip()}… ({source.ref})"


def small_print(edition: Edition, node: Node) -> Line:
    """The item's short fields, its links and its provenance, on one line."""
    groups: list[list[Inline]] = [
        *_short_fields(edition, node),
        *links(edition.graph, node, usual_scope(edition), ()),
        [provenance(edition, node)],
    ]
    return aside(*joined("·", groups))


def item_block(edition: Edition, node: Node, *below: Block) -> ItemBlock:
    node = edition.as_printed(node)
    heading = item_kinds[node.kind].heading(node)
    blocks = [*_body(edition, node, heading), small_print(edition, node), *below]
    return ItemBlock(key(edition, node, is_home=True), heading, badges(node), blocks)


def item_blocks(edition: Edition, nodes: Iterable[Node]) -> list[Block]:
    return [item_block(edition, node) for node in nodes]


def _body(edition: Edition, node: Node, heading: str) -> Iterator[Block]:
    kind, scope = item_kinds[node.kind], scope_of(node.ref)
    if node.withheld and heading != node.title:
        yield line(node.title)
    if node.text:
        yield Prose(node.text, scope)
    for name in _printed_fields(kind.name, are_long=True):
        if node.get(name):
            value = value_of(edition.graph, node, name)
            yield value if name == "code" else Labelled(label_of(kind.name, name), value)


@cache
def _printed_fields(kind_name: str, *, are_long: bool) -> list[str]:
    kind = item_kinds[kind_name]
    unprinted = (
        *UNPRINTED_FIELDS,
        kind.display.headed_by,
        *(() if are_long else (*STATUS_FIELDS, *kind.access.managed)),
    )
    fields = kind.own_fields.items()
    return [name for name, found in fields if _is_long(found) == are_long and name not in unprinted]


def _is_long(found: "models.Field[object, object]") -> bool:
    is_words = isinstance(found, models.TextField | models.CharField) and not found.choices
    return is_words and found.name not in SHORT_FIELDS


def _short_fields(edition: Edition, node: Node) -> Iterator[list[Inline]]:
    kind = item_kinds[node.kind]
    for name in _printed_fields(kind.name, are_long=False):
        if value := node.get(name):
            label = kind.field_label(name).partition(":")[0]
            yield [label if value is True else f"{label}: {kind.show(name, value, edition.graph.people)}"]

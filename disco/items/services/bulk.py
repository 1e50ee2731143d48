"""Acts on one item or on many, and confirms or rejects proposals and suggestions in bulk.

An act is a short text such as `set:priority:must`. A proposal or a suggestion whose item has changed since
the person saw it is skipped, and still waits.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction

from disco.accounts.actors import Actor
from disco.common.errors import Invalid, OutdatedPage, Refused
from disco.hooks import item_kinds
from disco.items import permissions
from disco.items.changes import Archive, Change, Confirm, StillHolds, Unarchive, Update, Written
from disco.items.graph import Graph, Node
from disco.items.kinds import ItemKind, called, name_of
from disco.items.loading import for_reader, load_graph
from disco.items.models import Link, Space, Suggestion
from disco.items.services import apply_changes
from disco.items.services.comments import decide_suggestion
from disco.items.spaces import lock_spaces
from disco.items.state import SHOWS, Classification, Origin
from disco.items.validation import ROW_ID

Acts = list[tuple[str, str]]
DONE = {
    "archive": "Archived",
    "unarchive": "Restored",
    "confirm": "Confirmed",
    "holds": "Marked as still holding",
    "classify": "Now {}",
    "move": "Moved",
    "set": "Updated",
}

CHANGED = "{} has changed since you opened the page."


class Seen(NamedTuple):
    """An item as the person had it before them."""

    item: int
    revision: int
    newest_mark: int

    @classmethod
    def parse(cls, text: str) -> "Seen":
        parts = text.split(":")
        if len(parts) != len(cls._fields) or not all(map(ROW_ID.fullmatch, parts)):
            raise OutdatedPage
        return cls(*map(int, parts))


def places_to_restore(item_ids: Sequence[int]) -> list[Unarchive]:
    """Brings back the blocks that were removed with these items, so that each returns to where it stood."""
    showing = Link.objects.filter(target__in=item_ids, type=SHOWS)
    placed = showing.filter(source__archived=False).values("target")
    removed = showing.exclude(target__in=placed).exclude(source__parent__archived=True)
    latest = dict(removed.order_by("source").values_list("target", "source"))
    return list(map(Unarchive, latest.values()))


def change_for(act: str, seen: Seen) -> Change:
    match act.split(":"):
        case ["archive"]:
            return Archive(seen.item)
        case ["unarchive"]:
            return Unarchive(seen.item)
        case ["confirm"]:
            return Confirm(seen.item, seen.revision)
        case ["holds"]:
            return StillHolds(seen.item, seen.newest_mark)
        case ["classify", level]:
            return Update(seen.item, classification=level)
        case ["move", parent] if ROW_ID.fullmatch(parent):
            return Update(seen.item, parent=int(parent) or None)
        case ["set", name, value]:
            return Update(seen.item, seen.revision, {name: value})
    raise Invalid("Choose what to do first.")


def acts_on(nodes: Sequence[Node], graph: Graph) -> list[tuple[str, Acts]]:
    """What can be done to all of these items, in labelled groups."""
    kinds = [item_kinds[name] for name in dict.fromkeys(node.kind for node in nodes)]
    has_fixed = any(item_kinds[node.kind].tree.is_fixed(node.parent) for node in nodes)
    general: Acts = [] if has_fixed else [("archive", "Archive")]
    if any(node.provenance.origin in (Origin.ASSUMED, Origin.SOURCED) for node in nodes):
        general.append(("confirm", "Confirm"))
    if any(node.is_stale for node in nodes):
        general.append(("holds", "Still holds"))
    groups = [("Items", general)]
    if len(kinds) == 1 and not has_fixed:
        groups += [*_settable(kinds[0], graph, len(nodes)), ("Move to", destinations(nodes, graph))]
    if all(kind.access.classifiable for kind in kinds):
        groups.append(("Classification", [(f"classify:{v}", label) for v, label in Classification.choices]))
    return [(label, acts) for label, acts in groups if acts]


def destinations(nodes: Sequence[Node], graph: Graph) -> Acts:
    kind = item_kinds[nodes[0].kind]
    if kind.tree.is_fixed(nodes[0].parent):
        return []
    barred = {below.id for node in nodes for below in graph.subtree(node)}
    current = {node.parent for node in nodes}
    places: list[tuple[int | None, str]] = [
        (parent.id, f"{parent.ref} {name_of(parent)}")
        for parent in graph.of(*kind.tree.parents)
        if parent.id not in barred and not parent.withheld
    ]
    if kind.tree.parents and not kind.tree.needs_parent and not kind.tree.is_fixed(None):
        places.append((None, f"No {item_kinds[kind.tree.parents[0]].label.lower()}"))
    return [(f"move:{place or 0}", label) for place, label in places if current != {place}]


def _settable(kind: ItemKind, graph: Graph, count: int) -> list[tuple[str, Acts]]:
    groups = []
    for name, found in kind.own_fields.items():
        choices = list(graph.people_with_access.items() if found.is_relation else found.flatchoices)
        choices = [choice for choice in choices if count == 1 or kind.editor.exclusive.get(name) != choice[0]]
        if name not in (*kind.access.managed, *kind.editor.if_filled, kind.tree.one_for_each):
            label = kind.field_label(name)
            groups.append((label, [(f"set:{name}:{value}", f"{label}: {shown}") for value, shown in choices]))
    return groups


@dataclass
class Settled:
    # The key of each item that was settled, and why each of the others was not.
    done: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    written: list[Written] = field(default_factory=list)
    # In an order in which they can be restored.
    archived: list[int] = field(default_factory=list)


@transaction.atomic
def confirm_all(actor: Actor, space: Space, seen: Sequence[Seen]) -> Settled:
    settled, nodes, _ = _as_seen(actor, space, seen)
    settled.done = [node.ref for node in nodes]
    settled.written = apply_changes(actor, [Confirm(node.id, node.revision) for node in nodes]).written
    return settled


@transaction.atomic
def reject_all(actor: Actor, space: Space, seen: Sequence[Seen]) -> Settled:
    """Archives proposals with the proposals inside them, but never along with a person's work."""
    settled, nodes, graph = _as_seen(actor, space, seen)
    rejected = {}
    for node in nodes:
        if not permissions.can_be_rejected(node):
            settled.skipped.append(
                f"{called(node, is_first=True)} is not a proposal that can be removed. Edit it instead."
            )
        elif kept := next((below for below in graph.subtree(node) if not below.is_proposal), None):
            settled.skipped.append(
                f"{called(node, is_first=True)} holds {called(kept)}, which a person wrote or confirmed."
            )
        else:
            rejected[node.id] = node
    settled.done = [node.ref for node in rejected.values()]
    # Each is archived for its own sake, innermost first, so that an agent is told of every one.
    inner_first = sorted(rejected.values(), key=lambda node: len(graph.subtree(node)))
    settled.written = apply_changes(actor, [Archive(node.id) for node in inner_first]).written
    settled.archived = [node.id for node in reversed(inner_first)]
    return settled


@transaction.atomic
def decide_all(
    actor: Actor, space: Space, seen: Mapping[int, int], *, accept: bool, overriding: bool = False
) -> Settled:
    """Accepts or rejects suggestions, skipping those that are refused.

    `seen` gives, by suggestion, the revision that its difference was shown against. `overriding` lets a
    suggestion replace words that are newer than it.
    """
    lock_spaces(actor, [space.pk], with_dependants=True)
    suggestions = list(Suggestion.objects.filter(pk__in=seen, item__space=space).select_related("item"))
    if not suggestions:
        raise OutdatedPage
    settled = Settled()
    revisions = {found.pk: found.item.revision for found in suggestions}
    for found in suggestions:
        actor.require(
            item_kinds[found.item.kind].access.editors, space.workspace_id, to="decide on this suggestion"
        )
        try:
            if accept and revisions[found.pk] != seen[found.pk]:
                raise Refused(CHANGED.format(found.item.ref))
            over = seen[found.pk] if overriding else None
            settled.written += decide_suggestion(actor, found, accept=accept, over=over)
            settled.done.append(found.item.ref)
        except Refused as refusal:
            settled.skipped.append(str(refusal))
    return settled


def _as_seen(actor: Actor, space: Space, seen: Sequence[Seen]) -> tuple[Settled, list[Node], Graph]:
    lock_spaces(actor, [space.pk], with_dependants=True)
    actor.require_person(to="confirm or reject a proposal")
    graph, settled, nodes = for_reader(load_graph(space), actor, space), Settled(), []
    if not seen:
        raise OutdatedPage
    for each in dict.fromkeys(seen):
        node = graph.get(each.item)
        if node is None or node.shared:
            settled.skipped.append("An item has been archived since you opened the page.")
            continue
        permissions.check_editor(actor, space, item_kinds[node.kind])
        if node.revision == each.revision:
            nodes.append(node)
        else:
            settled.skipped.append(CHANGED.format(node.ref))
    return settled, nodes, graph

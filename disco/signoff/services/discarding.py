"""Discards a pending change, or part of it. That is a new edit, and takes nothing out of the history."""

from collections.abc import Collection, Iterator, Set
from dataclasses import replace

from django.db import transaction

from disco.accounts.actors import Actor
from disco.accounts.roles import BUILDERS
from disco.common.digests import digest
from disco.common.errors import Refused
from disco.hooks import item_kinds
from disco.items import permissions
from disco.items.changes import Archive, Change, Unarchive, Update
from disco.items.graph import Graph, Node
from disco.items.loading import load_graph
from disco.items.models import Revision, Space
from disco.items.services import apply_changes
from disco.items.state import COVERS, LINK_TYPES, MENTIONS, PART_OF, SHOWS, Standing, strictest
from disco.signoff import log
from disco.signoff.chain import Event
from disco.signoff.changes import PendingChange, pending_change
from disco.signoff.loading import load_signoffs
from disco.signoff.services.requests import close_rows, lock_signoffs
from disco.signoff.status import Signoffs

NOTE = "Change discarded"
KEPT_LINKS = [name for name in LINK_TYPES if name not in (MENTIONS, PART_OF)]


def token_of(change: PendingChange) -> str:
    """Stands for the change that a page showed, so that nothing newer is discarded unseen."""
    return digest([each.fresh.digest for each in change.signoffs])[:16]


@transaction.atomic
def discard(actor: Actor, space: Space, *, seen: str, only: int | None = None) -> None:
    """Restores the signed text of every changed item, or of one with what belongs to it.

    What the change added goes to the archive, and a request for the change is withdrawn.
    """
    actor, space, signoffs = lock_signoffs(actor, space)
    actor.require(BUILDERS, space.workspace_id, to="discard a change")
    actor.require_person(to="discard a change")
    change = pending_change(signoffs)
    if not change or seen != token_of(change) or (only and only not in change.changed):
        raise Refused("The change has been edited since you opened the page. Look at it again first.")
    signed, today = signoffs.version.graph, signoffs.graph
    wanted = _belonging_to(only, change.changed, signed, today) if only else change.changed
    ids = _checked(actor, space, [today.get(pk) or signed[pk] for pk in wanted])
    # As the system, since the signed values include fields and records that only Disco writes.
    system = actor.as_system()
    _restore(system, space, change, ids)
    # What has only left its sign-off again, with the item that it belongs to, stays as it is.
    still = pending_change(load_signoffs(space)).changed
    _write(system, [Archive(pk) for pk in sorted(ids & still) if pk not in signed])
    if token_of(pending_change(after := load_signoffs(space))) == seen:
        raise Refused("That cannot be put back, as no edit to signed text caused it. Send it to the signers.")
    _ratify_again(system, after, ids)
    for review in dict.fromkeys(each.open.review for each in change.signoffs if each.open):
        log.append(actor, space, Event.WITHDRAWN, {"request": review.uid})
    close_rows(space)


def _checked(actor: Actor, space: Space, nodes: list[Node]) -> set[int]:
    """The ids to discard. An attestation that an engineer has withdrawn stays so."""
    if shared := [node.ref for node in nodes if node.shared]:
        raise Refused(f"{shared[0]} is shared by every feature. Restore it under Product context.")
    ids = set()
    for node in nodes:
        kind = item_kinds[node.kind]
        if not (kind.access.is_record and kind.is_versioned is False):
            actor.require(kind.access.editors, space.workspace_id, to=f"change {kind.plural.lower()}")
            permissions.check_read(actor, space, node)
            ids.add(node.id)
    return ids


def _write(system: Actor, changes: list[Change]) -> None:
    if changes:
        apply_changes(system, changes, note=NOTE, action=Revision.Action.RESTORE)


def _restore(system: Actor, space: Space, change: PendingChange, ids: Set[int]) -> None:
    """An item that only joined a sign-off leaves it again, and keeps the words that it had outside."""
    signed, today = change.working.version.graph, change.working.graph
    was_signed, is_to_sign = (
        {n.id for side in sides for n in side.nodes} for sides in zip(*change.sides, strict=True)
    )
    restored = [node for node in signed if node.id in ids]
    # First, so that the links to them can be put back.
    _write(system, [Unarchive(node.id) for node in restored if node.id not in today])
    changes = list(_updates([n for n in restored if n.id in was_signed], signed, load_graph(space)))
    firsts = dict(Revision.objects.filter(item__in=ids, number=1).values_list("item", "state__values"))
    for node in (today[pk] for pk in sorted(ids - was_signed) if pk in today):
        kind = item_kinds[node.kind]
        if node.id in signed:
            names, before = (*kind.joins_by, *kind.pinned), signed[node.id].values
        else:
            names, before = (
                kind.joins_by,
                {**kind.defaults, **(firsts[node.id] if node.id in is_to_sign else {})},
            )
        changes += [Update(node.id, values={name: before[name] for name in names})] * bool(names)
    _write(system, changes)


def _belonging_to(item_id: int, changed: Collection[int], signed: Graph, today: Graph) -> set[int]:
    """The item with its place in the document and, if it is new, what was added to cover it."""
    found, waiting = set[int](), [item_id]
    while waiting:
        if (pk := waiting.pop()) in changed and pk not in found:
            found.add(pk)
            for graph in (graph for graph in (signed, today) if pk in graph):
                covers = (COVERS,) if pk not in signed else ()
                near = [*graph.targets(graph[pk], SHOWS), *graph.sources(graph[pk], SHOWS, *covers)]
                waiting += (node.id for node in near)
    return found


def _updates(nodes: list[Node], signed: Graph, now: Graph) -> Iterator[Change]:
    for old in nodes:
        kind, new = item_kinds[old.kind], now[old.id]
        values = {n: v for n, v in old.values.items() if n not in kind.unsigned or n in kind.pinned}
        before, after = (
            {name: {each.id for each in graph.targets(node, name)} for name in KEPT_LINKS}
            for graph, node in ((signed, old), (now, new))
        )
        link = {name: [pk for pk in sorted(before[name] - after[name]) if pk in now] for name in KEPT_LINKS}
        unlink = {name: sorted(after[name] - before[name]) for name in KEPT_LINKS}
        update = Update(
            old.id,
            values=values,
            link={name: ids for name, ids in link.items() if ids},
            unlink={name: ids for name, ids in unlink.items() if ids},
            # Words from before a redaction take their classification back with them.
            classification=strictest([old.classification, new.classification]),
        )
        yield update if old.parent == new.parent else replace(update, parent=old.parent)


def _ratify_again(system: Actor, signoffs: Signoffs, ids: Collection[int]) -> None:
    signed = {pk for asked in signoffs.versioned_rounds for pk in asked.items}
    again = [pk for pk in ids if pk in signed and pk in signoffs.graph]
    changes = [Update(pk, standing=Standing.RATIFIED) for pk in again]
    apply_changes(system, changes, note=NOTE, action=Revision.Action.RATIFICATION)

"""The three answers to a mitigation or an in-scope line that no requirement covers."""

from django.db import transaction
from django.utils import timezone
from django.utils.text import capfirst

from disco.accounts.actors import Actor
from disco.common.errors import Invalid, Refused
from disco.items.changes import Create, Update
from disco.items.graph import Graph, Node
from disco.items.models import Item
from disco.items.services import apply_changes
from disco.items.state import COVERS
from specs.authoring.services import copy_of
from specs.locking import lock_spec
from specs.readiness.attestations import OUTDATED
from specs.readiness.results import basis_of
from specs.releases import this_release
from specs.uncovered import UNCOVERED, open_findings, promise_of


def token_of(item: Node) -> str:
    """Names the item as the person saw it."""
    return f"{item.id}:{item.revision}"


@transaction.atomic
def add_requirement_for(actor: Actor, spec: Item, token: str) -> str:
    """Adds a requirement with the item's words, which covers it. Returns its key."""
    _, item = _lock(actor, spec, token)
    values = {"text": capfirst(promise_of(item))}
    requirement = copy_of(spec.space, item, "requirement", values, spec.pk, {COVERS: [item.id]})
    applied = apply_changes(actor, [requirement])
    return next(written.after.key for written in applied.written if written.id == applied.ids[requirement])


@transaction.atomic
def mark_covered(actor: Actor, spec: Item, token: str, requirement_id: int | None) -> str:
    """Links a requirement of this release to the item. Returns its key."""
    graph, item = _lock(actor, spec, token)
    requirement = this_release(graph).get(requirement_id)
    if requirement is None or requirement.kind != "requirement":
        raise Invalid("Choose the requirement that covers it.")
    apply_changes(actor, [Update(requirement.id, link={COVERS: [item.id]})])
    return requirement.key


@transaction.atomic
def leave_out(actor: Actor, spec: Item, token: str, reason: str) -> None:
    """Waives the finding for this spec, until the item is reworded."""
    _, item = _lock(actor, spec, token)
    actor.require_person(to="waive a finding")
    if not reason.strip():
        raise Invalid("Say why it is not for this spec.")
    values = {"text": reason, "by": actor.name, "date": timezone.localdate()}
    values |= {"check_id": UNCOVERED, "subject": item.ref, "basis": basis_of([item])}
    # The reason is likely to repeat the item's words.
    apply_changes(actor.as_system(), [Create(spec.space, "waiver", values, spec.pk, copied_from=[item.id])])


def _lock(actor: Actor, spec: Item, token: str) -> tuple[Graph, Node]:
    graph, node = lock_spec(actor, spec, to="answer a finding")
    item = next((found.item for found in open_findings(graph, node) if token_of(found.item) == token), None)
    if item is None:
        raise Refused(OUTDATED)
    return graph, item

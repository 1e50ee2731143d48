"""Pinning a spec to a snapshot. Its engineering review and readiness sign-off cover the pin."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet

from disco.accounts.actors import Actor
from disco.accounts.roles import PRODUCT_AND_ENGINEERS
from disco.common.errors import Invalid
from disco.items.changes import Change, Create, Update, Written
from disco.items.graph import Node
from disco.items.models import Item, Space
from disco.items.services import apply_changes
from disco.items.spaces import lock_space
from disco.items.state import Standing, Values
from disco.signoff.status import Signoffs
from specs.contents import CODE_KIND
from specs.grounding.models import Pin, Snapshot
from specs.reviews.names import ENGINEERING_REVIEW

# Signatures cover these words. Documents print them only once readiness is signed.
CHECKED = "Checked against"
NO_CODE = {"text": f"{CHECKED} no code.", "repository": "", "commit": "", "snapshot": ""}


@transaction.atomic
def pin_spec(actor: Actor, spec: Item, repository: str | None) -> Snapshot | None:
    """Pins a spec to the latest snapshot of the repository with this name, or with None to no code."""
    space = lock_space(actor, spec.space_id)
    actor.refreshed().require(PRODUCT_AND_ENGINEERS, space.workspace_id, to="choose a spec’s code")
    if not Item.objects.visible_to(actor).live().filter(pk=spec.pk, kind="spec").exists():
        raise Invalid(f"{spec.ref} is not a spec that can be pinned to code.")
    latest = {found.repository.name: found for found in Snapshot.objects.latest_of_each(space.workspace_id)}
    if repository is not None and repository not in latest:
        raise Invalid("That repository is not in this workspace.")
    snapshot = None if repository is None else latest[repository]
    pin = stored_pin(spec.pk)
    apply_changes(actor.as_system(), [pinning(space, spec.pk, pin.pk if pin else None, snapshot)])
    return snapshot


def pin_new_spec(written: Written) -> Iterator[Change]:
    """Pins a new spec to the workspace's only repository.

    An agent may write no record, so its spec is pinned once it is accepted.
    """
    is_new = written.before is None or written.before.standing == Standing.PROPOSED
    if is_new and written.after.standing != Standing.PROPOSED and not written.after.archived:
        latest = Snapshot.objects.latest_of_each(written.space.workspace_id)
        if len(latest) == 1 and not stored_pin(written.id):
            yield pinning(written.space, written.id, None, latest[0])


def pinning(space: Space, spec_id: int, pin_id: int | None, snapshot: Snapshot | None) -> Change:
    values = _values(snapshot) if snapshot else NO_CODE
    return Update(pin_id, values=values) if pin_id else Create(space, CODE_KIND, values, spec_id)


def stored_pin(spec_id: int) -> Pin | None:
    return QuerySet(Pin).filter(parent_id=spec_id, archived=False).first()


def is_at(pin: Node, snapshot: Snapshot) -> bool:
    return all(pin.get(name) == value for name, value in _values(snapshot).items() if name != "text")


def is_held(signoffs: Signoffs, spec: Node) -> bool:
    """Whether moving its pin would undo a signature, or a request for one."""
    review = signoffs.get(ENGINEERING_REVIEW, spec.id)
    return bool(review.open or review.passed)


def _values(snapshot: Snapshot) -> Values:
    return {
        "text": f"{CHECKED} `{snapshot.repository}` at {snapshot.version}.",
        "repository": snapshot.repository.name,
        "commit": snapshot.commit,
        "snapshot": snapshot.digest,
    }

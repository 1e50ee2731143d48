"""Objections that a signer raises outside a request. One that pauses the build holds every hand-off."""

from django.db import transaction

from disco.accounts.actors import Actor
from disco.accounts.roles import SIGNERS
from disco.common.errors import Invalid, Refused
from disco.items.models import Space
from disco.items.validation import clean_text
from disco.signoff import log
from disco.signoff.chain import Event
from disco.signoff.services.requests import lock_signoffs
from disco.signoff.status import Signoffs


@transaction.atomic
def raise_objection(actor: Actor, space: Space, text: str, *, pauses_the_build: bool = False) -> int:
    """Logs an objection, and returns the number of its entry."""
    actor, space, signoffs = _lock(actor, space, to="raise an objection")
    if not (text := clean_text(text, "The objection", field="text")):
        raise Invalid("Say what you object to, and why.", field="text")
    for same in signoffs.ledger.open_objections:
        if (same.person, same.text, same.pauses_the_build) == (actor.user_id, text, pauses_the_build):
            return same.entry
    spoken_of = {*(node.id for node in signoffs.graph.own), *signoffs.version.covered}
    data = {"pauses_the_build": pauses_the_build, "items": sorted(spoken_of)}
    return log.append(actor, space, Event.OBJECTED, data, {"objection": text}).number


@transaction.atomic
def settle_objection(actor: Actor, space: Space, entry: int, answer: str) -> None:
    """Closes an objection, which resumes the build if it paused that. Its author need not say why."""
    actor, space, signoffs = _lock(actor, space, to="settle an objection")
    objection = signoffs.ledger.objections.get(entry)
    if objection is None or objection.settled_by:
        raise Refused("That objection has been settled already.")
    if not (answer := clean_text(answer, "The answer", field="answer")) and objection.person != actor.user_id:
        raise Invalid(f"Tell {objection.by} how it is settled.", field="answer")
    log.append(actor, space, Event.SETTLED, {"objection": entry}, {"answer": answer})


def _lock(actor: Actor, space: Space, *, to: str) -> tuple[Actor, Space, Signoffs]:
    actor, space, signoffs = lock_signoffs(actor, space)
    actor.require(SIGNERS, space.workspace_id, to=to)
    actor.require_person(to=to)
    return actor, space, signoffs

"""Asking for a sign-off, and looking after the request while it is open."""

from collections.abc import Mapping

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from disco import hooks
from disco.accounts.actors import Actor
from disco.accounts.roles import SIGNERS, Role
from disco.common.errors import Invalid, Refused
from disco.hooks import signoff_kinds
from disco.items.models import Space
from disco.items.spaces import lock_space, touch
from disco.items.validation import clean_text
from disco.signoff import log
from disco.signoff.chain import Event
from disco.signoff.kinds import Card, Gap, Reversibility
from disco.signoff.ledger import Round
from disco.signoff.loading import load_signoffs
from disco.signoff.models import SignoffRequest
from disco.signoff.policy import policies_of
from disco.signoff.status import Signoff, Signoffs


class NotReady(Refused):
    def __init__(self, signoff: Signoff) -> None:
        self.gaps: list[Gap] = signoff.refusals
        super().__init__(f"{signoff.label} is not ready. " + " ".join(gap.message for gap in self.gaps[:5]))


def may_ask(actor: Actor, space: Space) -> bool:
    return actor.holds(SIGNERS, space.workspace_id)


def lock_signoffs(actor: Actor, space: Space) -> tuple[Actor, Space, Signoffs]:
    """Locks the space, and reads anew everything that decides a sign-off."""
    space = lock_space(actor, space.pk)
    signoffs = load_signoffs(space)
    if signoffs.ledger.is_broken:
        raise Refused(f"This log cannot be trusted, so nothing can be signed. {signoffs.ledger.alarms[0]}")
    return actor.refreshed(), space, signoffs


def find_signoff(signoffs: Signoffs, kind: str, subject: int | None) -> Signoff:
    if kind not in signoff_kinds:
        raise Http404
    node = signoffs.graph.get(subject)
    if signoff_kinds[kind].subject_kind != (node.kind if node else "") or (subject is not None and not node):
        raise Http404
    return signoffs.get(kind, subject)


def open_round(signoffs: Signoffs, uid: str) -> Round:
    asked = signoffs.ledger.rounds.get(uid)
    if asked is None or asked.outcome:
        raise Refused("This request is closed.")
    return asked


@transaction.atomic
def ask(
    actor: Actor,
    space: Space,
    kind: str,
    *,
    subject: int | None = None,
    card: Card | None = None,
    named: Mapping[str, int] | None = None,
) -> SignoffRequest:
    """Freeze the current revisions and open a request on them."""
    actor, space, signoffs = lock_signoffs(actor, space)
    actor.require(SIGNERS, space.workspace_id, to="ask for a sign-off")
    signoff = find_signoff(signoffs, kind, subject)
    if signoff.open:
        raise Refused(f"{signoff.label} has been asked for already.")
    if signoff.refusals:
        raise NotReady(signoff)
    if not signoff.needs_signature:
        raise Refused(f"{signoff.label} passes by itself, as no risk trigger has fired.")
    if signoff.unclosed:
        log.append(actor, space, Event.LAPSED, {"request": signoff.unclosed.uid})
    space.signoff_requests.filter(kind=kind, subject_id=subject).update(is_open=False)
    frozen, policy = signoff.fresh, policies_of(space.workspace_id)[kind]
    suggested = signoff.kind.card(signoffs.graph, signoff.subject)
    card = card or suggested
    if card.reversibility not in Reversibility.values:
        raise Invalid("Say how hard this decision is to reverse.", field="reversibility")
    request = SignoffRequest.objects.create(
        space=space, kind=kind, subject_id=subject, revisions=frozen.revisions, facts=list(frozen.facts)
    )
    data = {
        "request": str(request.uid),
        "signoff": kind,
        "label": signoff.label,
        "subject": subject,
        "digest": frozen.digest,
        "items": list(frozen.revisions),
        "seats": list(policy.seats),
        "distinct_people": policy.distinct_people,
        "named": _checked_names(space, policy.seats, policy.distinct_people, named or {}),
        # The card cannot make a decision look easier to undo than its items say.
        "reversibility": str(
            max(card.reversibility, suggested.reversibility, key=Reversibility.values.index)
        ),
    }
    if signoff.kind.keeps_facts:
        data["facts"] = list(frozen.facts)
    texts = {
        name: clean_text(getattr(card, name), name) for name in ("summary", "decisions", "recommendation")
    }
    log.append(actor, space, Event.REQUESTED, data, texts)
    return request


@transaction.atomic
def reassign(actor: Actor, request: SignoffRequest, named: Mapping[str, int]) -> None:
    actor, space, asked = _lock_open(actor, request, to="reassign a request")
    names = _checked_names(space, tuple(asked.awaited), asked.distinct_people, named)
    if asked.distinct_people and any(map(asked.signed_by, names.values())):
        raise Invalid("That person has signed already, and each role needs a different signer.")
    log.append(actor, space, Event.REASSIGNED, {"request": asked.uid, "named": names})


@transaction.atomic
def withdraw(actor: Actor, request: SignoffRequest) -> None:
    actor, space, asked = _lock_open(actor, request, to="withdraw a request")
    log.append(actor, space, Event.WITHDRAWN, {"request": asked.uid})
    SignoffRequest.objects.filter(pk=request.pk).update(is_open=False)


@transaction.atomic
def nudge(actor: Actor, request: SignoffRequest) -> None:
    actor, space, asked = _lock_open(actor, request, to="nudge the signers")
    SignoffRequest.objects.filter(pk=request.pk).update(nudged_at=timezone.now(), nudged_by=actor.name)
    hooks.signers_nudged.run(actor, request, asked)
    touch(space, actor)


def _lock_open(actor: Actor, request: SignoffRequest, *, to: str) -> tuple[Actor, Space, Round]:
    actor, space, signoffs = lock_signoffs(actor, request.space)
    actor.require(SIGNERS, space.workspace_id, to=to)
    return actor, space, open_round(signoffs, str(request.uid))


def _checked_names(
    space: Space, seats: tuple[str, ...], distinct_people: bool, named: Mapping[str, int]
) -> dict[str, int]:
    members = space.members()
    for seat, user_id in named.items():
        if seat not in seats:
            raise Invalid(f"This sign-off awaits no {seat} signer.")
        if space.is_private and not members.filter(user_id=user_id).exists():
            raise Invalid(f"The person named to sign as {Role(seat).label} has no access to this feature.")
        if not members.filter(user_id=user_id, roles__contains=[seat]).exists():
            raise Invalid(f"The person named to sign as {Role(seat).label} does not hold that role.")
    if distinct_people and len(set(named.values())) < len(named):
        raise Invalid("This sign-off needs a different person for each role.")
    return {str(seat): user_id for seat, user_id in named.items()}

"""Records verdicts, and applies what they do to items.

Those changes are made as the system: the verdict authorises them, whatever the signer may edit.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from django.db import transaction

from disco.accounts.actors import Actor
from disco.accounts.roles import Role
from disco.common.errors import Invalid, NotAllowed, Refused
from disco.items.changes import Change, Update
from disco.items.graph import Node
from disco.items.models import Item, Revision, Space
from disco.items.services import apply_changes
from disco.items.services.comments import add_comment
from disco.items.state import Standing
from disco.items.validation import clean_text
from disco.signoff import log
from disco.signoff.chain import Event
from disco.signoff.kinds import Decision, Effect, VerdictKind
from disco.signoff.ledger import APPROVE, Round
from disco.signoff.loading import load_frozen, load_ledgers, load_signed_content, load_signoffs
from disco.signoff.models import SignoffRequest
from disco.signoff.policy import policies_of, why_not_sign
from disco.signoff.services.requests import NotReady, ask, find_signoff, lock_signoffs, open_round
from disco.signoff.status import Signoff, Signoffs

# For each seat, the names of the others who hold it.
Colleagues = dict[str, list[str]]


class ConfirmImpact(Refused):
    """The verdict would change items, and the signer has not confirmed this very list."""

    def __init__(self, effect: Effect, *, changed: bool) -> None:
        super().__init__("Check what this verdict changes, and confirm it.")
        self.effect = effect
        self.changed = changed


@transaction.atomic
def sign(
    actor: Actor,
    request: SignoffRequest,
    decision: Decision,
    *,
    seats: Sequence[str] | None = None,
    confirmed_impact: str = "",
) -> None:
    """Sign in the given seats, or in all that the person may take. Each seat is logged as its own verdict."""
    _require_confirmed_person(actor, request.space)
    actor, space, signoffs = lock_signoffs(actor, request.space)
    asked = open_round(signoffs, str(request.uid))
    taken = _seats_to_take(actor, space, asked, seats)
    signoff = signoffs.get(asked.kind, asked.subject)
    if signoff.open is not asked or (asked.subject and not signoff.subject):
        raise Refused("The content has changed since this request was made, so it has lapsed. Ask again.")
    verdict, decision = _checked(signoff, decision)
    if verdict.effect is None:
        if signoff.refusals:
            raise NotReady(signoff)
        # What the signer was shown, and what pages show now, must both be what the digest stands for.
        load_signed_content(load_frozen(space, asked)[1])
        load_signed_content(signoff.frozen)
        for seat in taken:
            _record(actor, space, asked, seat, verdict, decision)
        if set(taken) == set(asked.awaited):
            ratify(actor, signoff)
    else:
        effect = verdict.effect(space, signoffs.graph, signoff.kind, decision)
        # Carried out first, so that the signer confirms what it really does. Raising undoes it.
        made = apply_effect(actor, signoffs, signoff, effect, decision, f"{verdict.label} at {signoff.label}")
        effect = with_side_effects(effect, signoff, before=signoffs, after=load_signoffs(space))
        if confirmed_impact != effect.token:
            raise ConfirmImpact(effect, changed=bool(confirmed_impact))
        decision = replace(decision, items=(*decision.items, *made))
        _record(actor, space, asked, taken[0], verdict, decision, voids=effect.voids)
    closed = [found.uid for found in load_ledgers([space])[space.pk].rounds.values() if found.outcome]
    space.signoff_requests.filter(uid__in=closed, is_open=True).update(is_open=False)


@transaction.atomic
def approve_in_a_row(
    actor: Actor,
    space: Space,
    kinds: Sequence[str],
    rationale: str,
    *,
    subject: int | None = None,
    leaving: Collection[str] = (),
) -> list[str]:
    """Ask for and approve these sign-offs in order, as far as this person can. Returns those signed.

    `leaving` names seats that the person holds but leaves to others.
    It signs the content as it is now, so the caller checks under the lock that the person has seen it.
    """
    _require_confirmed_person(actor, space)
    actor, space, signoffs = lock_signoffs(actor, space)
    signed = []
    for kind in kinds:
        signoff = find_signoff(signoffs, kind, subject)
        if signoff.stands:
            continue
        seats = [seat for seat in seats_within_reach(actor, space, signoff) if seat not in leaving]
        if signoff.refusals or not seats:
            break
        request = (
            space.signoff_requests.get(uid=signoff.open.uid)
            if signoff.open
            else ask(actor, space, kind, subject=subject)
        )
        is_one_each = (signoff.open or policies_of(space.workspace_id)[kind]).distinct_people
        sign(actor, request, Decision(APPROVE, rationale), seats=seats[:1] if is_one_each else seats)
        signed.append(kind)
        signoffs = load_signoffs(space)
        if not signoffs.get(kind, subject).stands:
            break
    return signed


def seats_open_to(actor: Actor, space: Space, asked: Round) -> list[str]:
    if asked.distinct_people and asked.signed_by(actor.user_id):
        return []
    roles = actor.roles_in(space.workspace_id)
    held = [seat for seat in asked.awaited if seat in roles]
    named = [seat for seat in held if asked.named.get(seat) == actor.user_id]
    if named and asked.distinct_people:
        # Taking another seat would leave nobody who may take this one.
        return named
    return [seat for seat in held if seat in named or seat not in asked.named]


def colleagues_for(actor: Actor, space: Space, seats: Collection[str]) -> Colleagues:
    """Returns, by seat, the names of its other holders. A seat that nobody else holds is left out."""
    others = space.members().filter(user__is_active=True).exclude(user=actor.user_id)
    held = list(others.order_by("user__name").values_list("user__name", "roles"))
    return {seat: names for seat in seats if (names := [name for name, roles in held if seat in roles])}


def seats_within_reach(actor: Actor, space: Space, signoff: Signoff) -> list[str]:
    """The person's seats in the open request, or those that they would have in a new request."""
    if signoff.open:
        return seats_open_to(actor, space, signoff.open)
    roles = actor.roles_in(space.workspace_id)
    return [seat for seat in policies_of(space.workspace_id)[signoff.kind.name].seats if seat in roles]


def may_sign(actor: Actor, space: Space, signoff: Signoff) -> bool:
    return bool(seats_within_reach(actor, space, signoff))


def _require_confirmed_person(actor: Actor, space: Space) -> None:
    actor.require_person(to="sign")
    if not actor.is_confirmed:
        raise NotAllowed("Signing takes a login confirmed in the last five minutes.")
    assert actor.user is not None
    # To an outsider nothing exists, which the lock goes on to say.
    if actor.roles_in(space.workspace_id) and (why := why_not_sign(actor.user, space.workspace_id)):
        raise NotAllowed(f"{why} Set it up in your profile, then sign.")


def _seats_to_take(actor: Actor, space: Space, asked: Round, wanted: Sequence[str] | None) -> list[str]:
    available = seats_open_to(actor, space, asked)
    if not available and asked.signed_by(actor.user_id):
        raise Refused("You have signed this request already.")
    if not available or not set(wanted or ()) <= set(available):
        awaited = " and ".join(Role(seat).label for seat in asked.awaited)
        raise NotAllowed(f"That is not yours to sign. This request awaits {awaited}.")
    if asked.distinct_people and wanted and len(set(wanted)) > 1:
        raise Invalid("This sign-off needs a different person for each role. Pick one.", field="seats")
    taken = [seat for seat in available if not wanted or seat in wanted]
    return taken[:1] if asked.distinct_people else taken


def _checked(signoff: Signoff, decision: Decision) -> tuple[VerdictKind, Decision]:
    verdict = signoff.kind.verdict(decision.verdict)
    if verdict is None:
        raise Invalid(f"{signoff.label} has no such verdict.", field="verdict")
    rationale = clean_text(decision.rationale, "The rationale", field="rationale")
    if not rationale:
        raise Invalid("Say why, in a sentence or two.", field="rationale")
    statement = (
        clean_text(decision.statement, "The text", field="statement") if verdict.asks_statement else ""
    )
    if verdict.asks_statement and not statement:
        raise Invalid(f"“{verdict.asks_statement}” cannot be empty.", field="statement")
    pickable = {node.id for node in verdict.pickable(signoff.graph, signoff.frozen)}
    if not set(decision.items) <= pickable:
        raise Invalid("One of the items you picked is gone, or does not fit this verdict.", field="items")
    return verdict, Decision(verdict.name, rationale, statement, tuple(sorted(set(decision.items))))


def _record(
    actor: Actor,
    space: Space,
    asked: Round,
    seat: str,
    verdict: VerdictKind,
    decision: Decision,
    *,
    voids: Sequence[str] = (),
) -> None:
    data = {
        "request": asked.uid,
        "signoff": asked.kind,
        "digest": asked.digest,
        "seat": seat,
        "verdict": verdict.name,
        "meaning": verdict.meaning,
        "items": list(decision.items),
        "voids": list(voids),
    }
    log.append(
        actor, space, Event.VERDICT, data, {"rationale": decision.rationale, "statement": decision.statement}
    )


def ratify(actor: Actor, signoff: Signoff) -> None:
    note = f"Ratified at {signoff.label}"
    ratified = _standing(signoff.frozen.nodes, Standing.RATIFIED, note)
    changes = [*ratified, *signoff.kind.on_pass(signoff.graph)]
    apply_changes(actor.as_system(), changes, note=note, action=Revision.Action.RATIFICATION)


def apply_effect(
    actor: Actor, signoffs: Signoffs, signoff: Signoff, effect: Effect, decision: Decision, note: str
) -> list[int]:
    """Applies a verdict's changes and comments, and returns the ids of the items that it made."""
    drafts = _standing(_no_longer_ratified(signoffs, signoff.subject, effect.voids), Standing.DRAFT, note)
    applied = apply_changes(actor.as_system(), [*drafts, *effect.changes], note=note)
    for item in Item.objects.filter(pk__in=effect.comments_on):
        add_comment(actor, item, decision.statement)
    return list(applied.ids.values())


def with_side_effects(effect: Effect, signoff: Signoff, *, before: Signoffs, after: Signoffs) -> Effect:
    """Adds what the effect's changes did to other items and sign-offs."""
    earlier = ((before.graph.get(node.id), node) for node in after.graph.stale)
    stale = [(old, "goes stale") for old, new in earlier if old and new.newest_mark > old.newest_mark]
    setbacks = []
    for old in before.all:
        new = after.get(old.kind.name, old.subject.id if old.subject else None)
        if old.kind.name in effect.voids and signoff.subject in (None, old.subject):
            if old.passed or (old.open and old.open.signatures):
                setbacks.append(f"The signatures on {old.label} no longer count.")
        elif old.passed and old.stands and new.passed and not new.stands:
            setbacks.append(f"{old.label} has to be signed again, as this changes what it covers.")
        elif old.open and not new.open and old is not signoff:
            setbacks.append(f"The open request for {old.label} lapses, as this changes what it covers.")
    return replace(effect, impact=[*effect.impact, *stale], setbacks=setbacks)


def _no_longer_ratified(signoffs: Signoffs, subject: Node | None, voids: Sequence[str]) -> list[Node]:
    """Returns the ratified items of the voided sign-offs that no surviving sign-off covers."""
    voided: list[Node] = []
    still_signed: set[Node] = set()
    for other in signoffs.all:
        if other.kind.name in voids and (subject is None or other.subject is subject):
            voided += other.frozen.nodes
        elif other.passed:
            still_signed.update(other.frozen.nodes)
    return [node for node in voided if node.standing == Standing.RATIFIED and node not in still_signed]


def _standing(nodes: Iterable[Node], standing: Standing, note: str) -> list[Change]:
    return [Update(node.id, standing=standing, note=note) for node in nodes]

"""A workspace's signing policy: which roles must sign each sign-off, and how signers must log in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.conf import settings
from django.db import transaction

from disco.accounts.actors import Actor
from disco.accounts.mfa import has_second_factor
from disco.accounts.models import User
from disco.accounts.roles import ADMINS, SIGNERS, Role
from disco.common.errors import Invalid
from disco.hooks import signoff_kinds
from disco.items.spaces import context_of, lock_space
from disco.signoff import log
from disco.signoff.models import LoginPolicy, SeatPolicy

Needs = LoginPolicy.Needs


@dataclass(frozen=True)
class Policy:
    seats: tuple[str, ...]
    distinct_people: bool = False
    # A plain approval has to say why, as every other verdict does.
    needs_reason: bool = False

    def __str__(self) -> str:
        seats = " and ".join(Role(seat).label for seat in self.seats)
        apart = ", as different people" * (self.distinct_people and len(self.seats) > 1)
        return f"{seats}{apart}{', with a reason' * self.needs_reason}"


def policies_of(workspace_id: int) -> dict[str, Policy]:
    policies = {kind.name: Policy(tuple(map(str, kind.default_seats))) for kind in signoff_kinds}
    for row in SeatPolicy.objects.filter(workspace_id=workspace_id):
        policies[row.kind] = Policy(tuple(row.seats), row.distinct_people, row.needs_reason)
    return policies


@transaction.atomic
def set_policy(
    actor: Actor,
    workspace_id: int,
    kind: str,
    *,
    seats: Sequence[str],
    distinct_people: bool,
    needs_reason: bool = False,
) -> None:
    """Sets a sign-off's seats. Requests that are already open keep the policy they were opened under."""
    actor.require(ADMINS, workspace_id, to="change the sign-off policy")
    actor.require_person(to="change the sign-off policy")
    if kind not in signoff_kinds:
        raise Invalid(f"There is no sign-off “{kind}”.")
    label = signoff_kinds[kind].label
    if not seats or not set(seats) <= SIGNERS:
        raise Invalid(f"{label} needs at least one seat, from Product, Engineer and Sponsor.")
    context = lock_space(actor, context_of(workspace_id).pk)
    before = policies_of(workspace_id)[kind]
    policy = Policy(tuple(role.value for role in Role if role in seats), distinct_people, needs_reason)
    if set(seats) == set(before.seats) and replace(policy, seats=before.seats) == before:
        return
    stored = {"seats": list(policy.seats), "distinct_people": distinct_people, "needs_reason": needs_reason}
    SeatPolicy.objects.update_or_create(workspace_id=workspace_id, kind=kind, defaults=stored)
    log.note(
        actor, context, f"Changed the seats of {label} from {before} to {policy}.", signoff=kind, **stored
    )


def login_needed(workspace_id: int) -> LoginPolicy.Needs:
    found = LoginPolicy.objects.filter(workspace_id=workspace_id).first()
    return Needs(found.needs) if found else Needs.NOTHING


def login_choices() -> list[LoginPolicy.Needs]:
    return list(Needs) if settings.DISCO_OIDC else [Needs.NOTHING, Needs.SECOND_FACTOR]


def meets(user: User, needs: LoginPolicy.Needs) -> bool:
    """Says whether an account meets the policy. Confirming a login asks for all that the account has."""
    if needs in (Needs.PROVIDER, Needs.EITHER) and user.uses_provider:
        return True
    return needs is Needs.NOTHING or (needs is not Needs.PROVIDER and has_second_factor(user))


def why_not_sign(user: User, workspace_id: int) -> str:
    """Says why this person's login is not enough to sign. Empty if it is."""
    needs = login_needed(workspace_id)
    return "" if meets(user, needs) else f"This workspace asks its signers for {needs.label.lower()}."


@transaction.atomic
def set_login_needed(actor: Actor, workspace_id: int, needs: LoginPolicy.Needs) -> None:
    """Sets how signers must log in. Unlike a change of seats, it holds for open requests too."""
    actor.require(ADMINS, workspace_id, to="change the sign-off policy")
    actor.require_person(to="change the sign-off policy")
    context = lock_space(actor, context_of(workspace_id).pk)
    if (before := login_needed(workspace_id)) is needs:
        return
    if needs not in login_choices():
        raise Invalid("Single sign-on is not set up on this server.")
    LoginPolicy.objects.update_or_create(workspace_id=workspace_id, defaults={"needs": needs})
    what = f"Changed what signing takes from {before.label.lower()} to {needs.label.lower()}."
    log.note(actor, context, what, login=needs.value)

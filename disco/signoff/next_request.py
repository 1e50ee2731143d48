"""What Disco proposes to send next: every sign-off that is ready, to the people who signed last time."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from django.utils import timezone

from disco.accounts.actors import Actor
from disco.accounts.roles import SIGNERS, Role
from disco.items.models import Space
from disco.signoff.changes import PendingChange, pending_change
from disco.signoff.kinds import Gap
from disco.signoff.ledger import Key, Review
from disco.signoff.policy import Policy, policies_of
from disco.signoff.services.requests import all_to_send, content_for, policy_for, why_not_ask
from disco.signoff.status import Signoff, Signoffs, cautions_of

WORKING_DAYS_TO_SIGN = 3
SATURDAY = 5


@dataclass
class Option:
    signoff: Signoff
    policy: Policy
    gaps: list[Gap]
    is_ticked: bool
    # It has to go with the request, being part of the change or of the request that this one replaces.
    is_fixed: bool


@dataclass
class NextRequest:
    actor: Actor
    space: Space
    signoffs: Signoffs
    # A sign-off that is asked for only on purpose: one that stands alone, or a decision to reopen.
    only: Signoff | None = None

    @cached_property
    def change(self) -> PendingChange:
        return pending_change(self.signoffs)

    @cached_property
    def _required(self) -> list[Signoff]:
        if self.only:
            return all_to_send(self.signoffs, [self.only], replaces=True)
        changed = self.change.signoffs if self.change.is_unsent else []
        edited = [each for each in self.signoffs.all if each.open and not each.matches(each.open)]
        return all_to_send(self.signoffs, [*changed, *filter(_is_unsigned, edited)], replaces=True)

    @cached_property
    def options(self) -> list[Option]:
        """The sign-offs that could go, and for the feature and each spec the first that cannot yet."""
        signoffs, policies = self.signoffs, policies_of(self.space.workspace_id)
        others = [] if self.only else [each for each in signoffs.all if _is_unsigned(each) and not each.open]
        found: dict[Key, Option] = {}
        for signoff in (each for each in signoffs.all if each in self._required or each in others):
            is_fixed = signoff in self._required
            if not is_fixed and any(each.key in found and found[each.key].gaps for each in signoff.earlier):
                continue
            earlier = (each for each in signoff.earlier if each.key in found)
            together = all_to_send(signoffs, [*self._required, *earlier, signoff], replaces=True)
            gaps = why_not_ask(signoff, together, content_for(self.space, signoffs, together))
            found[signoff.key] = Option(signoff, policy_for(signoff, policies), gaps, not gaps, is_fixed)
        changed = {each.key.subject for each in self._required if each.has_a_change}
        for option in found.values():
            # Another spec's first review is no part of a change, and goes only if someone ticks it.
            option.is_ticked &= (
                not changed or option.is_fixed or option.signoff.key.subject in {None, *changed}
            )
            if (partner := option.signoff.kind.goes_with) and not option.is_fixed:
                other = found.get(Key(partner, option.signoff.key.subject))
                option.is_ticked &= other is None or not other.gaps
        return list(found.values())

    @property
    def offered(self) -> list[Option]:
        return [each for each in self.options if each.is_fixed or not each.gaps]

    @property
    def not_ready(self) -> list[Option]:
        return [each for each in self.options if each.gaps and not each.is_fixed]

    @property
    def can_be_sent(self) -> bool:
        return bool(self.offered) and not any(each.gaps for each in self.offered)

    @property
    def is_a_change(self) -> bool:
        return any(each.signoff.has_a_change for each in self.offered)

    @cached_property
    def replaced(self) -> list[Review]:
        """The open requests that it could take the place of."""
        sent = all_to_send(self.signoffs, (each.signoff for each in self.offered), replaces=True)
        return list(dict.fromkeys(each.open.review for each in sent if each.open))

    @cached_property
    def cautions(self) -> list[Gap]:
        """Also what a change leaves to mend in a sign-off that it does not touch, such as a plan."""
        standing = [each for each in self.signoffs.all if self.is_a_change and each.passed and each.stands]
        outgrown = (gap for each in standing if not each.kind.stands_alone for gap in each.own_refusals)
        own = cautions_of(each.signoff for each in self.offered if each.is_ticked)
        return list(dict.fromkeys([*(gap for gap in outgrown if gap.fix), *own]))

    @cached_property
    def seats(self) -> list[str]:
        policies = policies_of(self.space.workspace_id)
        again = (policies[each.kind] for review in self.replaced for each in review.rounds)
        needed = {
            seat for policy in (*(each.policy for each in self.offered), *again) for seat in policy.seats
        }
        return [role.value for role in Role if role in needed]

    @property
    def signers(self) -> dict[str, int]:
        """Whoever had the seat last, or else the one person whom it could mean."""
        roles = dict(self.space.members().filter(user__is_active=True).values_list("user", "roles"))
        last: dict[str, int] = {}
        for review in self.signoffs.ledger.reviews.values():
            last |= review.named | {each.seat: each.person for each in review.signatures}
        found = {}
        for seat in self.seats:
            holders = [user for user, held in roles.items() if seat in held]
            # The first account holds every role, and is seldom the one who is meant.
            meant = [user for user in holders if not set(roles[user]) >= SIGNERS] or holders
            asker = self.actor.user_id if seat == Role.PRODUCT else None
            known = next((user for user in (last.get(seat), asker) if user in holders), None)
            if person := known or (meant[0] if len(meant) == 1 else None):
                found[seat] = person
        return found

    @property
    def due(self) -> date:
        days = (timezone.localdate() + timedelta(n) for n in range(1, 2 * WORKING_DAYS_TO_SIGN + 2))
        return [day for day in days if day.weekday() < SATURDAY][WORKING_DAYS_TO_SIGN - 1]


def _is_unsigned(signoff: Signoff) -> bool:
    return signoff.needs_signature and not (signoff.stands or signoff.kind.stands_alone)

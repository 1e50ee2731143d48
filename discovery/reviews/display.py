"""What a feature's pages say of its requests, its pending change and its objections."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.urls import reverse

from disco.accounts.actors import Actor
from disco.accounts.roles import BUILDERS, Role
from disco.items.graph import Node
from disco.items.models import Space
from disco.signoff.changes import PendingChange, pending_change
from disco.signoff.display.cards import RequestCard, objection_as_read_by
from disco.signoff.display.changes import Comparison, compare_pending
from disco.signoff.kinds import PAGE
from disco.signoff.ledger import Objection, Review
from disco.signoff.services.discarding import token_of
from disco.signoff.services.requests import may_ask
from disco.signoff.services.verdicts import colleagues_for, seats_awaiting
from disco.signoff.status import Signoff, Signoffs
from discovery.gates.verdicts import still_sent_back
from discovery.progress import Progress


class Action(NamedTuple):
    label: str
    url: str


@dataclass
class Reviews:
    actor: Actor
    space: Space
    signoffs: Signoffs
    progress: Progress

    @cached_property
    def change(self) -> PendingChange:
        return pending_change(self.signoffs)

    @cached_property
    def comparison(self) -> Comparison:
        return compare_pending(self.actor, self.space, self.change)

    @property
    def touched(self) -> list[Node]:
        return self.comparison.touches(node.id for node in self.change.stale)

    @property
    def discard_token(self) -> str:
        """Empty for someone who may not discard the change."""
        return token_of(self.change) if self.actor.holds(BUILDERS, self.space.workspace_id) else ""

    @property
    def held_back(self) -> list[Node]:
        """The proposals that would change what is signed. No request has them until a person accepts them."""
        signoffs = self.signoffs
        if signoffs.accepted is signoffs.graph:
            return []
        return [
            node for node in signoffs.graph if node.is_proposal and signoffs.accepted.get(node.id) is not node
        ]

    def _card(self, review: Review) -> RequestCard:
        return RequestCard(self.actor, self.space, self.signoffs, review)

    @cached_property
    def open(self) -> list[RequestCard]:
        return [self._card(review) for review in self.signoffs.open_reviews]

    @property
    def closed(self) -> list[RequestCard]:
        cards = map(self._card, reversed(self.signoffs.ledger.reviews.values()))
        return [card for card in cards if not card.is_open]

    @cached_property
    def sent_back(self) -> list[RequestCard]:
        return [self._card(each.review) for each in still_sent_back(self.signoffs)]

    @property
    def objections(self) -> list[Objection]:
        ledger = self.signoffs.ledger
        return [objection_as_read_by(self.actor, self.space, ledger, each) for each in ledger.open_objections]

    @property
    def rows(self) -> list[Signoff]:
        """The sign-offs to list. One that passes by itself is no news."""
        return [each for each in self.signoffs.all if each.needs_signature and each.can_be_reworked]

    @cached_property
    def action(self) -> Action | None:
        """The one thing that this person can do next about sign-offs."""
        if not self.progress.is_active:
            return None
        asks, page = may_ask(self.actor, self.space), self.space.page_url(PAGE)
        if theirs := next(filter(self._awaits_them, self.signoffs.open_reviews), None):
            return Action("Review and sign", reverse("signoff-request", args=[theirs.uid]))
        if asks and self.change.is_unsent:
            return Action("Send the change", page)
        if self.open:
            return Action("See the request", self.open[0].url)
        gate = self.progress.gate
        return Action("Ask for sign-off", page) if asks and gate and gate.needs_signature else None

    def _awaits_them(self, review: Review) -> bool:
        """Someone who holds every role and has asked their colleagues is not urged to sign in their place."""
        seats = {seat for own in seats_awaiting(self.actor, self.space, review).values() for seat in own}
        if seats and review.first.asker == self.actor.user_id:
            seats -= set(colleagues_for(self.actor, self.space, seats - {Role.PRODUCT})) - set(review.named)
        return bool(seats)

"""The form with which a signer answers a review."""

from dataclasses import replace
from typing import Any

from django import forms
from django.utils.text import get_text_list

from disco.accounts.http import Request
from disco.accounts.roles import Role
from disco.common.forms import text_area
from disco.items.graph import Node
from disco.signoff.display.cards import RequestCard
from disco.signoff.forms import VerdictForm
from disco.signoff.kinds import REQUEST_CHANGES, Decision
from disco.signoff.ledger import APPROVE
from disco.signoff.models import SignoffRequest
from disco.signoff.services.verdicts import colleagues_for, seats_awaiting, seats_held
from discovery.reviews.questions import answer_and_sign, questions_for


class ReviewForm(VerdictForm):
    def __init__(self, request: Request, card: RequestCard, data: Any = None) -> None:
        actor, space, review, signoffs = request.actor, card.space, card.review, card.signoffs
        self.awaiting, held = seats_awaiting(actor, space, review), seats_held(actor, space, review)
        super().__init__(request, [signoffs.get(*each.key) for each in held or review.rounds], data)
        seats = [role.value for role in Role if any(role in own for own in self.awaiting.values())]
        self.roles = get_text_list([Role(seat).label for seat in seats], "and")
        self._add_seats(card, seats)
        if not self.awaiting:
            # They have approved, and can still send it back.
            self.verdicts.pop(APPROVE)
            self.initial["verdict"] = REQUEST_CHANGES.name
        if any(each.needs_reason for each in self.awaiting):
            self.fields[
                "rationale"
            ].help_text = "This workspace asks for a reason. It goes into the signed log."
        if any(
            each.facts and signoffs.get(*each.key).kind.attested_by in own
            for each, own in self.awaiting.items()
        ):
            label = "I have checked what is listed under “You attest”"
            self.fields["attests"] = forms.BooleanField(label=label, required=False)
        self._questions = questions_for(actor, signoffs, review) if self.awaiting else []
        for node in self._questions:
            self.fields[f"answer-{node.id}"] = forms.CharField(
                label=node.title, widget=text_area("Your answer"), required=False
            )
            self.fields[f"open-{node.id}"] = forms.BooleanField(label="Leave it open", required=False)

    def _add_seats(self, card: RequestCard, seats: list[str]) -> None:
        """Adds the choice of roles where there is one, leaving unticked those that a colleague holds too.

        The first account holds every role, and must not take a colleague's seat without meaning to.
        """
        colleagues = colleagues_for(card.actor, card.space, set(seats) - set(card.review.named))
        one_each = any(asked.distinct_people and len(own) > 1 for asked, own in self.awaiting.items())
        if len(seats) < 2 or not (colleagues or one_each):
            return
        own = [seat for seat in seats if seat not in colleagues] or seats[:1]
        notes = {seat: f" (or leave it to {get_text_list([*names])})" for seat, names in colleagues.items()}
        self.roles = ""
        self.fields["seats"] = forms.MultipleChoiceField(
            label="Sign as",
            choices=[(seat, f"{Role(seat).label}{notes.get(seat, '')}") for seat in seats],
            initial=own[:1] if one_each else own,
            widget=forms.CheckboxSelectMultiple,
        )

    @property
    def questions(self) -> list[tuple[Node, forms.BoundField, forms.BoundField]]:
        return [(node, self[f"answer-{node.id}"], self[f"open-{node.id}"]) for node in self._questions]

    @property
    def decision(self) -> Decision:
        left_open = tuple(node.id for node in self._questions if self.cleaned_data[f"open-{node.id}"])
        return replace(super().decision, left_open=left_open, attests=self.cleaned_data.get("attests", False))

    def sign(self, request: SignoffRequest) -> None:
        # From what was sent, so that an answer to a question that has closed since is not dropped unseen.
        sent = ((name.removeprefix("answer-"), text.strip()) for name, text in self.data.items())
        answers = {int(pk): text for pk, text in sent if pk.isdecimal() and text}
        seats = self.cleaned_data.get("seats")
        answer_and_sign(
            self.signer, request, self.decision, answers, seats=seats, confirmed_impact=self.confirmed_impact
        )

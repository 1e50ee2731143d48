"""Forms that ask for a sign-off, assign its seats and give a verdict."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.text import get_text_list

from disco.accounts.actors import Actor
from disco.accounts.forms import ConfirmingForm
from disco.accounts.http import Request
from disco.accounts.roles import Role
from disco.common.errors import Refused
from disco.common.forms import text_area
from disco.items.kinds import name_of
from disco.items.models import Space
from disco.signoff.display.cards import empty_seat_message
from disco.signoff.kinds import Card, Decision, Reversibility, VerdictKind
from disco.signoff.ledger import APPROVE, Round
from disco.signoff.services.verdicts import Colleagues
from disco.signoff.status import Signoff

MOST_PICKABLE = 500


class SeatsForm(forms.Form):
    """Names a person for each seat, or leaves it to anyone with the role."""

    def __init__(self, space: Space, seats: list[str], data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.seats = seats
        members = list(space.members().select_related("user"))
        for seat in seats:
            holders = [(member.user_id, member.user.name) for member in members if seat in member.roles]
            self.fields[seat] = forms.TypedChoiceField(
                label=f"{Role(seat).label} signer",
                choices=[("", "Anyone with this role"), *holders],
                coerce=int,
                required=False,
                help_text="" if holders else empty_seat_message(space),
            )

    @property
    def named(self) -> dict[str, int]:
        return {seat: self.cleaned_data[seat] for seat in self.seats if self.cleaned_data[seat]}


class AskForm(SeatsForm):
    summary = forms.CharField(widget=text_area(), required=False)
    decisions = forms.CharField(label="What you ask them to decide", widget=text_area(), required=False)
    recommendation = forms.CharField(label="Your recommendation", widget=text_area(), required=False)
    reversibility = forms.ChoiceField(label="How hard is it to undo?", choices=Reversibility.choices)

    def __init__(self, space: Space, seats: list[str], card: Card, data: Any = None) -> None:
        super().__init__(space, seats, data, initial=asdict(card))

    @property
    def card(self) -> Card:
        return Card(**{name: self.cleaned_data[name] for name in asdict(Card())})


class SignatureForm(ConfirmingForm):
    password_help = "Signing needs a login confirmed in the last five minutes."

    rationale = forms.CharField(
        label="Why",
        help_text="A sentence is enough. It goes into the signed log with your name.",
        widget=text_area("The problem is real and the scope is small."),
        error_messages={"required": "Say why, in a sentence or two."},
    )

    def __init__(self, request: Request, data: Mapping[str, Any] | None = None, **options: Any) -> None:
        super().__init__(request, data, use_required_attribute=False, **options)
        if self.needs_provider:
            why = self.fields["rationale"]
            why.help_text = format_html("{} {} What you wrote is kept.", why.help_text, self.provider_note)

    @property
    def signer(self) -> Actor:
        return self.confirmed_actor


class VerdictForm(SignatureForm):
    verdict = forms.ChoiceField(initial=APPROVE)

    def __init__(
        self,
        request: Request,
        signoff: Signoff,
        seats: list[str],
        data: Any = None,
        *,
        colleagues: Colleagues | None = None,
    ) -> None:
        super().__init__(request, data)
        self.verdicts = signoff.kind.verdicts
        self.fields["verdict"].choices = [(kind.name, kind.label) for kind in self.verdicts]  # type: ignore[attr-defined]
        self.only_seat = Role(seats[0]).label if len(seats) == 1 else ""
        if len(seats) > 1 and signoff.open:
            self._add_seats(signoff.open, seats, colleagues or {})
        for kind in self.verdicts:
            self._add_fields_of(kind, signoff)

    def _add_seats(self, asked: Round, seats: list[str], colleagues: Colleagues) -> None:
        """Adds the choice of seats, leaving unticked those that a colleague holds too.

        The first account holds every role, and must not take a colleague's seat without meaning to.
        """
        own = [seat for seat in seats if seat not in colleagues] or seats[:1]
        notes = {seat: f" (or leave it to {get_text_list([*names])})" for seat, names in colleagues.items()}
        self.fields["seats"] = forms.MultipleChoiceField(
            label="Sign as",
            choices=[(seat, f"{Role(seat).label}{notes.get(seat, '')}") for seat in seats],
            initial=own[:1] if asked.distinct_people else own,
            widget=forms.CheckboxSelectMultiple,
        )

    def _add_fields_of(self, kind: VerdictKind, signoff: Signoff) -> None:
        if kind.asks_statement:
            self.fields[f"{kind.name}-statement"] = forms.CharField(
                label=kind.asks_statement, widget=text_area(), required=False
            )
        if nodes := kind.pickable(signoff.graph, signoff.frozen)[:MOST_PICKABLE]:
            self.fields[f"{kind.name}-items"] = forms.TypedMultipleChoiceField(
                label=kind.asks_items,
                help_text=f"Only the first {MOST_PICKABLE} are listed." * (len(nodes) == MOST_PICKABLE),
                choices=[(node.id, f"{node.ref}: {name_of(node)}") for node in nodes],
                coerce=int,
                widget=forms.CheckboxSelectMultiple,
                required=False,
            )

    @property
    def options(self) -> list[tuple[VerdictKind, forms.BoundField | None, forms.BoundField | None]]:
        def bound(name: str) -> forms.BoundField | None:
            return self[name] if name in self.fields else None

        return [
            (kind, bound(f"{kind.name}-statement"), bound(f"{kind.name}-items")) for kind in self.verdicts
        ]

    @property
    def confirmed_impact(self) -> str:
        verdict, _, token = self.data.get("impact", "").partition(":")
        if not verdict or verdict == self.decision.verdict:
            return token
        # The button confirmed one verdict's impact, but another has been picked since.
        if self.decision.verdict == APPROVE:
            raise Refused("You have picked another verdict since. Check it, then sign.")
        return ""

    @property
    def decision(self) -> Decision:
        data, verdict = self.cleaned_data, self.cleaned_data["verdict"]
        items = tuple(data.get(f"{verdict}-items", ()))
        return Decision(verdict, data["rationale"], data.get(f"{verdict}-statement", ""), items)

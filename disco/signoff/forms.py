"""Forms that ask for a review, name its signers, give a verdict and raise an objection."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.html import format_html

from disco.accounts.actors import Actor
from disco.accounts.forms import ConfirmingForm
from disco.accounts.http import Request
from disco.accounts.roles import Role
from disco.common.errors import Invalid, Refused
from disco.common.forms import DateInput, text_area
from disco.items.kinds import name_of
from disco.items.models import Space
from disco.signoff.display.cards import empty_seat_message
from disco.signoff.kinds import REQUEST_CHANGES, Decision, VerdictKind
from disco.signoff.ledger import APPROVE
from disco.signoff.models import SignoffRequest
from disco.signoff.next_request import NextRequest, Option
from disco.signoff.services.requests import ask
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
    signoffs = forms.MultipleChoiceField(
        required=False, error_messages={"invalid_choice": "What is ready has changed. Check the list again."}
    )
    due = forms.DateField(
        widget=DateInput, required=False, help_text="Signers are reminded the day before, and if it is late."
    )
    message = forms.CharField(
        label="Message", widget=text_area("What should they look at most?"), required=False
    )
    # The open requests that the page said this one would replace.
    replaces = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, proposed: NextRequest, data: Any = None) -> None:
        self.proposed = proposed
        self._replaced = " ".join(review.uid for review in proposed.replaced)
        ticked = [str(each.signoff.key) for each in proposed.offered if each.is_ticked]
        initial = {**proposed.signers, "signoffs": ticked, "due": proposed.due, "replaces": self._replaced}
        super().__init__(proposed.space, proposed.seats, data, initial=initial)
        keys = (str(each.signoff.key) for each in proposed.offered)
        self.fields["signoffs"].choices = [(key, key) for key in keys]  # type: ignore[attr-defined]
        if proposed.is_a_change:
            self.fields["message"] = forms.CharField(
                label="Why does it have to change?",
                widget=text_area("Legal asked for a shorter hold.", autofocus=True),
                error_messages={"required": "Say why it has to change, in a sentence or two."},
            )

    @property
    def seat_fields(self) -> list[forms.BoundField]:
        return [self[seat] for seat in self.seats]

    @property
    def options(self) -> list[tuple[Option, bool]]:
        ticked = self["signoffs"].value() or ()
        return [(each, each.is_fixed or str(each.signoff.key) in ticked) for each in self.proposed.offered]

    def send(self, actor: Actor) -> SignoffRequest:
        data = self.cleaned_data
        return ask(
            actor,
            self.proposed.space,
            [option.signoff.key for option, is_ticked in self.options if is_ticked],
            message=data["message"],
            named=self.named,
            due=data["due"],
            replaces=data["replaces"] == self._replaced,
        )


class ObjectionForm(forms.Form):
    text = forms.CharField(label="What do you object to, and why?", widget=text_area())
    pauses_the_build = forms.BooleanField(
        label="Pause the build", help_text="Nothing is handed off until this is settled.", required=False
    )


class VerdictForm(ConfirmingForm):
    password_help = "Signing needs a login confirmed in the last five minutes."

    verdict = forms.ChoiceField(initial=APPROVE)
    rationale = forms.CharField(
        label="Why",
        help_text="It goes into the signed log with your name. A plain approval needs no reason.",
        widget=text_area("The problem is real and the scope is small."),
        required=False,
    )

    def __init__(self, request: Request, signoffs: Sequence[Signoff], data: Any = None) -> None:
        """Offers the verdicts of all these sign-offs. The first that has a verdict is the one to get it."""
        super().__init__(request, data, use_required_attribute=False)
        if self.needs_provider:
            why = self.fields["rationale"]
            why.help_text = format_html("{} {} What you wrote is kept.", why.help_text, self.provider_note)
        self.verdicts: dict[str, VerdictKind] = {}
        for signoff in signoffs:
            for kind in (each for each in signoff.kind.verdicts if each.name not in self.verdicts):
                self.verdicts[kind.name] = kind
                self._add_fields_of(kind, signoff)
        self.fields["verdict"].choices = [(name, name) for name in self.verdicts]  # type: ignore[attr-defined]

    @property
    def signer(self) -> Actor:
        return self.confirmed_actor

    def _add_fields_of(self, kind: VerdictKind, signoff: Signoff) -> None:
        if kind.asks_statement:
            self.fields[f"{kind.name}-statement"] = forms.CharField(
                label=kind.asks_statement, widget=text_area(), required=False
            )
        if nodes := kind.pickable(signoff.graph, signoff.fresh)[:MOST_PICKABLE]:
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
            (kind, bound(f"{kind.name}-statement"), bound(f"{kind.name}-items"))
            for kind in self.verdicts.values()
        ]

    @property
    def option_groups(self) -> tuple[list[Any], list[Any]]:
        """The two usual verdicts, and the rest."""
        options = self.options
        usual = [each for each in options if each[0].name in (APPROVE, REQUEST_CHANGES.name)]
        return (usual, options[len(usual) :]) if REQUEST_CHANGES.name in self.verdicts else (options, [])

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

    def show_refusal(self, refusal: Refused) -> None:
        field = refusal.field if isinstance(refusal, Invalid) else ""
        names = (f"{self.data.get('verdict')}-{field}", field)
        self.add_error(next((name for name in names if name in self.fields), None), str(refusal))

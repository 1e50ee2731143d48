from typing import Any

from django import forms

from disco.base.records.models import Space
from disco.exchange.sharing.links import MOST_DAYS, SHAREABLE


class AccessForm(forms.Form):
    is_private = forms.TypedChoiceField(
        choices=[("no", "no"), ("yes", "yes")], coerce=lambda said: said == "yes"
    )
    named = forms.TypedMultipleChoiceField(coerce=int, required=False)
    seen = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, space: Space, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.members = list(space.workspace.memberships.select_related("user").order_by("user__name", "pk"))
        self.fields["named"].choices = [(each.user_id, each.user.name) for each in self.members]  # type: ignore[attr-defined]

    @property
    def ticked(self) -> list[int]:
        picked = set(map(str, self["named"].value() or ()))
        return [member.user_id for member in self.members if str(member.user_id) in picked]


class LinkForm(forms.Form):
    document = forms.ChoiceField(
        label="What it opens", choices=[(name, output.label) for name, output in SHAREABLE.items()]
    )
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(1, "In a day"), *((n, f"In {n} days") for n in (7, 30, 90)), (MOST_DAYS, "In a year")],
        coerce=int,
        initial=7,
    )
    label = forms.CharField(
        label="Whom it is for (optional)",
        max_length=80,
        required=False,
        widget=forms.TextInput({"placeholder": "The board", "autocomplete": "off"}),
    )
    from_signed = forms.BooleanField(
        label="Signed revisions only",
        required=False,
        help_text="Otherwise the link always shows the feature as it stands, drafts included.",
    )

"""The forms of the timeline: dates, their reasons, and a requirement's release."""

from collections.abc import Sequence
from typing import Any

from django import forms

from disco.common.forms import DateInput
from disco.items.validation import MAX_TITLE_LENGTH
from discovery.models import Milestone

LONGEST_REASON = 300
LONGEST_NAME = 60


def _reason(*, required: bool) -> forms.CharField:
    widget = forms.TextInput({"placeholder": "The text gateway is late", "autocomplete": "off"})
    return forms.CharField(label="Why", max_length=LONGEST_REASON, required=required, widget=widget)


class MilestoneForm(forms.Form):
    title = forms.CharField(
        label="Name",
        max_length=MAX_TITLE_LENGTH,
        widget=forms.TextInput({"placeholder": "Pilot in two studios", "autocomplete": "off"}),
    )
    date = forms.DateField(required=False, widget=DateInput)
    release = forms.ChoiceField(
        label="What it launches", required=False, choices=[("", "Nothing"), *Milestone.Release.choices]
    )


class MoveForm(forms.Form):
    date = forms.DateField(label="New date", widget=DateInput)
    reason = _reason(required=False)
    with_later = forms.BooleanField(label="Move the later dates by as many days", required=False)
    was = forms.DateField(required=False, widget=forms.HiddenInput)


class ReasonForm(forms.Form):
    reason = _reason(required=True)
    to = forms.DateField(required=False)


class PostponeForm(forms.Form):
    release = forms.CharField(max_length=MAX_TITLE_LENGTH, required=False)
    name = forms.CharField(
        label="Name of the release",
        max_length=LONGEST_NAME,
        required=False,
        widget=forms.TextInput({"placeholder": "v2", "autocomplete": "off"}),
    )

    def __init__(self, data: Any, names: Sequence[str], current: str) -> None:
        initial = {"release": current or next(iter(names), ""), "name": "" if names else "v2"}
        super().__init__(data, initial=initial, auto_id="postpone-%s")
        if names:
            self.fields["release"].widget = forms.RadioSelect(choices=[(name, name) for name in names])
            self.fields["name"].label = "Or a new release"
            self.fields["name"].widget.attrs["placeholder"] = ""

    @property
    def chosen(self) -> str:
        return " ".join((self.cleaned_data["name"] or self.cleaned_data["release"]).split())

from typing import Any

from django import forms

from disco.common.forms import text_area
from disco.reporting.updates.models import OWN_VIEWS

MOST_LINES = 40


class UpdateForm(forms.Form):
    text = forms.CharField(
        label="The update",
        max_length=8000,
        widget=text_area(rows=10),
        help_text="A line for each point. Everyone who can open the feature can read it.",
    )
    own_state = forms.ChoiceField(label="Your own view", required=False, choices=[("", "None"), *OWN_VIEWS])
    own_reason = forms.CharField(
        label="Why",
        required=False,
        max_length=300,
        widget=forms.TextInput({"placeholder": "A second engineer joins on Monday."}),
    )
    since = forms.DateTimeField(widget=forms.HiddenInput)
    drafted_at = forms.DateTimeField(widget=forms.HiddenInput)

    def clean_text(self) -> list[str]:
        lines = [" ".join(line.split()).removeprefix("- ") for line in self.cleaned_data["text"].splitlines()]
        if len(lines := list(filter(None, lines))) > MOST_LINES:
            raise forms.ValidationError(f"An update is limited to {MOST_LINES} lines.")
        return lines

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("own_reason") and not given.get("own_state"):
            self.add_error("own_state", "Choose the view that this is the reason for.")
        elif given.get("own_state") and given.get("own_reason") == "":
            self.add_error("own_reason", "Say why, in a sentence.")
        if self.has_error("since") or self.has_error("drafted_at"):
            self.add_error(None, "This page is out of date. Draft the update again.")
        return given

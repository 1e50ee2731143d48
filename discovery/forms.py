from django import forms

from disco.base.ui.forms import text_area
from discovery.features import MAX_NAME_LENGTH
from discovery.models import Feature


class NewFeatureForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_NAME_LENGTH,
        widget=forms.TextInput({"placeholder": "Class waitlist", "autofocus": True, "autocomplete": "off"}),
    )
    idea = forms.CharField(
        label="The outcome you want",
        required=False,
        widget=text_area("Each freed seat is offered to the next member, with no phone calls.", rows=3),
    )
    size = forms.ChoiceField(choices=Feature.Size.choices, initial=Feature.Size.LEAN)

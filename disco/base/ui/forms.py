from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from disco.base.errors import Invalid, Refused


class Renderer(TemplatesSetting):
    form_template_name = "ui/form.html"
    field_template_name = "ui/field.html"


class DateInput(forms.DateInput):
    input_type = "date"


def text_area(example: str = "", *, rows: int = 2, **attrs: Any) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "placeholder": example, **attrs})


def show_refusal(form: forms.BaseForm, refusal: Refused) -> None:
    """Put the message beside the field that it is about, or else above the form."""
    field = refusal.field if isinstance(refusal, Invalid) else None
    form.add_error(field if field in form.fields else None, str(refusal))

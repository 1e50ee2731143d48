from django import forms

from disco.common.forms import DateInput, text_area
from disco.reporting.metrics.models import LONGEST_REASON, LONGEST_VALUE, Bet

LONGEST_UNIT = 30


class ReadingForm(forms.Form):
    value = forms.CharField(
        max_length=LONGEST_VALUE,
        help_text="A bare number takes the unit that the baseline and the target share.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    day = forms.DateField(label="Date", widget=DateInput, help_text="It replaces any reading of that day.")


class FileForm(forms.Form):
    file = forms.FileField(label="CSV file", widget=forms.FileInput({"accept": ".csv,.tsv,.txt"}))
    unit = forms.CharField(
        required=False,
        max_length=LONGEST_UNIT,
        help_text="For bare numbers, if the baseline and the target share none: %, $ or / week.",
    )


class DayForm(forms.Form):
    day = forms.DateField()


class DateForm(forms.Form):
    due = forms.DateField(label="Judge it on", required=False, widget=DateInput)


class AnswerForm(forms.Form):
    answer = forms.TypedChoiceField(
        label="Your answer", choices=Bet.Answer.choices, coerce=Bet.Answer, widget=forms.RadioSelect
    )
    reason = forms.CharField(
        label="Why", max_length=LONGEST_REASON, widget=text_area("What made the difference?", rows=3)
    )


class LessonForm(forms.Form):
    text = forms.CharField(label="Lesson", widget=text_area(rows=6), help_text="Add what to do next time.")
    for_all = forms.BooleanField(label="For every feature in the workspace", required=False)

"""The column mapping on the preview page."""

from textwrap import shorten
from typing import Any

from django import forms
from django.http import QueryDict

from disco.exchange.tables.columns import FIELDS
from disco.exchange.tables.mapping import Choices
from disco.exchange.tables.reader import TableReading

PREFIX = "map"
MOST_OFFERED = 300


class MappingForm(forms.Form):
    """Only for display. `choices_in` reads it, and the table's reader checks it against the file."""

    prefix = PREFIX

    def __init__(self, reading: TableReading) -> None:
        super().__init__(initial={**reading.mapping, "sheet": reading.choices.sheet})
        if len(reading.sheets) > 1:
            sheets = [("", "All that fit"), *((name, name) for name in reading.sheets)]
            self.fields["sheet"] = forms.ChoiceField(label="Sheet", choices=sheets, required=False)
        columns = [(name, _label(name, example)) for name, example in reading.columns.items()]
        for name, label in FIELDS.items():
            choices = [("", "No column"), *columns[:MOST_OFFERED]]
            self.fields[name] = forms.ChoiceField(label=label, choices=choices, required=False)
        for field in self.fields.values():
            # They stand below the button that imports, which must send them as they are shown.
            field.widget.attrs["form"] = "import-confirm"


def _label(name: str, example: str) -> str:
    short = shorten(example[:200], 40, placeholder="…")
    return f"{name[:60]}: {short}" if short.strip("…") else name[:60]


def choices_in(data: QueryDict) -> Choices:
    sheet = data.get(f"{PREFIX}-sheet", "")
    if sheet != data.get("shown-sheet", sheet):
        # The columns on the page were another sheet's.
        return Choices(sheet=sheet)
    return Choices(
        {name: data.get(f"{PREFIX}-{name}", "") for name in FIELDS if f"{PREFIX}-{name}" in data}, sheet
    )


def mapping_context(reading: TableReading) -> dict[str, Any]:
    chosen = {**reading.choices.columns, "sheet": reading.choices.sheet}
    return {
        "mapping": MappingForm(reading),
        "chosen": {f"{PREFIX}-{name}": column for name, column in chosen.items()},
    }

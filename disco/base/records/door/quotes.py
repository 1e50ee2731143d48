"""An item counts as sourced only if its quote is found in the source that it names."""

from collections.abc import Sequence
from itertools import accumulate

from disco.base.errors import Invalid
from disco.base.records.changes import Change, Create, Target, Update
from disco.base.records.models import StoredFile


class SourceText:
    def __init__(self, source: Target, space_id: int | None) -> None:
        if isinstance(source, Create):
            files = StoredFile.objects.filter(pk=source.values.get("file", 0))
        else:
            files = StoredFile.objects.filter(sources=source)
            files = files.filter(sources__space_id=space_id) if space_id else files
        self.text = files.values_list("text", flat=True).first() or ""
        self.line_starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def holds(self, quote: str, line: int | None) -> bool:
        # Starting at the line keeps a large import linear.
        start = self.line_starts[line - 1] if line and 0 < line <= len(self.line_starts) else 0
        return bool(quote.strip()) and (self.text.find(quote, start) >= 0 or quote in self.text)


def check_quotes(changes: Sequence[Change]) -> None:
    sources: dict[Target, SourceText] = {}
    for change in changes:
        if isinstance(change, Create | Update) and (quote := change.quote):
            if quote.source not in sources:
                space_id = change.space.pk if isinstance(change, Create) else None
                sources[quote.source] = SourceText(quote.source, space_id)
            if not sources[quote.source].holds(quote.text, quote.line):
                raise Invalid(f"The quote “{quote.text[:80]}” is not in the source document.")

"""Dates in a document. Each is a milestone's, and moving it changes none of a passage's signed values.

So a passage keeps the words in which its date was first written, and shows today's in their place. The slot
as it was last typed is in `typed_date`. A line such as "Target launch: 29 March 2027" has `shows_launch`.
"""

from collections.abc import Iterator
from typing import Any

from disco import hooks
from disco.documents.layout import Span
from disco.hooks import item_kinds
from disco.items.graph import Graph, Node
from disco.items.models import Revision
from disco.items.state import Values
from disco.items.withholding import PLACEHOLDER

DATE = "date"
NO_DATE = "to be set"


def launch_in(graph: Graph) -> Node | None:
    return hooks.find_launch.run(graph)[0]


def launch_span(text: str, *, is_known: bool = True) -> Span | None:
    """Where a block gives the launch date. Unless it is known to give it, a label has to say so."""
    return hooks.read_launch_date.run(text, is_known)[0]


def slots_as_typed(values: Values) -> list[list[Any]]:
    typed, slots = values["typed_date"], values["slots"]
    return [typed if slot[0] == DATE else slot for slot in slots] if typed else slots


def with_launch_date(graph: Graph, passage: Node) -> str:
    """The text of a passage that shows the launch date."""
    text, launch = passage.text, launch_in(graph)
    if launch is None or (span := launch_span(text)) is None:
        return text
    day, typed = launch.get(DATE), passage.get("typed_date")
    if typed and typed[-1] == day:
        return _put(text, span, typed[1])
    if day == span.value:
        return text
    words = PLACEHOLDER if launch.withheld else item_kinds[launch.kind].show(DATE, day, {}) or NO_DATE
    return _put(text, span, words)


def as_first_written(passage: Node, values: Values) -> dict[str, Any]:
    """What to store in place of a passage's new values, so that their date keeps its earlier words."""
    if typed := _date_slot(values):
        past = (slot for each in _past(passage) if (slot := _date_slot(each)))
        first = next(past, typed)
        slots = [first if slot is typed else slot for slot in values["slots"]]
        return {"slots": slots, "typed_date": [] if first == typed else typed}
    if values["slots"] or not passage.get("shows_launch") or not (span := launch_span(values["text"])):
        return {}
    words = values["text"][span.start : span.end]
    spans = ((each["text"], launch_span(each["text"])) for each in _past(passage))
    first_words = next((text[found.start : found.end] for text, found in spans if found), words)
    return {
        "text": _put(values["text"], span, first_words),
        "typed_date": [] if first_words == words else [DATE, words, span.value],
    }


def _date_slot(values: Values) -> list[Any] | None:
    return next((slot for slot in values["slots"] if slot[0] == DATE), None)


def _past(passage: Node) -> Iterator[Values]:
    """Its values, the latest first. Earlier ones are needed only after a date was saved half typed."""
    yield passage.values
    revisions = Revision.objects.filter(item=passage.id).order_by("-number")
    yield from revisions.values_list("state__values", flat=True)


def _put(text: str, span: Span, words: str) -> str:
    return text[: span.start] + words + text[span.end :]

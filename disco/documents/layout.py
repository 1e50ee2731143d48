"""How a tracked item's fields stand in a block, so that tracking changes neither its words nor its look.

A layout is the block's Markdown with a slot in the place of each field. `| R1 | ￼ | ￼ |` with the slots
`text` and `priority` shows a requirement as `| R1 | A window can end early | P1 |`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.utils.text import Truncator

from disco.common.markdown import plain_line
from disco.documents.blocks import PIPE, is_several_blocks
from disco.documents.words import changes_between
from disco.items.kinds import ItemKind
from disco.items.state import SLOT as SLOT
from disco.items.state import Values
from disco.items.validation import MAX_TITLE_LENGTH

MARKUP = re.compile(r"[\\*`\[\]~]|<(?=[a-zA-Z/])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


@dataclass(frozen=True)
class Span:
    """The stretch of a block's text that holds one field."""

    field: str
    start: int
    end: int
    # What the words mean, for a choice, a date or a person: "must" for "P0". Other fields hold the words.
    value: Any = None


@dataclass(frozen=True)
class Layout:
    text: str
    # For each slot, `[field]`; or `[field, words, value]`, to show these words while it has this value.
    slots: list[list[Any]]

    @property
    def fields(self) -> list[str]:
        return [slot[0] for slot in self.slots]

    def fill(self, kind: ItemKind, values: Values, *, in_row: bool) -> tuple[str, list[Span]]:
        """The block's text, and where each field stands in it."""
        text, *rest = self.text.split(SLOT)
        spans = []
        for (name, *spelled), after in zip(self.slots, rest, strict=False):
            value = values.get(name)
            words = spelled[0] if spelled and spelled[1] == value else _written(kind, name, value, in_row)
            spans.append(
                Span(name, len(text), len(text) + len(words), None if holds_words(kind, name) else value)
            )
            text += words + after
        return text, spans


def holds_words(kind: ItemKind, name: str) -> bool:
    found = kind.own_fields.get(name)
    return found is None or (isinstance(found, models.CharField | models.TextField) and not found.choices)


def escaped(words: str) -> str:
    """Plain words as Markdown."""
    return MARKUP.sub(r"\\\g<0>", words)


def _written(kind: ItemKind, name: str, value: Any, in_row: bool) -> str:
    words = (value or "") if kind.is_markdown(name) else escaped(kind.show(name, value, {}))
    return PIPE.sub(r"\\|", words).replace("\n", "<br>") if in_row else words


def lay_out(
    kind: ItemKind, text: str, spans: Iterable[Span], *, in_row: bool
) -> tuple[Layout, dict[str, Any]]:
    """Takes the fields out of a block's text. Filling the layout with them gives the same text again."""
    parts, slots, values, position = [], [], {}, 0
    for span in sorted(spans, key=lambda span: (span.start, span.end)):
        if span.start < position or span.field in values:
            continue
        start, end = _trimmed(text, span)
        words = text[start:end]
        value = values[span.field] = _meaning(kind, span, words, in_row)
        is_usual = words == _written(kind, span.field, value, in_row)
        slots.append([span.field] if is_usual else [span.field, words, value])
        parts.append(text[position:start])
        position = end
    return Layout(SLOT.join([*parts, text[position:]]), slots), values


def _trimmed(text: str, span: Span) -> tuple[int, int]:
    words = text[span.start : span.end]
    if not words.strip():
        return span.start, span.start
    start, words = span.start + len(words) - len(words.lstrip()), words.strip()
    if span.field == "title" and len(words) > MAX_TITLE_LENGTH:
        # The rest stays in the block, beside the title.
        words = Truncator(words).chars(MAX_TITLE_LENGTH, truncate="").rsplit(" ", 1)[0]
    return start, start + len(words)


def _meaning(kind: ItemKind, span: Span, words: str, in_row: bool) -> Any:
    if not holds_words(kind, span.field):
        return span.value
    if in_row:
        words = LINE_BREAK.sub("\n", words).replace("\\|", "|").strip()
    return words if kind.is_markdown(span.field) else plain_line(words, inline=True)


def usual_layout(values: Values) -> Layout:
    """The layout of an item that was not made in the document."""
    title, text = values.get("title"), values.get("text")
    if not (title and text):
        return Layout(SLOT, [["title" if title else "text"]])
    between = "\n\n" if is_several_blocks(text) else " " if title[-1] in ".?!:" else ": "
    return Layout(f"**{SLOT}**{between}{SLOT}", [["title"], ["text"]])


def follow_edit(kind: ItemKind, old: str, spans: Sequence[Span], new: str) -> list[Span] | None:
    """Moves the spans along with an edit. Returns None if it ran across their edges, or reworded a choice."""
    moved = [[span.start, span.end] for span in spans]
    for start, end, words in changes_between(old, new):
        if (
            words[-1:].isspace()
            and start == end
            and any(span.end == start - 1 for span in spans)
            and old[start - 1].isspace()
        ):
            # A word that is typed at a field's end reads the same as one typed after the space behind it.
            start = end = start - 1
        inside = next((at for at, span in enumerate(spans) if span.start <= start and end <= span.end), None)
        if inside is None:
            if any(span.start < end and start < span.end for span in spans):
                return None
        elif not holds_words(kind, spans[inside].field) or (old.startswith("|") and PIPE.search(words)):
            return None
        growth = len(words) - (end - start)
        for at, span in enumerate(spans):
            if at == inside:
                moved[at][1] += growth
            elif span.start >= end and (inside is None or at > inside):
                moved[at] = [edge + growth for edge in moved[at]]
    return [Span(span.field, start, end, span.value) for span, (start, end) in zip(spans, moved, strict=True)]

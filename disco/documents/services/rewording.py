"""Carries an edit of a tracked block into the fields of its item."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from disco.common.errors import Invalid
from disco.documents.blocks import ROW_STYLES
from disco.documents.layout import Span, follow_edit, holds_words
from disco.documents.sections import section_of
from disco.documents.services.draft import DocumentDraft, DraftBlock
from disco.hooks import item_kinds
from disco.items.changes import Update
from disco.items.graph import Node
from disco.items.validation import check_edited


def reword(draft: DocumentDraft, block: DraftBlock, item: Node, was: str, spans: Sequence[Span]) -> None:
    """Takes the first reading that the item accepts. `spans` are the fields in the text as it was."""
    kind = item_kinds[item.kind]
    cleared = {
        span.field: "" if holds_words(kind, span.field) else kind.defaults[span.field] for span in spans
    }
    readings = _readings(draft, block, item, was, spans)
    for reading in readings:
        values = cleared | draft.show(block, kind, reading)
        if _accepts(draft, item, values):
            break
    else:
        # A field that it cannot do without, such as a resolved question's answer, keeps its words for now.
        filled = [span for span in readings[0] if block.block.text[span.start : span.end].strip()]
        values = draft.show(block, kind, filled or readings[-1])
    draft.changes.append(Update(item.id, values=values))


def _readings(
    draft: DocumentDraft, block: DraftBlock, item: Node, was: str, spans: Sequence[Span]
) -> list[Sequence[Span]]:
    """Where the fields may now stand, the likeliest first: where they stood, or where the rules find them."""
    kind, section, text = item_kinds[item.kind], section_of(item), block.block.text
    is_reshaped = block.entry and (block.entry.block.style in ROW_STYLES) != (block.block.style in ROW_STYLES)
    followed = None if is_reshaped else follow_edit(kind, was, spans, text)
    if not (section and section.label):
        needs_title = kind.title and kind.title.required and any(span.field == "title" for span in spans)
        whole = [Span("title" if needs_title else "text", 0, len(text))]
        return [whole] if followed is None else [followed, whole]
    # An import read "P1" on its document's scale, so unchanged words keep their value.
    values = {(span.field, was[span.start : span.end].strip()): span.value for span in spans}
    read = [
        replace(span, value=values.get((span.field, text[span.start : span.end].strip()), span.value))
        for span in draft.read(block, section)
    ]
    if followed is None:
        return [read]
    before = {span.field for span in spans} | _filled(was, draft.read(block, section, was))
    has_new_field = (_filled(text, read) - before) & kind.own_fields.keys()
    return [read, followed] if has_new_field else [followed, read]


def _filled(text: str, spans: Sequence[Span]) -> set[str]:
    return {span.field for span in spans if text[span.start : span.end].strip()}


def _accepts(draft: DocumentDraft, item: Node, values: dict[str, Any]) -> bool:
    try:
        check_edited(
            item_kinds[item.kind], item, {**item.values, **values}, item_id=item.id, space=draft.space
        )
    except Invalid:
        return False
    return True

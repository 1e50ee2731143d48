"""Keeps a criterion the same as the cell that it was imported from, whichever of the two is edited.

A table's row is one block and shows one item, its requirement. So the words in its "Acceptance" cell are the
only ones of a document that are stored twice.
"""

from collections.abc import Iterator, Sequence

from disco.accounts.actors import Actor
from disco.documents.blocks import Style
from disco.documents.kinds import PASSAGE_KINDS
from disco.documents.layout import Span, follow_edit, lay_out, usual_layout
from disco.hooks import item_kinds
from disco.items.changes import Update, Written
from disco.items.models import Item
from disco.items.services import apply_changes
from disco.items.state import COVERS, SHOWS


def keep_in_step(actor: Actor, written: Sequence[Written]) -> None:
    for each in written:
        follow = (
            _criteria_of
            if each.after.kind in PASSAGE_KINDS
            else _rows_of
            if each.after.kind == "criterion"
            else None
        )
        if follow and each.before and each.changed("text") and (updates := list(follow(each))):
            apply_changes(actor.as_system(), updates)


def _in_a_cell(text: str) -> str:
    return usual_layout({}).fill(item_kinds["criterion"], {"text": text}, in_row=True)[0]


def _criteria_of(row: Written) -> Iterator[Update]:
    assert row.before is not None
    if row.after.values["style"] != Style.ROW or not (
        row.before.values["slots"] and row.after.values["slots"]
    ):
        return
    kind, old, new = item_kinds["criterion"], row.before.values["text"], row.after.values["text"]
    covering = Item.objects.live().filter(
        kind=kind.name, outgoing_links__type=COVERS, outgoing_links__target__in=row.after.links[SHOWS]
    )
    for criterion in covering:
        words = _in_a_cell(criterion.text)
        start = old.find(words)
        spans = follow_edit(kind, old, [Span("text", start, start + len(words))], new) if start >= 0 else None
        if spans and (text := lay_out(kind, new, spans, in_row=True)[1]["text"]):
            yield Update(criterion.pk, values={"text": text}, copied_from=[row.id])


def _rows_of(criterion: Written) -> Iterator[Update]:
    assert criterion.before is not None
    old, new = (_in_a_cell(state.values["text"]) for state in (criterion.before, criterion.after))
    covered = criterion.after.links.get(COVERS, ())
    rows = Item.objects.live().filter(
        passage__style=Style.ROW,
        text__contains=old,
        outgoing_links__type=SHOWS,
        outgoing_links__target__in=covered,
    )
    for row in rows:
        # The row may be where the new words came from.
        if not (old in new and new in row.text):
            yield Update(row.pk, values={"text": row.text.replace(old, new, 1)}, copied_from=[criterion.id])

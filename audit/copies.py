"""A workspace lesson repeats entries that it cannot link to, as they belong to features."""

from collections.abc import Iterator

from disco.base.records.changes import Archive, Change, Unarchive, Update, Written
from disco.base.records.models import Item
from disco.base.records.vocabulary import CLASSIFIED, Classification, secrecy
from discovery.copies import ever_said


def raise_lessons_that_repeat(entry: Written) -> Iterator[Change]:
    level = entry.after.classification
    if not entry.before or level not in CLASSIFIED or secrecy(level) <= secrecy(entry.before.classification):
        return
    more_open = Item.objects.filter(
        space__workspace_id=entry.space.workspace_id,
        kind="workspace_lesson",
        classification__in=Classification.values[: secrecy(level)],
    ).in_bulk()
    advice = ever_said([entry.id], "implication")[entry.id]
    for lesson, texts in ever_said(more_open, "text").items():
        # Whole paragraphs, which is how a proposed lesson takes them.
        if any(f"\n\n{words}\n\n" in f"\n\n{text}\n\n" for words in advice for text in texts):
            raising = Update(lesson, classification=level, note="It repeats a classified audit entry")
            # The archive can be read, but nothing in it can be changed.
            yield from (
                (Unarchive(lesson), raising, Archive(lesson)) if more_open[lesson].archived else (raising,)
            )

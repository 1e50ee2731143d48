"""The three-way merge by field and by word, and the outcomes that every import reports.

An import compares three versions of an item: the *base* that both sides started from, *theirs* in the
file, and *ours* in Disco. This module knows no format and no database. An importer pairs the items, calls
`merge_fields` for each pair, and decides what to write.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import Generic, TypeVar

from django.db import models

from disco.common.digests import digest
from disco.documents.words import Versions, changes_between, merge

Value = TypeVar("Value")


class Resolution(Enum):
    """What a merge does with one field."""

    # Only the file changed it.
    TAKE = "take"
    # The file did not change it, or both sides agree.
    KEEP = "keep"
    # Both sides changed it, differently.
    CONFLICT = "conflict"


class Outcome(models.TextChoices):
    """What an import does with one item. `--json` gives these values."""

    NEW = "new"
    CHANGED = "changed"
    # Some of its fields conflict. The others are merged.
    CONFLICT = "conflict", "Conflict: not overwritten"
    UNCHANGED = "unchanged"
    # It was edited in Disco, and none of its fields is written.
    EDITED = "edited", "Kept as it is in Disco"
    ARCHIVED = "archived", "Archived, not brought back"
    WITHHELD = "withheld", "Withheld, left as it is"


@dataclass(frozen=True)
class Difference:
    """One field on which the two sides differ, as a report shows it."""

    label: str
    ours: str
    theirs: str


@dataclass(frozen=True)
class Base(Generic[Value]):
    """The version that both sides started from: its values, or their digests and the digest function.

    A field that it lacks is unknown, and counts as changed on both sides.
    """

    fields: Mapping[str, object]
    digest: Callable[[Value], object] = lambda value: value

    def has(self, name: str, value: Value) -> bool:
        return name in self.fields and self.fields[name] == self.digest(value)


def merge_fields(
    base: Base[Value],
    theirs: Mapping[str, Value],
    ours: Mapping[str, Value],
    *,
    as_written: Mapping[str, Value] | None = None,
) -> dict[str, Resolution]:
    """Resolves each field of `theirs`, in its order. `ours` must have each of them.

    Where an importer has rewritten the file's values, say to follow a renumbered key, `as_written` gives
    them as the file has them. Those are compared with the base, so that the rewriting counts as no edit.
    """

    def resolve(name: str) -> Resolution:
        if theirs[name] == ours[name] or base.has(name, (as_written or theirs)[name]):
            return Resolution.KEEP
        return Resolution.TAKE if base.has(name, ours[name]) else Resolution.CONFLICT

    return {name: resolve(name) for name in theirs}


@dataclass(frozen=True)
class MergedWords:
    # Where both sides changed the same words, these have Disco's.
    kept: list[str]
    # The same with the file's words there. None if there is no such conflict.
    taken: list[str] | None = None


def merge_words(base: str, theirs: str, ours: Sequence[str]) -> MergedWords:
    """Merges a text that both sides changed. In Disco, it may have been split into several blocks."""
    first, *rest = ours
    merged = merge([Versions(base, theirs, first), *(Versions(None, None, text) for text in rest)])
    taken = [each.text or "" for each in merged]
    kept = [text if each.clash is None else each.clash for each, text in zip(merged, taken, strict=True)]
    if not base or _changes_cross(base, theirs, " ".join(ours)):
        # One side's words would be left over in the middle of what the other rewrote.
        return MergedWords(list(ours), [theirs, *rest])
    return MergedWords(kept, taken if taken != kept else None)


def _changes_cross(base: str, theirs: str, ours: str) -> bool:
    """Whether one side inserted or deleted words within a stretch that the other changed."""
    our_changes = changes_between(base, ours)
    return any(
        start < our_end
        and our_start < end
        and not (start < end and our_start < our_end and words and our_words)
        for start, end, words in set(changes_between(base, theirs)) - set(our_changes)
        for our_start, our_end, our_words in our_changes
        if words or our_words
    )


class Answer(StrEnum):
    KEEP = "keep"
    TAKE = "take"
    REMOVE = "remove"


@dataclass(frozen=True)
class Question:
    """Something that only a person can settle. Until one does, Disco's side is kept."""

    # It changes with Disco's side, so that an answer never applies to words that the person did not see.
    id: str
    ours: str
    theirs: str
    # The answer other than to keep.
    offers: Answer
    answer: Answer | None
    label: str = ""

    @property
    def is_accepted(self) -> bool:
        return self.answer is self.offers


@dataclass(frozen=True)
class Decisions:
    """What a person chose in the preview."""

    # By the id of a question.
    answers: Mapping[str, str] = field(default_factory=dict)
    # By a new block's position in the file: the section to track it as, or nothing to leave it as text.
    tracking: Mapping[str, str] = field(default_factory=dict)

    def ask(self, subject: str, ours: str, theirs: str, offers: Answer, label: str = "") -> Question:
        name = digest([subject, ours])[:16]
        answer = next((each for each in (Answer.KEEP, offers) if each == self.answers.get(name)), None)
        return Question(name, ours, theirs, offers, answer, label)

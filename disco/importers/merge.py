"""The three-way merge by field and by word, and the outcomes that every import reports.

An import compares three versions of an item: the *base* that both sides started from, *theirs* in the
file, and *ours* in Disco. This module knows no format and no database. An importer pairs the items, calls
`merge_fields` for each pair, and decides what to write.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import Generic, TypeVar

from django.db import models

from disco.common.digests import digest
from disco.documents.words import Versions, changes_between, merge

Value = TypeVar("Value")
# The start and the end of a stretch of text, and the words in its place.
Change = tuple[int, int, str]

PART_END = re.compile(r"[|\n。]|[.?!](?=\s)")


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
    """Merges a text that both sides changed. In Disco, it may have been split into several blocks.

    Where they changed the same words, that sentence, line or cell comes whole from one side. A mixture
    would be something that neither wrote.
    """
    joined = " ".join(ours)
    their_changes, our_changes = changes_between(base, theirs), changes_between(base, joined)
    disputed = _disputed(base, their_changes, our_changes)
    kept = _by_words(base, _changed(base, their_changes, disputed), ours) if base else None
    if kept and not disputed:
        return MergedWords(kept)
    taken = _by_words(base, theirs, [_changed(base, our_changes, disputed)]) if kept else None
    return MergedWords(kept or list(ours), spread(taken[0] if taken else theirs, ours))


def spread(text: str, pieces: Sequence[str]) -> list[str]:
    """Cuts a text where its earlier wording was cut into these pieces."""
    cut = _by_words(" ".join(pieces), text, pieces) if len(pieces) > 1 else None
    return cut or [text, *[""] * (len(pieces) - 1)]


def _by_words(base: str, theirs: str, ours: Sequence[str]) -> list[str] | None:
    first, *rest = ours
    merged = merge([Versions(base, theirs, first), *(Versions(None, None, text) for text in rest)])
    return None if any(each.clash is not None for each in merged) else [each.text or "" for each in merged]


def _disputed(base: str, theirs: Sequence[Change], ours: Sequence[Change]) -> set[range]:
    """The sentences, lines and cells in which a change of one side meets another of the other."""
    edges = [0, *(found.end() for found in PART_END.finditer(base)), len(base) + 1]
    starts, ends = [start for start, _, _ in ours], [end for _, end, _ in ours]
    disputed = set()
    for start, end, words in set(theirs) - set(ours):
        for our_start, our_end, our_words in ours[bisect_left(ends, start) : bisect_right(starts, end)]:
            meets = (start < our_end and our_start < end) or start == end == our_start == our_end
            if meets and (words or our_words):
                first, last = min(start, our_start), max(end - 1, our_end - 1, start)
                disputed.add(range(edges[bisect_right(edges, first) - 1], edges[bisect_right(edges, last)]))
    return disputed


def _changed(base: str, changes: Sequence[Change], disputed: set[range]) -> str:
    """The base with those of the changes that lie outside what is disputed."""
    parts, position = [], 0
    for start, end, words in changes:
        if not any(start < each.stop and each.start < max(end, start + 1) for each in disputed):
            parts += [base[position:start], words]
            position = end
    return "".join([*parts, base[position:]])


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

"""A document's past: its versions, and its outline at any moment."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.text import get_text_list

from disco.documents.kinds import PASSAGE_KINDS, passage_kind
from disco.documents.outline import Outline, outline_of
from disco.hooks import document_sections, signoff_kinds
from disco.items.display.rows import Reader
from disco.items.loading import for_reader, load_as_of
from disco.items.models import LONGEST_PAUSE, Copy, Item, Link, Revision
from disco.items.state import SHOWS
from disco.signoff.ledger import Ledger, Round

# People who take turns more quickly than this are writing together.
TOGETHER = timedelta(minutes=1)
LONGEST_VERSION = timedelta(minutes=5)
# An import or a restoring writes what it archives or brings back as plain edits, in the same moment.
SAME_SAVE = timedelta(seconds=2)
EDITED = "Edited"
WHAT: dict[str, str] = {
    Revision.Action.DOCUMENT_IMPORT: "Imported",
    Revision.Action.FOLDER_IMPORT: "Imported",
    Revision.Action.TABLE_REIMPORT: "Imported",
    Revision.Action.RESTORE: "Restored",
    Revision.Action.SUGGESTION: "Suggestion accepted",
}


@dataclass
class Version:
    """A burst of work, an import or a request for sign-off. `at` is when the document stood so."""

    what: str
    began: datetime
    at: datetime
    people: list[str] = field(default_factory=list)
    request: Round | None = None
    was_typed: bool = False

    @property
    def address(self) -> str:
        return self.at.isoformat()


def items_of(reader: Reader, spec: int | None) -> QuerySet[Item]:
    """Every item that has, or may once have had, a block in this document."""
    items = Item.objects.filter(space=reader.space)
    passages = items.filter(kind=passage_kind(spec).name, parent=spec).values("pk")
    kinds = {each.kind for each in document_sections if each.in_spec == bool(spec)}
    own = Q(kind__in=kinds, parent=spec) | Q(pk=spec) if spec else Q(kind__in=kinds)
    shown = Link.objects.filter(source__in=passages, type=SHOWS).values("target")
    once_shown = Copy.objects.filter(copy__in=passages).exclude(original__kind__in=PASSAGE_KINDS)
    # As a union, since PostgreSQL plans these badly as alternatives of one condition.
    return items.filter(
        pk__in=passages.union(items.filter(own).values("pk"), shown, once_shown.values("original"))
    )


def outline_at(reader: Reader, spec: int | None, moment: datetime) -> Outline:
    """The document as it stood then, under today's classification."""
    graph = load_as_of(reader.space, items_of(reader, spec), moment)
    if spec and spec not in graph:
        return Outline(spec, [])
    return outline_of(for_reader(graph, reader.actor, reader.space), spec)


def versions_of(reader: Reader, spec: int | None, ledger: Ledger) -> list[Version]:
    """Oldest first."""
    revisions = Revision.objects.filter(item__in=items_of(reader, spec))
    rows = list(
        revisions.exclude(action=Revision.Action.RATIFICATION)
        .order_by("created_at")
        .values_list("created_at", "author_name", "action", "item", "number")
    )
    requests = list(_requests(reader, spec, ledger, rows))
    versions: list[Version] = []
    for at, name, action, _, _ in rows:
        while requests and requests[0].at < at:
            versions.append(requests.pop(0))
        _add(versions, action, name, at)
    return versions + requests


def _add(versions: list[Version], action: str, name: str, at: datetime) -> None:
    what, last = WHAT.get(action, EDITED), versions[-1] if versions else None
    if last and last.people == [name] and not last.request:
        if action == Revision.Action.EDIT and at - last.at < SAME_SAVE:
            what = last.what
        elif last.what == EDITED and not last.was_typed and at - last.began < SAME_SAVE:
            last.what = what

    def goes_on(version: Version, pause: timedelta) -> bool:
        is_alike = version.what == what and name in version.people
        return is_alike and at - version.at < pause and at - version.began < LONGEST_VERSION

    if versions and goes_on(versions[-1], LONGEST_PAUSE):
        versions[-1].at = at
    elif len(versions) > 1 and versions[-1].what == what == EDITED and goes_on(versions[-2], TOGETHER):
        people = versions.pop().people
        versions[-1].people, versions[-1].at = list(dict.fromkeys([*versions[-1].people, *people])), at
    else:
        versions.append(Version(what, at, at, [name]))
    versions[-1].was_typed |= action == Revision.Action.TYPING


def _requests(
    reader: Reader, spec: int | None, ledger: Ledger, rows: Sequence[tuple[Any, ...]]
) -> Iterator[Version]:
    own = ([each for each in review.rounds if each.subject == spec] for review in ledger.reviews.values())
    rounds = {found[-1]: found for found in own if found}
    stored = reader.space.signoff_requests.filter(subject=spec).values_list("uid", "revisions")
    frozen = {str(uid): revisions for uid, revisions in stored} if rounds else {}
    for asked, together in rounds.items():
        if any(each.kind not in signoff_kinds for each in together):
            continue
        # The log gives whole seconds. What was written in that second counts if the request froze it.
        start, end = (bisect_left(rows, (asked.asked_at + timedelta(seconds=n),)) for n in (0, 1))
        numbers = frozen.get(asked.uid, {})
        times = [row[0] for row in rows[start:end] if row[4] <= numbers.get(str(row[3]), 0)]
        at = max([asked.asked_at, *times]) + timedelta(microseconds=1)
        is_signed = asked.outcome == "passed"
        state = (
            ("signed, then voided" if asked.voided else "signed")
            if is_signed
            else "not signed"
            if asked.outcome
            else "asked for"
        )
        people = [each.name for each in asked.review.signatures] if is_signed else [asked.asked_by]
        kinds = [signoff_kinds[each.kind] for each in together]
        label = get_text_list([kind.short_label for kind in kinds], "and") if kinds[1:] else kinds[0].label
        yield Version(f"{label}: {state}", at, at, list(dict.fromkeys(people)), asked)

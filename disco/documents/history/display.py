"""The History tab: the list of versions, and one version or the difference between two."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property

from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from disco.common.text import counted
from disco.documents.blocks import Block, Style
from disco.documents.display import DocumentView, as_inserted, tracked_change
from disco.documents.history.comparing import Pair, compare, counterparts
from disco.documents.history.restoring import fingerprint
from disco.documents.history.versions import Version, outline_at, versions_of
from disco.documents.html import Marked, Sources, draw
from disco.documents.outline import Entry, Outline
from disco.documents.signing import has_words
from disco.items.display.rows import Reader
from disco.items.graph import Node
from disco.signoff.ledger import Ledger

# So many unchanged blocks stand on either side of a change.
CONTEXT = 2
WITHHELD = '<span class="withheld">Withheld</span>'
TONES = {"Added": "good", "Removed": "bad"}


class HistoryView:
    """Shows the document at `at`, or now. It marks what changed since `since`, or else in that version."""

    def __init__(
        self,
        reader: Reader,
        spec: Node | None,
        ledger: Ledger,
        *,
        at: datetime | None,
        since: datetime | None,
        shows_changes: bool,
    ) -> None:
        self.reader, self.spec = reader, spec
        self.today = DocumentView(reader, spec)
        self.versions = versions_of(reader, self.today.outline.spec, ledger)
        if at and since and at < since:
            at, since = since, at
        self.at, past = at, [each for each in self.versions if at is None or each.at <= at]
        self.version = past[-1] if past else None
        self.since = (since or self._before(past)) if shows_changes else None

    @staticmethod
    def _before(past: Sequence[Version]) -> datetime | None:
        """The version before the last, or for a sign-off the one that was signed before it."""
        earlier = past[:-1]
        if past and past[-1].request:
            earlier = [each for each in earlier if each.request and each.request.outcome == "passed"]
        return earlier[-1].at if earlier else None

    @property
    def is_since_a_version(self) -> bool:
        return any(each.at == self.since for each in self.versions)

    def _outline(self, moment: datetime | None) -> Outline:
        outline = self.today.outline
        if moment is None or (self.versions and moment >= self.versions[-1].at):
            return outline
        return outline_at(self.reader, outline.spec, moment)

    @cached_property
    def _new(self) -> Outline:
        return self._outline(self.at)

    @cached_property
    def _old(self) -> Outline:
        """What is compared with, and restored from."""
        return self._outline(self.since) if self.since else self._new

    @cached_property
    def pairs(self) -> list[Pair]:
        pairs = compare(self._old, self._new) if self.since else (Pair(each, each) for each in self._new)
        # An empty line, such as a template leaves to type in, is no text.
        return [pair for pair in pairs if any(has_words(each) for each in (pair.old, pair.new) if each)]

    @cached_property
    def _changed(self) -> dict[int, list[str]]:
        return {at: changes for at, pair in enumerate(self.pairs) if (changes := pair.changes)}

    @property
    def count(self) -> int:
        return len(self._changed)

    @property
    def text(self) -> SafeString:
        return draw(list(self._marked()), Sources())

    def _marked(self) -> Iterator[Marked]:
        kept, left_out = self._kept(), 0
        for at, pair in enumerate(self.pairs):
            if at not in kept:
                left_out += 1
                continue
            if left_out:
                yield _gap(left_out)
            left_out = 0
            yield self._block(pair, self._changed.get(at, []))
        if left_out:
            yield _gap(left_out)

    def _kept(self) -> set[int]:
        """The changed blocks with their neighbours, their headings and the headers of their tables."""
        if not self._changed:
            return set(range(len(self.pairs)))
        kept = {near for at in self._changed for near in range(at - CONTEXT, at + CONTEXT + 1)}
        heading = header = 0
        for at, pair in enumerate(self.pairs):
            style = pair.entry.block.style
            heading, header = (
                at if style == Style.HEADING else heading,
                at if style == Style.TABLE else header,
            )
            if at in kept:
                kept |= {heading, header} if style == Style.ROW else {heading}
        # Saying that one block is left out takes as much room as the block.
        return kept | {at + 1 for at in kept if at + 2 in kept}

    def _block(self, pair: Pair, changes: Sequence[str]) -> Marked:
        old, new, entry = pair.old, pair.new, pair.entry
        content: Sequence[str] | None = None
        if entry.is_withheld:
            content = [WITHHELD]
        elif old is None:
            content = as_inserted(entry.block).content
        elif not old.is_withheld and (new is None or "Reworded" in changes):
            content = tracked_change(old.block, new.block if new else None)
        chips = format_html_join(
            "", ' <span class="chip {}">{}</span>', ((TONES.get(c, "warn"), c) for c in changes)
        )
        restore = self._restore(old) if old and (changes or not self.since) else ""
        return Marked(
            entry.block,
            format_html(' data-mark="{}"', "removed" if new is None else "changed" if old else "inserted")
            if changes
            else "",
            format_html('<span class="gutter-key">{}</span>', entry.item.key) if entry.item else "",
            format_html('<span class="history-notes">{}{}</span>', chips, restore)
            if chips or restore
            else "",
            content or self._content(entry),
        )

    def _content(self, entry: Entry) -> Sequence[str] | None:
        """A diagram that is no longer in the document has no picture, and shows as its source."""
        same = self.today.outline.get(entry.id)
        return (
            self.today.content(same) if same and not same.is_withheld and same.block == entry.block else None
        )

    @cached_property
    def _now(self) -> dict[str, Entry]:
        return counterparts(self._old, self.today.outline)

    def _restore(self, old: Entry) -> str:
        now = self._now.get(old.id)
        if not self.today.may_edit or not (old.nodes and old.block.text) or (now and now.block == old.block):
            return ""
        label = "Restore the earlier words" if now and self.since else "Restore"
        return format_html(
            ' <button class="button compact" name="block" value="{} {}">{}</button>',
            old.id,
            fingerprint(now),
            label,
        )

    @property
    def restores_from(self) -> str:
        moment = self.since or self.at
        return moment.isoformat() if moment else ""

    @property
    def restore_url(self) -> str:
        return reverse("document-restore", args=[self.today.item.id])


def _gap(count: int) -> Marked:
    words = counted(count, "unchanged block")
    return Marked(Block(Style.PARAGRAPH, ""), ' data-gap=""', content=[words])

"""Writes a demo document from a Markdown file, and works on it as its page would."""

import re
import uuid
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils import dateformat, timezone

from disco.accounts.actors import Actor
from disco.demo.builder import FeatureBuilder
from disco.documents.blocks import Style
from disco.documents.edits import Edit
from disco.documents.outline import Entry, outline_of
from disco.documents.services.comments import comment_on_block
from disco.documents.services.draft import DocumentDraft
from disco.documents.services.suggestions import suggest_edits
from disco.documents.services.tracking import Tracker
from disco.documents.services.writing import append_markdown
from disco.documents.suggestions import plain_text
from disco.hooks import document_sections
from disco.items.changes import Create
from disco.items.files import store_image
from disco.items.loading import load_graph
from disco.items.models import Comment
from disco.items.services.comments import Anchor
from discovery.answers import answer_named
from discovery.writing import save_pointing

PICTURE = re.compile(r"(?<=\]\()[\w-]+\.png(?=\))")
# So that the milestones lie ahead, whenever the demo is made.
DATE = re.compile(r"\$in_(\d+)_days")


class DemoDocument:
    """A feature's document, or a spec's. A block is named by words that no other block has."""

    def __init__(self, feature: FeatureBuilder, file: Path, *, spec: str = "") -> None:
        self.feature, self.space, self.author = feature, feature.space, feature.team.product
        self.item = feature.item(spec or "FEAT-1")
        self.spec = self.item.pk if spec else None
        text = DATE.sub(lambda found: _date_in(int(found[1])), file.read_text(encoding="utf-8"))
        text = PICTURE.sub(lambda found: self._upload(file.with_name(found[0])), text)
        append_markdown(self.author, self.space, self.spec, text)

    @transaction.atomic
    def track(
        self,
        section: str,
        *blocks: str,
        under: str = "",
        links: Mapping[str, Sequence[str]] | None = None,
        assumed: str = "",
        **values: Any,
    ) -> None:
        """Tracks the blocks. `values` are the fields that their words do not hold."""
        draft = DocumentDraft(self.author, self.space, self.spec)
        tracker = Tracker(draft)
        parent = self.feature.item(under).pk if under else None
        for words in blocks:
            block = draft.by_id[_find(draft.outline.entries, words).id]
            tracker.track(block, document_sections[section], parent=parent)
            create = block.item
            assert isinstance(create, Create)
            create.values = {**create.values, **values}
            create.links = {**create.links, **self.feature.ids_of(links)}
            create.assumed = assumed
        draft.save(note="Tracked")

    @transaction.atomic
    def answer(self, **blocks: str) -> None:
        """Points the vision, an intake answer, a review or the brief at a heading or a paragraph."""
        draft = DocumentDraft(self.author, self.space, None)
        pairs = []
        for name, words in blocks.items():
            answer = answer_named(draft.graph, name)
            assert answer is not None
            pairs.append((answer, [draft.by_id[_find(draft.outline.entries, words).id]]))
        save_pointing(draft, pairs)

    def comment(self, words: str, by: Actor, text: str) -> Comment:
        entry = self._entry(words)
        anchor = Anchor(entry.id, words, plain_text(entry.block).index(words))
        return comment_on_block(by, self.item, anchor, text)

    def suggest(self, words: str, by: Actor, instead: str) -> None:
        entry = self._entry(words)
        edit = Edit(id=entry.id, base=entry.block.text, text=entry.block.text.replace(words, instead))
        suggest_edits(by, self.space, self.spec, uuid.uuid4().hex, [edit])

    def _entry(self, words: str) -> Entry:
        return _find(outline_of(load_graph(self.space), self.spec).entries, words)

    def _upload(self, file: Path) -> str:
        return reverse("image", args=[store_image(self.author, self.space, file.name, file.read_bytes()).pk])


def _find(entries: Sequence[Entry], words: str) -> Entry:
    """The heading that is these words, or else the one block that has them."""
    found = [each for each in entries if each.block.style == Style.HEADING and each.block.text == words]
    found = found or [each for each in entries if words in each.block.text]
    if len(found) != 1:
        raise LookupError(f"{len(found)} blocks have the words “{words}”.")
    return found[0]


def _date_in(days: int) -> str:
    return dateformat.format(timezone.localdate() + timedelta(days=days), "j F Y")

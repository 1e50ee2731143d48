"""Tracks blocks as items, and untracks them. Neither changes a word of the document."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from django.db import transaction

from disco import hooks
from disco.accounts.actors import Actor
from disco.common.errors import Invalid, Refused
from disco.documents.blocks import Block, Style, heading_of, read_markdown, write_markdown
from disco.documents.layout import Span
from disco.documents.outline import outline_of, section_end
from disco.documents.sections import Section, trackable
from disco.documents.services.draft import DocumentDraft, DraftBlock
from disco.hooks import document_sections, item_kinds
from disco.items.changes import Applied, Create, Links, Target, Unarchive, Update
from disco.items.graph import Node
from disco.items.keys import canonical
from disco.items.models import Comment, Item, Space
from disco.items.services.numbering import can_be_adopted, refs_taken
from disco.items.state import strictest

UNTRACKABLE = (Style.TABLE, Style.DIVIDER, Style.CODE, Style.PICTURE)
GONE = "That text is no longer in the document."


@transaction.atomic
def track(
    actor: Actor, space: Space, spec: int | None, block_ids: Sequence[str], section_name: str
) -> Applied:
    """Tracks each of these blocks as an item of the section, in place of whatever it was tracked as."""
    draft = DocumentDraft(actor, space, spec)
    draft.require_editor()
    section = section_to_track(section_name, spec)
    chosen = [
        each for each in _chosen(draft, block_ids) if each.block.text and each.block.style not in UNTRACKABLE
    ]
    if not chosen:
        raise Invalid("Select a sentence, a list entry, a table’s row or a heading to track.")
    tracker = Tracker(draft)
    taken_in: set[DraftBlock] = set()
    for block in chosen:
        if block not in taken_in:
            taken_in.update(_take_in_body(draft, block))
            tracker.track(block, section)
    return draft.save(note="Tracked")


@transaction.atomic
def untrack(actor: Actor, space: Space, spec: int | None, block_ids: Sequence[str]) -> Applied:
    """Leaves the words as passages, and archives their items. Tracking them again restores those."""
    draft = DocumentDraft(actor, space, spec)
    draft.require_editor()
    for block in _chosen(draft, block_ids):
        if not (block.entry and block.entry.item):
            continue
        _refuse_if_in_the_feature(draft, block.entry.item)
        release(draft, block)
        # Or the margin would at once offer what was just undone.
        block.values["is_dismissed"] = True
        if block.block.style == Style.GROUP and (parts := read_markdown(block.block.text)):
            block.block, rest = replace(parts[0], line=0), [draft.new(part) for part in parts[1:]]
            for part in rest:
                part.classification = block.classification
            draft.place(list(zip(rest, [block, *rest], strict=False)))
    return draft.save(note="No longer tracked")


@transaction.atomic
def dismiss_offer(actor: Actor, space: Space, spec: int | None, block_ids: Sequence[str]) -> None:
    draft = DocumentDraft(actor, space, spec)
    draft.require_editor()
    for block in _chosen(draft, block_ids):
        if block.passage:
            block.values["is_dismissed"] = True
    draft.save()


@transaction.atomic
def classify(actor: Actor, space: Space, spec: int | None, block_ids: Sequence[str], level: str) -> Applied:
    """Classifies blocks, each with the item that it shows."""
    draft = DocumentDraft(actor, space, spec)
    draft.require_editor()
    nodes = [node for block in _chosen(draft, block_ids) if block.entry for node in block.entry.nodes]
    return draft.save(*(Update(node.id, classification=level) for node in nodes))


def section_to_track(name: str, spec: int | None) -> Section:
    offered = {each.name: each for each in trackable(in_spec=bool(spec))}
    if name not in offered:
        raise Invalid(f"A block here can be tracked as one of: {', '.join(offered)}.")
    return offered[name]


def _chosen(draft: DocumentDraft, block_ids: Sequence[str]) -> list[DraftBlock]:
    wanted = set(block_ids)
    if not (found := [each for each in draft.blocks if each.id in wanted]):
        raise Refused(GONE)
    return found


def _refuse_if_in_the_feature(draft: DocumentDraft, item: Node) -> None:
    """Its words would stay in the spec, and vanish from where they were written."""
    if draft.spec and item.id in outline_of(draft.graph, None).by_item:
        raise Refused(f"{item.key} was written in the feature’s document. Change how it is tracked there.")


def release(draft: DocumentDraft, block: DraftBlock) -> None:
    """Takes a block's item away, and leaves it the words."""
    assert block.entry is not None
    assert block.entry.item is not None
    draft.drop_item(block.entry.item)
    block.item, block.classification = (
        None,
        strictest([block.entry.classification, block.classification or ""]),
    )


def _take_in_body(draft: DocumentDraft, heading: DraftBlock) -> list[DraftBlock]:
    """Makes a heading and the prose under it one block, and returns the blocks that it took in."""
    if heading.block.style != Style.HEADING or heading.item:
        return []
    at = draft.positions[heading]
    under = draft.blocks[at : section_end(draft.outline.blocks, at)]
    # Its criteria stay blocks of their own, so that they can be tracked too.
    beneath = {each.name for each in document_sections if each.beneath}
    offered = hooks.offer_tracking.run([each.block for each in under])
    apart = {under[place] for found in offered for place, name in found.items() if name in beneath}
    body = list(takewhile(lambda each: not each.item and each not in apart, under[1:]))
    is_cut_short = len(body) < len(under) - 1
    while body and (
        heading_of(body[-1].block) or (is_cut_short and body[-1].block.text.rstrip("*").endswith(":"))
    ):
        body.pop()
    if body:
        whole = [heading, *body]
        heading.block = Block(Style.GROUP, write_markdown(each.block for each in whole).strip())
        heading.classification = strictest(each.entry.classification for each in whole if each.entry)
        for each in body:
            draft.remove(each)
        heading.taken_in = [each.passage.id for each in body if each.passage]
        if heading.passage:
            Comment.objects.filter(item__in=heading.taken_in).update(item=heading.passage.id)
    return body


class Tracker:
    """Adds to a draft what it takes to track its blocks."""

    def __init__(self, draft: DocumentDraft) -> None:
        self.draft = draft
        self._parents: dict[object, Target | None] = {}
        self._taken: set[str] | None = None

    def track(self, block: DraftBlock, section: Section, *, parent: Target | None = None) -> None:
        """Without a `parent`, the item gets its section's usual one."""
        draft, kind = self.draft, item_kinds[section.kind]
        current = block.entry.item if block.entry else None
        if current and current.kind == kind.name:
            draft.changes.append(Update(current.id, values=section.having))
            return
        if current:
            _refuse_if_in_the_feature(draft, current)
            release(draft, block)
        spans = draft.read(block, section)
        values = {**draft.show(block, kind, spans), **section.having}
        level = strictest([block.entry.classification if block.entry else "", block.classification or ""])
        if earlier := self._earlier(block, kind.name):
            block.item = earlier.pk
            raised = strictest([level or "", earlier.classification])
            # Words that are now in another field, or beside the fields, are not kept twice.
            moved = {name: "" for name in ("title", "text") if getattr(earlier, name) in block.block.text}
            draft.changes += [
                Unarchive(earlier.pk),
                Update(
                    earlier.pk,
                    values=moved | values,
                    classification=raised,
                    copied_from=block.taken_in,
                ),
            ]
            return
        parent = parent or self._parent(section)
        above = self._item_above(block, section)
        prefill = kind.editor.prefill(draft.graph, above if isinstance(above, Node) else None)
        links: Links = {section.beneath: [above]} if isinstance(above, Create) else prefill.links
        create = Create(
            draft.space, kind.name, {**prefill.values, **values}, parent, links, classification=level
        )
        create.key, create.copied_from = self._free_key(block, spans), block.taken_in
        block.item = create
        draft.changes += [create, *(kind.editor.companions(draft.graph, create) if parent else ())]

    def _earlier(self, block: DraftBlock, kind: str) -> Item | None:
        ids = self.draft.shown_before(block.passage) if block.passage else []
        archived = Item.objects.filter(pk__in=ids, kind=kind, archived=True).exclude(parent__archived=True)
        return archived.order_by("pk").last() if ids else None

    def _parent(self, section: Section) -> Target | None:
        draft = self.draft
        if section.in_spec and draft.spec:
            return draft.spec
        if section.parent not in self._parents:
            self._parents[section.parent] = parent = section.parent(draft.space, draft.graph)
            if isinstance(parent, Create):
                draft.changes.append(parent)
        return self._parents[section.parent]

    def _item_above(self, block: DraftBlock, section: Section) -> Node | Create | None:
        """The item that a block stands beneath, such as a criterion's requirement. It may be new too."""
        if not section.beneath:
            return None
        kinds = item_kinds[section.kind].links[section.beneath]
        blocks = self.draft.blocks
        for each in (blocks[at] for at in reversed(range(self.draft.positions[block]))):
            if isinstance(each.item, Create) and each.item.kind in kinds:
                return each.item
            if each.entry and each.entry.item and each.entry.item.kind in kinds:
                return each.entry.item
            if each.block.style == Style.HEADING and each.block.depth <= 2:
                break
        return None

    def _free_key(self, block: DraftBlock, spans: Sequence[Span]) -> str | None:
        """The key that the author wrote in the block, if the item can have it."""
        key = next((block.block.text[span.start : span.end] for span in spans if span.field == "key"), "")
        if not can_be_adopted(key):
            return None
        if self._taken is None:
            self._taken = {ref.rpartition("/")[2] for ref in refs_taken(self.draft.space)}
        is_free = canonical(key) not in self._taken
        self._taken.add(canonical(key))
        return key if is_free else None

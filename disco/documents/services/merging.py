"""Sets a save's edits against what colleagues have done to the same blocks meanwhile."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from disco.documents.edits import Edit
from disco.documents.outline import Entry
from disco.documents.sections import section_of
from disco.documents.services.draft import DocumentDraft
from disco.documents.words import Merged, Versions, merge, went_into
from disco.items.graph import Node
from disco.items.loading import nodes_of
from disco.items.models import Item, Revision
from disco.items.state import SHOWS

IMPLIED_ID = re.compile(r"item-(\d{1,18})")
# How far after a block to look for words that were split off it.
NEIGHBOURS = 6
TELLING_WORD = re.compile(r"\w{5,}|\w*\d\w*")
# The revisions of one save are written within this long.
ONE_SAVE = timedelta(seconds=2)


@dataclass(frozen=True)
class Removed:
    """What is stored of a block that is no longer in the document."""

    passage: Node | None
    # Archived, or emptied if it cannot be.
    item: Node | None


def find_removed(draft: DocumentDraft, block_ids: Sequence[str]) -> dict[str, Removed]:
    """Finds blocks that were removed, for an undo, or for a paste of what was cut."""
    if not block_ids:
        return {}
    passages = Item.objects.filter(space=draft.space, passage__uid__in=block_ids).values("pk")
    revisions = Revision.objects.current().filter(item__in=passages).order_by("item_id")
    links = dict(revisions.values_list("item_id", f"state__links__{SHOWS}"))
    by_uid = {node.values["uid"]: node for node in nodes_of(revisions)}
    shown = {uid: int(found[1]) for uid in block_ids if (found := IMPLIED_ID.fullmatch(uid))}
    shown |= {uid: (links[node.id] or [0])[0] for uid, node in by_uid.items()}
    archived = Item.objects.filter(space=draft.space, pk__in=shown.values(), archived=True)
    revisions = Revision.objects.current().filter(
        item__in=archived.exclude(parent__archived=True).exclude(kind="spec")
    )
    # The vision and the other items that cannot be archived were only emptied.
    emptied = (
        node
        for node in map(draft.graph.get, shown.values())
        if node and not node.text and node.id not in draft.outline.by_item
    )
    fixed = (node for node in emptied if draft.is_fixed(node))
    items = {node.id: node for node in (*nodes_of(revisions), *fixed) if section_of(node)}
    return {uid: Removed(by_uid.get(uid), items.get(item_id)) for uid, item_id in shown.items()}


def merge_edits(
    draft: DocumentDraft, edits: Sequence[Edit], removed: dict[str, Removed]
) -> dict[str, Merged]:
    """The text of each block that the edits reword, and of any into which their words have moved."""
    versions = {
        edit.id: Versions(
            edit.base,
            entry.block.text if (entry := draft.outline.get(edit.id)) else None,
            None if edit.removed else edit.text,
        )
        for edit in edits
        if edit.removed or edit.text is not None
    }
    nearby: dict[str, str] = {}
    for block_id, each in versions.items():
        gone = removed.get(block_id)
        went = _where_words_went(draft, block_id, each, gone)
        nearby |= {entry.id: entry.block.text for entry in went if entry.id not in versions}
        if each.base and each.mine and each.theirs is None and not went:
            # Typing in a block that a colleague deleted brings it back, unless its words are elsewhere.
            is_deleted = gone and gone.passage and not _live_on(draft, each.base, gone.passage)
            versions[block_id] = Versions(None, None, each.mine) if is_deleted else replace(each, theirs="")
    results = dict(
        zip([*versions, *nearby], merge(list(versions.values()), list(nearby.values())), strict=True)
    )
    for block_id, each in versions.items():
        # A colleague has removed it, or moved all its words, and this save brings none of its own.
        is_absent = block_id not in draft.by_id and (each.mine or each.base is not None)
        if is_absent and results[block_id] == Merged(""):
            results[block_id] = Merged(None)
    return results


def _where_words_went(
    draft: DocumentDraft, block_id: str, versions: Versions, gone: Removed | None
) -> list[Entry]:
    """The neighbours into which a colleague has moved a block's words, by a split, a join or tracking."""
    entries, at = draft.outline.entries, draft.outline.positions.get(block_id)
    if not versions.base or versions.base == versions.theirs:
        return []
    if at is None and gone and gone.passage:
        rank = gone.passage.values["rank"]
        at = next(
            (at for at, each in enumerate(entries) if each.passage and each.passage.values["rank"] > rank),
            len(entries),
        )
    if at is None:
        return []
    stretches = [
        entries[max(at - 1, 0) : at],
        *(entries[at + 1 : at + 1 + count] for count in range(1, NEIGHBOURS)),
    ]
    found = (
        each
        for each in stretches
        if went_into(versions.base, versions.theirs or "", [one.block.text for one in each])
    )
    return next(found, [])


def _live_on(draft: DocumentDraft, text: str, archived: Node) -> bool:
    """Whether a telling word of an archived passage is in a block that was written with it or since."""
    when = Revision.objects.values_list("created_at", flat=True).get(
        item=archived.id, number=archived.revision
    )
    written = Revision.objects.filter(item__space=draft.space, created_at__gte=when - ONE_SAVE)
    entries = filter(None, map(draft.outline.by_item.get, set(written.values_list("item", flat=True))))
    telling = set(TELLING_WORD.findall(text))
    return any(not telling.isdisjoint(TELLING_WORD.findall(entry.block.text)) for entry in entries)

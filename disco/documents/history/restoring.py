"""Puts a block back as it once was. That is a new edit, and takes nothing out of the history."""

from datetime import datetime
from hashlib import sha256

from django.db import transaction

from disco.accounts.actors import Actor
from disco.common.errors import NotAllowed, Refused
from disco.documents.edits import Edit
from disco.documents.history.comparing import counterparts
from disco.documents.history.versions import outline_at
from disco.documents.outline import Entry
from disco.documents.services.draft import DocumentDraft
from disco.documents.services.editing import save_edits
from disco.items.changes import Applied
from disco.items.display.rows import Reader
from disco.items.models import Revision, Space
from disco.items.state import strictest


def fingerprint(entry: Entry | None) -> str:
    """Stands for a block's text as the person saw it, so that restoring replaces nothing newer."""
    return sha256(entry.block.text.encode()).hexdigest()[:16] if entry else "removed"


@transaction.atomic
def restore_block(
    actor: Actor, space: Space, spec: int | None, block_id: str, moment: datetime, *, seen: str
) -> Applied:
    draft = DocumentDraft(actor, space, spec)
    draft.require_editor()
    reader = Reader(actor, space, draft.graph)
    then = outline_at(reader, spec, moment)
    if (old := then.get(block_id)) is None:
        raise Refused("That version has no such block.")
    if old.is_withheld:
        raise NotAllowed("That block is withheld from you.")
    now = counterparts(then, draft.outline)
    if fingerprint(current := now.get(block_id)) != seen:
        raise Refused("That block has changed since you opened this page. Look at it again first.")
    above = (now[each.id].id for each in reversed(then.entries[: then.positions[block_id]]) if each.id in now)
    block = old.block
    edit = Edit.model_validate(
        {
            "id": current.id if current else block_id,
            "base": current.block.text if current else None,
            "after": None if current else next(above, ""),
            # Words from before a redaction take their classification back with them.
            "classification": strictest([old.classification]),
            **{"text": block.text, "style": block.style, "depth": block.depth, "start": block.start},
        }
    )
    return save_edits(draft, [edit], note="Restored from the history", action=Revision.Action.RESTORE)

"""Edits to a document that wait for someone who may make them."""

from collections.abc import Sequence

from django.db import transaction

from disco import hooks
from disco.accounts.actors import Actor
from disco.common.errors import Invalid, NotAllowed, Refused
from disco.documents.edits import EDITS, Edit
from disco.documents.services.draft import DocumentDraft
from disco.documents.services.editing import document_item, save_edits
from disco.items.changes import Written
from disco.items.models import Revision, Space, Suggestion
from disco.items.spaces import touch
from disco.items.validation import clean_text


@transaction.atomic
def suggest_edits(
    actor: Actor, space: Space, spec: int | None, uid: str, edits: Sequence[Edit]
) -> Suggestion | None:
    """Stores a suggestion. Sending its `uid` again replaces it, and sending no edits withdraws it."""
    draft = DocumentDraft(actor, space, spec)
    if actor.user is None:
        raise NotAllowed("It takes a member to suggest a change.")
    if len({edit.id for edit in edits}) < len(edits):
        raise Invalid("A suggestion can name each block only once.")
    for edit in edits:
        clean_text(edit.text or "", "A block")
        clean_text(edit.base or "", "A block")
        entry = draft.outline.get(edit.id)
        if (
            entry
            and any(node.is_classified for node in entry.nodes)
            and not actor.reads_classified(space.workspace_id)
        ):
            raise NotAllowed("A withheld block cannot be edited, moved or removed.")
    own = Suggestion.objects.filter(item=document_item(draft), author=actor.user, uid=uid)
    if decided := own.exclude(status=Suggestion.Status.OPEN).first():
        raise Refused(
            f"This suggestion has been {decided.status} already. Copy what you typed since, and reload."
        )
    # A new row, so that nobody accepts words that came after the ones that they read.
    replaced, _ = own.delete()
    touch(draft.space, actor)
    if not edits:
        return None
    stored = EDITS.dump_python(list(edits), mode="json", exclude_defaults=True)
    suggestion = Suggestion.objects.create(
        item_id=document_item(draft),
        base=0,
        values={},
        edits=stored,
        uid=uid,
        author=actor.user,
        agent=actor.label,
    )
    if not replaced:
        hooks.suggestion_added.run(actor, suggestion)
    return suggestion


def apply_suggested_edits(actor: Actor, suggestion: Suggestion) -> list[Written]:
    item = suggestion.item
    draft = DocumentDraft(actor, item.space, item.pk if item.kind == "spec" else None)
    edits = EDITS.validate_python(suggestion.edits)
    return save_edits(
        draft, edits, note=f"Suggested by {suggestion.by}", restores=False, action=Revision.Action.EDIT
    ).written

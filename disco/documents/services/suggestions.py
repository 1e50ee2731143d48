"""Edits to a document that wait for someone who may make them."""

from collections.abc import Sequence

from django.db import transaction

from disco import hooks
from disco.accounts.actors import Actor
from disco.common.errors import Invalid, NotAllowed, Refused
from disco.documents.edits import EDITS, Edit
from disco.documents.outline import Outline, document_item
from disco.documents.services.draft import DocumentDraft
from disco.documents.services.editing import save_edits
from disco.items.changes import Written
from disco.items.models import Revision, Space, Suggestion
from disco.items.spaces import lock_space, touch
from disco.items.validation import clean_text


@transaction.atomic
def suggest_edits(
    actor: Actor, space: Space, spec: int | None, uid: str, edits: Sequence[Edit], *, apart: bool = False
) -> Suggestion | None:
    """Stores a suggestion. Sending its `uid` again replaces it, and sending no edits withdraws it.

    With `apart`, the edits at each place in the document become a suggestion of their own.
    """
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
    own = Suggestion.objects.filter(
        item=document_item(draft.graph, draft.spec).id, author=actor.user, uid=uid
    )
    decided = list(own.exclude(status=Suggestion.Status.OPEN))
    if decided and not apart:
        raise Refused(f"This suggestion has been {decided[0].status} already. Make a new one.")
    parts = _by_place(edits, draft.outline) if apart else [list(edits)]
    wanted = [EDITS.dump_python(part, mode="json", exclude_defaults=True) for part in parts if part]
    stored = list(own)
    # One that has changed gets a new row, so that nobody accepts words that came after those that they read.
    own.filter(
        pk__in=[each.pk for each in stored if each.edits not in wanted and each not in decided]
    ).delete()
    known = [each.edits for each in stored]
    new = Suggestion.objects.bulk_create(
        Suggestion(
            item_id=document_item(draft.graph, draft.spec).id,
            base=0,
            values={},
            edits=part,
            uid=uid,
            author=actor.user,
            agent=actor.label,
        )
        for part in wanted
        if part not in known
    )
    touch(draft.space, actor)
    if new and not stored:
        hooks.suggestion_added.run(actor, new[0])
    return own.filter(status=Suggestion.Status.OPEN).first()


def _by_place(edits: Sequence[Edit], outline: Outline) -> list[list[Edit]]:
    """Groups edits of neighbouring blocks. A split or a join is therefore never half accepted."""
    places: dict[str | None, int] = {"": -1}
    for edit in edits:
        follows = places.get(edit.after, outline.positions.get(edit.after or "", len(outline.entries)))
        places[edit.id] = outline.positions.get(edit.id, follows) if edit.after is None else follows
    groups: list[list[Edit]] = []
    for edit in sorted(edits, key=lambda edit: places[edit.id]):
        if not groups or places[edit.id] - places[groups[-1][-1].id] > 1:
            groups.append([])
        groups[-1].append(edit)
    return groups


@transaction.atomic
def withdraw(actor: Actor, space: Space, suggestion_id: int) -> None:
    locked = lock_space(actor, space.pk)
    own = Suggestion.objects.filter(
        pk=suggestion_id, item__space=space, author=actor.user, status=Suggestion.Status.OPEN
    )
    if not own.update(status=Suggestion.Status.REJECTED, decided_by=actor.user):
        raise Refused("That suggestion is no longer open, or is not yours.")
    touch(locked, actor)


def apply_suggested_edits(actor: Actor, suggestion: Suggestion) -> list[Written]:
    item = suggestion.item
    draft = DocumentDraft(actor, item.space, item.pk if item.kind == "spec" else None)
    edits = EDITS.validate_python(suggestion.edits)
    return save_edits(
        draft, edits, note=f"Suggested by {suggestion.by}", restores=False, action=Revision.Action.SUGGESTION
    ).written

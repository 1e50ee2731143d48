"""What every member may add to an item without editing it: comments and suggested changes."""

from django.db import transaction

from disco.base.accounts.actors import Actor
from disco.base.errors import Invalid, NotAllowed, Refused
from disco.base.records import rights
from disco.base.records.changes import Update, Written
from disco.base.records.cleaning import check_edited, clean_text, clean_values
from disco.base.records.door import apply
from disco.base.records.images import attach_images
from disco.base.records.kinds import item_kinds
from disco.base.records.loading import state_at
from disco.base.records.models import Comment, Item, Space, Suggestion
from disco.base.records.spaces import lock_space, lock_spaces, touch
from disco.base.records.state import Values


@transaction.atomic
def add_comment(actor: Actor, item: Item, text: str) -> Comment:
    space = _lock_readable(actor, item)
    if not (text := clean_text(text, "The comment")):
        raise Invalid("Write something first.")
    assert actor.user is not None
    comment = Comment.objects.create(item=item, author=actor.user, text=text)
    touch(space, actor)
    return comment


@transaction.atomic
def suggest(actor: Actor, item: Item, *, base: int, values: Values) -> Suggestion:
    space = _lock_readable(actor, item)
    if Item.objects.filter(pk=item.pk, archived=True).exists():
        raise Refused(f"{item.ref} has been archived.")
    kind, state = item_kinds[item.kind], state_at(item, base)
    seen = state.values
    edited = {name: value for name, value in clean_values(kind, values, space).items() if value != seen[name]}
    rights.check_fields(actor, kind, edited, seen)
    if not edited:
        raise Invalid("Change something first.")
    check_edited(kind, state, {**seen, **edited}, item_id=item.pk, space=space)
    assert actor.user is not None
    suggestion = Suggestion.objects.create(
        item=item, base=base, values=edited, author=actor.user, agent=actor.label
    )
    touch(space, actor)
    return suggestion


@transaction.atomic
def decide_suggestion(
    actor: Actor, suggestion: Suggestion, *, accept: bool, over: int | None = None
) -> list[Written]:
    """`over` is a revision, newer than the suggestion, that the person has seen and chosen to replace."""
    item = suggestion.item
    space = lock_spaces(actor, [item.space_id], with_dependants=True)[item.space_id]
    item.refresh_from_db()
    rights.check_edit(actor.refreshed(), space, item_kinds[item.kind], state_at(item, item.revision))
    actor.require_person(to="decide on a suggestion")
    status = Suggestion.Status.ACCEPTED if accept else Suggestion.Status.REJECTED
    undecided = Suggestion.objects.filter(pk=suggestion.pk, status=Suggestion.Status.OPEN)
    if not undecided.update(status=status, decided_by=actor.user):
        raise Refused("Someone has decided on this suggestion already.")
    written: list[Written] = []
    if accept:
        note = f"Suggested by {suggestion.by}"
        update = Update(item.pk, base=over or suggestion.base, values=suggestion.values, note=note)
        written = apply(actor, [update]).written
        attach_images(space, item.pk, suggestion.values)
    touch(space, actor)
    return written


def _lock_readable(actor: Actor, item: Item) -> Space:
    space = lock_space(actor, item.space_id)
    if actor.user is None:
        raise NotAllowed("It takes a member to comment or to suggest a change.")
    if not Item.objects.visible_to(actor).filter(pk=item.pk).exists():
        raise NotAllowed(f"{item.ref} is withheld from you.")
    return space

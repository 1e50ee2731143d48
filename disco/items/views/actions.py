"""One-click actions on items, comments, proposals and suggestions.

They answer with no content, and the page then brings itself up to date.
"""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.text import get_text_list
from django.views.decorators.http import require_POST

from disco.accounts.http import Request
from disco.common.errors import Invalid, OutdatedPage, Refused
from disco.common.htmx import changed
from disco.common.idempotency import once
from disco.hooks import item_kinds
from disco.items.changes import Confirm, Reorder, Update
from disco.items.display.rows import Reader
from disco.items.kinds import called, is_only_a_place
from disco.items.loading import state_at
from disco.items.models import Comment
from disco.items.passages import passage_kinds
from disco.items.past import classification_of_old_words
from disco.items.services import apply_changes, bulk
from disco.items.services.bulk import Seen
from disco.items.services.comments import (
    add_comment,
    edit_comment,
    mentioned_without_access,
    release_comment,
    set_resolved,
)
from disco.items.validation import ROW_ID
from disco.items.views.shortcuts import edited, get_item, get_space, number_in

REASONS_GIVEN = 3


@require_POST
def act(request: Request, space_id: int) -> HttpResponse:
    space, name = get_space(request, space_id), request.POST.get("act", "")
    seen = [bulk.Seen.parse(text) for text in request.POST.getlist("seen")]
    chosen = space.items.filter(pk__in=[found.item for found in seen]).values_list("ref", "kind")
    refs = ["the text" if kind in passage_kinds() else ref for ref, kind in chosen]
    if not refs or len(refs) != len(seen):
        raise Invalid("Select some items of this page first.")
    changes = [bulk.change_for(name, found) for found in seen]
    if name == "unarchive":
        changes += bulk.places_to_restore([found.item for found in seen])
    written = apply_changes(request.actor, changes).written
    act_name, _, value = name.partition(":")
    message = f"{bulk.DONE[act_name].format(value)}: {refs[0] if len(refs) == 1 else f'{len(refs)} items'}."
    if name != "archive":
        return edited(request, message, written)
    undo = {"act": "unarchive", "seen": request.POST.getlist("seen")}
    return edited(
        request, message, written, undo={"url": reverse("item-act", args=[space.pk]), "values": undo}
    )


@require_POST
def bulk_options(request: Request, space_id: int) -> HttpResponse:
    """Offers what can be done to a selection. It is a POST as a selection can be too long for a URL."""
    reader, seen = Reader(request.actor, get_space(request, space_id)), request.POST.getlist("seen")
    nodes = [node for text in seen if (node := reader.graph.get(bulk.Seen.parse(text).item))]
    groups = bulk.acts_on(nodes, reader.graph) if nodes else []
    return render(request, "items/bulk.html", {"space": reader.space, "seen": seen, "groups": groups})


@require_POST
def reorder(request: Request, space_id: int) -> HttpResponse:
    space = get_space(request, space_id)
    ids = [int(text) for text in request.POST.getlist("item") if ROW_ID.fullmatch(text)]
    if not ids or space.items.filter(pk__in=ids).count() != len(ids):
        raise OutdatedPage
    apply_changes(request.actor, [Reorder(ids)])
    return changed("Order saved.")


@require_POST
def restore(request: Request, item_id: int, number: int) -> HttpResponse:
    item = get_item(request, item_id)
    state = state_at(item, number)
    if is_only_a_place(state) or is_only_a_place(state_at(item, item.revision)):
        raise Refused("This block is or was tracked. Restore its words from the History tab.")
    values = item_kinds[item.kind].editable(state.values)
    base = number_in(request.POST, "base")
    level, note = classification_of_old_words(item, number), f"Restored revision {number}"
    written = apply_changes(
        request.actor, [Update(item.pk, base, values, classification=level, note=note)]
    ).written
    return edited(request, f"{note} of {called(item)}.", written)


@require_POST
def validate(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    if not (evidence := request.POST.get("evidence", "").strip()):
        raise Invalid("Only evidence validates. Say what was observed, and where it is written down.")
    apply_changes(request.actor, [Confirm(item.pk, number_in(request.POST, "base"), evidence)])
    return changed(f"Validated {called(item)}.")


def get_thread(request: Request, item_id: int, comment_id: int) -> Comment:
    return get_object_or_404(get_item(request, item_id).comments, pk=comment_id, thread=None)


@require_POST
def comment(request: Request, item_id: int) -> HttpResponse:
    item, reply_to = get_item(request, item_id), None
    if "reply_to" in request.POST:
        reply_to = get_object_or_404(item.comments, pk=number_in(request.POST, "reply_to"))
    text = request.POST.get("text", "")
    added = once(request, lambda: add_comment(request.actor, item, text, reply_to=reply_to).pk)
    return comment_saved(item.comments.get(pk=added), "Reply added." if reply_to else "Comment added.")


@require_POST
def edit(request: Request, item_id: int, comment_id: int) -> HttpResponse:
    found = get_object_or_404(get_item(request, item_id).comments, pk=comment_id)
    return comment_saved(edit_comment(request.actor, found, request.POST.get("text", "")), "Comment saved.")


@require_POST
def release(request: Request, item_id: int, comment_id: int) -> HttpResponse:
    release_comment(request.actor, get_object_or_404(get_item(request, item_id).comments, pk=comment_id))
    return changed("Comment released.")


def comment_saved(comment: Comment, done: str) -> HttpResponse:
    if missed := mentioned_without_access(comment):
        names = get_text_list([user.name for user in missed], "and")
        what = "this text" if comment.block else called(comment.item)
        return changed(f"{done} {names} cannot read {what}, and will not hear of it.", stays=True)
    return changed(done)


@require_POST
def resolve(request: Request, item_id: int, comment_id: int) -> HttpResponse:
    resolved = request.POST.get("resolved") != "no"
    set_resolved(request.actor, get_thread(request, item_id, comment_id), resolved=resolved)
    return changed("Thread resolved." if resolved else "Thread reopened.")


@require_POST
def proposals(request: Request, space_id: int) -> HttpResponse:
    space, act = get_space(request, space_id), request.POST.get("act")
    seen = [Seen.parse(text) for text in request.POST.get("seen", "").split()]
    if act == "confirm":
        return _report(request, "Confirmed", "items", bulk.confirm_all(request.actor, space, seen))
    if act != "reject":
        raise Invalid("Choose what to do first.")
    settled = bulk.reject_all(request.actor, space, seen)
    values = {"act": "unarchive", "seen": [f"{item_id}:0:0" for item_id in settled.archived]}
    undo = {"url": reverse("item-act", args=[space.pk]), "values": values}
    return _report(request, "Rejected", "items", settled, undo=undo)


@require_POST
def suggestions(request: Request, space_id: int) -> HttpResponse:
    space, act = get_space(request, space_id), request.POST.get("act")
    pairs = [text.partition(":")[::2] for text in request.POST.get("seen", "").split()]
    if act not in ("accept", "override", "reject") or not all(ROW_ID.fullmatch(n) for p in pairs for n in p):
        raise OutdatedPage
    seen, accept = {int(pk): int(revision) for pk, revision in pairs}, act != "reject"
    settled = bulk.decide_all(request.actor, space, seen, accept=accept, overriding=act == "override")
    verb = "Accepted" if accept else "Rejected"
    return _report(request, verb + " the change to" * (len(settled.done) == 1), "suggestions", settled)


def _report(request: Request, verb: str, plural: str, settled: bulk.Settled, **details: Any) -> HttpResponse:
    done, reasons = settled.done, list(dict.fromkeys(settled.skipped))
    why = " ".join(reasons[:REASONS_GIVEN]) + " …" * (len(reasons) > REASONS_GIVEN)
    if not done:
        raise Refused(why)
    message = f"{verb} {done[0] if len(done) == 1 else f'{len(done)} {plural}'}."
    if reasons:
        message += f" Skipped {len(settled.skipped)}: {why}"
    return edited(request, message, settled.written, stays=bool(reasons), **details)

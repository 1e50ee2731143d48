"""The question that follows a correction, and the short form that logs it."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from audit.corrections import notice, unanswered
from audit.entries import draft_entry, log_entry
from audit.forms import EntryForm
from audit.kinds import ENTRY
from audit.models import Correction
from disco.base.accounts.http import Request
from disco.base.errors import Invalid
from disco.base.records import rights
from disco.base.records.changes import Written
from disco.base.records.models import Item
from disco.base.records.views.lookups import get_item, number_in
from disco.base.ui.diffs import word_diff
from disco.base.ui.forms import posted, refusals_on
from disco.base.ui.responses import changed

# In the session, which logging out empties.
STOPPED = "audit.stopped_asking"


def ask_after_edit(request: Request, written: Sequence[Written]) -> dict[str, Any]:
    """One question at most. What is not asked about, or not answered, waits on the Audit page."""
    corrections = notice(request.actor, written)
    if not corrections or request.session.get(STOPPED):
        return {}
    return {"audit": reverse("audit-ask", args=[corrections[0].item_id, corrections[0].number])}


@require_http_methods(["GET", "POST"])
def ask(request: Request, item_id: int, number: int) -> HttpResponse:
    item = _item_to_audit(request, item_id)
    waiting = unanswered(request.actor).filter(item__space=item.space)
    this_one = waiting.filter(item=item, number=number)
    if request.method == "GET":
        context = {"item": item, "correction": this_one.first(), "others": waiting.count() - 1}
        return render(request, "audit/ask.html", context)
    match request.POST.get("answer"):
        case "decline":
            this_one.update(status=Correction.Status.DECLINED)
            return changed("Not logged.", HttpResponse())
        case "stop":
            request.session[STOPPED] = True
            return changed("No more asking until you log out.", HttpResponse())
    raise Invalid("Choose an answer first.")


@require_http_methods(["GET", "POST"])
def log(request: Request, item_id: int) -> HttpResponse:
    item = _item_to_audit(request, item_id)
    draft = draft_entry(request.actor, item, number_in(request.GET, "revision") or None)
    form = EntryForm(posted(request), initial=dict(draft.values), auto_id=f"audit-{item.pk}-%s")
    if form.is_valid():
        with refusals_on(form):
            entry = log_entry(request.actor, draft, form.cleaned_data)
            return changed(f"Logged as {entry.ref}.", HttpResponse())
    said, correction = draft.values["said"], draft.values.get("correction")
    difference = word_diff(said.replace("**", ""), (correction or said).replace("**", ""))
    context = {"item": item, "form": form, "difference": difference, "is_corrected": bool(correction)}
    return render(request, "audit/log.html", context)


def _item_to_audit(request: Request, item_id: int) -> Item:
    item = get_item(request, item_id)
    rights.check_add(request.actor, item.space, ENTRY, None)
    return item

"""Answers a finding of `uncovered.py` with one click."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST

from disco.accounts.http import Request
from disco.common.htmx import changed
from disco.items.views.shortcuts import get_item, number_in
from specs.authoring import covering


@require_POST
def answer(request: Request, item_id: int) -> HttpResponse:
    spec, token = get_item(request, item_id), request.POST.get("finding", "")
    if "reason" in request.POST:
        covering.leave_out(request.actor, spec, token, request.POST["reason"])
        return changed("Left out of this spec, in your name.")
    if "requirement" in request.POST:
        key = covering.mark_covered(request.actor, spec, token, number_in(request.POST, "requirement"))
        return changed(f"{key} covers it.")
    key = covering.add_requirement_for(request.actor, spec, token)
    return changed(f"Added {key}. Word it so that it can be tested, and give it a criterion.")

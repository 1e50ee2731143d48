"""What the lines of the checklist do: open a place to write, use existing text, or open an item's fields."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from disco.accounts.http import Request
from disco.common.htmx import changed
from disco.items.views.shortcuts import get_item, get_space
from discovery import recommendation, writing


@require_POST
def write(request: Request, space_id: int) -> HttpResponse:
    block = writing.open_place(request.actor, get_space(request, space_id), request.POST.get("section", ""))
    return changed("", anchor=f"block-{block}")


@require_POST
def use(request: Request, space_id: int) -> HttpResponse:
    """Takes a block for each section, in the same order."""
    sent = request.POST
    blocks = dict(zip(sent.getlist("section"), sent.getlist("block"), strict=False))
    writing.use_text(request.actor, get_space(request, space_id), blocks)
    return changed("That text now counts, and will be signed.")


@require_POST
def do_nothing(request: Request, space_id: int) -> HttpResponse:
    writing.weigh_doing_nothing(request.actor, get_space(request, space_id))
    return changed("Added doing nothing as the alternative.")


@require_POST
def override(request: Request, space_id: int) -> HttpResponse:
    space, sent = get_space(request, space_id), request.POST
    recommendation.override(request.actor, space, sent.get("basis", ""), sent.get("reason", ""))
    return changed("Overridden, and noted in the log.")


@require_GET
def fields(request: Request, item_id: int) -> HttpResponse:
    return render(request, "discovery/fields_drawer.html", {"item": get_item(request, item_id)})

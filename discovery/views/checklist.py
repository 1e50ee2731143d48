"""What the lines of the checklist do: open a place to write, point at text, or open an item's fields."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from disco.accounts.http import Request
from disco.common.htmx import changed
from disco.items.views.shortcuts import get_item, get_space
from discovery import writing


@require_POST
def write(request: Request, space_id: int) -> HttpResponse:
    block = writing.open_place(request.actor, get_space(request, space_id), request.POST.get("section", ""))
    return changed("", anchor=f"block-{block}")


@require_POST
def point(request: Request, space_id: int) -> HttpResponse:
    space, sent = get_space(request, space_id), request.POST
    writing.point(request.actor, space, sent.get("section", ""), sent.get("block", ""))
    return changed("That text now answers it, and is signed with it.")


@require_GET
def fields(request: Request, item_id: int) -> HttpResponse:
    return render(request, "discovery/fields_drawer.html", {"item": get_item(request, item_id)})

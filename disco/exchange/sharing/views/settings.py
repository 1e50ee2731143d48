"""What an Admin sees of private features and share links."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from disco.base.accounts.http import Request, get_workspace
from disco.base.accounts.roles import ADMINS
from disco.base.records.views.lookups import number_in
from disco.base.workspaces.views.tabs import render_tab
from disco.exchange.sharing import access, links


@require_GET
def overview(request: Request, workspace: str) -> HttpResponse:
    found, actor = get_workspace(request, workspace), request.actor
    in_sight = list(found.spaces.visible_to(actor).features().order_by("name"))
    shown = links.links_in_reach(actor, found.pk).unexpired()
    context: dict[str, object] = {
        "private": [space for space in in_sight if space.is_private],
        "links": [(link, link.space in in_sight, links.may_revoke(actor, link)) for link in shown],
    }
    if actor.holds(ADMINS, found.pk):
        context |= {
            "unseen": found.spaces.features().count() - len(in_sight),
            "stranded": [(space, space in in_sight) for space in access.stranded(found)],
            "keepers": access.possible_keepers(found),
        }
    return render_tab(request, found, "sharing.html", tab="sharing", **context)


@require_POST
def hand_over(request: Request, workspace: str, feature_id: int) -> HttpResponse:
    found = get_workspace(request, workspace)
    access.hand_over(request.actor, found, feature_id, number_in(request.POST, "member"))
    messages.success(request, "The feature is handed over, and the log records it.")
    return redirect("sharing-settings", workspace)

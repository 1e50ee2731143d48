"""The roadmap's page, and the dependencies that are set on it."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from disco.accounts.http import Request, get_workspace
from disco.accounts.roles import PRODUCT
from disco.items.views.shortcuts import number_in
from disco.reporting import dependencies
from disco.reporting.roadmap import load_roadmap


@require_GET
def roadmap(request: Request, workspace: str) -> HttpResponse:
    found = get_workspace(request, workspace)
    context = {
        "workspace": found,
        "roadmap": load_roadmap(found.spaces.visible_to(request.actor)),
        "is_product": request.actor.holds(PRODUCT, found.pk),
    }
    return render(request, "reporting/roadmap_page.html", context)


@require_POST
def depend(request: Request, workspace: str) -> HttpResponse:
    features = get_workspace(request, workspace).spaces.visible_to(request.actor).features()
    feature, needed = (
        get_object_or_404(features, pk=number_in(request.POST, "feature")),
        number_in(request.POST, "needed"),
    )
    if "remove" in request.POST:
        dependencies.remove_dependency(request.actor, feature, needed or 0)
    else:
        dependencies.add_dependency(request.actor, feature, get_object_or_404(features, pk=needed))
    return redirect("roadmap", workspace)

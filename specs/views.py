from django.http import Http404, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from disco.base.accounts.http import Request
from disco.base.records.views.lookups import get_item
from discovery.pages import open_feature
from specs.coverage import coverage_of
from specs.models import Requirement
from specs.reviews.names import PM_REVIEW
from specs.starting import start_spec


@require_GET
def spec_list(request: Request, workspace: str, feature: str) -> HttpResponse:
    page = open_feature(request, workspace, feature)
    specs = [
        (spec, coverage_of(page.graph, spec), page.board.get(PM_REVIEW, spec.id))
        for spec in page.graph.of("spec")
    ]
    return page.render(
        "specs/list.html", {"specs": specs, "listing": page.reader.listing("spec")}, panel="specs"
    )


@require_GET
def spec(request: Request, workspace: str, feature: str, key: str) -> HttpResponse:
    page = open_feature(request, workspace, feature)
    found = page.graph.find(key)
    if found is None or found.kind != "spec":
        raise Http404
    used = {node.get("type") for node in page.graph.children(found, "requirement")}
    rarer = (Requirement.Type.INTERFACE, Requirement.Type.DATA, Requirement.Type.CONSTRAINT)
    context = {
        "spec": found,
        "coverage": coverage_of(page.graph, found),
        "signoff": page.board.get(PM_REVIEW, found.id),
        "other_types": [kind for kind in rarer if kind in used],
    }
    return page.render("specs/spec.html", context, panel="specs")


@require_POST
def start(request: Request, item_id: int) -> HttpResponse:
    entry = get_item(request, item_id)
    return HttpResponseClientRedirect(
        reverse("item", args=[start_spec(request.actor, entry.space, entry.pk)])
    )

"""One-click acts on a spec. Each answers with no content; the page then brings itself up to date."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from disco.base.accounts.http import Request
from disco.base.records.kinds import item_kinds
from disco.base.records.views.lookups import get_item, number_in
from disco.base.ui.responses import changed
from disco.base.wording import counted
from specs.authoring import filling
from specs.authoring.starting import start_spec
from specs.readiness import endorsing


@require_POST
def start(request: Request, item_id: int) -> HttpResponse:
    origin = get_item(request, item_id)
    spec = get_item(request, start_spec(request.actor, origin.space, origin.pk))
    return HttpResponseClientRedirect(spec.space.page_url(item_kinds[spec.kind].page_of(spec.ref, None)))


@require_POST
def fill(request: Request, item_id: int) -> HttpResponse:
    spec = get_item(request, item_id)
    if "conditions" in request.POST:
        count = filling.start_matrix(request.actor, spec, request.POST["conditions"])
    else:
        count = filling.fill_in(request.actor, spec, request.POST.get("what", ""))
    return changed(f"Added {counted(count, 'item')}." if count else "Nothing was missing.")


@require_POST
def attest(request: Request, item_id: int) -> HttpResponse:
    claims, reason = request.POST.getlist("claim"), request.POST.get("reason", "")
    endorsing.attest(request.actor, get_item(request, item_id), claims, reason)
    return changed("Attested in your name.")


@require_POST
def answer_finding(request: Request, item_id: int) -> HttpResponse:
    spec, reason = get_item(request, item_id), request.POST.get("reason", "")
    if "decide" in request.POST:
        key = endorsing.record_decision(request.actor, spec, number_in(request.POST, "decide"), reason)
        return changed(f"Recorded as {key}.")
    endorsing.waive(request.actor, spec, request.POST.get("waive", ""), reason)
    return changed("Waived in your name.")


@require_POST
def withdraw(request: Request, item_id: int) -> HttpResponse:
    endorsing.withdraw(request.actor, get_item(request, item_id))
    return changed("Withdrawn.")

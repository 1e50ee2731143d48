from django.http import HttpResponse
from django.views.decorators.http import require_POST

from disco.base.accounts.http import Request
from disco.base.records.views.lookups import get_item
from disco.base.ui.responses import changed
from specs.agents.switching import switch_barry


@require_POST
def barry(request: Request, item_id: int) -> HttpResponse:
    on = request.POST.get("barry") == "on"
    switch_barry(request.actor, get_item(request, item_id), on=on)
    return changed("Barry is on for this spec." if on else "Barry is off. What he drafted stays.")

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from disco.base.accounts.http import Request
from disco.base.records.views.lookups import get_space
from disco.base.signoff.display.between import between, milestones
from disco.base.signoff.loading import load_board

NOW = "now"


@require_GET
def changes(request: Request, space_id: int) -> HttpResponse:
    """With nothing chosen, it shows what changed since the latest sign-off."""
    space = get_space(request, space_id)
    board = load_board(space)
    signed = {milestone.asked.uid: milestone for milestone in milestones(board)}
    first, second = request.GET.get("from") or next(reversed(signed), ""), request.GET.get("to") or NOW
    if signed and (first not in signed or second not in (*signed, NOW)):
        raise Http404
    context = {
        "workspace": space.workspace,
        "space": space,
        "ledger": board.ledger,
        "milestones": signed.values(),
        "between": between(request.actor, space, board, signed[first], signed.get(second))
        if signed
        else None,
    }
    return render(request, "signoff/changes.html", context)

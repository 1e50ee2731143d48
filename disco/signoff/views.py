"""The signed log, its downloads, and the comparison of two sign-offs."""

import json
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from disco.accounts.http import Request
from disco.items.files import download
from disco.items.views.shortcuts import get_space
from disco.signoff.display.changes import between, default_comparison, milestones
from disco.signoff.display.log import log_lines
from disco.signoff.export import export_log, signed_tip
from disco.signoff.loading import load_ledgers, load_signoffs

NOW = "now"


@require_GET
def changes(request: Request, space_id: int) -> HttpResponse:
    space = get_space(request, space_id)
    signoffs = load_signoffs(space)
    signed = {milestone.asked.uid: milestone for milestone in milestones(signoffs)}
    first, second = default_comparison(signoffs)
    if signed and request.GET.keys() & {"from", "to"}:
        chosen = request.GET.get("to", NOW)
        first, second = signed.get(request.GET.get("from", "")), signed.get(chosen)
        if first is None or (second is None and chosen != NOW):
            raise Http404
    context = {
        "workspace": space.workspace,
        "space": space,
        "ledger": signoffs.ledger,
        "milestones": signed.values(),
        "between": first and between(request.actor, space, signoffs, first, second),
    }
    return render(request, "signoff/changes.html", context)


@require_GET
def log(request: Request, space_id: int) -> HttpResponse:
    space = get_space(request, space_id)
    ledger = load_ledgers([space])[space.pk]
    lines = log_lines(request.actor, space, ledger)
    context = {"workspace": space.workspace, "space": space, "live": space, "ledger": ledger, "lines": lines}
    return render(request, "signoff/log.html", context)


@require_GET
def log_file(request: Request, space_id: int) -> HttpResponse:
    space = get_space(request, space_id)
    return _json_file(f"{space.slug}-log.json", export_log(space))


@require_GET
def receipt(request: Request, space_id: int) -> HttpResponse:
    space = get_space(request, space_id)
    return _json_file(f"{space.slug}-receipt.json", signed_tip(space, load_ledgers([space])[space.pk]))


def _json_file(name: str, content: Any) -> HttpResponse:
    return download(name, json.dumps(content, indent=2, ensure_ascii=False).encode(), "application/json")

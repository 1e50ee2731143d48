"""The pages of sign-offs: asking for one, a request's card and its actions, the changes and the log."""

import json
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from disco.accounts.http import Request
from disco.accounts.roles import SIGNERS
from disco.common.errors import Invalid, Refused
from disco.common.forms import posted, show_refusal
from disco.items.display.rows import Reader
from disco.items.files import download
from disco.items.models import Space
from disco.items.views.shortcuts import get_space, number_in
from disco.signoff.display.cards import RequestCard, log_lines
from disco.signoff.display.changes import between, default_comparison, milestones
from disco.signoff.export import export_log, signed_tip
from disco.signoff.forms import AskForm, SeatsForm, VerdictForm
from disco.signoff.loading import load_ledgers, load_signoffs
from disco.signoff.models import SignoffRequest
from disco.signoff.policy import policies_of
from disco.signoff.services import requests
from disco.signoff.services.requests import ask, find_signoff, may_ask
from disco.signoff.services.verdicts import ConfirmImpact, colleagues_for, seats_open_to, sign

NOW = "now"


@require_http_methods(["GET", "POST"])
def signoff(request: Request, space_id: int, kind: str) -> HttpResponse:
    space, subject = get_space(request, space_id), number_in(request.GET, "subject")
    if space.is_context:
        raise Http404
    signoffs = load_signoffs(space)
    found, form = find_signoff(signoffs, kind, subject), None
    policy = policies_of(space.workspace_id)[kind]
    if request.method == "POST":
        request.actor.require(SIGNERS, space.workspace_id, to="ask for a sign-off")
    elif found.open:
        return redirect("signoff-request", found.open.uid)
    if may_ask(request.actor, space):
        card = found.kind.card(signoffs.graph, found.subject)
        form = AskForm(space, list(policy.seats), card, request.POST or None)
    if form and form.is_valid():
        try:
            asked = ask(request.actor, space, kind, subject=subject, card=form.card, named=form.named)
        except Refused as refusal:
            show_refusal(form, refusal)
        else:
            messages.success(request, "The content is frozen, and the request is in each signer’s inbox.")
            return redirect(asked)
    reader = Reader(request.actor, space, signoffs.graph)
    cards = [RequestCard(request.actor, space, signoffs, found, asked) for asked in reversed(found.history)]
    context = {
        "workspace": space.workspace,
        "space": space,
        "live": space,
        "signoffs": signoffs,
        "signoff": found,
        "policy": policy,
        "form": form,
        "cards": cards,
        "baseline": next((card for card in cards if card.whole is (found.passed or found.unclosed)), None),
        "reader": reader,
    }
    return render(request, "signoff/signoff.html", context)


def _get_request(request: Request, uid: UUID) -> SignoffRequest:
    reachable = SignoffRequest.objects.filter(space__in=Space.objects.visible_to(request.actor))
    return get_object_or_404(reachable.select_related("space__workspace"), uid=uid)


def _card(request: Request, found: SignoffRequest) -> RequestCard:
    signoffs = load_signoffs(found.space)
    if (asked := signoffs.ledger.rounds.get(str(found.uid))) is None:
        raise Refused(" ".join(["The log does not vouch for this request.", *signoffs.ledger.alarms[:1]]))
    return RequestCard(request.actor, found.space, signoffs, signoffs.get(asked.kind, asked.subject), asked)


@require_http_methods(["GET", "POST"])
def option_card(request: Request, uid: UUID) -> HttpResponse:
    found = _get_request(request, uid)
    space, card = found.space, _card(request, found)
    seats = seats_open_to(request.actor, space, card.whole) if card.is_open else []
    form, impact = None, None
    if request.method == "POST":
        request.actor.require(SIGNERS, space.workspace_id, to="sign")
    if seats or request.method == "POST":
        colleagues = colleagues_for(request.actor, space, set(seats) - set(card.whole.named))
        form = VerdictForm(request, card.signoff, seats, posted(request), colleagues=colleagues)
    if form and form.is_valid():
        try:
            _sign(found, form)
        except ConfirmImpact as unconfirmed:
            impact = unconfirmed
        except Refused as refusal:
            field = f"{form.decision.verdict}-{refusal.field}" if isinstance(refusal, Invalid) else ""
            form.add_error(field if field in form.fields else None, str(refusal))
        else:
            messages.success(request, "Your verdict is signed and in the log.")
            return redirect(found)
    return _show(request, found, card, form, impact)


def _sign(found: SignoffRequest, form: VerdictForm) -> None:
    seats = form.cleaned_data.get("seats")
    sign(form.signer, found, form.decision, seats=seats, confirmed_impact=form.confirmed_impact)


def _show(
    request: Request,
    found: SignoffRequest,
    card: RequestCard,
    form: VerdictForm | None,
    impact: ConfirmImpact | None,
) -> HttpResponse:
    space, asked = found.space, card.whole
    manages = card.is_open and requests.may_ask(request.actor, space)
    context = {
        "workspace": space.workspace,
        "space": space,
        # A page that answers a POST holds more than a reload would bring back.
        "live": space if request.method == "GET" else None,
        "signoffs": card.signoffs,
        "signoff": card.signoff,
        "card": card,
        "reader": card.reader,
        "found": found,
        "form": form,
        "impact": impact,
        "has_signed": asked.signed_by(request.actor.user_id),
        "seats_form": SeatsForm(space, asked.awaited, initial=asked.named) if manages else None,
    }
    return render(request, "signoff/request.html", context)


@require_POST
def reassign(request: Request, uid: UUID) -> HttpResponse:
    found = _get_request(request, uid)
    form = SeatsForm(found.space, _card(request, found).whole.awaited, request.POST)
    if not form.is_valid():
        raise Invalid("That person does not hold the role that has to sign.")
    requests.reassign(request.actor, found, form.named)
    messages.success(request, "The request is reassigned.")
    return redirect(found)


@require_POST
def nudge(request: Request, uid: UUID) -> HttpResponse:
    found = _get_request(request, uid)
    requests.nudge(request.actor, found)
    messages.success(request, "Each signer has your nudge in their inbox.")
    return redirect(found)


@require_POST
def withdraw(request: Request, uid: UUID) -> HttpResponse:
    found = _get_request(request, uid)
    requests.withdraw(request.actor, found)
    messages.success(request, "The request is withdrawn.")
    return redirect(found)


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

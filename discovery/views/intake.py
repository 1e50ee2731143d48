"""The acts of the intake conversation. The Intake page itself shows it."""

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from disco.base.accounts.http import Request
from disco.base.agents.models import Run
from disco.base.errors import Refused
from disco.base.records.bulk import Seen
from disco.base.records.views.lookups import get_space
from disco.base.ui.forms import cleaned
from disco.base.ui.responses import changed
from discovery.agents.intake import talking
from discovery.attachments import attach, read_attachments
from discovery.forms import IntakeMessageForm
from discovery.loop.control import start_loop


@require_POST
def say(request: Request, space_id: int) -> HttpResponse:
    space, sent = get_space(request, space_id), cleaned(IntakeMessageForm(request.POST, request.FILES))
    attachments = read_attachments(request.actor, space.workspace_id, sent["documents"])
    with transaction.atomic():
        attach(request.actor, space, attachments)
        talking.say(request.actor, space, sent["message"])
    return changed("")


@require_POST
def confirm(request: Request, run_id: int) -> HttpResponse:
    space = get_object_or_404(Run.objects.visible_to(request.actor), pk=run_id).space
    taken = {seen.item: seen.revision for seen in map(Seen.parse, request.POST.getlist("take"))}
    talking.confirm(request.actor, space, run_id, taken)
    try:
        start_loop(request.actor, space)
    except Refused as refusal:
        return changed(f"Confirmed, but Disco cannot carry on. {refusal}")
    return changed("Confirmed. The agents are on, and pause at each sign-off.")

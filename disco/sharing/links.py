"""Makes, finds and revokes share links, and limits what their visitors can make the server do.

Each change to a link goes into the feature's log.
"""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Case, F, Q, When
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from disco.accounts.actors import Actor
from disco.accounts.roles import ADMINS, PRODUCT
from disco.common.digests import hash_of
from disco.common.errors import Invalid, Refused
from disco.common.text import counted
from disco.exporters import services, tasks
from disco.exporters.base import HTML, PDF, ExportRequest
from disco.exporters.documents.pdf import require_pdf
from disco.exporters.registry import EXPORTERS
from disco.items.models import Space
from disco.items.spaces import lock_space
from disco.items.validation import clean_text
from disco.jobs.models import Job
from disco.sharing.models import ShareLink, ShareLinkQuerySet
from disco.signoff import log

SHAREABLE = {name: exporter for name, exporter in EXPORTERS.items() if exporter.is_shareable}
MOST_DAYS = 365
REQUESTS_A_MINUTE = 120
COOLDOWN_AFTER_PDF = timedelta(minutes=1)
COOLDOWN_AFTER_FAILURE = timedelta(minutes=10)


@transaction.atomic
def make_link(
    actor: Actor, space: Space, document: str, *, days: int, from_signed: bool = False, label: str = ""
) -> tuple[ShareLink, str]:
    """Makes a share link, and returns it with its address, which cannot be had again."""
    space = lock_space(actor, space.pk)
    actor.require_person(to="make a share link")
    actor.refreshed().require(PRODUCT, space.workspace_id, to="make a share link")
    if (exporter := SHAREABLE.get(document)) is None or exporter.space_kind != space.kind:
        raise Invalid("Only the dashboard or a document can be shared.", field="document")
    if not 1 <= days <= MOST_DAYS:
        raise Invalid(f"A link lasts from 1 to {MOST_DAYS} days.", field="days")
    if from_signed and not exporter.has_signed_edition:
        raise Invalid("The dashboard also shows progress, which nobody signs.", field="from_signed")
    exporter.check(ExportRequest(space, exporter, HTML, from_signed))
    token = secrets.token_urlsafe(32)
    link = space.share_links.create(
        document=document,
        from_signed=from_signed,
        label=clean_text(label, "The note", field="label"),
        token_hash=hash_of(token),
        maker=get_object_or_404(space.members(), user=actor.user),
        expires_at=timezone.now() + timedelta(days=days),
    )
    shown = link.exporter.label + ", signed revisions only" * from_signed
    log.note(actor, space, f"Made {link}, for {counted(days, 'day')}: {shown}.", link=link.pk)
    return link, settings.DISCO_URL + reverse("shared", args=[token])


def find_link(token: str) -> ShareLink | None:
    """Returns the unexpired link with this token, if its maker could open the feature right now."""
    usable = ShareLink.objects.unexpired().filter(token_hash=hash_of(token), maker__user__is_active=True)
    link = usable.select_related("space__workspace", "maker__user").first()
    return link if link and link.space.members().filter(pk=link.maker_id).exists() else None


def may_revoke(actor: Actor, link: ShareLink) -> bool:
    return link.maker.user_id == actor.user_id or actor.holds(PRODUCT | ADMINS, link.maker.workspace_id)


def visible_links(actor: Actor, workspace_id: int) -> ShareLinkQuerySet:
    """Returns the links that the actor sees. An Admin answers for all, so sees private features' too."""
    viewer = actor.as_system_everywhere() if actor.holds(ADMINS, workspace_id) else actor
    spaces = Space.objects.visible_to(viewer).filter(workspace_id=workspace_id)
    return ShareLink.objects.filter(space__in=spaces).select_related("space__workspace", "maker__user")


@transaction.atomic
def revoke_link(actor: Actor, link: ShareLink) -> None:
    actor.require_person(to="revoke a share link")
    space = lock_space(actor.as_system_everywhere(), link.space_id)
    actor = actor.refreshed()
    link = get_object_or_404(visible_links(actor, space.workspace_id), pk=link.pk)
    if not may_revoke(actor, link):
        actor.require(PRODUCT | ADMINS, space.workspace_id, to="revoke someone else’s share link")
    delete_link(actor.as_system_everywhere(), link)


def delete_link(actor: Actor, link: ShareLink) -> None:
    """Logs and deletes a link, and checks no right. Call it under the feature's lock."""
    log.note(actor, link.space, f"Revoked {link}: {link.exporter.label}.", link=link.pk)
    link.delete()


def count_request(link: ShareLink, *, is_visit: bool) -> bool:
    """Counts a request and says if it is within the limit, in one statement so that none slips past."""
    now = timezone.now()
    this_minute = Q(visited_at__gte=now.replace(second=0, microsecond=0))
    has_room = ShareLink.objects.filter(~this_minute | Q(recent_requests__lt=REQUESTS_A_MINUTE), pk=link.pk)
    recent = Case(When(this_minute, then=F("recent_requests") + 1), default=1)
    return bool(has_room.update(visited_at=now, visits=F("visits") + int(is_visit), recent_requests=recent))


def pdf_of(link: ShareLink) -> bytes | None:
    """Returns the link's PDF, or None while it is being made."""
    found = services.get_file(None, link.export(PDF), queue=_queue_pdf)
    return found if isinstance(found, bytes) else None


def _queue_pdf(export: ExportRequest) -> Job:
    """Starts a job unless one is recent. All visitors share it, through however many links."""
    require_pdf()
    with transaction.atomic():
        # Visitors queue up here, and not for the feature's lock, which its members need. They lock the
        # oldest link alone: holding several, they could deadlock with whoever deletes several.
        ShareLink.objects.filter(space=export.space).order_by("pk").select_for_update().first()
        last = Job.objects.filter(key=tasks.job_key(export, None)).order_by("pk").last()
        if last is None or _cooldown_is_over(last):
            return tasks.start_job(export, None)
    if last.status == Job.Status.FAILED:
        raise Refused(last.message)
    return last


def _cooldown_is_over(job: Job) -> bool:
    cooldown = COOLDOWN_AFTER_FAILURE if job.status == Job.Status.FAILED else COOLDOWN_AFTER_PDF
    return job.finished_at is not None and job.finished_at + cooldown <= timezone.now()

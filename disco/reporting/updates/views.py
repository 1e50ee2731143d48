"""A feature's Updates page."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from disco.accounts.http import Request
from disco.accounts.roles import PRODUCT
from disco.common.errors import Invalid
from disco.common.forms import posted, refusals_on
from disco.common.idempotency import done, idempotent
from disco.items.files import download
from disco.reporting.status import Status, statuses_of
from disco.reporting.updates import services
from disco.reporting.updates.draft import Draft
from disco.reporting.updates.forms import UpdateForm
from disco.reporting.updates.reading import as_markdown, shown
from disco.reporting.updates.services import Following
from disco.reporting.updates.since import (
    Since,
    passed_reviews,
    review_words,
    since_named,
    since_the_last_look,
    since_the_last_update,
)
from discovery.pages import FeaturePage, open_feature

PAGE = 10
LOOKED, DATE = "looked", "date"
SAVED = {
    Following.NO: "You no longer follow this feature.",
    Following.POSTED: "You get each update that is posted.",
    Following.WEEKLY: "You get each update that is posted, and one every Monday.",
}


@require_http_methods(["GET", "POST"])
@idempotent
def updates(request: Request, workspace: str, feature: str) -> HttpResponse:
    drafted_at = timezone.now()
    page, form = open_feature(request, workspace, feature), UpdateForm(posted(request))
    if form.is_bound:
        request.actor.require(PRODUCT, page.space.workspace_id, to="post an update")
    if form.is_valid():
        with refusals_on(form):
            given = dict(form.cleaned_data)
            update = services.post_update(request.actor, page.space, given.pop("text"), **given)
            messages.success(request, "The update is posted.")
            return done(redirect(update))
    status = statuses_of([(page.space, page.signoffs)])[page.space.pk]
    try:
        since, problem = _since(request, status), ""
    except Invalid as error:
        since, problem = since_the_last_update(status), str(error)
    draft = Draft(status, since)
    form.initial = {
        "text": "\n".join(f"- {line}" for line in draft.lines),
        "since": since.moment.isoformat(),
        "drafted_at": drafted_at.isoformat(),
    }
    context = {
        "draft": draft,
        "problem": problem,
        "form": form,
        "starts": _starts(status),
        "export_since": "" if problem else _export_since(request.GET, since),
    }
    return page.render("reporting/updates/page.html", context | _posted(request, page), panel="updates")


def _since(request: Request, status: Status) -> Since:
    chosen = request.GET.get("since", "")
    if chosen == LOOKED:
        return since_the_last_look(status, request.user)
    if chosen == DATE and not (chosen := request.GET.get("date", "")):
        raise Invalid("Choose the date to start from.")
    return since_named(status, chosen)


def _export_since(query: QueryDict, since: Since) -> str:
    """A file is passed on, so it starts at the day of a person's last look."""
    chosen = query.get("since", "")
    if chosen == LOOKED:
        return timezone.localdate(since.moment).isoformat()
    return query.get("date", "") if chosen == DATE else chosen


def _starts(status: Status) -> list[tuple[str, str]]:
    signoffs = [
        (review.uid, f"Since {review_words(status, review)} on {status.day(review.signatures[-1].at)}")
        for review in reversed(passed_reviews(status))
    ]
    usual = since_the_last_update(status)
    return [
        ("", usual.words[0].upper() + usual.words[1:]),
        (LOOKED, "Since I last looked"),
        (DATE, "Since a date"),
        *(each for each in signoffs if not (usual.review and usual.review.uid == each[0])),
    ]


def _posted(request: Request, page: FeaturePage) -> dict[str, Any]:
    space = page.space
    posts, wanted = space.updates.posted(), request.GET.get("post", "")
    ids = [str(pk) for pk in posts.values_list("pk", flat=True)] if wanted else []
    number = ids.index(wanted) // PAGE + 1 if wanted in ids else 1
    some = Paginator(posts, PAGE).get_page(request.GET.get("page", number))
    wants_the_draft = request.method == "POST" or "since" in request.GET or not some
    followers = services.followers_of(space, page.signoffs.ledger)
    return {
        "page": some,
        "wants_the_draft": wants_the_draft,
        "posted": shown(space, list(some), reads_classified=page.reader.reads_classified),
        "followers": followers,
        "following": services.following_of(request.user, space, followers),
    }


@require_GET
def markdown(request: Request, workspace: str, feature: str, update_id: int) -> HttpResponse:
    space = open_feature(request, workspace, feature).space
    update = get_object_or_404(space.updates.posted(), pk=update_id)
    name = f"{space.slug}-update-{timezone.localdate(update.posted_at)}.md"
    return download(name, as_markdown(update).encode(), "text/markdown; charset=utf-8")


@require_POST
def remove(request: Request, workspace: str, feature: str, update_id: int) -> HttpResponse:
    space = open_feature(request, workspace, feature).space
    services.remove_update(request.actor, get_object_or_404(space.updates.posted(), pk=update_id))
    messages.success(request, "The update is removed. What was mailed or sent to a channel stays there.")
    return redirect(space.page_url("updates"))


@require_POST
def follow(request: Request, workspace: str, feature: str) -> HttpResponse:
    space = open_feature(request, workspace, feature).space
    if (how := request.POST.get("how", "")) not in SAVED:
        raise Invalid("Choose which updates to get.")
    services.follow(request.user, space, Following(how))
    messages.success(request, SAVED[Following(how)])
    return redirect(space.page_url("updates"))

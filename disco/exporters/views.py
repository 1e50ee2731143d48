"""The Documents page, and the addresses that exports are downloaded from."""

from dataclasses import replace

from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_GET, require_http_methods

from disco.accounts.http import Request, get_workspace
from disco.common.forms import cleaned
from disco.exporters import services, tasks
from disco.exporters.base import HTML, MEDIA_TYPES, PDF, ExportRequest, Group
from disco.exporters.documents.edition import edition_of, has_signatures
from disco.exporters.documents.pdf import why_no_pdf
from disco.exporters.portfolio import ASSETS, portfolio_html
from disco.exporters.registry import EXPORTERS, request_for
from disco.hooks import job_kinds
from disco.items.files import download
from disco.items.kinds import is_only_a_place
from disco.items.loading import people_of
from disco.items.models import Space
from disco.items.spaces import context_of
from disco.items.views.shortcuts import get_item
from disco.jobs.models import Job
from discovery.pages import open_feature
from discovery.portfolio import Filters
from discovery.research.views import get_study

# Some browsers show a PDF as an object in a page of their own, which the site's policy would block.
PDF_VIEWER_POLICY = "default-src 'none'; object-src 'self'; style-src 'unsafe-inline'"


@require_GET
def documents(request: Request, workspace: str, feature: str) -> HttpResponse:
    page = open_feature(request, workspace, feature)
    edition = edition_of(page.space, page.signoffs)
    context = {
        "groups": {
            group: [(each, each.why_draft(edition)) for each in EXPORTERS.values() if each.group is group]
            for group in Group
        },
        "has_signatures": has_signatures(page.signoffs),
        "classified": sum(node.is_classified and not is_only_a_place(node) for node in page.graph),
        "may_include": request.actor.reads_classified(page.space.workspace_id),
        "why_no_pdf": why_no_pdf(),
    }
    return page.render("exporters/documents.html", context, panel="documents")


@require_GET
def dashboard(request: Request, workspace: str, feature: str) -> HttpResponse:
    space = open_feature(request, workspace, feature).space
    return _fetch(request, request_for(space, "dashboard.html"), view=True)


@require_http_methods(["GET", "POST"])
def document(request: Request, workspace: str, feature: str, name: str) -> HttpResponse:
    """POST asks for a file to be made, and GET fetches it. One that is never stored comes back at once."""
    space = open_feature(request, workspace, feature).space
    options = request.POST if request.method == "POST" else request.GET
    export, view = _parse(space, name, options), "view" in options
    if not export.exporter.group:
        raise Http404
    if request.method == "GET":
        # Classified items take a logged choice, so a link leads only to a file that was made for one.
        classified = export.includes_classified and export.exporter.is_cached
        return _fetch(request, replace(export, includes_classified=classified), view=view)
    if not export.exporter.is_cached:
        return file_response(export, services.make_file(request.actor, export), view=view)
    if view and export.suffix == HTML:
        services.make_file(request.actor, export)
        return redirect(tasks.file_url(export, view=True))
    return _show_job(request, services.queue_file(request.actor, export))


@require_GET
def hand_off_download(request: Request, item_id: int) -> HttpResponse:
    spec = get_item(request, item_id)
    if spec.kind != "spec":
        raise Http404
    is_draft = request.GET.get("draft") == "1"
    return _fetch(request, request_for(spec.space, "hand-off.zip", spec=spec.ref, is_draft=is_draft))


@require_GET
def study_export(request: Request, workspace: str, study: str, suffix: str) -> HttpResponse:
    return _fetch(request, _parse(get_study(request, workspace, study).space, f"study.{suffix}", QueryDict()))


@require_GET
def portfolio_dashboard(request: Request, workspace: str) -> HttpResponse:
    """Downloads the portfolio. It is never stored, as no two people need see the same features."""
    found = get_workspace(request, workspace)
    filters = Filters(request.GET, people_of(found.pk))
    # The page ignores a filter that is not valid, but a file would hold more than was asked for.
    cleaned(filters)
    response = download(
        f"{found.slug}-portfolio-{timezone.localdate()}.html",
        portfolio_html(request.actor, found, filters).encode(),
        MEDIA_TYPES[HTML],
        inline="view" in request.GET,
    )
    return _with_policy(response, ASSETS.policy)


@require_GET
def roadmap(request: Request, workspace: str) -> HttpResponse:
    space = context_of(get_workspace(request, workspace).pk)
    return _fetch(request, request_for(space, "roadmap.html"), view="view" in request.GET)


def file_response(export: ExportRequest, content: bytes, *, view: bool) -> HttpResponse:
    """Sends the file as a download, or with `view` to be shown in the browser."""
    is_inline = view and export.suffix in (HTML, PDF)
    response = download(export.file_name, content, export.media_type, inline=is_inline)
    assets = export.assets if export.suffix == HTML else None
    return _with_policy(response, assets.policy if assets else PDF_VIEWER_POLICY)


def _with_policy(response: HttpResponse, policy: str) -> HttpResponse:
    """Replaces the site's content security policy, which would block what a one-file export holds inline."""
    response["Content-Security-Policy"] = f"{policy}; frame-ancestors 'none'"
    return response


def _parse(space: Space, name: str, options: QueryDict) -> ExportRequest:
    signed, classified = options.get("signed") == "1", options.get("classified") == "1"
    try:
        spec, since = options.get("spec", ""), options.get("since", "")
        return request_for(
            space, name, from_signed=signed, includes_classified=classified, spec=spec, since=since
        )
    except LookupError as error:
        raise Http404 from error


def _fetch(request: Request, export: ExportRequest, *, view: bool = False) -> HttpResponse:
    try:
        found = services.get_file(request.actor, export)
    except services.OutOfDate as refusal:
        messages.warning(request, str(refusal))
        return redirect(export.space.page_url("documents"))
    return _show_job(request, found) if isinstance(found, Job) else file_response(export, found, view=view)


def _show_job(request: Request, job: Job) -> HttpResponse:
    if not request.htmx:
        return redirect(job)
    return render(request, "jobs/progress.html", {"job": job, "job_kind": job_kinds[job.kind]})

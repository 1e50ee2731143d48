from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from disco.base.accounts.http import Request, get_workspace
from disco.base.accounts.models import Workspace
from disco.base.records.files import MAX_FILE_BYTES, download
from disco.base.ui.forms import posted, refusals_on
from disco.exchange.exports.sending import with_policy
from disco.exchange.imports import uploads
from disco.exchange.studies import exporting, importing
from discovery.research.importing import import_study, plan_import
from discovery.research.locking import RESEARCHERS
from discovery.research.output.reading import StudyReading
from discovery.research.output.schema import PUBLISHED
from discovery.research.views.common import get_study

TEMPLATE = "exchange/studies/import.html"


class StudyFileForm(forms.Form):
    file = forms.FileField(label="Choose a file", allow_empty_file=True)


@require_http_methods(["GET", "POST"])
def import_page(request: Request, workspace: str) -> HttpResponse:
    home, form = get_workspace(request, workspace), StudyFileForm(posted(request), request.FILES or None)
    request.actor.require(RESEARCHERS, home.pk, to="import a study")
    if "ticket" in request.POST:
        upload = uploads.held_file(request.actor, home, request.POST["ticket"])
        content = bytes(upload.content)
        done = import_study(request.actor, home, importing.read_file(upload.name, content), content)
        assert done.study
        messages.success(request, "The study is imported.")
        return redirect(done.study)
    if form.is_valid():
        with refusals_on(form):
            file = form.cleaned_data["file"]
            content = file.read(MAX_FILE_BYTES + 1)
            return study_preview(request, home, importing.read_file(file.name, content), content)
    return render(request, TEMPLATE, {"workspace": home, "form": form, "schema": PUBLISHED})


def study_preview(
    request: Request, workspace: Workspace, reading: StudyReading, content: bytes
) -> HttpResponse:
    plan = plan_import(workspace, reading)
    context = {
        "workspace": workspace,
        "plan": plan,
        "targets": importing.ranked(plan),
        "difference": importing.difference(plan),
        "ticket": uploads.hold(request.actor, workspace, reading.file_name, content),
    }
    return render(request, TEMPLATE, context)


@require_GET
def export(request: Request, workspace: str, study: str, suffix: str) -> HttpResponse:
    found = get_study(request, workspace, study)
    if suffix not in exporting.MEDIA_TYPES:
        raise Http404
    content = exporting.stored_pdf(found) if suffix == "pdf" else exporting.export_study(found, suffix)
    if content is None:
        return redirect(exporting.start_pdf(request.actor, found))
    response = download(f"{found.space.slug}-study.{suffix}", content, exporting.MEDIA_TYPES[suffix])
    return with_policy(response, exporting.ASSETS.policy)

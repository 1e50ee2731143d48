"""The preview of a zipped folder on the import page, and the job that imports it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from disco.base.accounts.actors import Actor, Channel
from disco.base.accounts.http import Request
from disco.base.accounts.models import Workspace
from disco.base.jobs.kinds import Progress
from disco.base.jobs.models import Job
from disco.base.records.models import Space
from disco.exchange.folder.importing.applying import import_folder, preview_folder
from disco.exchange.folder.importing.report import preview_of, tally
from disco.exchange.folder.importing.steps import Outcome
from disco.exchange.folder.reading import FolderReading, read_zip
from disco.exchange.imports.forms import ConfirmForm
from disco.exchange.imports.uploads import destination_of, waiting_file


def folder_preview(
    request: Request,
    workspace: Workspace,
    reading: FolderReading,
    into: Space | None,
    form: ConfirmForm,
    ticket: str,
) -> HttpResponse:
    context = {"workspace": workspace, "into": into, "form": form, "ticket": ticket}
    plan = preview_folder(request.actor, workspace, reading, into)
    return render(request, "exchange/folder/preview.html", context | preview_of(plan))


def run_import(job: Job, progress: Progress) -> dict[str, Any]:
    upload = waiting_file(job.workspace_id, job.payload["file"])
    progress(10, f"Reading {upload.name}…")
    reading = read_zip(upload.name, bytes(upload.content))
    progress(40, f"Writing {len(reading.entries):,} items…")
    actor = Actor(job.requested_by, Channel.JOB)
    done = import_folder(actor, job.workspace, reading, **destination_of(job))
    return {
        "feature": done.space.name,
        "url": done.space.get_absolute_url(),
        "tally": tally(done.plan),
        "conflicts": done.plan.counts[Outcome.CONFLICT],
    }

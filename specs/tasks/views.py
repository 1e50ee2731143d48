"""The actions on tasks. Each answers with no content, and the page then brings itself up to date."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST

from disco.accounts.http import Request
from disco.common.htmx import changed
from disco.common.text import counted
from disco.hooks import item_kinds
from disco.items.loading import people_of
from disco.items.views.shortcuts import get_item
from specs.models import Task
from specs.readiness.text import keys
from specs.tasks.services import add_missing_tasks, update_task


@require_POST
def update(request: Request, item_id: int) -> HttpResponse:
    item, kind = get_item(request, item_id), item_kinds["task"]
    values = {name: request.POST[name] for name in kind.unsigned if name in request.POST}
    update_task(request.actor, item.space, item.pk, values)
    now = Task.objects.values(*values).get(pk=item.pk)
    people = people_of(item.space.workspace_id)
    shown = (
        kind.show(name, value, people) or f"No {kind.field_label(name).lower()}"
        for name, value in now.items()
    )
    return changed(f"{item.ref}: {', '.join(shown)}.")


@require_POST
def add_missing(request: Request, item_id: int) -> HttpResponse:
    done = add_missing_tasks(request.actor, get_item(request, item_id))
    said = [f"Added {counted(done.added, 'task')}." if done.added else "No task was missing."]
    if done.no_longer_parallel:
        said.append(f"Took [P] off {keys(done.no_longer_parallel)}, as a test cannot run in parallel.")
    said += (f"This plan check still fails: {label}." for label in done.failing)
    return changed(" ".join(said), stays=len(said) > 1)

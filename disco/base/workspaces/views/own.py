"""A person's own pages, which belong to no workspace."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from disco.base.accounts.http import Request
from disco.base.workspaces.forms import ProfileForm, WorkspaceForm
from disco.base.workspaces.founding import found_workspace
from disco.base.workspaces.last_used import last_used_workspace
from disco.base.workspaces.members import rename
from disco.base.workspaces.views.posting import posted, refusals_on


@require_GET
def start(request: Request) -> HttpResponse:
    workspace = last_used_workspace(request)
    return redirect(workspace) if workspace else render(request, "workspaces/no_workspace.html")


@require_http_methods(["GET", "POST"])
def profile(request: Request) -> HttpResponse:
    form = ProfileForm(posted(request), initial={"name": request.user.name})
    if form.is_valid():
        with refusals_on(form):
            rename(request.user, form.cleaned_data["name"])
            messages.success(request, "Your name is saved.")
            return redirect("profile")
    memberships = request.user.memberships.select_related("workspace").order_by("workspace__name")
    return render(request, "workspaces/profile.html", {"form": form, "memberships": memberships})


@require_http_methods(["GET", "POST"])
def new_workspace(request: Request) -> HttpResponse:
    form = WorkspaceForm(posted(request))
    if form.is_valid():
        return redirect(found_workspace(request.actor, form.cleaned_data["name"]))
    return render(request, "workspaces/new.html", {"form": form})

"""The settings page on which a workspace edits its templates."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from disco.accounts.http import Request, get_workspace
from disco.accounts.models import Workspace
from disco.common.errors import Invalid
from disco.common.forms import posted, show_refusal, text_area
from disco.common.idempotency import done, idempotent
from disco.workspaces.forms import OverwritingForm
from disco.workspaces.views.settings import render_tab
from discovery.templates import EDITORS, Kind, default_template, set_template, template_of


class TemplatesForm(OverwritingForm):
    subject = "the templates"

    feature = forms.CharField(
        label="A new feature", required=False, widget=text_area(rows=18, **{"class": "template-text"})
    )
    spec = forms.CharField(
        label="A new spec", required=False, widget=text_area(rows=10, **{"class": "template-text"})
    )

    def __init__(self, workspace_id: int, data: QueryDict | None) -> None:
        self.workspace_id = workspace_id
        super().__init__(data)

    def stored(self) -> dict[str, Any]:
        return {kind: template_of(self.workspace_id, kind) for kind in Kind.values}

    def lock(self) -> None:
        Workspace.objects.select_for_update(no_key=True).get(pk=self.workspace_id)


@require_http_methods(["GET", "POST"])
@idempotent
def edit(request: Request, workspace: str) -> HttpResponse:
    found = get_workspace(request, workspace)
    form, is_reset = TemplatesForm(found.pk, posted(request)), "reset" in request.POST
    if request.method == "POST":
        request.actor.require(EDITORS, found.pk, to="change the templates")
    if form.is_valid():
        try:
            with form.unless_changed():
                for kind, text in form.cleaned_data.items():
                    set_template(request.actor, found.pk, kind, default_template(kind) if is_reset else text)
        except Invalid as refusal:
            show_refusal(form, refusal)
        else:
            messages.success(request, "Saved. Documents that exist stay as they are.")
            return done(redirect("document-templates", workspace))
    may_edit = request.actor.holds(EDITORS, found.pk)
    return render_tab(request, found, "templates.html", tab="templates", form=form, may_edit=may_edit)

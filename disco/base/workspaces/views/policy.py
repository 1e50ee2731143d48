from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from disco.base.accounts.http import Request, get_workspace
from disco.base.signoff.kinds import signoff_kinds
from disco.base.signoff.policy import policies_of, set_policy
from disco.base.ui.forms import posted
from disco.base.workspaces.forms import SeatsForm
from disco.base.workspaces.members import require_admin
from disco.base.workspaces.staffing import shortage
from disco.base.workspaces.views.tabs import render_tab


@require_http_methods(["GET", "POST"])
def policy(request: Request, workspace: str) -> HttpResponse:
    found = get_workspace(request, workspace)
    policies = policies_of(found.pk)
    forms = {
        kind.name: SeatsForm(posted(request), prefix=kind.name, initial=vars(policies[kind.name]))
        for kind in signoff_kinds
    }
    if request.method == "POST":
        require_admin(request.actor, found.pk, to="change the sign-off policy")
        if all(form.is_valid() for form in forms.values()):
            with transaction.atomic():
                for name, form in forms.items():
                    set_policy(request.actor, found.pk, name, **form.cleaned_data)
            messages.success(request, "The policy is saved. It applies to requests made from now on.")
            return redirect("policy", workspace)
    team = list(found.memberships.values_list("roles", flat=True))
    rows = [
        (kind, policies[kind.name], forms[kind.name], shortage(policies[kind.name], team))
        for kind in signoff_kinds
    ]
    is_refused = request.method == "POST"
    return render_tab(request, found, "policy.html", tab="policy", rows=rows, is_refused=is_refused)

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from disco.base.accounts.http import Request, get_workspace
from disco.base.accounts.roles import SIGNERS
from disco.base.signoff.kinds import signoff_kinds
from disco.base.signoff.logins import login_needed, meets, set_login_needed
from disco.base.signoff.policy import policies_of, set_policy
from disco.base.ui.forms import posted
from disco.base.workspaces.forms import SeatsForm, SignersLoginForm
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
    needed = login_needed(found.pk)
    login = SignersLoginForm(needed, posted(request))
    if request.method == "POST":
        require_admin(request.actor, found.pk, to="change the sign-off policy")
        if all(form.is_valid() for form in (*forms.values(), login)):
            with transaction.atomic():
                for name, form in forms.items():
                    set_policy(request.actor, found.pk, name, **form.cleaned_data)
                set_login_needed(request.actor, found.pk, login.cleaned_data["login"])
            messages.success(request, "The policy is saved. Its seats apply to requests made from now on.")
            return redirect("policy", workspace)
    team = list(found.memberships.values_list("roles", flat=True))
    rows = [
        (kind, policies[kind.name], forms[kind.name], shortage(policies[kind.name], team))
        for kind in signoff_kinds
    ]
    signers = found.memberships.filter(roles__overlap=sorted(SIGNERS)).select_related("user")
    context = {
        "rows": rows,
        "lacks_a_seat": any(form.errors for form in forms.values()),
        "is_refused": request.method == "POST",
        "login": login,
        "needed": needed,
        "barred": sorted(held.user.name for held in signers if not meets(held.user, needed)),
    }
    return render_tab(request, found, "policy.html", tab="policy", **context)

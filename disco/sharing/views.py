"""A feature's Sharing page, and the workspace's overview of private features and share links."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from disco.accounts.http import Request, get_workspace
from disco.accounts.roles import ADMINS, PRODUCT
from disco.common.errors import Invalid
from disco.common.forms import posted, refusals_on, show_refusal
from disco.common.idempotency import done, idempotent
from disco.exporters.documents.edition import has_signatures
from disco.hooks import signoff_kinds
from disco.items.models import Space
from disco.items.spaces import context_of
from disco.sharing import access, links
from disco.sharing.forms import AccessForm, LinkForm, RoadmapLinkForm
from disco.signoff.policy import policies_of
from disco.workspaces.members import shortage
from disco.workspaces.views.settings import render_tab
from discovery.pages import FeaturePage, open_feature


@require_http_methods(["GET", "POST"])
@idempotent
def sharing(request: Request, workspace: str, feature: str) -> HttpResponse:
    page = open_feature(request, workspace, feature)
    if request.method == "GET":
        return _show(page)
    request.actor.require(PRODUCT, page.space.workspace_id, to="change who can open a feature")
    form = AccessForm(page.space, request.user.pk, request.POST)
    if form.is_valid():
        try:
            with form.unless_changed():
                access.set_access(request.actor, page.space, **form.cleaned_data)
        except Invalid as refusal:
            show_refusal(form, refusal)
        else:
            return done(_after_saving(request, page.space))
    return _show(page, access_form=form, live=None)


def _after_saving(request: Request, space: Space) -> HttpResponse:
    if Space.objects.visible_to(request.actor).filter(pk=space.pk).exists():
        messages.success(request, "Access is saved.")
        return redirect(space.page_url("sharing"))
    messages.success(request, f"You no longer have access to {space.name}.")
    return redirect(space.workspace)


@never_cache
@require_POST
@idempotent
def make_link(request: Request, workspace: str, feature: str) -> HttpResponse:
    page, form = open_feature(request, workspace, feature), LinkForm(request.POST)
    request.actor.require(PRODUCT, page.space.workspace_id, to="make a share link")
    if form.is_valid():
        with refusals_on(form):
            made, address = links.make_link(request.actor, page.space, **form.cleaned_data)
            # Shown here and not after a redirect, which would have to store the address.
            context = {"made": made, "link": address, "live": None}
            return done(page.render("sharing/made.html", context, panel="sharing"))
    return _show(page, link_form=form, live=None)


@never_cache
@require_http_methods(["GET", "POST"])
@idempotent
def share_roadmap(request: Request, workspace: str) -> HttpResponse:
    found, form = get_workspace(request, workspace), RoadmapLinkForm(posted(request))
    context: dict[str, object] = {"workspace": found, "form": form}
    if form.is_bound:
        request.actor.require(PRODUCT, found.pk, to="make a share link")
    if form.is_valid():
        with refusals_on(form):
            made, address = links.make_link(
                request.actor, context_of(found.pk), "roadmap", **form.cleaned_data
            )
            return done(render(request, "sharing/roadmap.html", {**context, "made": made, "link": address}))
    return render(request, "sharing/roadmap.html", context)


@require_POST
def revoke_link(request: Request, workspace: str, link_id: int) -> HttpResponse:
    found = get_workspace(request, workspace)
    link = get_object_or_404(links.visible_links(request.actor, found.pk), pk=link_id)
    links.revoke_link(request.actor, link)
    messages.success(request, "The link no longer works.")
    is_member = link.space.members().filter(user=request.user).exists()
    if "in_settings" in request.POST or link.space.is_context or not is_member:
        return redirect("sharing-settings", workspace)
    return redirect(link.space.page_url("sharing"))


@require_GET
def overview(request: Request, workspace: str) -> HttpResponse:
    found, actor = get_workspace(request, workspace), request.actor
    visible = list(found.spaces.visible_to(actor).features().order_by("name"))
    shown = links.visible_links(actor, found.pk).unexpired()
    context: dict[str, object] = {
        "private": [space for space in visible if space.is_private],
        "links": [(link, link.space in visible, links.may_revoke(actor, link)) for link in shown],
    }
    if actor.holds(ADMINS, found.pk):
        context |= {
            "unseen": found.spaces.features().count() - len(visible),
            "stranded": [(space, space in visible) for space in access.stranded(found)],
        }
    return render_tab(request, found, "sharing.html", tab="sharing", **context)


def _show(page: FeaturePage, **overrides: object) -> HttpResponse:
    space, actor = page.space, page.request.actor
    members = list(space.members().select_related("user").order_by("user__name", "pk"))
    shown = space.share_links.select_related("maker__user")
    context = {
        "members": members,
        "access_form": AccessForm(space, page.request.user.pk),
        "unsignable": _unsignable(page, [member.roles for member in members]) if space.is_private else [],
        "links": [(link, links.may_revoke(actor, link)) for link in shown],
        "link_form": LinkForm(),
        "has_signatures": has_signatures(page.signoffs),
    }
    return page.render("sharing/feature.html", context | overrides, panel="sharing")


def _unsignable(page: FeaturePage, team: list[list[str]]) -> list[tuple[str, str]]:
    policies = policies_of(page.space.workspace_id)
    # A spec's sign-offs stay listed, as the next spec will need them.
    passed = {gate.kind.name for gate in page.signoffs.ladder if gate.stands}
    return [
        (kind.label, str(policies[kind.name]))
        for kind in signoff_kinds
        if kind.name not in passed and shortage(policies[kind.name], team)
    ]

"""The timeline, and the drawers and buttons that move a date or a requirement."""

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from disco.accounts.http import Request
from disco.common.forms import cleaned, posted, refusals_on
from disco.common.htmx import changed
from disco.common.idempotency import once
from disco.common.text import counted
from disco.hooks import item_kinds
from disco.items import permissions
from disco.items.changes import Create
from disco.items.display.rows import Reader
from disco.items.models import Item
from disco.items.services import apply_changes
from disco.items.views.shortcuts import edited, get_item, get_kind, get_space
from discovery.dates import date_of
from discovery.pages import open_feature
from specs.timeline import services
from specs.timeline.display import Timeline, going_along
from specs.timeline.forms import MilestoneForm, MoveForm, PostponeForm, ReasonForm


@require_GET
def timeline(request: Request, workspace: str, feature: str) -> HttpResponse:
    page = open_feature(request, workspace, feature)
    context = {
        "timeline": Timeline(page.reader, page.signoffs),
        "may_add": page.reader.may_edit(item_kinds["milestone"]),
    }
    return page.render("specs/timeline/page.html", context, panel="timeline")


def _editable(request: Request, item_id: int, kind: str) -> Item:
    item = get_item(request, item_id)
    if item.kind != kind:
        raise Http404
    permissions.check_editor(request.actor, item.space, item_kinds[kind])
    return item


@require_http_methods(["GET", "POST"])
def add_milestone(request: Request, space_id: int) -> HttpResponse:
    space = get_space(request, space_id)
    permissions.check_add(request.actor, space, get_kind("milestone", space), None)
    form = MilestoneForm(posted(request), initial=request.GET.dict(), auto_id="milestone-%s")
    if form.is_valid():
        with refusals_on(form):
            create = Create(space, "milestone", form.cleaned_data)
            once(request, lambda: apply_changes(request.actor, [create]).ids[create])
            return changed("Added to the timeline.")
    return render(request, "specs/timeline/add.html", {"form": form})


@require_http_methods(["GET", "POST"])
def move_date(request: Request, item_id: int) -> HttpResponse:
    item = _editable(request, item_id, "milestone")
    graph = Reader(request.actor, item.space).graph
    milestone = services.in_graph(graph, item)
    form = MoveForm(posted(request), initial={"date": milestone.get("date")}, auto_id="move-%s")
    if form.is_valid():
        with refusals_on(form):
            given = dict(form.cleaned_data)
            moved = services.move_date(request.actor, item, given.pop("date"), **given)
            return changed(f"Moved {counted(len(moved), 'date')}." if given["was"] else "The date is set.")
    later = [(node, date_of(node)) for node in services.dates_after(graph, milestone)]
    context = {"form": form, "milestone": milestone, "day": date_of(milestone), "later": later}
    return render(request, "specs/timeline/move.html", context)


@require_POST
def explain_move(request: Request, item_id: int) -> HttpResponse:
    item = _editable(request, item_id, "milestone")
    services.explain_move(request.actor, item, **cleaned(ReasonForm(request.POST)))
    return changed("The reason is on the timeline.")


@require_http_methods(["GET", "POST"])
def postpone(request: Request, item_id: int) -> HttpResponse:
    item = _editable(request, item_id, "requirement")
    graph = Reader(request.actor, item.space).graph
    node, names = services.in_graph(graph, item), services.later_names(graph)
    form = PostponeForm(posted(request), names, node.get("release") if node.get("is_later") else "")
    if form.is_valid():
        with refusals_on(form):
            written = services.postpone(request.actor, item, form.chosen).written
            return edited(request, f"{node.key} is left for {form.chosen or 'later'}.", written)
    context = {"form": form, "node": node, "names": names, "along": going_along(graph, node)}
    return render(request, "specs/timeline/postpone.html", context)


@require_POST
def bring_in(request: Request, item_id: int) -> HttpResponse:
    item = _editable(request, item_id, "requirement")
    return edited(request, f"{item.ref} is in this release.", services.bring_in(request.actor, item).written)


@require_POST
def reach(request: Request, item_id: int, is_reached: bool = True, on_its_day: bool = False) -> HttpResponse:
    services.mark_reached(
        request.actor, _editable(request, item_id, "milestone"), is_reached=is_reached, on_its_day=on_its_day
    )
    return changed("Marked as reached." if is_reached else "It is still to come.")

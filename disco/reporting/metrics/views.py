"""A feature's metrics, and the drawers that record a reading or judge a bet."""

from typing import Any

from django.forms import Form
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from audit.kinds import LESSON
from disco.accounts.http import Request
from disco.common.forms import cleaned, posted, refusals_on
from disco.common.htmx import changed
from disco.items import permissions
from disco.items.files import check_size
from disco.items.loading import for_reader
from disco.items.models import Item, Space
from disco.items.views.shortcuts import get_item
from disco.reporting.metrics import forms, services
from disco.reporting.metrics.files import read_readings
from disco.reporting.metrics.measures import Measure, in_force, measures_of
from disco.signoff.loading import load_signoffs
from disco.signoff.status import Signoffs
from discovery.dates import has_shipped
from discovery.pages import open_feature

drawer = require_http_methods(["GET", "POST"])


def _measures(request: Request, space: Space, signoffs: Signoffs) -> list[Measure]:
    graph = for_reader(in_force(space, signoffs), request.actor, space)
    return measures_of(space, graph, reads_classified=request.actor.reads_classified(space.workspace_id))


@require_GET
def metrics(request: Request, workspace: str, feature: str) -> HttpResponse:
    page = open_feature(request, workspace, feature)
    measures = _measures(request, page.space, page.signoffs)
    context = {
        "measures": measures,
        "has_shipped": has_shipped(page.signoffs.graph),
        "may_record": services.may_record(request.actor, page.space),
        "may_judge": services.may_judge(request.actor, page.space, page.signoffs.graph),
        "may_teach": permissions.may_edit(request.actor, page.space, LESSON),
    }
    return page.render("reporting/metrics/page.html", context, panel="metrics")


def _metric(request: Request, item_id: int) -> Item:
    metric = get_item(request, item_id)
    if metric.kind != "metric" or metric.archived:
        raise Http404
    return metric


def _measure(request: Request, metric: Item) -> Measure:
    measures = _measures(request, metric.space, load_signoffs(metric.space))
    return next(each for each in measures if each.node.id == metric.pk)


def _drawer(request: Request, name: str, form: Form, measure: Measure, **context: Any) -> HttpResponse:
    return render(request, f"reporting/metrics/{name}.html", {"form": form, "measure": measure, **context})


@drawer
def record(request: Request, item_id: int) -> HttpResponse:
    metric = _metric(request, item_id)
    services.check_recorder(request.actor, metric.space)
    form = forms.ReadingForm(posted(request), initial={"day": timezone.localdate()}, auto_id="reading-%s")
    if form.is_valid():
        with refusals_on(form):
            reading = services.NewReading(**form.cleaned_data)
            return changed(services.record_readings(request.actor, metric, [reading]).summary)
    return _drawer(request, "record", form, _measure(request, metric))


@drawer
def upload(request: Request, item_id: int) -> HttpResponse:
    metric = _metric(request, item_id)
    services.check_recorder(request.actor, metric.space)
    form = forms.FileForm(posted(request), request.FILES or None, auto_id="readings-%s")
    if form.is_valid():
        with refusals_on(form):
            file = form.cleaned_data["file"]
            check_size(file.name, file.size)
            readings = read_readings(file.name, file.read(), metric, unit=form.cleaned_data["unit"])
            return changed(services.record_readings(request.actor, metric, readings).summary)
    return _drawer(request, "upload", form, _measure(request, metric))


@require_POST
def remove(request: Request, item_id: int) -> HttpResponse:
    services.remove_reading(request.actor, _metric(request, item_id), **cleaned(forms.DayForm(request.POST)))
    return changed("The reading is removed.")


@drawer
def set_date(request: Request, item_id: int) -> HttpResponse:
    metric = _metric(request, item_id)
    services.check_judge(request.actor, metric.space)
    measure = _measure(request, metric)
    form = forms.DateForm(posted(request), initial={"due": measure.due}, auto_id="bet-%s")
    if form.is_valid():
        with refusals_on(form):
            services.set_date(request.actor, metric, **form.cleaned_data)
            return changed("The date is saved.")
    return _drawer(request, "date", form, measure)


@drawer
def answer(request: Request, item_id: int) -> HttpResponse:
    metric = _metric(request, item_id)
    services.check_judge(request.actor, metric.space)
    measure = _measure(request, metric)
    initial = {"answer": measure.bet and measure.bet.answer, "reason": measure.reason}
    form = forms.AnswerForm(posted(request), initial=initial, auto_id="bet-%s")
    if form.is_valid():
        with refusals_on(form):
            services.answer_bet(request.actor, metric, **form.cleaned_data)
            return changed("Your answer is on the Overview.")
    return _drawer(request, "answer", form, measure)


@drawer
def lesson(request: Request, item_id: int) -> HttpResponse:
    metric = _metric(request, item_id)
    permissions.check_add(request.actor, metric.space, LESSON, None)
    measure, may_go_to_all = _measure(request, metric), services.may_go_to_all(metric)
    initial = {"text": measure.lesson, "for_all": may_go_to_all}
    form = forms.LessonForm(posted(request), initial=initial, auto_id="lesson-%s")
    if form.is_valid():
        with refusals_on(form):
            kept = services.keep_lesson(request.actor, metric, **form.cleaned_data)
            return changed(f"Kept as {kept.ref}, which awaits approval.")
    return _drawer(request, "lesson", form, measure, may_go_to_all=may_go_to_all)

"""Readings, the question whether it worked, and its lesson."""

from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from audit.lessons import approve, lessons_in_force
from disco.common.errors import Invalid, NotAllowed, Refused
from disco.items.models import Item, Revision
from disco.notifications.models import Kind, Notice
from disco.reporting.metrics import services
from disco.reporting.metrics.asking import ask_owners
from disco.reporting.metrics.models import Bet, Reading
from disco.reporting.metrics.services import NewReading
from disco.reporting.screen import Screen
from disco.reporting.status import load_status
from disco.sharing.access import set_access
from disco.signoff.changes import pending_change
from specs.timeline.services import mark_reached
from tests.api.client import Api
from tests.team import through

pytestmark = pytest.mark.django_db
READINGS = "/features/class-waitlist/metrics/{}/readings"


def ago(days):
    return timezone.localdate() - timedelta(days)


@pytest.fixture
def metric(feature):
    values = {"title": "Empty seats", "baseline": "14%", "target": "Under 5%", "timeframe": "Week 2"}
    return Item.objects.get(pk=feature.add("metric", **values).id)


def ship(feature, days_ago):
    launch = feature.add("milestone", title="Launch", release="this", date=ago(days_ago))
    mark_reached(feature.team.product, Item.objects.get(pk=launch.id), is_reached=True, on_its_day=True)


def record(team, metric, value, days_ago=0):
    return services.record_readings(team.qa, metric, [NewReading(ago(days_ago), value)])


def shown(feature, metric):
    return next(each for each in Screen(load_status(feature.space)).measures if each.node.id == metric.pk)


def dashboard(team, feature):
    address = reverse("document", args=[team.workspace.slug, feature.space.slug, "dashboard.html"])
    return team.client(team.product).get(address).text


def questions():
    return Notice.objects.filter(kind=Kind.BET)


def test_a_reading_renews_the_dashboard_and_leaves_what_is_signed(team, feature, metric):
    feature.sign_through("G2")
    assert "4.25%" not in dashboard(team, feature)
    revisions = Revision.objects.count()
    feature.space.refresh_from_db()
    version = feature.space.version

    assert record(team, metric, "4.25%") == (1, 0, 0)
    assert record(team, metric, "4.25%") == (0, 0, 1)
    feature.space.refresh_from_db()
    assert (feature.space.version, Revision.objects.count()) == (version + 1, revisions)
    assert not pending_change(feature.signoffs)
    assert all(words in dashboard(team, feature) for words in ("4.25%", "target met"))

    assert record(team, metric, "8%") == (0, 1, 0)
    feature.edit(feature[metric.ref], target="Under 10%")
    assert (shown(feature, metric).aim, shown(feature, metric).is_met) == ("Under 5%", False)
    services.remove_reading(team.qa, metric, ago(0))
    assert shown(feature, metric).latest is None


@pytest.mark.parametrize(
    ("baseline", "target", "stored", "expected"),
    [
        ("14%", "Under 5%", "10.9%", "is in %"),
        ("14 min", "4 min", "10.9 min", "is in min"),
        ("$14 / month", "At most $5 per month", "$10.9 / month", r"is in \$ / month"),
        ("14", "Under 5", "10.9", "is a plain number"),
    ],
)
def test_a_bare_number_takes_the_unit_and_another_is_refused(
    team, feature, metric, baseline, target, stored, expected
):
    feature.edit(feature[metric.ref], baseline=baseline, target=target)
    record(team, metric, "10.9")
    with pytest.raises(Invalid, match=f"“9 s” is in another unit. This metric {expected}"):
        record(team, metric, "9 s")
    assert Reading.objects.get().value == stored


def test_no_unit_is_guessed_where_baseline_and_target_differ(team, feature, metric):
    feature.edit(feature[metric.ref], baseline="14 seats")
    record(team, metric, "10.9")
    assert Reading.objects.get().value == "10.9"


def test_the_table_keeps_a_figure_whole_and_dates_the_reading(team, feature, metric):
    feature.edit(feature[metric.ref], baseline="14 min", target="Under 4 min")
    record(team, metric, "9")
    page = dashboard(team, feature)
    assert all(words in page for words in ("<td>14\xa0min</td>", "<td>Under 4\xa0min</td>", ">measured "))


def test_one_bad_reading_refuses_all(team, metric):
    good = NewReading(ago(3), "9%", "row 2")
    for day, value in ((ago(-2), "1%"), (ago(3), "8%"), (ago(1), " "), (ago(1), "9" * 61), (ago(1), "\0")):
        with pytest.raises(Invalid, match="row 3: "):
            services.record_readings(team.qa, metric, [good, NewReading(day, value, "row 3")])
    with pytest.raises(NotAllowed):
        services.record_readings(team.viewer, metric, [good])
    assert not Reading.objects.exists()


def test_the_owner_is_asked_once_on_the_date_and_anew_if_it_moves(
    team, feature, metric, django_assert_num_queries
):
    def is_on_home(actor):
        return "Did it work?" in team.client(actor).get(team.workspace.get_absolute_url()).text

    ship(feature, 13)
    with django_assert_num_queries(1):
        ask_owners()
    assert not is_on_home(team.product)
    with time_machine.travel(timezone.now() + timedelta(1)):
        ask_owners()
        with django_assert_num_queries(1):
            ask_owners()
        assert [each.recipient for each in questions()] == [team.product.user]
        assert (is_on_home(team.product), is_on_home(team.engineer)) == (True, False)
        opened = team.client(team.product).get(questions().get().get_absolute_url())
        assert opened.url.endswith(f"/metrics/#item-{metric.pk}")
        assert "say whether it worked" in dashboard(team, feature)
        services.set_date(team.product, metric, ago(-7))
        ask_owners()
        assert (is_on_home(team.product), questions().unread().count()) == (False, 0)
    with time_machine.travel(timezone.now() + timedelta(8)):
        ask_owners()
        assert questions().unread().count() == 1
        record(team, metric, "9%")
        services.answer_bet(team.product, metric, Bet.Answer.LOST, "Nobody read the texts.")
        assert (is_on_home(team.product), questions().unread().count()) == (False, 0)
        page = dashboard(team, feature)
    assert all(words in page for words in ("It did not work", "Nobody read the texts.", "target missed"))
    assert "say whether it worked" not in page


def test_nobody_is_asked_about_what_has_not_shipped_or_is_only_kept_for_reference(team, feature, metric):
    services.set_date(team.product, metric, ago(5))
    old = team.start("Old work")
    old.add("metric", title="Visits", timeframe="2020-01-01")
    old.edit(old.graph.first("feature"), is_reference=True)
    ask_owners()
    assert not questions()
    with pytest.raises(Refused, match="has not shipped"):
        services.answer_bet(team.product, metric, Bet.Answer.PAID, "Surely.")


def test_only_a_person_judges_and_the_answer_becomes_one_lesson(team, feature, metric):
    ship(feature, 20)
    for actor in (team.qa, through("token", team.product)):
        with pytest.raises(NotAllowed):
            services.answer_bet(actor, metric, Bet.Answer.PAID, "It did.")
    with pytest.raises(Refused, match="Say first"):
        services.keep_lesson(team.product, metric, "Too soon.", for_all=True)
    record(team, metric, "4%")
    services.answer_bet(team.product, metric, Bet.Answer.PAID, "Texts get read.")
    draft = shown(feature, metric).lesson
    assert all(words in draft for words in ("it worked", "14%", "Under 5%", ": 4%", "Texts get read."))

    lesson = services.keep_lesson(team.product, metric, draft, for_all=True)
    assert services.keep_lesson(team.product, metric, draft, for_all=True) == lesson
    other = team.start("Gift cards")
    assert lessons_in_force(other.graph) == []
    approve(team.engineer, lesson, seen=lesson.revision)
    assert [node.text for node in lessons_in_force(other.graph)] == [draft]
    feature.edit(feature[metric.ref], classification="sensitive")
    assert Item.objects.get(pk=lesson.pk).classification == "sensitive"


def test_a_private_features_lesson_stays_in_it(team, feature, metric):
    ship(feature, 20)
    services.answer_bet(team.product, metric, Bet.Answer.PAID, "Texts get read.")
    set_access(team.product, feature.space, is_private=True, named=[team.product.user_id])
    with pytest.raises(Invalid, match="stays in its feature"):
        services.keep_lesson(team.product, metric, "Use texts.", for_all=True)
    assert services.keep_lesson(team.product, metric, "Use texts.", for_all=False).ref == "LES-1"


def test_readings_and_answers_are_withheld_with_their_metric(team, feature, metric):
    ship(feature, 20)
    record(team, metric, "4.25%")
    services.answer_bet(team.product, metric, Bet.Answer.PAID, "Harbour Yoga renewed for three years.")
    page, api = feature.space.page_url("metrics"), Api.of(team, team.founder)

    def seen_outside():
        listed = api.get("/features/class-waitlist/metrics").text
        return team.client(team.viewer).get(page).text + dashboard(team, feature) + listed

    assert seen_outside().count("Harbour Yoga") == 3
    feature.add("risk", text="Unless Harbour Yoga renewed for three years", classification="sensitive")
    assert ("Harbour Yoga" in seen_outside(), "4.25%" in seen_outside()) == (False, True)
    feature.edit(feature[metric.ref], classification="sensitive")
    assert not any(words in seen_outside() for words in ("4.25%", "It worked", "target met"))
    assert all(words in team.client(team.sponsor).get(page).text for words in ("4.25%", "Harbour Yoga"))
    assert api.get(READINGS.format(metric.ref)).status_code == 403
    assert api.post(READINGS.format(metric.ref), readings=[{"date": ago(0), "value": 1}]).status_code == 403


def test_a_token_records_readings_and_can_repeat_itself(team, metric):
    api, path = Api.of(team, team.qa, "upload"), READINGS.format(metric.ref)
    readings = [{"date": ago(2), "value": 1.234}, {"date": ago(1), "value": "4%"}]
    first, again = (api.post(path, readings=readings).json() for _ in range(2))
    assert (first["added"], first["metric"]["target_met"], again["added"], again["unchanged"]) == (
        2,
        True,
        0,
        2,
    )

    def upload(text):
        return api.post(f"{path}/csv", file=SimpleUploadedFile("seats.csv", text.encode()), unit="%").json()

    assert upload(f"date,value\n{ago(1)},6\nsoon,3")["message"].startswith("seats.csv: row 3")
    assert upload(f"date,value\n{ago(1)},6")["replaced"] == 1
    entries = api.get(path).json()["entries"]
    assert [each["value"] for each in entries] == ["6%", "1.2340%"]
    assert "Tool" in entries[0]["by"]
    assert api.post(path, readings=[{"date": ago(1), "value": True}]).status_code == 400
    assert api.post(READINGS.format("INT-1"), readings=readings).status_code == 404

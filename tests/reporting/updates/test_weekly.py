from datetime import datetime, timedelta

import pytest
import time_machine
from django.urls import reverse

from disco.accounts.models import User
from disco.jobs.models import Job
from disco.jobs.runner import run_job, sweep
from disco.reporting.updates.models import Follow, Update
from disco.reporting.updates.services import next_monday
from disco.reporting.updates.weekly import send_weekly_updates
from tests.mail import text_of
from tests.notifications.helpers import headlines, inbox, make_private, work
from tests.reporting.updates.helpers import follow, page


def monday(*, weeks_late=0):
    """Just after the next weekly update is due."""
    due = Follow.objects.exclude(weekly_due_at=None).earliest("weekly_due_at").weekly_due_at
    return time_machine.travel(due + timedelta(weeks=weeks_late, seconds=5))


def sweeps():
    for _ in range(3):
        work()


def test_it_comes_once_a_week_to_those_who_asked_though_nobody_posted(team, feature, mail, webhook, receiver):
    feature.sign_through("G0").add("scope", text="Offers by text.", side="in")
    for actor in (team.viewer, team.qa):
        follow(feature, actor, "weekly")
    sweeps()
    assert inbox(team.viewer) == []
    with monday():
        sweeps()
        send_weekly_updates(feature.space)
    with monday():
        sweeps()
    first, second = map(text_of, mail.to(team.viewer.user.email))
    assert first.startswith("Your weekly update: Too early to say")
    assert ("Offers by text" in first, "Offers by text" in second, "No change" in second) == (
        True,
        False,
        True,
    )
    assert (headlines(team.sponsor, "weekly"), Update.objects.count()) == ([], 2)
    assert not any("weekly" in text for text in receiver.texts)
    assert page(feature).context["posted"] == []
    assert team.client(team.viewer).get(inbox(team.viewer)[0].path).context["problem"] == ""


def test_after_weeks_without_a_worker_one_update_covers_them_all(team, feature):
    follow(feature, team.viewer, "weekly")
    # The rules use this word too, and give nothing away by it.
    feature.add("persona", title="Forecast", classification="sensitive")
    feature.add("scope", text="Offers by text.", side="in")
    with monday(weeks_late=3):
        sweeps()
    [notice] = inbox(team.viewer)
    assert "Added to the scope: Offers by text." in notice.lines


def test_a_parked_feature_says_so_once_and_then_only_what_is_news(team, feature):
    follow(feature, team.viewer, "weekly")
    team.client(team.product).post(reverse("intent-park", args=[feature.root.id]), {"parked": "yes"})
    for _ in range(2):
        with monday():
            sweeps()
            feature.add("persona", title="The Regular")
    assert headlines(team.viewer) == ["Your weekly update: Parked"]
    with monday():
        feature.add("decision", title="Wait for the new app", status="accepted")
        sweeps()
    assert "Decided: Wait for the new app." in inbox(team.viewer)[1].lines


def test_none_goes_to_someone_who_lost_access_or_asked_for_no_more(team, feature):
    for actor in (team.viewer, team.qa, team.engineer):
        follow(feature, actor, "weekly")
    follow(feature, team.qa, "posted")
    make_private(feature.space, team.product, team.qa)
    User.objects.filter(pk=team.engineer.user_id).update(is_active=False)
    with monday():
        sweeps()
    assert not Update.objects.exists()
    assert Job.objects.filter(kind="notices-weekly").count() == 1


def test_a_failure_is_tried_again_in_an_hour_and_not_at_each_sweep(team, feature, monkeypatch):
    follow(feature, team.viewer, "weekly")
    with monday(), monkeypatch.context() as broken:
        broken.setattr("disco.reporting.updates.weekly.load_status", None)
        sweep()
        run_job(Job.objects.get(kind="notices-weekly").pk)
        sweep()
        assert Job.objects.get(kind="notices-weekly").status == "failed"
    with monday():
        sweeps()
    assert len(inbox(team.viewer)) == 1


@pytest.mark.parametrize(
    ("zone", "now", "due"),
    [
        ("", "2027-03-01T07:59Z", "2027-03-01T08:00Z"),
        ("", "2027-03-01T08:00Z", "2027-03-08T08:00Z"),
        ("Asia/Tokyo", "2027-03-03T12:00Z", "2027-03-07T23:00Z"),
        # The clocks go forward that Sunday.
        ("Europe/Berlin", "2027-03-24T12:00Z", "2027-03-29T06:00Z"),
    ],
)
def test_it_is_due_at_the_person_s_next_monday_morning(zone, now, due):
    assert next_monday(User(time_zone=zone), datetime.fromisoformat(now)) == datetime.fromisoformat(due)

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from disco.common.errors import Invalid
from disco.items.models import Item
from disco.reporting.metrics.models import Bet
from disco.reporting.metrics.services import NewReading, record_readings
from disco.reporting.words import day_words
from specs.evidence.services import record_observation
from specs.timeline.services import move_date
from tests.api.client import Api
from tests.exporters.reading import Page
from tests.reporting.updates.helpers import later, lines, page, post
from tests.specs.evidence.making import case, upload

NO_CHANGE = "No change to its scope, dates or decisions."


def test_a_fresh_idea_says_what_is_unknown_and_who_is_needed(feature):
    assert lines(feature) == [
        "Too early to say: Building has not been planned yet.",
        "Ship date: No date yet. No forecast yet, as it has no tasks.",
        NO_CHANGE,
        "Needed: Product Person to finish the vision.",
    ]


def test_it_tells_of_scope_dates_and_decisions_without_a_key(team, feature):
    today = timezone.localdate()
    was, now = today + timedelta(30), today + timedelta(44)
    launch = feature.add("milestone", title="Launch", date=was.isoformat(), release="this")
    texts = feature.add("scope", text="Offers by text.", side="in")
    post(feature)
    feature.archive(texts)
    persona = feature.add("persona", title="The Regular")
    feature.add("scope", text=f"A place in line for {persona.key}.", side="in")
    feature.add("decision", title="No offers at night", status="accepted")
    move_date(team.product, Item.objects.get(pk=launch.id), now, was=was, reason="The gateway is late.")
    assert lines(feature)[2:6] == [
        f"Dates: Launch moved 2 weeks later, to {day_words(now, today)}: The gateway is late.",
        "Dropped: Offers by text.",
        "Added to the scope: A place in line for “The Regular”.",
        "Decided: No offers at night.",
    ]


def test_what_does_not_fit_is_counted_and_no_topic_crowds_out_another(team, feature):
    today = timezone.localdate()
    days = [today + timedelta(10 + number) for number in range(6)]
    milestones = [feature.add("milestone", title=f"Pilot {day.day}", date=day.isoformat()) for day in days]
    cut = feature.add("scope", text="Offers by text.", side="in")
    post(feature)
    feature.archive(cut)
    for number, (node, day) in enumerate(zip(milestones, days, strict=True), 1):
        item = Item.objects.get(pk=node.id)
        move_date(team.product, item, day + timedelta(number), was=day, reason=f"Reason {number}.")
        feature.add("scope", text=f"Part {number}.", side="in")
        feature.add("decision", title=f"Choice {number}", status="accepted")
    found = lines(feature)
    assert [line.partition(":")[0] for line in found[2:]] == [
        *["Dates"] * 4,
        *("Dropped", "Added to the scope", "Decided", "Needed", "Not listed"),
    ]
    assert "Added to the scope: Part 6; Part 5; Part 4; and 3 more." in found
    assert found[-1] == "Not listed: 2 moved dates."


def test_progress_counts_what_was_finished_since_then(team, feature, spec):
    assert (
        "Progress: Nothing newly finished. In all, 0 of 1 task done and 0 of 1 requirement built."
        in lines(feature)
    )
    post(feature)
    feature.edit(feature["SPEC-001/T-001"], by=team.engineer, state="done")
    upload(feature, spec, case("test_ac_1"), case("test_ac_2"))
    assert any(line.startswith("Progress: 1 task closed. In all, 1 of 1") for line in lines(feature))
    post(feature)
    [row] = feature.graph.of("test_row", test_type="inspection")
    record_observation(team.qa, feature.space, spec.id, row.id, passed=True, text="Seen.")
    assert "Progress: 1 requirement built. In all, 1 of 1 task done and 1 of 1 requirement built." in lines(
        feature
    )
    post(feature)
    assert any(line.startswith("Progress: Nothing newly finished.") for line in lines(feature))


def test_it_starts_at_any_sign_off_by_its_name_gate_or_spec(team, feature, spec):
    feature.add("decision", title="No offers at night", status="accepted", is_detail=True)
    assert lines(feature, "vision") == lines(feature, "g0")
    assert any(line.startswith("Chosen: Offer by text") for line in lines(feature, "Vision"))
    assert not any(line.startswith("Chosen") for line in lines(feature, "G2"))
    assert "Added: It must keep a line." in lines(feature, "brief")
    assert "Added: It must keep a line." not in lines(feature, "spec-001")
    assert "Decided: No offers at night." in lines(feature, "SPEC-001")
    offered = dict(page(feature).context["starts"])
    assert len(offered) == 8
    assert any(words.startswith("Since the spec “") for words in offered.values())
    assert all(page(feature, since=value).context["problem"] == "" for value in offered.keys() - {"date"})


def test_a_date_counts_from_its_morning_however_it_is_spelled(feature):
    today = timezone.localdate()
    feature.add("scope", text="Offers by text.", side="in")
    with later(days=3):
        assert lines(feature, f"{today:%-d %B %Y}")[2] == "Added to the scope: Offers by text."
        assert lines(feature, str(today + timedelta(1)))[2] == NO_CHANGE


@pytest.mark.parametrize(
    ("since", "cause"),
    [
        ("soon", "neither a clear date nor a sign-off"),
        ("03/04/2026", "neither a clear date"),
        ("2026-02-30", "neither a clear date"),
        ("2099-01-01", "between 1970 and today"),
        ("scope", "“scope” has not passed"),
    ],
)
def test_a_start_that_names_no_moment_is_refused_with_the_cause(feature, since, cause):
    with pytest.raises(Invalid, match=cause):
        lines(feature, since)
    assert cause in page(feature, since=since).text


def test_since_i_last_looked_is_each_person_s_own(team, feature):
    team.client(team.viewer).get(feature.space.get_absolute_url())
    feature.add("scope", text="Offers by text.", side="in")
    team.client(team.sponsor).get(feature.space.get_absolute_url())

    def told(actor):
        return "Offers by text" in page(feature, actor, since="looked").text

    with later(hours=1):
        assert (told(team.viewer), told(team.viewer), told(team.sponsor)) == (True, True, False)
    with later(hours=2):
        assert not told(team.viewer)


def test_the_command_the_page_and_the_api_give_the_same_lines(team, feature, run, tmp_path):
    feature.sign_through("G1.5").add("decision", title="Hold <b>seats</b> for 5*3 minutes", status="accepted")
    wanted = lines(feature, "vision")
    assert page(feature, since="vision").context["draft"].lines == wanted
    api = Api.of(team, team.viewer, "read")
    assert api.get("/features/class-waitlist/update", since="vision").json()["lines"] == wanted
    for name in ("a.md", "a.html"):
        assert run(f"class-waitlist update --since vision --out {name}")[0] == 0
    markdown = (tmp_path / "a.md").read_text()
    assert [line.replace("\\", "") for line in re.findall(r"(?m)^- (.*)", markdown)] == wanted
    assert " ".join(wanted) in Page((tmp_path / "a.html").read_bytes()).text
    assert api.get("/features/class-waitlist/exports/update.md", since="vision").text == markdown
    assert api.get("/features/class-waitlist/update", since="soon").status_code == 400
    assert api.get("/features/class-waitlist/exports/brd.html", since="vision").status_code == 400
    for line in ("update --since soon --out b.md", "brd --since vision --out b.html", "update --out b.pdf"):
        assert run(f"class-waitlist {line}")[0] == 2
    assert not list(tmp_path.glob("b.*"))


def test_it_tells_of_results_once_and_of_the_ship_date_once(team, feature):
    today = timezone.localdate()
    node = feature.add("metric", title="Empty seats", baseline="14%", target="Under 5%", timeframe="Week 2")
    pilot = feature.add("milestone", title="Pilot", date=str(today - timedelta(40)))
    feature.add("milestone", title="Launch", release="this", date=str(today - timedelta(30)), is_reached=True)
    post(feature)
    feature.edit(pilot, is_reached=True)
    metric = Item.objects.get(pk=node.id)
    record_readings(team.qa, metric, [NewReading(today, "4%")])
    Bet.objects.update_or_create(metric=metric, defaults={"answer": "paid", "answered_on": today})
    assert lines(feature)[:5] == [
        f"Shipped: It launched on {day_words(today - timedelta(30), today)}.",
        "It worked: Empty seats.",
        "Reached: Pilot.",
        f"Measured: Empty seats, 4% on {today:%-d %b}, against a target of “Under 5%”: target met.",
        NO_CHANGE,
    ]
    with later(days=2):
        post(feature)
        assert lines(feature)[1] == NO_CHANGE
    feature.edit(node, classification="sensitive")
    assert lines(feature, str(today - timedelta(1)))[1:2] == ["Reached: Pilot."]
    assert not any("4%" in line for line in lines(feature, str(today - timedelta(1))))

"""Two lean features with a plan: one that is on track, and one that has shipped."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils import timezone

from disco.demo.builder import ROOT, SPEC, FeatureBuilder
from disco.demo.clock import days_ago
from disco.demo.document import DemoDocument
from disco.demo.small_features import OPENING, start
from disco.demo.team import Team
from disco.reporting.metrics.models import Bet
from disco.reporting.metrics.services import NewReading, answer_bet, record_readings
from discovery.gates import names as gates
from specs.reviews import names
from specs.timeline.services import mark_reached


class Step(NamedTuple):
    """A task, with the requirement that it builds."""

    text: str
    requirement: int
    # In days ago.
    closed: int | None = None


class Behaviour(NamedTuple):
    """A requirement and its criterion, each by its words in the document, and its test's assertion."""

    requirement: str
    criterion: str
    assertion: str


CHECK_IN = (
    Behaviour("**Listing.**", "Given two classes", 'Kiosk().next_class(["18:00", "19:00"]) == "18:00"'),
    Behaviour("**Tapping.**", "Given a booked", 'Kiosk(booked=["m1"]).tap("m1").present == ["m1"]'),
    Behaviour("**Undoing.**", "Given a check-in", 'Kiosk(booked=["m1"]).tap("m1").undo().present == []'),
    Behaviour("**Walking in.**", "Given no booking", 'Kiosk().search("m2") == "Please see the desk"'),
)
CHECK_IN_PLAN = (
    Step("Add a login for the tablet", 1, 20),
    Step("Find the next class", 1, 17),
    Step("List its members by first name", 1, 15),
    Step("Mark a member as present", 2, 13),
    Step("Show check-ins on the desk’s roster", 2, 10),
    Step("Ignore a second tap", 2, 8),
    Step("Add the Undo button", 3, 6),
    Step("Hide Undo after 10 seconds", 3, 3),
    Step("Add the search by name", 4, 1),
    Step("Point a walk-in to the desk", 4),
    Step("Tell the desk that someone is coming", 4),
)
REMINDERS = (
    Behaviour("**Reminding.**", "Given a class at", 'Reminders(booked=["m1"]).due_at("08:00") == ["m1"]'),
    Behaviour("**Replying.**", "Given a reminder", 'Reminders(booked=["m1"]).reply("m1", "NO").booked == []'),
    Behaviour("**Stopping.**", "Given a member who", 'Reminders().reply("m1", "STOP").stopped == ["m1"]'),
)
REMINDERS_PLAN = (
    Step("Send the morning’s reminders", 1, 101),
    Step("Read replies from the gateway", 2, 92),
    Step("Cancel a booking on NO", 2, 85),
    Step("Remember who replied STOP", 3, 76),
)
# For each week since the launch: the percentage of seats that stayed empty, and the seats given back.
WEEKLY = (
    (16.1, 90),
    (14.8, 150),
    (14.2, 185),
    (13.0, 230),
    (13.3, 240),
    (12.4, 236),
    (11.8, 255),
    (11.5, 249),
    (11.2, 262),
)
TEXT_BILLS = {1: "$1.7k", 5: "$2.5k", 9: "$2.6k"}


def add_check_in(team: Team) -> None:
    """Adds a feature that is on track, with a change that waits for the Sponsor."""
    with days_ago(36):
        feature, document = start(team, "Self check-in", "No queue at the door")
        document.track("metric", "Evening classes that start", links={"serves": [ROOT]})
        _shape(document, "A tablet by the door.", "A code on the member’s")
        document.track("in_scope", "Checking in from", "Sending anyone")
        document.track("out_of_scope", "Buying credits")
        document.track("risk", "Members walk past", owner=team.product.user_id)
        _specify(feature, document, "Kiosk", CHECK_IN, CHECK_IN_PLAN)
    with days_ago(30):
        _sign(feature, "The queue is the first thing that a new member sees.")
    with days_ago(26):
        _sign_the_spec(feature)
    _build(feature, CHECK_IN_PLAN)
    with days_ago(3):
        feature.run_tests(passing=["ac_1", "ac_2", "ac_3"], failing=["ac_4"])
    with days_ago(2):
        feature.edit("SC-1", text="Checking in from 15 minutes before a class.")
        request = feature.send_change(
            "Check-in opens 15 minutes before a class, as classes run back to back."
        )
        feature.approve(request, product="At 30 minutes, the tablet lists the wrong class.")


def add_reminders(team: Team) -> None:
    """Adds a feature that was launched two months ago."""
    with days_ago(126):
        feature, document = start(team, "Class reminders", "Nobody forgets a class")
        measures = ("Booked seats that stay", "Seats given back", "Monthly cost")
        document.track("metric", *measures, links={"serves": [ROOT]})
        _shape(document, "A text on the morning of the class.", "A calendar invitation.")
        document.track("in_scope", "One reminder for each", "Cancelling by reply")
        document.track("out_of_scope", "Reminders by e-mail")
        document.track("risk", "Daily members tire", owner=team.product.user_id)
        _specify(feature, document, "Reminders", REMINDERS, REMINDERS_PLAN)
    with days_ago(119):
        _sign(feature, "The cheapest way to fill rooms. Watch the bill for texts.")
    with days_ago(112):
        _sign_the_spec(feature)
        feature.run_tests(failing=["ac_1", "ac_2", "ac_3"])
    _build(feature, REMINDERS_PLAN)
    with days_ago(74):
        feature.run_tests(passing=["ac_1", "ac_2", "ac_3"])
        feature.approve(feature.ask(names.DONE, subject=SPEC), engineer="The tests say what the spec says.")
    with days_ago(70):
        mark_reached(team.product, feature.item("MILE-1"), is_reached=True, on_its_day=True)
    _measure(feature)


def _measure(feature: FeatureBuilder) -> None:
    """One bet has its answer, one awaits it, and the date of the third is yet to come."""
    product = feature.team.product
    for week, (empty, returned) in enumerate(WEEKLY, start=1):
        with days_ago(70 - 7 * week):
            values = {"MET-1": f"{empty}%", "MET-2": f"{returned} / week", "MET-3": TEXT_BILLS.get(week)}
            for key, value in values.items():
                if value:
                    record_readings(product, feature.item(key), [NewReading(timezone.localdate(), value)])
        if week == 5:
            with days_ago(35):
                reason = "Members reply, but mostly after noon, when few others can still book."
                answer_bet(product, feature.item("MET-2"), Bet.Answer.PARTLY, reason)


def _shape(document: DemoDocument, chosen: str, other: str) -> None:
    document.answer(**OPENING, threat="**Abuse.**", reliability="**Outages.**")
    document.track("option", chosen, status="chosen")
    document.track("option", other, status="set_aside")
    document.track("milestone", "| Launch |", release="this")
    document.feature.edit("BRIEF-1", advice="build")


def _specify(
    feature: FeatureBuilder,
    document: DemoDocument,
    name: str,
    behaviours: Sequence[Behaviour],
    plan: Sequence[Step],
) -> None:
    """Takes the name of the one class that the spec adds."""
    module, engineer = name.lower(), feature.team.engineer
    path, tests = f"booking/{module}.py", f"tests/test_{module}.py"
    document.track("requirement", *(each.requirement for each in behaviours), priority="must")
    code = f"# {tests}\nfrom booking.{module} import {name}\n"
    for number, each in enumerate(behaviours, start=1):
        code += f"\n\ndef test_ac_{number}():\n    assert {each.assertion}\n"
    contract = f"# Module: {path}\n# Pattern: Roster in booking/roster.py\nclass {name}: ..."
    feature.edit(SPEC, platforms="web")
    feature.add("contract", by=engineer, under=SPEC, title=name, language="python", code=contract)
    feature.add("test_code", by=engineer, under=SPEC, title=tests, language="python", code=code)
    feature.add("code_ref", by=engineer, under=SPEC, path="booking/roster.py", text="holds the seats.")
    for topic, text in (("test_environment", f"python -m pytest {tests}"), ("adjacent_health", "None")):
        feature.add("section", by=engineer, under=SPEC, topic=topic, text=text)
    document.track("criterion", *(each.criterion for each in behaviours))
    for step in plan:
        covers = {"covers": [f"{SPEC}/FR-{step.requirement}"]}
        feature.add("task", by=engineer, under=SPEC, text=step.text, path=path, links=covers)


def _sign(feature: FeatureBuilder, why: str) -> None:
    team = feature.team
    request = feature.ask(
        gates.VISION,
        gates.SCOPE,
        gates.BRIEF,
        sponsor=team.sponsor,
        product=team.product,
        engineer=team.engineer,
    )
    feature.approve(
        request, product="Small, and easy to switch off.", engineer="One new module.", sponsor=why
    )


def _sign_the_spec(feature: FeatureBuilder) -> None:
    request = feature.ask(
        names.PM_REVIEW, names.ENGINEERING_REVIEW, names.READINESS, names.PLAN, subject=SPEC
    )
    feature.approve(request, product="This is what we signed.", engineer="Ready to build, in this order.")


def _build(feature: FeatureBuilder, plan: Sequence[Step]) -> None:
    for number, step in enumerate(plan, start=1):
        if step.closed:
            with days_ago(step.closed):
                feature.update_task(number, state="done", owner=feature.team.engineer.user_id)

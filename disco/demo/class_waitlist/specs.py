"""The backlog and two specs: one signed, planned and under way, and a draft whose checks still fail."""

from pathlib import Path

from audit.lessons import approve
from disco.demo.builder import SPEC, FeatureBuilder, days_from_now
from disco.demo.clock import days_ago
from disco.demo.document import DemoDocument
from disco.items.loading import load_graph
from disco.items.state import Values
from specs.authoring.services import start_spec
from specs.evidence.junit import read_junit
from specs.evidence.services import record_upload
from specs.grounding.snapshots import add_snapshot
from specs.readiness import attestations
from specs.readiness.stored import readiness_of
from specs.reviews import names
from specs.state_matrix import write_conditions

# Each with its title, its text, its priority and its links.
BACKLOG = (
    (
        "Join a waitlist and receive an offer",
        "The Regular joins the waitlist of a full class and is offered the next freed seat, so the Desk Lead "
        "makes no calls.",
        "must",
        {"serves": ["SVC-1", "SVC-2"], "cites": ["WF-01"]},
    ),
    (
        "Claim an offer, or let it pass on",
        "The Regular claims the seat or leaves the line. An expired offer goes to the next in line.",
        "must",
        {"serves": ["SVC-3"], "after": ["BL-1"]},
    ),
    (
        "Show the line on the roster",
        "The Desk Lead sees who is waiting, and who holds an offer.",
        "should",
        {"serves": ["SCR-3"], "after": ["BL-1"]},
    ),
    (
        "Report the longest lines to owners",
        "A monthly list of the classes that would fill a second time.",
        "could",
        {"serves": ["INT-4"], "after": ["BL-2"]},
    ),
)
# Each by its name in the PRD, with the decision behind it.
REQUIREMENTS = {"Joining.": "WF-01", "Offering.": "WF-01", "Holding.": "ADR-001", "One action.": "WF-02"}
# The scope lines and mitigations that each covers. The Hand-off tab shows those that are left.
PROMISES = {"FR-1": ["SC-1"], "FR-2": ["SC-2"], "NFR-1": ["RISK-1", f"{SPEC}/RISK-1"]}
# Each by its words in the PRD, with its assertion and what its test row tests.
CRITERIA = (
    ("is last in line", 'waitlist.join("m3") == 2', "Joining order"),
    ("in line has an offer", 'offer.member_id == "m2"', "Who gets the offer"),
    ("30 minutes later", "offer.expires_at == NOW + timedelta(minutes=30)", "Expiry time"),
    ("opens its card", 'waitlist.action_for("m3") == "Join waitlist"', "The action in each state"),
    ("stays first in line", "waitlist.offer_seat(NOW) is None", "A failed message keeps the place"),
)
# Kept as text files, so that no tool takes them for Disco's own code.
FILES = Path(__file__).parent / "files"
COMMIT = "4f2c9e1a7b30d5e86c14a9f07d2b3e58c6a1f094"
TEST_FILE = "tests/test_waitlist.py"
CONDITIONS = ("Class full", "On waitlist", "Has offer")
STATES = {
    "false * false": "The button reads “Book”",
    "true false false": "The button reads “Join waitlist”",
    "true true false": "The button reads “Leave waitlist”",
    "* true true": "The button reads “Claim seat”",
    "* false true": "N/A: an offer needs a place in line",
}
# Each with its failure test: the scenario, what is expected, and the kind of failure.
EDGE_CASES = {
    "The Regular joins the same waitlist twice.": ("Joining twice", "Raises `AlreadyWaiting`", "input"),
    "The text gateway is unreachable when a seat is freed.": (
        "Text gateway unreachable",
        "No offer; the line is unchanged",
        "connectivity",
    ),
    "A seat is freed while the waitlist is empty.": ("Empty line", "No offer", "other"),
    "A seat is freed after the class was cancelled.": ("Class cancelled", "No offer", "other"),
    "The Desk Lead books the freed seat before an offer is made.": ("Seat booked again", "No offer", "other"),
}
BRANCHES = (
    ("Available", "A seat is free and a member waits", "An offer is held", "A text message", "TB-2"),
    ("Exhausted", "A member waits and no seat is free", "Nothing", "“Leave waitlist”", "FM-5"),
    ("Absent", "The line is empty", "Nothing", "“Book”", "FM-3"),
    ("Early return", "The class is cancelled", "Nothing", "The cancellation notice", "FM-4"),
)
CONTEXT = {
    "booking/roster.py": "holds the seats and the base error.",
    "booking/messages.py": "sends text messages.",
    "booking/templates/class_card.html": "shows one class and its button.",
    "tests/test_roster.py": "shows the test style.",
}
SECTIONS = {
    "out_of_scope": "- Claiming an offer, leaving the line and passing on an expired offer.\n- Quiet hours.",
    "data_model": "A waitlist belongs to one roster. It holds member ids in joining order, and at most one "
    "live offer for each freed seat.",
    "design_surfaces": "Class card",
    "deviations": "None",
    "test_environment": f"```\nUnit runner: python -m pytest {TEST_FILE}\n```",
    "business_impact": "Fills seats that members want and the studio has already paid for.",
    "technical_excellence": "Adds one module beside the roster, in the roster’s style.",
    "team_velocity": "Neutral: no new service to run.",
}
REASONS = {
    "no-io-in-pure-code": "Only `offer_seat` sends anything, by the outbox. There is no second store.",
    "clarifications-applied": "FR-2 and FR-3 say what was answered.",
    "constitution-aligned": "I read each requirement against it.",
}
MODULE, CARD = "booking/waitlist.py", "booking/templates/class_card.html"
# Each with its file, what it covers, the task that it waits for, its size, its state and for how many days.
TASKS = (
    (
        "Write the failing tests",
        TEST_FILE,
        "AC-1 AC-2 AC-3 AC-4 AC-5 FM-1 FM-2 FM-3 FM-4 FM-5",
        0,
        "medium",
        "done",
        27,
    ),
    ("Add the waitlist and its offers", MODULE, "FR-1 FR-2 FR-3 FR-4 NFR-1", 1, "large", "doing", 6),
    ("Show the action on the class card", CARD, "FR-4", 1, "small", "in_review", 2),
    (
        "Add the migration for the waitlist’s tables",
        "booking/migrations/0007_waitlist.py",
        "FR-1",
        2,
        "small",
        "",
        0,
    ),
    ("Keep a line in joining order", MODULE, "FR-1", 1, "medium", "done", 24),
    ("Refuse a second place in one line", MODULE, "FR-1", 5, "small", "done", 22),
    ("Tell the waitlist when a seat is released", "booking/roster.py", "FR-2", 1, "medium", "done", 19),
    ("Word the offer’s text", "booking/messages.py", "FR-2", 1, "small", "done", 16),
    ("Pick the first member in line", MODULE, "FR-2", 7, "small", "done", 13),
    ("Make no offer for a cancelled class", MODULE, "FR-2", 9, "small", "done", 10),
    ("Give an offer its expiry time", MODULE, "FR-3", 9, "small", "done", 8),
    ("Keep an offered seat from other bookings", "booking/roster.py", "FR-3", 11, "medium", "done", 5),
    ("Show the time left on the class card", CARD, "FR-3", 11, "small", "done", 2),
    ("Try an unsent offer again", MODULE, "NFR-1", 4, "medium", "", 0),
    ("Keep the member’s place meanwhile", MODULE, "NFR-1", 14, "small", "", 0),
    ("Disable the button while joining", CARD, "FR-4", 4, "small", "", 0),
)
# What pytest reports before the module exists.
FIRST_RUN = b"""<testsuites><testsuite name="pytest" errors="1" tests="1">
<testcase classname="" name="tests.test_waitlist"><error message="collection failure">
ModuleNotFoundError: No module named 'booking.waitlist'</error></testcase></testsuite></testsuites>"""


def backlog(feature: FeatureBuilder) -> None:
    for title, text, priority, links in BACKLOG:
        feature.add("backlog", title=title, text=text, priority=priority, links=links)


def first_spec(feature: FeatureBuilder, prd: DemoDocument) -> None:
    team = feature.team
    start_spec(team.product, feature.space, feature.item("BL-1").pk)
    feature.edit(SPEC, platforms="web", has_data=True, has_ui=True, has_conditional_ui=True, is_gated=True)
    feature.edit(f"{SPEC}/ROLE-1", text="joins the waitlist and receives offers.")
    feature.edit(f"{SPEC}/ROLE-2", text="releases seats.")
    for words, basis in REQUIREMENTS.items():
        links = {"serves": ["INT-2"], "cites": [basis]}
        prd.track("requirement", words, priority="must", release="Pilot", links=links)
    prd.track(
        "requirement",
        "Gateway outages.",
        type="quality",
        category="Reliability",
        priority="must",
        release="Pilot",
        links={"serves": ["INT-2"], "cites": ["ADR-002"]},
    )
    feature.add(
        "rule",
        under=SPEC,
        text="The Regular keeps a place in line when an offer cannot be sent.",
        links={"cites": ["PRIN-1"]},
    )
    for number, (words, assertion, tested) in enumerate(CRITERIA, start=1):
        prd.track("criterion", words, assertion=assertion)
        # Tracking has given it a test row.
        feature.edit(
            f"{SPEC}/TB-{number}",
            by=team.qa,
            text=tested,
            test_type="unit",
            framework="pytest",
            platform="web",
            path=TEST_FILE,
            parallel="yes",
        )
    prd.comment("30 minutes later", team.qa, "What if the class starts in 20 minutes?")
    feature.reply(f"{SPEC}/AC-3", team.product, "Then the offer ends with the start. I will add it to BL-2.")


def repository(feature: FeatureBuilder) -> None:
    root = FILES / "repository"
    files = {p.relative_to(root).as_posix().removesuffix(".txt"): p.read_text() for p in root.rglob("*.txt")}
    add_snapshot(
        feature.team.engineer,
        feature.team.workspace,
        "studiobook",
        {**files, "booking/__init__.py": ""},
        commit=COMMIT,
    )


def behaviour(feature: FeatureBuilder) -> None:
    feature.add(
        "spec_risk",
        by=feature.team.engineer,
        under=SPEC,
        title="Failure in front of a customer",
        text="An offer is held for a member who never got the message.",
        likelihood="medium",
        impact="high",
        mitigation="Hold the offer only after the message is sent.",
    )
    for key, promised in PROMISES.items():
        feature.link(f"{SPEC}/{key}", covers=promised)
    for values, outcome in STATES.items():
        conditions = write_conditions(dict(zip(CONDITIONS, values.split(), strict=True)))
        tests = [] if outcome.startswith("N/A") else [f"{SPEC}/TB-4"]
        feature.add("state_row", under=SPEC, conditions=conditions, text=outcome, links={"tested_by": tests})
    for number, (case, (scenario, expected, failure)) in enumerate(EDGE_CASES.items(), start=1):
        feature.add("edge_case", under=SPEC, text=case)
        covered = [f"{SPEC}/EC-{number}", *([f"{SPEC}/RISK-1"] if failure == "connectivity" else [])]
        test = {
            "text": scenario,
            "expected": expected,
            "failure": failure,
            "test_type": "unit",
            "path": TEST_FILE,
        }
        feature.add("failure_test", by=feature.team.qa, under=SPEC, links={"covers": covered}, **test)
    for name, condition, changes, seen, row in BRANCHES:
        links = {"tested_by": [f"{SPEC}/{row}"]}
        feature.add(
            "branch",
            under=SPEC,
            title=name,
            text=condition,
            state_changes=changes,
            user_sees=seen,
            links=links,
        )


def design(feature: FeatureBuilder) -> None:
    def add(kind: str, **values: str) -> None:
        feature.add(kind, by=feature.team.engineer, under=SPEC, links=None, classification=None, **values)

    for path, why in CONTEXT.items():
        add("code_ref", path=path, text=why)
    for topic, text in SECTIONS.items():
        add("section", topic=topic, text=text)
    add("contract", title="Waitlist", language="python", code=(FILES / "contracts.py.txt").read_text())
    add("test_code", title=TEST_FILE, language="python", code=(FILES / "test_waitlist.py.txt").read_text())
    add("gate", title="Which action a member may take", source="Waitlist.action_for", consumers=CARD)
    add(
        "health",
        path="booking/roster.py",
        text="`release` raises `ValueError` for a member with no seat.",
        impact="A double cancellation must not free two seats.",
    )
    add("component", title="Class card", existing="class_card", path=CARD, strategy="New variant")
    add(
        "missing_state",
        title="class_card",
        state="loading",
        text="Joining takes a request.",
        behaviour="Disable the button until it returns.",
    )


def audit(feature: FeatureBuilder) -> None:
    engineer = feature.team.engineer
    feature.add(
        "audit_entry",
        by=engineer,
        title="An unsent offer still held the seat",
        category="gap",
        severity="high",
        spec_section="requirement",
        date=days_from_now(0),
        session="Engineering review",
        engineer=engineer.name,
        said="A freed seat is offered to the first member in line.",
        correction="If the message fails, no offer is held and the member keeps their place.",
        why="`Outbox.send` raises when the gateway is down, so the member would lose their turn unawares.",
        implication="Ask what happens when each outgoing message fails.",
        links={"corrects": ["SPEC-001/FR-2"]},
    )
    feature.add(
        "lesson",
        by=engineer,
        text="For every message sent, say what happens when sending fails.",
        spec_section="requirement",
        category="gap",
        links={"learned_from": ["AUDIT-001"]},
    )
    lesson = feature.item("LES-1")
    approve(feature.team.product, lesson, seen=lesson.revision)


def reviews(feature: FeatureBuilder) -> None:
    spec = feature.item(SPEC)
    feature.approve(
        feature.ask(names.PM_REVIEW, subject=SPEC), product="This is what the trial showed members want."
    )
    feature.approve(
        feature.ask(names.ENGINEERING_REVIEW, subject=SPEC),
        engineer="It follows the roster’s style, and a failed message now costs nobody a turn.",
    )
    audit(feature)
    graph = load_graph(feature.space)
    for check in readiness_of(graph, graph[spec.pk]).awaiting:
        attestations.attest(
            feature.team.engineer,
            spec,
            list(map(attestations.token_of, check.attestations)),
            REASONS[check.id],
        )
    feature.approve(
        feature.ask(names.READINESS, subject=SPEC), engineer="Every check passes. An agent can start."
    )


def build(feature: FeatureBuilder) -> None:
    engineer, qa = feature.team.engineer, feature.team.qa
    with days_ago(31):
        for number, (text, path, covered, after, size, state, _) in enumerate(TASKS, start=1):
            links = {
                "covers": [f"{SPEC}/{key}" for key in covered.split()],
                "after": [f"{SPEC}/T-{after}"] if after else [],
            }
            owner = (qa if path == TEST_FILE else engineer).user_id if state else None
            values: Values = {
                "text": text,
                "path": path,
                "size": size,
                "owner": owner,
                "parallel": number in (2, 3),
            }
            feature.add("task", by=engineer, under=SPEC, links=links, **values)
        feature.approve(
            feature.ask(names.PLAN, subject=SPEC), engineer="Tests first, then the line, then offers."
        )
    with days_ago(27):
        report = read_junit("junit.xml", FIRST_RUN)
        record_upload(engineer, feature.space, feature.item(SPEC).pk, report, commit=COMMIT)
    for number, (*_, state, days) in sorted(enumerate(TASKS, start=1), key=lambda each: -each[1][-1]):
        if state:
            with days_ago(days):
                feature.update_task(number, state=state)
    with days_ago(2):
        feature.run_tests(
            passing=["ac_1", "ac_2", "ac_3", "fm_1", "fm_3", "fm_4", "fm_5"], failing=["ac_4", "fm_2_ac_5"]
        )


def second_spec(feature: FeatureBuilder) -> None:
    second = "SPEC-002"
    start_spec(feature.team.product, feature.space, feature.item("BL-2").pk)
    feature.edit(second, platforms="web", has_data=True)
    feature.edit(f"{second}/ROLE-1", text="claims the seat, or lets it go.")
    draft = DemoDocument(feature, FILES / "claiming.md", spec=second)
    # Its edge cases are left for the margin to offer.
    draft.track("requirement", "must book the seat", "must pass an expired", "must remind")
    draft.track("criterion", "Given a live offer")

import pytest

from disco.items.changes import Confirm, Create, StillHolds
from disco.items.services import apply_changes
from disco.items.spaces import context_of
from disco.signoff.services.requests import NotReady
from discovery.gates.refusals import brief_cautions, scope_cautions
from tests.team import through


def gaps(feature, gate):
    return [gap.message for gap in feature.signoffs.get(gate).own_refusals]


def test_g0_needs_the_vision_and_five_answers(feature):
    assert gaps(feature, "G0")[:2] == [
        "Write the vision: the outcome you want.",
        "Answer “What is it, and why now?”",
    ]
    with pytest.raises(NotReady) as caught:
        feature.ask("G0")
    assert len(caught.value.gaps) == 6


def test_a_thin_answer_is_a_caution_and_no_refusal(feature):
    feature.fill("G0").edit(feature["ASK-2"], text="Users.")
    assert gaps(feature, "G0") == []
    assert [gap.item for gap in feature.signoffs.get("G0").cautions] == [feature["ASK-2"].id]


def test_reference_has_no_gates(team):
    with pytest.raises(NotReady, match="no gates"):
        team.start("Shipped", is_reference=True).fill("G0").ask("G0")


def test_g15_needs_candidates_a_choice_and_both_sides_of_the_scope(feature):
    feature.add("candidate", title="Offer by text")
    assert gaps(feature, "G1.5") == [
        "Add 1 more option to compare.",
        "Name the riskiest assumption of CAND-1.",
        "Choose one option.",
        "Say what is in scope.",
        "Say what is out of scope.",
    ]


def test_a_full_feature_compares_four_candidates(team):
    assert gaps(team.start("Large", size="full").fill("G1.5"), "G1.5") == ["Add 2 more options to compare."]


def test_one_candidate_is_chosen_at_a_time(team, feature):
    apply_changes(
        team.product, [Create(feature.space, "candidate", {"title": t, "status": "chosen"}) for t in "AB"]
    )
    assert [node.get("status") for node in feature.graph.of("candidate")] == ["set_aside", "chosen"]
    feature.edit(feature["CAND-1"], status="chosen")
    assert [node.get("status") for node in feature.graph.of("candidate")] == ["chosen", "set_aside"]


def test_g2_needs_the_brief_a_metric_both_reviews_and_the_coverage_record(feature):
    assert gaps(feature, "G2") == [
        "Write the brief: what to build, for whom, and why.",
        "Add a success metric.",
        "Say how this could be abused.",
        "Say how this could break.",
        "Do the checks: 7 of 7 to go.",
    ]


@pytest.mark.parametrize(
    ("kind", "values", "gap", "remedy"),
    [
        (
            "assumption",
            {"kill_condition": "Few claims."},
            "prove ASM-1 wrong",
            {"validation_activity": "Pilot."},
        ),
        ("assumption", {"validation_activity": "Pilot."}, "prove ASM-1 wrong", {"load_bearing": False}),
        ("finding", {}, "Resolve or defer FIND-1", {"status": "deferred", "resolution": "Rare."}),
        ("question", {}, "Answer or defer OQ-01", {"status": "resolved", "answer": "First."}),
        (
            "question",
            {"status": "direction_set"},
            "Answer or defer OQ-01",
            {"status": "surfaced", "reason": "Values."},
        ),
    ],
)
def test_g2_waits_for_each_loose_end(feature, kind, values, gap, remedy):
    parent = feature["REV-1"] if kind == "finding" else None
    item = feature.fill("G2").add(kind, parent=parent, title="Title", text="Text.", **values)
    assert [gap in found for found in gaps(feature, "G2")] == [True]
    feature.edit(item, **remedy)
    assert gaps(feature, "G2") == []


def test_a_model_may_do_a_review_but_a_person_attests_coverage(team, feature):
    guesses = [feature["REV-1"], feature["COV-1"]]
    feature.fill("G2")
    for node in guesses:
        feature.edit(node, text="")
        feature.edit(node, by=through("token", team.product), text="Nothing found.")
    assert gaps(feature, "G2") == ["Do the checks: 1 of 7 to go."]
    apply_changes(team.product, [Confirm(feature["COV-1"].id)])
    assert gaps(feature, "G2") == []


def test_g2_waits_while_anything_is_stale(team, feature):
    fact = feature.fill("G2").add("fact", text="True.")
    risk = feature.add("risk", text="Late.", links={"cites": [fact]})
    feature.edit(fact, text="False.")
    assert gaps(feature, "G2") == ["Review RISK-1: stale since a change or a verdict."]
    apply_changes(team.product, [StillHolds(risk.id)])
    assert gaps(feature, "G2") == []


def test_g2_needs_a_path_from_the_vision_on_which_levels_may_be_skipped(feature):
    step = feature.fill("G2").add("journey_step", title="Joins", links={"cites": [feature.root]})
    feature.add("backlog", title="Join", links={"serves": [step]})
    assert [gap.split()[1] for gap in gaps(feature, "G2")] == ["STEP-1", "BL-1"]
    feature.link(step, "serves", feature.add("intent", parent=feature.root, title="A goal"))
    assert gaps(feature, "G2") == []


def test_many_gaps_of_one_sort_make_one_line(feature):
    for _ in range(5):
        feature.add("question", title="Why?")
    assert gaps(feature.fill("G2"), "G2") == ["Answer or defer OQ-01, OQ-02, OQ-03 and 2 more."]


def test_the_brief_card_names_what_only_a_model_vouches_for(team, feature):
    def cautions():
        return [gap.message for gap in feature.signoffs.get("G2").cautions]

    agent, review = through("agent", team.product), feature.fill("G2")["REV-1"]
    feature.add("question", title="By whom?", status="resolved", answer="The desk.")
    assert cautions() == []
    feature.edit(review, text="")
    guesses = [
        feature.edit(review, by=agent, text="Nothing found."),
        feature.add("question", by=agent, title="Who is first?", status="resolved", answer="The earliest."),
        feature.add("finding", by=agent, parent=review, text="Spam.", status="deferred", resolution="Rare."),
        feature.add("fact", by=agent, text="Most cancel late."),
    ]
    feature.add("persona", by=agent, title="Listed with the frozen set")
    feature.add("question", title="At night?", status="deferred", reason="Next year.")
    assert gaps(feature, "G2") == []
    assert cautions() == [
        "Left unanswered for now: OQ-03.",
        "A model resolved OQ-02, which no person has confirmed.",
        "A model deferred FIND-1, which no person has confirmed.",
        "A model wrote REV-1, which no person has confirmed.",
        "1 other item is still Assumed.",
    ]
    apply_changes(team.product, [Confirm(node.id) for node in guesses])
    assert cautions() == ["Left unanswered for now: OQ-03."]


def test_g15_cautions_of_candidates_in_one_place_and_of_a_full_feature_with_no_domain(feature):
    def cautions():
        return [gap.page for gap in scope_cautions(feature.graph, None)]

    candidates = [feature.add("candidate", title=title) for title in ("By text", "By e-mail")]
    assert cautions() == []
    for node in candidates:
        feature.edit(node, altitude="step", mechanic="assisted")
    feature.edit(feature.graph.first("feature"), size="full")
    assert cautions() == ["options", "scope"]
    feature.add("candidate", title="By itself", altitude="step", mechanic="automated")
    feature.add("domain", text="Seats are freed late.")
    assert cautions() == []


def test_g2_cautions_of_a_security_boundary_that_was_reviewed_with_no_checklist(team, feature):
    feature.add("service", title="Gateway", security_boundary=True)
    assert "had no checklist" in brief_cautions(feature.graph, None)[-1].message
    checklist = {"title": "Links", "text": "A link works once."}
    apply_changes(team.product, [Create(context_of(team.workspace.pk), "checklist", checklist)])
    assert [gap.message for gap in brief_cautions(feature.graph, None)] == [
        "SVC-1 crosses a security boundary."
    ]

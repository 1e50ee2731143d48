"""Evidence settles a fact. A value, or a fact without evidence, goes to people."""

import pytest

from disco.items.models import Suggestion
from disco.items.services.comments import decide_suggestion
from discovery.loop.models import Step
from tests.discovery.loop import replies
from tests.llm.runs import run_agent
from tests.team import through

RULE = "Seats go out in joining order."


@pytest.fixture
def settle(feature, claude):
    feature.add("question", by=(lens := through("agent", feature.team.product)), title="Who is first?")
    feature.add("domain", by=lens, text="Most seats are freed in the last three hours.")
    feature.add("service", title="Offer sender", links={"serves": [feature.root]})
    feature.add("finding", by=lens, parent=feature["REV-1"], text="Anyone can claim a seat.", severity="high")

    def run(questions=(), findings=()):
        claude.script("SettlingWork", {"questions": questions, "findings": findings, "orphans": []})
        assert run_agent(feature, "settling").status == "done"
        return feature["OQ-01"]

    return run


def test_a_verified_quote_settles_a_fact(feature, settle):
    source = feature.add_source(f"# Rules\n{RULE}")
    question = settle([replies.outcome("OQ-01", "fact", quote=RULE)])
    assert (question.get("status"), question.get("answer")) == (
        "resolved",
        f"Joining order. ({source.ref}, line 2)",
    )
    assert (question.provenance.origin, question.provenance.quote) == ("sourced", RULE)


def test_so_do_the_words_of_a_person(feature, settle):
    feature.add("fact", text=RULE)
    assert settle([replies.outcome("OQ-01", "fact", quote=RULE)]).get("answer") == "Joining order. (FACT-1)"


@pytest.mark.parametrize(
    ("nature", "quote"),
    [
        ("value", RULE),
        ("fact", "Seats go to the most loyal."),
        ("fact", ""),
        ("fact", "Most seats are freed in the last"),
    ],
)
def test_anything_else_is_surfaced_to_the_signers(feature, settle, nature, quote):
    feature.add_source(RULE)
    question = settle([replies.outcome("OQ-01", nature, quote=quote)])
    assert (question.get("status"), question.get("answer")) == ("surfaced", "")
    team, request = feature.team, feature.fill("G0").ask("G0")
    assert f'name="answer-{question.id}"' in team.client(team.sponsor).get(request.get_absolute_url()).text


@pytest.mark.parametrize(
    ("said", "status", "surfaced"),
    [
        ({"covered_by": "SVC-1"}, "resolved", 0),
        ({"question": "May an offer be passed on?"}, "deferred", 1),
        ({"covered_by": "SVC-9"}, "open", 0),
        ({"covered_by": "FIND-1"}, "open", 0),
    ],
)
def test_a_severe_finding_is_covered_or_put_to_people(feature, settle, said, status, surfaced):
    settle(findings=[replies.disposal("FIND-1", **said)])
    assert feature["FIND-1"].get("status") == status
    assert len(feature.graph.of("question", status="surfaced")) == surfaced


def test_a_model_that_settles_nothing_is_not_asked_for_ever(driven, claude):
    claude.script("SettlingWork", {"questions": [], "findings": [], "orphans": []})
    assert driven.converge()[-2:] == ["reliability-review", "settling"]
    assert driven.gaps == ["Answer or defer OQ-01.", "Resolve or defer FIND-1."]
    assert driven.loop.waiting_for == "2 items need a person before the brief is drafted."


def test_a_question_of_a_person_is_theirs_to_settle(driven, feature, team):
    feature.add("question", title="Do we charge for no-shows?")
    driven.converge()
    assert (feature["OQ-01"].get("status"), driven.gaps) == (
        "open",
        ["Accept or reject the change suggested to OQ-01."],
    )
    assert Step.objects.filter(stage="settling").count() == 1

    decide_suggestion(team.product, Suggestion.objects.get(), accept=True)
    assert driven.go() == ["coverage", "decision-brief"]

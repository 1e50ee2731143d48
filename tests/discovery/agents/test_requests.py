"""Disco on request: an area, a decision record, the summary, and a comment."""

import pytest
from django.urls import reverse

from disco.common.errors import Refused
from disco.items.models import Item, Suggestion
from disco.items.services.comments import add_comment
from disco.llm.models import Run
from tests.llm.runs import drafted, run_agent, work_off
from tests.site.probing import text_of

DECISION = {
    **dict.fromkeys(("context", "options", "rationale", "consequences"), "Members compare notes."),
    "title": "Offer seats in joining order",
    "decision": "The first in line gets the offer.",
    "reversibility": "reversible",
    "supersedes": [],
    "remark": "",
}


def area_draft(prefix="wf"):
    options = [
        drafted(f"new-{number}", title=title, description="As named.", trade_offs="Fair or fast.")
        for number, title in ((4, "First in line"), (5, "Fastest finger"))
    ]
    asked = {
        "question": "Who gets a freed seat?",
        "context": "",
        "leaning": "First.",
        "discipline": "product",
    }
    return {
        "area": drafted(name="Flow", framing_question="How?", prefix=prefix, draft_model="Join → offer"),
        "facts": [drafted("new-2", text="The desk uses paper.", quote="The desk keeps a paper list.")],
        "questions": [drafted("new-3", options=options, **asked)],
    }


def keys_under(feature, ref):
    return [node.ref for node in feature.graph.subtree(feature[ref])[1:]]


def comment_on(feature, node, text):
    return add_comment(feature.team.qa, Item.objects.get(pk=node.id), text)


@pytest.mark.parametrize(("prefix", "key"), [("wf", "WF-01"), ("ADR", "OQ-01"), ("no good", "OQ-01")])
def test_a_new_area_arrives_whole_whatever_its_prefix(feature, claude, prefix, key):
    feature.add_source("The desk keeps a paper list.")
    claude.script("AreaDraft", area_draft(prefix))
    run_agent(feature, "area")
    assert keys_under(feature, "AREA-1") == ["FACT-1", key, "OPT-1", "OPT-2"]
    assert (feature["FACT-1"].provenance.origin, feature[key].get("leaning")) == ("sourced", "First.")


def test_a_persons_area_keeps_its_words_and_a_second_run_adds_nothing(feature, claude):
    area = feature.add("area", title="Waitlist", prefix="WL")
    claude.script("AreaDraft", area_draft())
    run_agent(feature, "area", area)
    again = run_agent(feature, "area", area)
    assert keys_under(feature, "AREA-1") == ["FACT-1", "WL-01", "OPT-1", "OPT-2"]
    assert (feature["AREA-1"].revision, again.outcome["added"]) == (1, [])
    assert Suggestion.objects.get().values == {"draft_model": "Join → offer"}


def test_a_decision_is_proposed_once_and_only_a_person_accepts_it(team, feature, claude):
    older = feature.add("decision", title="Phone members", status="accepted")
    question = feature.add("question", title="Who first?", answer="First in line.", status="resolved")
    comment_on(feature, question, "It is the easiest to explain.")
    first = {**DECISION, "supersedes": [older.ref]}
    claude.script("DecisionDraft", first, {**first, "title": "Go by the line", "rationale": "It is fair."})
    run_agent(feature, "decision", question, by=team.engineer)
    client, seen = team.client(team.product), {"seen": f"{feature['ADR-002'].id}:1:0"}
    run_agent(feature, "decision", question)

    assert "easiest to explain" in claude.requests[0].text
    assert [(node.title, node.get("status")) for node in feature.graph.of("decision")] == [
        ("Phone members", "accepted"),
        ("Go by the line", "proposed"),
    ]
    url = reverse("decision-accept", args=[feature["ADR-002"].id])
    assert "has changed since" in text_of(client.post(url, seen, headers={"HX-Request": "true"}))
    client.post(url, {"seen": f"{feature['ADR-002'].id}:2:0"})
    assert [node.get("status") for node in feature.graph.of("decision")] == ["superseded", "accepted"]
    assert (feature["ADR-002"].provenance.by, feature["ADR-002"].is_proposal) == ("Product Person", False)


def test_nothing_is_spent_where_there_is_nothing_to_work_from(feature, claude):
    question = feature.add("question", title="Who first?")
    for name, subject, why in (
        ("decision", question, "no decision to record"),
        ("summary", None, "nothing to summarise"),
        ("comment", question, "no such comment"),
    ):
        with pytest.raises(Refused, match=why):
            run_agent(feature, name, subject)
    assert claude.requests == []


def test_the_summary_heads_the_dashboard_as_assumed_and_goes_stale(team, feature, claude):
    feature.fill("G0")
    claude.script(
        "SummaryDraft", *({"summary": s, "rests_on": ["INT-1"]} for s in ("Older.", "Seats fill up."))
    )
    run_agent(feature, "summary")
    run_agent(feature, "summary")

    assert [node.text for node in feature.graph.of("summary")] == ["Seats fill up."]
    url = reverse("document", args=[team.workspace.slug, feature.space.slug, "dashboard.html"])
    rest = text_of(team.client(team.viewer).get(url)).partition("Seats fill up.")[2]
    assert "an agent’s summary, not confirmed" in rest.partition("When")[0]
    feature.edit(feature.root, text="Another vision.")
    assert feature.stale == {"SUM-1"}


def test_the_button_on_a_comment_acts_on_that_comment_within_reach(team, feature, claude):
    area = feature.add("area", title="Flow", prefix="WF")
    fact = feature.add("fact", text="Offers last an hour.", parent=area)
    feature.add("fact", text="Heron pays.", parent=area, classification="sensitive")
    feature.add("persona", title="The Regular")
    comment = comment_on(feature, fact, "It is 30 minutes.")
    comment_on(feature, fact, "Unrelated.")
    edits = [
        ("FACT-1", "text", "Offers last 30 minutes."),
        ("AREA-1", "draft_model", "Offer → 30 minutes"),
        ("AREA-1", "status", "resolved"),
        ("FACT-2", "text", "Withheld."),
        ("PER-1", "title", "Too far away"),
    ]
    reply = {
        "edits": [dict(zip(("key", "field", "text"), edit, strict=True)) for edit in edits],
        "questions": [{"question": "Is it shorter at night?", "context": ""}],
        "reply": "I corrected the time.",
    }
    claude.script("CommentResponse", reply)
    client, drawer = team.client(team.engineer), reverse("item-details", args=[fact.id])
    url = (
        reverse("agent-ask", args=[feature.space.pk, "comment"]) + f"?subject={fact.id}&comment={comment.pk}"
    )
    assert url.replace("&", "&amp;") in text_of(client.get(drawer))

    client.post(url)
    work_off()

    asked = claude.requests[0].text.partition('name="the comment to deal with"')[2]
    assert ("30 minutes" in asked, "Unrelated" in asked, "Heron" in claude.requests[0].text) == (
        True,
        False,
        False,
    )
    assert {found.item.ref: found.values for found in Suggestion.objects.all()} == {
        "FACT-1": {"text": "Offers last 30 minutes."},
        "AREA-1": {"draft_model": "Offer → 30 minutes"},
    }
    assert (feature["WF-01"].is_assumed, len(Run.objects.get().outcome["notes"])) == (True, 3)
    assert "I corrected the time." in text_of(client.get(drawer))
    assert "Act on the comment" not in text_of(team.client(team.viewer).get(drawer))
    assert client.post(f"{url}x").status_code == 404


def test_a_comment_on_another_item_is_out_of_reach(feature, claude):
    secret, fact = feature.add("fact", text="A", classification="sensitive"), feature.add("fact", text="B")
    with pytest.raises(Refused, match="no such comment"):
        run_agent(feature, "comment", fact, comment=comment_on(feature, secret, "Heron.").pk)

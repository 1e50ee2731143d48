"""The checklist in the document's margin, and what its lines do."""

import json

import pytest
from django.urls import reverse

from disco.signoff.status import Status
from discovery.answers import answer_named, words_of
from discovery.models import unsettled_questions
from tests.documents.documents import Document
from tests.exporters.reading import request_for


def checklist(feature, actor=None):
    page = feature.team.client(actor or feature.team.product).get(feature.space.page_url("document")).text
    return page.partition('id="checklist"')[2].partition("</section>")[0]


def post(feature, route, actor=None, **data):
    client = feature.team.client(actor or feature.team.product)
    return client.post(reverse(route, args=[feature.space.pk]), data, headers={"HX-Request": "true"})


def write(feature, section):
    """The block that the browser is sent to."""
    told = json.loads(post(feature, "checklist-write", section=section)["HX-Trigger"])
    return Document(feature).outline.get(told["changed"]["anchor"].removeprefix("block-"))


def test_one_list_has_what_all_three_sign_offs_need(feature):
    required, _, optional = checklist(feature).partition('id="checklist-optional"')
    for line in ("Say what the problem is", "Name one alternative", "Say how this could break"):
        assert line in required
    assert "Do the checks" in optional
    assert "Do the checks" not in required
    feature.fill("G0").fill("G1.5").fill("G2").add("question", title="Do offers go out at night?")
    required, _, optional = checklist(feature).partition('id="checklist-optional"')
    assert "All 16 are met" in required
    assert "Answer or defer “Do offers go out at night?”" in optional


def test_what_has_been_signed_is_not_listed(feature):
    shown = checklist(feature.sign_through("G0"))
    assert "Name one alternative" in shown
    assert "The problem" not in shown


def test_doing_nothing_is_one_click_and_is_added_once(feature):
    for _ in range(2):
        post(feature, "checklist-do-nothing")
    assert [node.title for node in feature.graph.of("candidate")] == ["The alternative is to do nothing"]
    assert "Name one alternative" not in checklist(feature)


def test_the_quoted_text_is_used_whole_or_not_at_all(feature):
    document = Document(feature, "We want one shared list.\n\nShared payment is out of scope.")
    before = document.markdown
    wish, excluded = document["We want"].id, document["payment"].id
    assert "Use the quoted text" in checklist(feature)
    sections = ["vision", "proposal", "out_of_scope"]
    assert post(feature, "checklist-point", section=sections, block=[wish, wish, "gone"]).status_code >= 400
    assert not feature.graph.of("candidate")
    post(feature, "checklist-point", section=sections, block=[wish, wish, excluded])
    assert feature["CAND-1"].get("status") == "chosen"
    assert words_of(feature.graph, feature.root) == "We want one shared list."
    assert (document.markdown, feature["SC-1"].get("side"), feature.stale) == (before, "out", set())


def test_tracking_text_that_a_review_points_at_holds_nothing_up(feature):
    document = Document(feature, "The biggest risk is that an edit is lost.")
    post(feature, "checklist-point", section="reliability", block=document["biggest"].id)
    document.track("risk", "biggest")
    assert feature.stale == set()
    assert "Say how this could break" not in checklist(feature)


def test_a_check_that_nobody_did_is_shown_and_exported_as_not_done(feature, team):
    feature.edit(feature["COV-1"], text="Members ignored the texts.")
    feature.edit(feature["COV-2"], text="n/a")
    page = team.client(team.viewer).get(feature.space.page_url("checks")).text
    assert (page.count("Attested"), page.count("Not done")) == (1, 8)
    brd = request_for(feature.space, "brd.html").render().decode()
    assert brd.count("Not done") == 2
    assert "Not done: Scenario variation, Fresh eyes, Domain grounding, Resolve or surface, Coverage" in brd


def test_a_question_left_for_the_signers_counts_as_open(feature):
    question = feature.add("question", title="At night?", status="surfaced", reason="A matter of values.")
    assert unsettled_questions(feature.graph) == [question]


def test_a_viewer_gets_no_action_and_no_classified_word(feature, team):
    feature.sign_through("G1.5").add("question", title="Buy Slotwise?", classification="sensitive")
    Document(feature, "## The merger\n\nSoon.").classify("sensitive", "merger")
    shown = checklist(feature, team.viewer)
    assert "Answer or defer OQ-01" in shown
    assert [word for word in ("Slotwise", "merger", "hx-post") if word in shown] == []


def test_writing_adds_one_heading_and_one_hint_and_then_counts(feature):
    document = Document(feature, "## Notes\n\nRough.\n\n## Risks\n\nFew.")
    block = write(feature, "why")
    assert write(feature, "why").id == block.id
    assert "what brought it up" in block.passage.get("hint")
    assert "Say what the problem is" in checklist(feature)
    document.save({"id": block.id, "base": "", "text": "Seats stay empty every night."})
    assert "Rough.\n\n## Problem\n\nSeats stay empty every night.\n\n## Risks" in document.markdown
    assert "Say what the problem is" not in checklist(feature)


def test_a_new_section_does_not_join_a_signed_one(feature):
    feature.fill("G0").edit(answer_named(feature.graph, "why"), text="")
    document = Document(feature, "# Notes\n\nRough.\n\n# Context\n\nSeats stay empty every night.")
    post(feature, "checklist-point", section="why", block=document["Context"].id)
    feature.approve("G0")
    document.save({"id": write(feature, "in_scope").id, "base": "", "text": "Joining a waitlist."})
    assert feature.status("G0") == Status.PASSED


def test_pointing_at_a_heading_that_disco_placed(feature):
    feature.add("persona", title="The Regular", text="Comes every week.")
    post(feature, "checklist-point", section="who", block=Document(feature)["Personas"].id)
    assert "Comes every week." in words_of(feature.graph, answer_named(feature.graph, "who"))
    assert "(see “Personas”)" in checklist(feature)


@pytest.mark.parametrize(
    ("section", "heading", "message"),
    [("why", "Empty", "Nothing there"), ("why", "", "no longer"), ("persona", "Full", "cannot point")],
)
def test_pointing_at_nothing_is_refused(feature, section, heading, message):
    document = Document(feature, "## Empty\n\n## Full\n\nWords.")
    refused = post(feature, "checklist-point", section=section, block=heading and document[heading].id)
    assert refused.status_code >= 400
    assert message in refused.text
    assert not any(edge.type == "said_in" for edge in feature.graph.edges)


def test_an_engineer_points_a_review_but_not_the_vision(feature, team):
    block = Document(feature, "## Abuse\n\nLinks expire.")["Abuse"].id
    assert post(feature, "checklist-point", team.engineer, section="threat", block=block).status_code == 204
    assert post(feature, "checklist-point", team.engineer, section="vision", block=block).status_code == 403


def test_the_margin_offers_no_tracking_that_would_lapse_a_signature(feature):
    document = Document(feature.fill("G0"), "## Risks\n\n- Texts could be missed at night.")
    post(feature, "checklist-point", section="open", block=document["Risks"].id)
    client, address = feature.team.client(feature.team.product), feature.space.page_url("document")
    assert "Track it" in client.get(address).text
    feature.ask("G0")
    assert "Track it" not in client.get(address).text


def test_an_items_address_leads_to_its_block_or_else_to_its_list(feature, team):
    spec = feature.add("spec", title="Offers")
    pages = {
        feature.add("risk", text="Texts are missed."): "document",
        feature.add("backlog", title="Offers"): "backlog",
        feature.add("requirement", parent=spec, text="A member can join."): "specs/SPEC-001",
        answer_named(feature.graph, "why"): "intake",
    }
    for node, page in pages.items():
        address = team.client(team.viewer).get(reverse("item", args=[node.id])).url
        assert address == f"{feature.space.page_url(page)}#item-{node.id}"


def test_the_pages_of_the_last_release_lead_on(feature, team):
    client = team.client(team.viewer)
    for name in ("one-page", "strategy", "shape", "experience", "reviews", "brief", "decisions", "sources"):
        assert client.get(feature.space.page_url(name), follow=True).status_code == 200

"""The checklist in the document's margin, and what its lines do."""

import json

import pytest
from django.urls import reverse

from disco.signoff.status import Status
from discovery.answers import answer_named, words_of
from tests.documents.documents import Document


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


def test_it_lists_what_is_open_and_counts_what_is_met(feature):
    feature.sign_through("G1.5").fill("G2").add("question", title="Do offers go out at night?")
    shown = checklist(feature)
    assert "Before the brief can be signed" in shown
    assert "Answer or defer “Do offers go out at night?”" in shown
    assert "5 more are met" in shown
    assert "Ask for sign-off" not in shown
    feature.edit(feature.graph.first("question"), status="deferred", reason="After the pilot.")
    assert "All 6 are met" in checklist(feature)
    assert "Ask for sign-off" in checklist(feature)


def test_while_signers_have_a_gate_it_looks_to_the_next(feature):
    feature.fill("G0").ask("G0")
    shown = checklist(feature)
    assert "is waiting for Sponsor" in shown
    assert "Before the scope can be signed" in shown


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
    assert "Answer “What is it" in checklist(feature)
    document.save({"id": block.id, "base": "", "text": "Seats stay empty every night."})
    assert "Rough.\n\n## Problem\n\nSeats stay empty every night.\n\n## Risks" in document.markdown
    assert "Answer “What is it" not in checklist(feature)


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
    [("why", "Empty", "Nothing there"), ("why", "", "no longer"), ("metric", "Full", "cannot point")],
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

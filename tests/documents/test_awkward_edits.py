"""Awkward edits, none of which may lose words or change signed text unnoticed."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from disco.common.errors import Refused
from disco.documents.edits import Edit
from disco.documents.services.suggestions import suggest_edits
from disco.documents.services.tracking import track
from disco.items.changes import Unarchive
from disco.items.models import Item
from disco.items.services import apply_changes
from disco.items.services.bulk import places_to_restore
from disco.items.services.comments import decide_suggestion
from disco.signoff.status import Status
from specs.reviews.names import PM_REVIEW
from tests.documents.documents import Document, page_of


def restore(feature, node):
    apply_changes(feature.team.product, [Unarchive(node.id), *places_to_restore([node.id])])


@pytest.mark.parametrize("act", ["untrack", "retrack"])
def test_untracking_in_the_spec_leaves_the_words_in_the_prd(feature, act):
    prd = Document(feature, "| Requirement | Notes |\n|---|---|\n| A member can join. | Legal insists |")
    prd.track("requirement", "can join")
    spec = Document(feature, spec=feature.graph.first("spec"))
    with pytest.raises(Refused, match="Change how it is tracked there"):
        spec.untrack("can join") if act == "untrack" else spec.track("rule", "can join")
    assert "Legal insists" in prd.markdown


def test_untracking_a_goal_keeps_the_words_of_its_sub_goals(feature):
    document = Document(feature, "## Goals\n\n- Fill the seats.")
    goal = document.track("goal", "Fill the")
    feature.add("intent", parent=goal, title="Text the line", text="At once.")
    assert "Text the line" in document.markdown
    document.untrack("Fill the")
    assert "Text the line" in document.markdown


def test_joining_a_goal_and_its_sub_goal_is_saved(feature):
    document = Document(feature, "## Goals\n\n- Fill the seats.")
    goal = document.track("goal", "Fill the")
    feature.add("intent", parent=goal, title="Text the line", text="At once.")
    first, child = document["Fill the"], document["Text the line"]
    document.save(
        {"id": first.id, "base": first.block.text, "removed": True},
        {"id": child.id, "base": child.block.text, "text": child.block.text + " Always."},
    )
    assert "Always" in document.markdown


def test_a_word_changed_while_a_colleague_tracks_its_sentence_lands_in_it(feature):
    whole = "We looked at studios. An offer lasts 30 minutes. That is all."
    document = Document(feature, whole)
    block = document["studios"].id
    document.save(
        {"id": block, "base": whole, "text": "We looked at studios."},
        {
            "id": "r1",
            "style": "run",
            "text": "An offer lasts 30 minutes.",
            "after": block,
            "track": "requirement",
        },
        {"id": "r2", "style": "run", "text": "That is all.", "after": "r1"},
    )
    document.save({"id": block, "base": whole, "text": whole.replace("30", "60")})
    assert document.markdown.strip() == whole.replace("30", "60")


def test_a_word_changed_while_a_colleague_tracks_its_heading_lands_in_the_group(feature):
    document = Document(feature, "### Offers\n\nAn offer lasts 30 minutes.")
    body = document["lasts"]
    document.track("requirement", "Offers")
    document.save({"id": body.id, "base": body.block.text, "text": body.block.text.replace("30", "60")})
    assert "lasts 60 minutes" in document.markdown


def test_an_edit_of_a_block_that_a_colleague_removed_keeps_its_sentence(feature):
    document = Document(feature, "First.\n\nAn offer lasts 30 minutes.")
    body = document["lasts"]
    document.remove("lasts")
    document.save({"id": body.id, "base": body.block.text, "text": body.block.text.replace("30", "60")})
    assert document.markdown == "First.\n\nAn offer lasts 60 minutes.\n"


def test_a_typo_fix_does_not_overwrite_a_field_from_the_popover(feature):
    document = Document(feature)
    risk = feature.add(
        "risk", text="Texts are mised. Mitigation: see the runbook.", mitigation="Phone after 5 minutes."
    )
    document.replace("mised", "missed")
    assert "Phone after 5 minutes" in str(feature.graph[risk.id].values)


def test_undoing_the_removal_of_the_summary_brings_the_vision_back(feature):
    feature.fill("G0")
    document = Document(feature)
    was, heading = document["freed seat"], document["Summary"]
    document.remove("freed seat")
    document.save({"id": was.id, "text": was.block.text, "style": "paragraph", "after": heading.id})
    assert feature.root.text == "Fill every freed seat."


def test_no_two_blocks_have_one_id(feature):
    document = Document(feature)
    risk = feature.add("risk", text="Texts are missed.")
    document.untrack("missed")
    restore(feature, risk)
    ids = [entry.id for entry in document.outline]
    assert len(ids) == len(set(ids))


def test_archiving_a_first_sentence_does_not_put_the_rest_into_the_heading(feature):
    document = Document(feature, "## Background\n\nTexts are missed.")
    document.save({"id": "r", "style": "run", "text": "We saw it twice.", "after": document["missed"].id})
    feature.archive(document.track("risk", "missed"))
    assert "## Background\n" in document.markdown


def test_a_block_goes_between_two_whose_ranks_tied(feature):
    document = Document(feature, "Top.\n\n- Texts are missed.")
    risk = document.track("risk", "missed")
    document.remove("missed")
    document.save({"id": "later", "text": "Later.", "after": document["Top"].id})
    restore(feature, risk)
    document.save({"id": "new", "text": "Between.", "after": document["missed"].id})
    order = [entry.id for entry in document.outline]
    assert order.index("new") == order.index(document["missed"].id) + 1


def test_retyping_the_answer_of_a_resolved_question_is_saved(feature):
    document = Document(feature, "| Question | Answer |\n|---|---|\n| At night? | Never |")
    feature.edit(document.track("question", "At night"), status="resolved")
    document.replace("Never", "")
    document.replace("? |  |", "? | By day |")
    assert document["At night"].item.get("answer") == "By day"


def test_tracking_again_keeps_the_text_from_the_drawer(feature):
    document = Document(feature, "- Front desk")
    persona = feature.edit(document.track("persona", "Front desk"), text="Phones round every evening.")
    document.untrack("Front desk")
    document.track("persona", "Front desk")
    assert feature.graph[persona.id].text == "Phones round every evening."


def test_a_link_keeps_its_address_in_what_the_editor_is_sent(team, feature):
    document = Document(feature, "Ask in [the channel](slack://channel?id=C1) or [ring](tel:+4420) first.")
    answer = team.client(team.product).get(reverse("document-blocks", args=[document.item.id])).json()
    assert "slack://" in answer["blocks"][0]["html"][0]


@pytest.fixture
def signed(feature):
    feature.sign_through("G2")
    return Document(feature)


def stand(feature):
    return all(feature.status(gate) == Status.PASSED for gate in ("G0", "G1.5", "G2"))


def test_renaming_in_scope_to_not_doing_lapses_a_signature(feature, signed):
    signed.replace("In scope", "Not doing")
    assert not stand(feature)


def test_dragging_a_line_out_of_scope_lapses_a_signature(feature, signed):
    signed.save({"id": signed["Joining a"].id, "after": signed["Out of scope"].id})
    assert not stand(feature)


@pytest.mark.parametrize("new", ["~~Empty seats~~", "[Empty seats](https://example.org/other)"])
def test_striking_out_a_signed_metric_lapses_a_signature(feature, signed, new):
    signed.replace("Empty seats", new)
    assert new in signed.markdown
    assert not stand(feature)


def test_renaming_requirements_to_out_of_scope_lapses_a_signature(feature):
    document = Document(feature, "Intro.\n\n## Requirements\n\n- A member can join.")
    document.track("requirement", "can join")
    feature.sign_through("G2")
    spec = feature.graph.first("spec")
    feature.approve(PM_REVIEW, subject=spec.id)
    document.replace("Requirements", "Out of scope")
    assert not (stand(feature) and feature.status(PM_REVIEW, spec) == Status.PASSED)


def test_a_block_named_like_a_placed_one_is_still_signed(feature):
    document = Document(feature, "Intro.")
    feature.sign_through("G2")
    document.save(
        {
            "id": "item-0",
            "text": "We will also refund everyone.",
            "after": document["Intro"].id,
            "track": "risk",
        }
    )
    assert not stand(feature)


def test_a_suggestion_shows_a_new_address_for_a_link(team, feature, client):
    document = Document(feature, "Pay at [the shop](https://shop.example).")
    was = document["Pay"]
    edit = Edit(id=was.id, base=was.block.text, text="Pay at [the shop](https://other.example).")
    suggest_edits(team.viewer, feature.space, None, "s", [edit])
    assert "<ins>other</ins>.example" in page_of(client, team.product, document, "document")


def test_accepting_an_inserted_line_restores_no_archived_item(team, feature):
    spec = feature.add("spec", title="Dropped plan")
    feature.add("requirement", parent=spec, text="Charge twice.")
    feature.archive(spec)
    edit = Edit(id=f"item-{spec.id}", text="A harmless line.")
    decide_suggestion(team.product, suggest_edits(team.viewer, feature.space, None, "s", [edit]), accept=True)
    assert Item.objects.get(pk=spec.id).archived


def test_tracking_a_list_takes_no_query_a_line(feature):
    def queries(count, word):
        document = Document(feature, "\n".join(f"- {word} {n} can go wrong." for n in range(count)))
        ids = [entry.id for entry in document.outline if word in entry.block.text]
        with CaptureQueriesContext(connection) as seen:
            track(document.by, feature.space, None, ids, "risk")
        return len([each for each in seen if each["sql"].startswith("SELECT")])

    assert queries(40, "Other") < queries(4, "Thing") + 10

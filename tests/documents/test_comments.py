"""Comments on a document's words, and who hears of what."""

import json

import pytest
from django.urls import reverse

from disco.common.errors import NotAllowed, Refused
from disco.documents.comments import Margin
from disco.documents.edits import Edit
from disco.documents.services.comments import comment_on_block
from disco.documents.services.suggestions import suggest_edits
from disco.items.display.results import results_for
from disco.items.display.rows import Reader
from disco.items.models import Item, Space
from disco.items.services.comments import Anchor, add_comment, edit_comment, release_comment
from disco.notifications.messages import render_messages
from disco.notifications.models import Notice
from discovery.comments import raise_from_thread
from tests.documents.documents import Document, page_of


@pytest.fixture
def document(feature):
    return Document(
        feature, "Evening classes sell out.\n\n- Texts may arrive late.\n\nThe desk phones round."
    )


def comment(document, by, quote, text="Is that counted?"):
    item = Item.objects.get(pk=document.item.id)
    return comment_on_block(by, item, Anchor(document[quote].id, quote), text)


def placed(document, by):
    reader = Reader(by, document.space)
    return [
        (each.thread.first.pk, each.at) for each in Margin(reader, document.outline, document.item.id).open
    ]


def inbox(actor):
    notices = list(Notice.objects.filter(recipient=actor.user).order_by("pk"))
    return render_messages(notices, Space.objects.all())


def test_a_viewer_comments_on_words_and_the_owner_is_told(team, document, client):
    client.force_login(team.viewer.user)
    selected = json.dumps({"block": document["sell out"].id, "quote": "sell out", "start": 16})
    address = reverse("document-comment", args=[document.item.id])
    assert client.post(address, {"base": selected, "text": "Always?"}).status_code == 204
    assert 'data-quote="sell out" data-start="16"' in page_of(client, team.viewer, document, "document")
    [notice] = inbox(team.product)
    assert notice.headline == f"{team.viewer.name} commented on the document"
    assert [(item.ref, item.name) for item in notice.items] == [("", "Evening classes sell out.")]
    assert (
        client.get(notice.path).url
        == f"{document.space.page_url('document')}#thread-{notice.message.comment_id}"
    )


@pytest.mark.parametrize(
    "base", ["", "{", '{"block": "a b"}', '{"block": "gone"}', '{"block": "a", "start": -1}']
)
def test_a_comment_on_no_block_is_refused(team, document, client, base):
    client.force_login(team.viewer.user)
    response = client.post(
        reverse("document-comment", args=[document.item.id]), {"base": base, "text": "Hm."}
    )
    assert 400 <= response.status_code < 500
    assert placed(document, team.product) == []


def test_comments_follow_their_block_through_tracking(team, document, client):
    block, first = document["Texts"].id, comment(document, team.qa, "arrive late", "Said before.")
    risk = document.track("risk", "Texts")
    second = add_comment(team.qa, Item.objects.get(pk=risk.id), "Said in the drawer.")
    assert placed(document, team.qa) == [(first.pk, block), (second.pk, block)]
    client.force_login(team.qa.user)
    assert "Said before." in client.get(reverse("item-details", args=[risk.id])).text
    document.untrack("Texts")
    document.track("assumption", "Texts")
    assert placed(document, team.qa) == [(first.pk, block), (second.pk, block)]


def test_a_comment_on_removed_text_stays_unresolved_and_can_become_a_question(team, document, client):
    made = comment(document, team.qa, "phones round")
    document.remove("phones round")
    assert placed(document, team.qa) == [(made.pk, None)]
    page = page_of(client, team.qa, document, "document")
    assert "1 unresolved comment<" in page
    assert "phones round" in page
    assert raise_from_thread(team.product, made, {"title": "Who phones?"}).kind == "question"
    assert placed(document, team.qa) == []


def test_a_heading_that_was_only_worked_out_takes_a_comment(team, feature, document):
    feature.add("risk", text="Rain.")
    heading = document.outline.entries[document.outline.positions[document["Rain."].id] - 1]
    assert not heading.nodes
    made = comment(document, team.qa, heading.block.text)
    document.save({"id": "new", "text": "Stores every place.", "after": ""})
    assert placed(document, team.qa) == [(made.pk, heading.id)]


def test_a_quote_stays_withheld_after_its_block_is_redacted_and_lowered(team, document, client):
    document.replace("The desk", "Zanzibar")
    document.classify("sensitive", "Zanzibar")
    with pytest.raises(NotAllowed):
        comment(document, team.viewer, "Zanzibar")
    made = comment(document, team.product, "Zanzibar", "Drop Zanzibar.")
    assert "Zanzibar" not in page_of(client, team.viewer, document, "document")
    document.replace("Zanzibar", "Someone")
    document.classify("internal", "Someone")
    assert "Zanzibar" not in page_of(client, team.viewer, document, "document")
    assert results_for(team.viewer, team.workspace, "Zanzibar") == ([], [])
    release_comment(team.product, edit_comment(team.product, made, "Drop the name."))
    page = page_of(client, team.viewer, document, "document")
    assert "Drop the name." in page
    assert "Zanzibar" not in page
    assert 'data-quote="Zanzibar"' in page_of(client, team.product, document, "document")


def test_an_edited_comment_keeps_its_earlier_words(team, document, client):
    made = comment(document, team.qa, "sell out", "First thought.")
    edit_comment(team.qa, made, "Second thought.")
    edit_comment(team.qa, made, "Third thought.")
    page = page_of(client, team.viewer, document, "document").partition('id="margin-thread-')[2]
    assert page.index("Third thought.") < page.index("Second thought.") < page.index("First thought.")


def test_search_finds_comments_and_passages_by_their_words(team, feature):
    document = Document(feature, "| Risk | Who |\n|---|---|\n| Texts arrive late | the café team |")
    document.track("risk", "arrive late")
    made = comment(document, team.qa, "arrive late", "Ask the Café.")
    [passage], [found] = results_for(team.viewer, team.workspace, "cafe")
    assert (passage.key, passage.name) == ("", "… · the café team")
    assert (found.name, found.url) == ("Ask the Café.", made.get_absolute_url())
    assert [hit.key for hit in results_for(team.viewer, team.workspace, "text")[0]] == ["RISK-1"]


def test_the_owner_hears_once_of_a_growing_suggestion(team, document, client):
    entry = document["sell out"]
    for more in (" Of", " Often."):
        edit = Edit(id=entry.id, base=entry.block.text, text=entry.block.text + more)
        suggest_edits(team.qa, document.space, None, "mine", [edit])
        Notice.objects.update(attempts=1)
    assert [each.headline for each in inbox(team.product)] == [
        f"{team.qa.name} suggested a change to the document"
    ]
    page = page_of(client, team.product, document, "stale")
    assert "Often.</ins>" in page
    assert f"document/#block-{entry.id}" in page


def test_a_name_typed_in_a_block_tells_that_person_once(team, document):
    name = f"@{team.qa.name}"
    for old, new in (
        ("round.", f"round. {name}"),
        (name, f"{name} look"),
        (name, "nobody"),
        ("nobody", name),
    ):
        document.replace(old, new)
        Notice.objects.update(attempts=1)
    document.track("risk", "phones")
    document.replace("look", "see")
    assert [each.headline for each in inbox(team.qa)] == [
        f"{team.product.name} mentioned you in the document"
    ]


def test_a_name_in_a_classified_block_tells_no_viewer(team, document):
    document.classify("sensitive", "phones")
    document.replace("round.", f"round. @{team.viewer.name}")
    assert inbox(team.viewer) == []


def test_a_comment_on_a_block_that_has_gone_says_so(team, document):
    item = Item.objects.get(pk=document.item.id)
    with pytest.raises(Refused, match="no longer in the document"):
        comment_on_block(team.qa, item, Anchor("gone"), "Hm.")


def test_a_passages_drawer_shows_its_words_and_no_key(team, document, client):
    comment(document, team.qa, "sell out")
    document.replace("sell out", "sell out early")
    client.force_login(team.product.user)
    drawer = client.get(reverse("item-details", args=[document["sell out"].passage.id])).text
    assert "Is that counted?" in drawer
    assert "<ins> early</ins>" in drawer
    assert "TEXT-" not in drawer


def test_a_comment_in_a_specs_document_leads_there(team, feature, client):
    document = Document(feature, "Seats are held.", spec=feature.add("spec", title="Line"))
    made = comment(document, team.qa, "are held")
    document.remove("are held")
    assert placed(document, team.qa) == [(made.pk, None)]
    assert placed(Document(feature), team.qa) == []
    client.force_login(team.qa.user)
    assert client.get(made.get_absolute_url()).url.endswith(f"/specs/SPEC-001/#thread-{made.pk}")

"""Words that leave a block and are classified in another are withheld wherever the first one's past shows."""

from io import BytesIO

import pytest
from django.urls import reverse
from PIL import Image

from disco.common.errors import OutdatedPage
from disco.documents.edits import Edit
from disco.documents.services.comments import comment_on_block
from disco.documents.services.suggestions import suggest_edits
from disco.exporters.documents.edition import load_edition
from disco.items.display.rows import Reader
from disco.items.files import store_image, visible_image
from disco.items.models import Comment, Item, Space
from disco.items.past import last_withheld
from disco.items.services.comments import Anchor, add_comment
from disco.notifications.messages import render_messages
from disco.notifications.models import Notice
from tests.api.client import Api
from tests.documents.documents import Document, page_of

SECRET = "The price is quokka dollars a month."


def split_and_classify(document, first):
    block = document[first]
    document.save(
        {"id": block.id, "base": block.block.text, "text": first},
        {"id": "r1", "style": "run", "text": SECRET, "after": block.id},
    )
    document.classify("regulated", "quokka")
    return document[first]


def test_a_token_reads_no_classified_sentence_in_a_passages_history(team, feature):

    entry = split_and_classify(Document(feature, f"We met the board. {SECRET}"), "We met the board.")
    answer = Api.of(team, team.viewer).get(f"/features/{feature.space.slug}/items/{entry.passage.ref}")
    assert "We met the board" in answer.text
    assert "quokka" not in answer.text


def test_a_viewer_reads_no_classified_sentence_in_a_tracked_items_history(team, feature):
    document = Document(feature, f"- We may lose the board. {SECRET}")
    document.track("risk", "the board")
    entry = split_and_classify(document, "We may lose the board.")
    assert "quokka" not in team.client(team.viewer).get(reverse("item-details", args=[entry.item.id])).text


def test_a_suggestion_on_a_body_is_withheld_with_its_group(team, feature, client):
    document = Document(feature, f"### Price\n\n{SECRET}")
    was = document["quokka"]
    suggest_edits(
        team.sponsor, feature.space, None, "s", [Edit(id=was.id, base=SECRET, text=SECRET + " Really?")]
    )
    document.track("requirement", "Price")
    document.classify("regulated", "quokka")
    assert "quokka" not in page_of(client, team.viewer, document, "document")


def test_a_body_that_a_group_took_in_is_classified_with_it(team, feature):
    document = Document(feature, f"### Price\n\n{SECRET}")
    body = document["quokka"].passage.id
    document.track("requirement", "Price")
    document.classify("regulated", "quokka")
    assert not Item.objects.visible_to(team.viewer).filter(pk=body).exists()


def test_the_history_withholds_a_short_classified_sentence(team, feature, client):
    whole = "We talked to the board. Price: quokka. That is all for now."
    document = Document(feature, whole)
    block = document["board"]
    document.save(
        {"id": block.id, "base": whole, "text": "We talked to the board."},
        {"id": "r1", "style": "run", "text": "Price: quokka.", "after": block.id},
        {"id": "r2", "style": "run", "text": "That is all for now.", "after": "r1"},
    )
    document.classify("regulated", "quokka")

    assert Reader(team.viewer, feature.space).must_not_read(whole)


def test_a_short_quote_is_withheld_with_its_sentence(team, feature, client):

    whole = f"We talked to the board. {SECRET}"
    document = Document(feature, whole)
    block = document["board"]
    comment_on_block(
        team.product, Item.objects.get(pk=document.item.id), Anchor(block.id, "quokka dollars"), "Sure?"
    )
    document.save(
        {"id": block.id, "base": whole, "text": "We talked to the board."},
        {"id": "r1", "style": "run", "text": SECRET, "after": block.id},
    )
    document.classify("regulated", "quokka")
    assert "quokka" not in page_of(client, team.viewer, document, "document")


@pytest.mark.parametrize("how", ["group", "split"])
def test_a_picture_is_withheld_with_the_block_that_it_is_in_now(team, feature, how):
    content = BytesIO()
    Image.new("RGB", (2, 2)).save(content, "PNG")
    image = store_image(team.product, feature.space, "prices.png", content.getvalue())
    picture = f"![prices](/images/{image.pk}/)"
    if how == "group":
        document = Document(feature, f"### Price\n\n{picture}")
        document.track("requirement", "Price")
    else:
        document = Document(feature, f"See this. {picture}")
        was = document["See"]
        document.save(
            {"id": was.id, "base": was.block.text, "text": "See this."},
            {"id": "b", "text": picture, "after": was.id},
        )
    document.classify("regulated", "/images/")
    assert visible_image(team.viewer, image.pk) is None


def history_for_a_token(team, feature, node):
    return Api.of(team, team.viewer).get(f"/features/{feature.space.slug}/items/{node.ref}").text


def test_a_sentence_that_is_cut_pasted_reworded_and_only_then_classified(team, feature):
    document = Document(feature, "We met the board. Zanzibar pays less.")
    document.replace("Zanzibar pays less.", SECRET)
    document.replace(f" {SECRET}", "")
    document.save({"id": "later", "text": SECRET})
    assert "quokka" in history_for_a_token(team, feature, document["board"].passage)
    document.replace(SECRET, "It costs a lot.")
    document.classify("sensitive", "costs")
    history = history_for_a_token(team, feature, document["board"].passage)
    assert "quokka" not in history
    assert "Zanzibar" not in history


def test_a_past_that_shares_no_words_stays_open(team, feature):
    document = Document(feature, f"We met the old board about the price.\n\n{SECRET}")
    document.replace("old", "new")
    document.classify("sensitive", "quokka")
    assert "old board" in history_for_a_token(team, feature, document["board"].passage)


def test_words_that_were_released_stay_open_after_a_further_edit(feature):
    document = Document(feature, f"We met the whole board. {SECRET}")
    document.classify("sensitive", "quokka")
    document.replace(f" {SECRET}", "")
    passage = document["board"].passage
    document.classify("internal", "board")
    document.replace("We met the whole board.", "Nobody came.")
    assert last_withheld([passage.id]) == {passage.id: passage.revision}


def test_a_tracked_item_that_was_joined_to_a_classified_block_leaves_the_archive(team, feature, client):
    document = Document(feature, "We met the board.\n\nPrice: quokka.")
    document.track("risk", "quokka")
    first, second = document["board"], document["quokka"]
    document.save(
        {"id": first.id, "base": first.block.text, "text": "We met the board. Price: quokka."},
        {"id": second.id, "base": second.block.text, "removed": True},
    )
    archive = reverse("space-archive", args=[feature.space.pk])
    assert "quokka" in team.client(team.viewer).get(archive).text
    document.classify("sensitive", "quokka")
    assert "quokka" not in team.client(team.viewer).get(archive).text
    assert "quokka" in team.client(team.product).get(archive).text
    assert "quokka" not in page_of(client, team.viewer, document, "history")


def test_a_thread_is_classified_with_the_sentence_that_it_quotes(team, feature, client):
    document = Document(feature, f"We met the board. {SECRET}")
    anchor = Anchor(document["board"].id, "quokka dollars")
    first = comment_on_block(
        team.product, Item.objects.get(pk=document.item.id), anchor, "Zanzibar pays less."
    )
    add_comment(team.qa, first.item, "Zanzibar does.", reply_to=first)
    split_and_classify(document, "We met the board.")
    assert {each.item_id for each in Comment.objects.all()} == {document["quokka"].passage.id}
    assert "Zanzibar" not in page_of(client, team.viewer, document, "document")
    assert "Zanzibar does." in page_of(client, team.product, document, "document")


def test_a_signed_version_withholds_a_sentence_that_was_split_off_since(team, feature, client):
    feature.fill("G0")
    feature.edit(feature.root, text=f"Fill every freed seat. {SECRET}")
    feature.approve("G0")
    document = Document(feature)
    address = reverse("signoff-request", args=[feature.space.signoff_requests.get().uid])
    assert "quokka" in team.client(team.viewer).get(address).text
    split_and_classify(document, "Fill every freed seat.")
    assert "quokka" not in team.client(team.viewer).get(address).text
    assert "quokka" in team.client(team.product).get(address).text
    edition = load_edition(feature.space, from_signed=True)
    assert edition.graph[feature.root.id].withheld
    assert edition.withholds(edition.signoffs.get("G0").passed)


def test_a_viewer_cannot_open_a_form_on_a_withheld_revision(team, feature):
    document = Document(feature, f"- We may lose the board. {SECRET}")
    risk = document.track("risk", "the board")
    split_and_classify(document, "We may lose the board.")
    answer = team.client(team.viewer).post(reverse("item-edit", args=[risk.id]), {"base": risk.revision})
    assert str(OutdatedPage()) in answer.text


def test_a_notice_withholds_an_item_that_was_joined_to_a_classified_block(team, feature):
    document = Document(feature, f"We met the board.\n\n{SECRET}")
    add_comment(
        team.qa, Item.objects.get(pk=document.track("risk", "quokka").id), f"@{team.viewer.name} Sure?"
    )
    document.remove("quokka")
    document.replace("board.", f"board. {SECRET}")
    notices = list(Notice.objects.filter(recipient=team.viewer.user))
    assert render_messages(notices, Space.objects.all())[0].items[0].name == SECRET
    document.classify("sensitive", "quokka")
    assert render_messages(notices, Space.objects.all())[0].items[0].name == "Withheld (sensitive)"

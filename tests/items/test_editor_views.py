import json
import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from disco.items.models import Item, StoredFile
from disco.items.services.comments import suggest

HTMX = {"HX-Request": "true"}


@pytest.fixture
def client(team):
    return team.client(team.product)


@pytest.fixture
def persona(feature):
    return feature.add("persona", title="The Regular", text="Comes weekly.")


def save(client, node, query="", **fields):
    typed = {name: value for name, value in node.values.items() if value} | {"base": node.revision, **fields}
    return client.post(reverse("item-edit", args=[node.id]) + query, typed, headers=HTMX)


def test_a_save_answers_with_the_row_and_tells_the_page(client, persona):
    response = save(client, persona, text="Comes **daily**.")
    assert "<strong>daily</strong>" in response.text
    assert response.text.count("<article") == 1
    assert json.loads(response["HX-Trigger-After-Swap"])["changed"]["message"] == "Saved PER-1."
    assert "HX-Request" in response["Vary"]


def test_an_old_editor_merges_and_does_not_undo_a_raised_classification(client, feature, persona):
    feature.edit(persona, motivation="A routine.", classification="sensitive")
    save(client, persona, text="Comes daily.", classification="internal")
    merged = feature["PER-1"]
    assert (merged.text, merged.get("motivation"), merged.classification) == (
        "Comes daily.",
        "A routine.",
        "sensitive",
    )


def test_an_old_editor_keeps_a_link_that_was_added_meanwhile(client, feature, persona):
    ours, theirs = feature.add("fact", text="Ours."), feature.add("fact", text="Theirs.")
    feature.link(persona, "cites", theirs)
    save(client, persona, cites=[ours.id])
    assert [node.ref for node in feature.graph.targets(persona, "cites")] == ["FACT-1", "FACT-2"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"title": " "}, "Name cannot be empty."),
        ({"motivation": "x" * 100_001}, "over the limit of 100,000 characters"),
        ({"motivation": "a\x00b"}, "Null characters"),
        ({"cites": ["999999"]}, "That item does not exist."),
        ({"cites": ["9" * 5000]}, "Select a valid choice."),
    ],
)
def test_bad_input_is_explained_beside_what_was_typed(client, feature, persona, fields, message):
    response = save(client, persona, text="Typed with care.", **fields)
    assert message in response.text
    assert "Typed with care." in response.text
    assert feature["PER-1"].revision == 1


def test_saving_an_item_that_was_archived_meanwhile_keeps_the_text(client, feature, persona):
    feature.archive(persona)
    response = save(client, persona, text="Typed with care.")
    assert "has been archived" in response.text
    assert "Typed with care." in response.text


def test_a_focused_editor_changes_only_its_own_fields(client, feature):
    question = feature.add("question", title="Who first?", leaning="The first in line.")
    url = reverse("item-edit", args=[question.id]) + "?only=answer&set.status=resolved"
    assert "needs its answer" in client.post(url, {"base": 1, "answer": ""}).text
    client.post(url, {"base": 1, "answer": "The first."})
    resolved = feature["OQ-01"]
    assert (resolved.get("status"), resolved.get("leaning")) == ("resolved", "The first in line.")


def test_a_viewer_raises_a_question_but_cannot_settle_it(team, feature):
    url = reverse("item-add", args=[feature.space.pk, "question"])
    team.client(team.viewer).post(url, {"title": "Why now?", "status": "resolved", "answer": "Because."})
    assert (feature["OQ-01"].title, feature["OQ-01"].get("status")) == ("Why now?", "open")


def test_what_is_made_from_a_classified_item_starts_classified(client, feature):
    question = feature.add("question", title="Which vendor?", classification="sensitive")
    url = reverse("item-add", args=[feature.space.pk, "decision"]) + f"?from={question.id}"
    assert '<option value="sensitive" selected>' in client.get(url).text


def test_an_assertion_is_shown_as_typed(client, feature):
    spec = feature.add("spec", title="Joining")
    criterion = feature.add("criterion", parent=spec, text="It doubles.", assertion="a * b * c == __x__")
    assert "a * b * c == __x__" in client.get(reverse("item-row", args=[criterion.id])).text


def test_an_item_address_follows_the_item(client, feature, persona):
    url = reverse("item", args=[persona.id])
    assert client.get(url).url == f"/w/studio/f/class-waitlist/document/#item-{persona.id}"
    feature.archive(persona)
    assert "The Regular" in client.get(url, follow=True).text


@pytest.mark.parametrize(
    "content", [b"", b"MZ\x90\x00", b"<svg onload='x()'/>", b"\x89PNG\r\n\x1a\n cut short"]
)
def test_what_is_not_an_image_is_refused_and_not_stored(client, feature, content):
    upload = SimpleUploadedFile("picture.png", content, "image/png")
    response = client.post(reverse("image-upload", args=[feature.space.pk]), {"image": upload}, headers=HTMX)
    assert (response.status_code, response.text) == (
        400,
        "picture.png: is not a PNG, JPEG, GIF or WebP image.",
    )
    assert not StoredFile.objects.exists()


@pytest.mark.parametrize(("status", "field"), [("resolved", "answer"), ("surfaced", "reason")])
def test_a_questions_buttons_open_its_editor(client, feature, status, field):
    row = client.get(reverse("item-row", args=[feature.add("question", title="Who?").id])).text
    address = unescape(re.search(rf'hx-get="([^"]*status={status})"', row)[1])
    assert f'name="{field}"' in client.get(address, headers=HTMX).text


def test_a_clash_lasts_until_the_person_chooses_to_replace_what_they_were_shown(
    team, client, feature, persona
):
    feature.edit(persona, by=team.founder, text="Theirs.", motivation="Kept.")
    for _ in range(2):
        clash = save(client, persona, text="Mine.").text
        assert ('name="base" value="1"' in clash, 'name="over" value="2"' in clash) == (True, True)
    feature.edit(persona, by=team.founder, text="Theirs again.")
    assert 'name="over" value="3"' in save(client, persona, text="Mine.", over=2).text
    assert feature["PER-1"].text == "Theirs again."
    save(client, persona, text="Mine.", over=3)
    assert (feature["PER-1"].text, feature["PER-1"].get("motivation")) == ("Mine.", "Kept.")


def test_the_drawer_can_accept_a_suggestion_that_an_edit_has_outdated(team, client, feature, persona):
    suggestion = suggest(team.qa, Item.objects.get(pk=persona.id), base=1, values={"text": "Suggested."})
    feature.edit(persona, text="Newer.")
    drawer = client.get(reverse("item-details", args=[persona.id])).text
    address, values = re.search(
        r"""hx-post="([^"]+)" hx-vals='([^']+)'[^>]*>(?:(?!</button>).)*Accept anyway""", drawer, re.S
    ).groups()
    client.post(address, json.loads(values))
    suggestion.refresh_from_db()
    assert (feature["PER-1"].text, suggestion.status) == ("Suggested.", "accepted")


def test_a_typed_title_has_a_limit_and_one_from_elsewhere_loses_no_word(client, feature, persona):
    long = "word " * 100 + "end"
    assert "over the limit of 300 characters" in save(client, persona, title=long).text
    assert feature["PER-1"].revision == 1
    for _ in range(2):
        fitted = feature.edit(persona, title=long)
        assert (len(fitted.title), fitted.text) == (300, f"{long}\n\n{persona.text}")

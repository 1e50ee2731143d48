"""Documents through the API: read in order, and changed only by suggestion."""

import pytest

from disco.documents.services.suggestions import apply_suggested_edits
from disco.items.models import Suggestion
from disco.items.services import apply_changes
from discovery.answers import answer_named, point_at
from tests.api.client import Api
from tests.documents.documents import Document

TEXT = """\
## Problem

Seats stay **empty**.

The xyzzy merger.

| Measure | Notes |
| --- | --- |
| Seats filled | Weekly |
"""


@pytest.fixture
def document(feature):
    document = Document(feature, TEXT)
    document.track("metric", "Seats filled")
    document.classify("sensitive", "xyzzy")
    return document


@pytest.fixture
def call(team, feature):
    api = Api.of(team, team.product)
    return lambda method, path, **fields: getattr(api, method)(
        f"/features/{feature.space.slug}{path}", **fields
    )


def test_blocks_come_in_order_with_keys_and_placeholders(document, call):
    blocks = call("get", "/document").json()["entries"]
    assert [(each["style"], each["text"], each["key"], each["withheld"]) for each in blocks[:5]] == [
        ("heading", "Problem", None, False),
        ("paragraph", "Seats stay **empty**.", None, False),
        ("paragraph", "", None, True),
        ("table", "| Measure | Notes |", None, False),
        ("row", "| Seats filled | Weekly |", "MET-1", False),
    ]
    assert call("get", "/document", limit=2, offset=1).json()["entries"] == blocks[1:3]
    wanted = TEXT.replace("The xyzzy merger.", "Withheld (sensitive)").replace("| Seats", "| **MET-1** Seats")
    assert call("get", "/document/markdown").json()["markdown"].startswith(wanted)


def test_a_specs_document_is_named_by_its_key(document, call):
    Document(document.feature, "Only for engineers.", spec=document.feature.add("spec", title="Join"))
    for path in ("/document", "/document/markdown", "/exports/document.md"):
        assert "Only for engineers." in call("get", path, spec="SPEC-001").text
        assert "Only for engineers." not in (own := call("get", path)).text
        assert own.status_code == 200
        assert call("get", path, spec="SPEC-9").status_code == 404


def test_edits_wait_until_a_person_accepts_them(team, document, call):
    before, heading, empty = document.markdown, document["Problem"].id, document["empty"]
    edits = [
        {"id": "late", "after": heading, "style": "bullet", "text": "Texts arrive late.", "track": "risk"},
        {"id": empty.id, "base": empty.block.text, "text": "Seats stay free.", "after": ""},
        {"id": heading, "base": "Problem", "removed": True},
    ]
    for _ in range(2):
        assert call("post", "/document/suggestions", edits=edits).json()["is_waiting"]
    assert document.markdown == before
    apply_suggested_edits(team.product, Suggestion.objects.get())
    assert document.markdown.startswith("Seats stay free.\n\n- Texts arrive late.\n\nThe xyzzy")
    assert document["Texts arrive"].item.kind == "risk"


def test_a_suggestion_can_be_withdrawn(document, call):
    name = call("post", "/document/suggestions", edits=[{"id": "new", "text": "More."}]).json()["id"]
    assert not call("post", "/document/suggestions", edits=[], id=name).json()["is_waiting"]
    assert not Suggestion.objects.exists()


def test_a_mistaken_edit_is_refused(document, call):
    known, withheld = document["Problem"].id, document["xyzzy"].id
    for status, edit in (
        (400, {"id": known, "text": "No base"}),
        (412, {"id": known, "base": "Older words", "text": "New"}),
        (400, {"id": "unknown", "base": "Gone", "text": "New"}),
        (400, {"id": "new", "text": "New", "after": "unknown"}),
        (400, {"id": "new", "text": "New", "track": "gadget"}),
        (400, {"id": "new", "text": "New", "rank": "a0"}),
        (403, {"id": withheld, "base": "The xyzzy merger.", "removed": True}),
        (403, {"id": withheld, "base": "A wrong guess.", "removed": True}),
    ):
        assert call("post", "/document/suggestions", edits=[edit]).status_code == status, edit
    assert not Suggestion.objects.exists()


def test_passages_are_listed_only_when_asked_for_and_places_never(document, call):
    place = document["Seats filled"].passage.ref
    assert "passage" not in {each["kind"] for each in call("get", "/items").json()["entries"]}
    keys = [each["key"] for each in call("get", "/items", kind="passage").json()["entries"]]
    assert (document["empty"].passage.ref in keys, place in keys) == (True, False)
    assert "the place of MET-1" in call("get", f"/items/{place}").json()["message"]
    assert call("get", "/items/MET-1").json()["linked_from"] == {}


def test_a_proposal_cannot_add_or_change_a_passage(document, call):
    change = {"key": document["empty"].passage.ref, "revision": 1, "values": {"text": "New"}}
    for fields in ({"add": [{"kind": "passage", "values": {"text": "New"}}]}, {"change": [change]}):
        assert "suggest_edits" in call("post", "/proposals", **fields).json()["message"]


def test_search_names_a_block_by_its_words_or_its_item(team, document):
    def found(query):
        hits = Api.of(team, team.product).get("/search", query=query).json()["entries"]
        return [(hit["kind"], hit["name"], hit["block"]) for hit in hits]

    assert found("empty") == [("passage", "Seats stay empty.", document["empty"].id)]
    assert found("weekly") == [("metric", "Seats filled", None)]


def test_an_answer_gives_the_words_that_it_points_at(document, call):
    graph = document.feature.graph
    why = answer_named(graph, "why")
    apply_changes(document.by, [point_at(graph, why, [document["empty"].passage.id])])
    assert call("get", f"/items/{why.ref}").json()["words"] == "Seats stay **empty**."

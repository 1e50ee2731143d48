"""Frozen passages read as a document, on a request and in a comparison."""

import pytest
from django.urls import reverse

from tests.documents.documents import Document


@pytest.fixture
def document(feature):
    document = Document(feature, "## Notes\n\nWe saw three studios.\n\nOne was full.\n\n- Texts are missed.")
    feature.edit(document.track("risk", "missed"), mitigation="Resend after a minute.")
    feature.sign_through("G2")
    return document


def pages(feature, actor):
    client, signed = feature.team.client(actor), feature.signoffs.get("G2").passed
    addresses = (
        reverse("signoff-request", args=[signed.uid]),
        feature.space.page_url("sign-offs"),
        reverse("signoff-changes", args=[feature.space.pk]),
    )
    return [client.get(address).text for address in addresses]


def test_a_request_shows_the_text_with_the_fields_that_are_signed(feature, team, document):
    page = pages(feature, team.sponsor)[0]
    assert page.index(">Notes</h2>") < page.index("We saw three studios.") < page.index("Texts are missed.")
    assert page.count("Texts are missed.") == 1
    assert "Mitigation: Resend after a minute." in page
    assert "TEXT-" not in page


def test_changes_show_by_word_and_the_request_keeps_what_it_froze(feature, team, document):
    document.replace("three", "four")
    document.save({"id": document["One was"].id, "after": document["Notes"].id})
    request, *others = pages(feature, team.sponsor)
    assert "We saw three studios." in request
    assert "four studios" not in request
    assert 'id="edited-since"' in request
    for page in (*others, team.client(team.sponsor).get(feature.ask("G2").get_absolute_url()).text):
        assert "<del>three</del><ins>four</ins>" in page
        assert ">Moved<" in page
        assert "TEXT-" not in page


def test_a_viewer_reads_no_classified_passage_in_any_version(feature, team, document):
    document.replace("three", "four")
    document.classify("sensitive", "studios", "missed")
    document.save({"id": document["missed"].id, "after": document["Notes"].id})
    change = team.client(team.viewer).get(feature.ask("G2").get_absolute_url()).text
    for page in (*pages(feature, team.viewer), change):
        assert [word for word in ("studios", "missed", "Resend") if word in page] == []
        assert "[withheld]" in page

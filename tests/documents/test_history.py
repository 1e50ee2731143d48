"""The document as it was, the difference between two versions, and restoring."""

import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from disco.common.errors import NotAllowed, Refused
from disco.documents.blocks import write_markdown
from disco.documents.history.comparing import compare
from disco.documents.history.restoring import fingerprint, restore_block
from disco.documents.history.versions import outline_at, versions_of
from disco.items.display.rows import Reader
from disco.signoff.loading import load_signoffs
from tests.documents.documents import Document, page_of


@pytest.fixture
def document(feature):
    return Document(
        feature, "## Why\n\nClasses sell out.\n\n- Texts are late.\n- Rain falls.\n\nThe desk phones."
    )


def as_of(document, moment):
    return outline_at(Reader(document.by, document.space), document.spec, moment)


def versions(document):
    return versions_of(
        Reader(document.by, document.space), document.spec, load_signoffs(document.space).ledger
    )


def test_a_pause_ends_a_version_and_each_reads_as_it_stood(team, document, monkeypatch):
    first, now = document.markdown, timezone.now
    monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(minutes=30))
    document.replace("sell out", "fill")
    document.track("risk", "Texts")
    document.replace("are late", "are lost")
    document.remove("Rain")
    assert [write_markdown(as_of(document, each.at).blocks) for each in versions(document)] == [
        first,
        document.markdown,
    ]
    assert versions(document)[-1].people == [team.product.name]


def test_a_specs_document_has_versions_by_person(team, feature):
    document = Document(feature, "One.", spec=feature.add("spec", title="Line"))
    document.replace("One", "Two", by=team.engineer)
    assert [each.people for each in versions(document)] == [[team.product.name], [team.engineer.name]]
    assert [block.text for block in as_of(document, versions(document)[0].at).blocks] == ["One."]
    document.replace("Two", "Three")
    assert [each.people for each in versions(document)] == [[team.product.name, team.engineer.name]]
    assert as_of(document, timezone.now() - timedelta(days=1)).entries == []


def test_a_sign_off_is_a_version(team, feature, document, client):
    feature.sign_through("G0")
    before = document.markdown
    document.replace("sell out", "fill")
    signed = next(each for each in versions(document) if each.request)
    assert signed.what.endswith(": signed")
    assert write_markdown(as_of(document, signed.at).blocks) == before
    assert "1 block changed since" in page_of(
        client, team.viewer, document, "history", **{"from": signed.address}
    )


def test_the_difference_names_what_happened_to_each_block(document):
    before = document.outline
    document.replace("sell out", "fill")
    document.track("risk", "Texts")
    document.remove("Rain")
    document.save({"id": document["desk"].id, "after": ""})
    document.save({"id": "new", "text": "New."})
    assert [(pair.entry.block.text, pair.changes) for pair in compare(before, document.outline)] == [
        ("The desk phones.", ["Moved"]),
        ("Why", []),
        ("Classes fill.", ["Reworded"]),
        ("Texts are late.", ["Tracked as RISK-1"]),
        ("Rain falls.", ["Removed"]),
        ("New.", ["Added"]),
    ]


def test_the_page_restores_earlier_words_and_removed_blocks(team, document, client):
    risk = document.track("risk", "Texts")
    before, then = document.markdown, timezone.now().isoformat()
    document.replace("sell out", "fill")
    document.remove("Texts")
    page = page_of(client, team.product, document, "history", **{"from": then})
    assert "<del>sell out</del><ins>fill</ins>" in page
    for block in re.findall(r'name="block" value="([^"]+)"', page):
        client.post(reverse("document-restore", args=[document.item.id]), {"block": block, "at": then})
    assert document.markdown == before
    assert document["Texts"].item.id == risk.id
    assert versions(document)[-1].what == "Restored"


def test_restoring_replaces_nothing_newer_and_takes_an_editor(team, document):
    block, then = document["sell out"].id, timezone.now()
    document.replace("sell out", "fill")
    seen = fingerprint(document["fill"])
    with pytest.raises(NotAllowed):
        restore_block(team.viewer, document.space, None, block, then, seen=seen)
    document.replace("fill", "fill up")
    with pytest.raises(Refused, match="has changed since"):
        restore_block(team.product, document.space, None, block, then, seen=seen)


def test_redacted_words_stay_withheld_and_come_back_classified(team, document, client):
    document.replace("The desk", "Zanzibar")
    then = timezone.now()
    document.classify("sensitive", "Zanzibar")
    document.replace("Zanzibar", "Someone")
    document.classify("internal", "Someone")
    for query in ({"at": then.isoformat(), "from": "none"}, {"from": then.isoformat()}):
        assert "Zanzibar" in page_of(client, team.product, document, "history", **query)
        assert "Zanzibar" not in page_of(client, team.viewer, document, "history", **query)
    entry = document["Someone"]
    restore_block(team.product, document.space, None, entry.id, then, seen=fingerprint(entry))
    assert document["Zanzibar"].classification == "sensitive"


def test_words_that_were_classified_in_another_block_are_withheld_from_the_past(team, feature, client):
    document = Document(feature, "## Plan\n\nWe will buy Zanzibar in May.")
    then = timezone.now().isoformat()
    document.track("risk", "Plan")
    document.classify("sensitive", "Zanzibar")
    assert "Zanzibar" not in page_of(client, team.viewer, document, "history", at=then, **{"from": "none"})
    assert "Zanzibar" not in page_of(client, team.viewer, document, "history", **{"from": then})
    assert "Zanzibar" not in client.get(reverse("space-archive", args=[feature.space.pk])).text


@pytest.mark.parametrize("at", ["yesterday", "0001-01-01T00:00", "9999-12-31T23:59-12:00"])
def test_a_bad_time_is_refused(team, document, client, at):
    client.force_login(team.viewer.user)
    response = client.get(document.space.page_url("history"), {"at": at})
    assert 400 <= response.status_code < 500
    assert "Give a date and a time" in response.text

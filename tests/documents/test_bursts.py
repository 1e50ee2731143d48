"""Typing saves every second or so. Histories, the news and stale marks show it as one change."""

import pytest
from django.urls import reverse
from django.utils import timezone

from disco.items.changes import StillHolds, Update
from disco.items.display.drawer import causes_of, history_of
from disco.items.display.rows import Reader
from disco.items.models import Item, StaleMark
from disco.items.services import apply_changes
from disco.notifications.models import Notice
from disco.presence.models import Visit
from disco.presence.news import news_for
from disco.signoff.loading import load_signoffs
from tests.documents.documents import Document


@pytest.fixture
def document(feature):
    return Document(feature, "Classes sell out.\n\n- Texts are read.\n\nThe desk phones round.")


@pytest.fixture
def assumption(team, feature, document):
    """RISK-1 relies on it, and FACT-1 on that."""
    tracked = document.track("assumption", "Texts")
    risk = feature.add("risk", text="Late.", links={"cites": [tracked]}, owner=team.qa.user_id)
    feature.add("fact", text="So.", links={"cites": [risk]})
    return tracked


def type_on(document, words, *steps):
    for old, new in zip((words, *steps), steps, strict=False):
        document.replace(old, new)


def differences(found):
    return [[str(each.html) for each in step.differences] for step in found]


def test_a_burst_is_one_step_and_history_goes_back_through_the_passage(team, document):
    type_on(document, "are read.", "are read soon.", "are read quickly.")
    item = Item.objects.get(pk=document.track("assumption", "Texts").id)
    type_on(document, "quickly.", "within.", "within minutes.")
    assert differences(history_of(item, Reader(team.qa, document.space))) == [
        ["Texts are read <del>quickly</del><ins>within minutes</ins>."],
        [],
        ["Texts are read<ins> quickly</ins>."],
        ["<ins>Texts are read.</ins>"],
    ]


def test_a_burst_leaves_one_mark_with_the_whole_difference_and_one_notice(
    team, feature, document, assumption
):
    for old, new in (("are read", "are not read"), ("Texts", "Most texts"), ("Most", "Many")):
        document.replace(old, new)
        Notice.objects.update(attempts=1)
    assert StaleMark.objects.count() == 2
    [[shown]] = differences(
        causes_of(Item.objects.get(pk=feature["RISK-1"].id), Reader(team.qa, feature.space))
    )
    assert shown == "<del>Texts</del><ins>Many texts</ins> are <ins>not </ins>read."
    assert Notice.objects.filter(kind="stale", recipient=team.qa.user).count() == 1
    apply_changes(team.product, [StillHolds(feature["RISK-1"].id)])
    assert feature.stale == set()


def test_marks_clear_when_the_text_returns(feature, document, assumption):
    type_on(document, "are read", "are re", "are red")
    assert feature.stale == {"RISK-1", "FACT-1"}
    document.replace("are red", "are read")
    assert feature.stale == set()


def test_returning_is_a_change_for_whoever_accepted_the_text_between(team, feature, document, assumption):
    document.replace("are read", "are lost")
    apply_changes(team.product, [StillHolds(feature["FACT-1"].id)])
    document.replace("are lost", "are read")
    assert feature.stale == {"FACT-1"}


def test_restoring_what_was_reworded_and_then_removed_leaves_its_mark(feature, document, assumption, client):
    document.replace("are read", "are lost")
    before = document.markdown
    document.remove("are lost")
    client.force_login(document.by.user)
    archive = client.get(reverse("space-archive", args=[feature.space.pk])).text
    assert "TEXT-" not in archive
    client.post(
        reverse("item-act", args=[feature.space.pk]), {"act": "unarchive", "seen": f"{assumption.id}:0:0"}
    )
    assert document.markdown == before
    assert feature.stale == {"RISK-1", "FACT-1"}


def test_moving_or_tracking_a_passage_makes_nothing_stale(feature, document):
    feature.add("fact", text="So.", links={"cites": [document["phones"].passage]})
    document.save({"id": document["phones"].id, "after": ""})
    document.track("risk", "phones")
    assert feature.stale == set()


def news_since(actor, space, since):
    visit = Visit(user=actor.user, space=space, since=since, since_entry=0)
    return news_for(Reader(actor, space), load_signoffs(space).ledger, visit).items


def test_the_news_has_one_line_for_a_document(team, feature, document):
    feature.add("risk", text="Rain.")
    since = timezone.now()
    document.save({"id": document["phones"].id, "after": ""})
    assert news_since(team.qa, feature.space, since) == []
    type_on(document, "sell out.", "sell out fast.", "sell out early.")
    document.remove("phones")
    [line] = news_since(team.qa, feature.space, since)
    assert line.actions == [("edited", [team.product.name])]
    assert [(each.label, each.html) for each in line.differences] == [
        ("Removed", "<del>The desk phones round.</del>"),
        ("Changed", "Classes sell out<ins> early</ins>."),
    ]


def test_lowering_an_item_lowers_a_passage_that_only_shows_it(team, document):
    item = document.track("assumption", "Texts")
    document.classify("sensitive", "Texts")
    apply_changes(team.product, [Update(item.id, classification="internal")])
    assert document["Texts"].classification == "internal"


def test_a_passage_with_words_of_its_own_stays_classified_and_says_so(team, feature, client):
    document = Document(feature, "| Risk | Who |\n|---|---|\n| Texts are late | Zanzibar |")
    item = document.track("risk", "Texts")
    document.classify("sensitive", "Texts")
    client.force_login(team.product.user)
    lower = {"act": "classify:internal", "seen": f"{item.id}:0:0"}
    response = client.post(reverse("item-act", args=[feature.space.pk]), lower)
    assert "stays withheld" in response["HX-Trigger"]
    assert document["Texts"].classification == "sensitive"

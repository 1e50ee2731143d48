"""Edits to signed text are one change, and the signed version stays in force until that is signed."""

import pytest
from django.urls import reverse

from disco.common.errors import Invalid, NotAllowed, Refused
from disco.notifications.models import Notice
from disco.signoff.changes import pending_change
from disco.signoff.next_request import NextRequest
from disco.signoff.services.discarding import discard, token_of
from disco.signoff.services.objections import raise_objection, settle_objection
from disco.signoff.services.requests import ask
from discovery.progress import progress_of
from specs.authoring.services import fill_in
from specs.hand_off import hand_off_of
from tests.documents.documents import Document
from tests.memory import remembered
from tests.specs.drafting import Draft
from tests.team import through

ALL = ("G0", "G1.5", "G2", "pm-review", "engineering-review", "readiness", "plan")
REWORDED = "The button must read “Queue up”."


@pytest.fixture
@remembered
def signed(feature):
    Document(
        feature.fill("G0").fill("G1.5").fill("G2"), "## History\n\nThe desk phones round.\n\nIt is slow."
    )
    draft = Draft(feature).as_copy_change()
    fill_in(feature.team.engineer, draft.item, "tasks")
    feature.approve(*ALL, subject=draft.node.id)
    return draft


def change_of(signed):
    return pending_change(signed.feature.signoffs)


def send(signed, message="Members did not understand it."):
    feature = signed.feature
    offered = NextRequest(signed.team.product, feature.space, feature.signoffs).offered
    return ask(signed.team.product, feature.space, [each.signoff.key for each in offered], message=message)


def drop(signed, only=None, by=None):
    discard(by or signed.team.product, signed.feature.space, seen=token_of(change_of(signed)), only=only)


def test_it_asks_only_those_whose_sign_offs_it_touches_and_settles_what_it_showed(team, signed):
    feature = signed.feature
    feature.edit(signed["FR-1"], text=REWORDED)
    assert (progress_of(feature.signoffs).stage, signed.state.status) == ("Build", "in_development")
    assert "Join the line" in hand_off_of(signed.state).graph[signed["FR-1"].id].text
    stale = feature.stale
    assert "SPEC-001/AC-1" in stale
    with pytest.raises(Invalid, match="Say why"):
        send(signed, "")
    request = send(signed)
    assert feature.signoffs.ledger.reviews[str(request.uid)].awaited == ["product", "engineer"]
    page = team.client(team.engineer).get(request.get_absolute_url()).text
    assert all(ref in page.partition("It also touches")[2] for ref in stale)
    feature.pass_review(request)
    assert (feature.stale, bool(change_of(signed))) == (set(), False)
    assert hand_off_of(signed.state).graph[signed["FR-1"].id].text == REWORDED


def test_what_went_stale_after_it_was_sent_stays_stale(signed):
    signed.feature.edit(signed["FR-1"], text=REWORDED)
    request = send(signed)
    signed.feature.edit(signed["AC-1"], text="A class with no seats shows it.")
    signed.feature.pass_review(request)
    assert "SPEC-001/TB-1" in signed.feature.stale


def test_discarding_restores_the_signed_text_whole_or_in_part(signed):
    feature, document = signed.feature, Document(signed.feature)
    before = document.markdown
    document.replace("phones round", "sends texts")
    document.remove("It is slow.")
    feature.edit(signed["FR-1"], text=REWORDED)
    added = feature.add("scope", text="Gift cards.", side="out")
    feature.archive(feature["MET-1"])

    drop(signed, only=signed["FR-1"].id)
    assert ("Join the line" in signed["FR-1"].text, "sends texts" in document.markdown) == (True, True)
    assert [each.kind.name for each in change_of(signed).signoffs] == ["G1.5", "G2"]
    drop(signed)
    assert (document.markdown, feature.stale, added.id in feature.graph) == (before, set(), False)
    assert signed.state.signoff("plan").holds


def test_nobody_discards_what_they_have_not_seen_or_may_not_edit(team, signed):
    signed.feature.edit(signed.feature["SC-1"], text="Everything.")
    seen = token_of(change_of(signed))
    for actor in (team.sponsor, team.engineer, through("token", team.product)):
        with pytest.raises(NotAllowed):
            drop(signed, by=actor)
    signed.feature.edit(signed.feature["SC-2"], text="Nothing.")
    with pytest.raises(Refused, match="edited since"):
        discard(team.product, signed.feature.space, seen=seen)


@pytest.mark.parametrize("channel", ["agent", "token"])
def test_a_proposal_changes_nothing_that_is_signed(team, signed, channel):
    model = through(channel, team.product)
    signed.add("requirement", by=model, text="It must sing.")
    signed.feature.add("decision", by=model, title="Drop the table", reversibility="one_way_door")
    assert (bool(change_of(signed)), signed.state.hand_off_gaps) == (False, [])
    assert progress_of(signed.feature.signoffs).stage == "Build"
    assert len(hand_off_of(signed.state).graph.of("requirement")) == 1


@pytest.mark.parametrize(
    ("act", "why"),
    [
        (lambda f: f.add("decision", title="Drop it", reversibility="one_way_door"), "risk trigger"),
        (
            lambda f: f.add("decision", title="So", reversibility="one_way_door", is_detail=True),
            "risk trigger",
        ),
        (lambda f: f.decide(f.ask("G1.5"), "redirect"), "comes first"),
        (lambda f: f.decide(f.ask("G1.5"), "explore_alternatives"), "comes first"),
        (lambda f: f.decide(f.ask("G2"), "approve_with_constraint"), "comes first"),
        (lambda f: f.decide(f.ask("G2"), "request_changes"), "comes first"),
        (lambda f: f.decide(f.ask("G2"), "park"), "parked"),
        (lambda f: f.decide(f.ask("G0"), "abandon"), "abandoned"),
    ],
)
def test_a_version_known_to_be_wrong_is_not_handed_off(signed, act, why):
    act(signed.feature)
    with pytest.raises(Refused, match=why):
        hand_off_of(signed.state)


def test_asking_for_changes_to_a_change_leaves_the_signed_version_in_force(team, signed):
    signed.feature.edit(signed["FR-1"], text=REWORDED)
    sent = {"verdict": "request_changes", "request_changes-statement": "Keep it."}
    answer = team.client(team.engineer, confirmed=True).post(send(signed).get_absolute_url(), sent)
    assert (answer.status_code, signed.state.hand_off_gaps) == (302, [])
    drop(signed)
    assert "Keep it." not in team.client(team.product).get(signed.feature.space.get_absolute_url()).text


def test_a_signer_pauses_the_build_and_the_author_is_told(team, signed):
    space, client = signed.feature.space, team.client(team.product)
    with pytest.raises(NotAllowed):
        raise_objection(team.qa, space, "No.")
    raise_objection(team.engineer, space, "The limit is too low.")
    assert signed.state.hand_off_gaps == []
    entry = raise_objection(team.sponsor, space, "Legal is not happy.", pauses_the_build=True)
    assert [gap.message for gap in signed.state.hand_off_gaps] == ["Sponsor Person paused the build."]
    told = Notice.objects.filter(recipient=team.product.user, kind="objection").order_by("pk")
    assert [each.lines for each in told] == [["raised an objection"], ["paused the build"]]
    for url in (team.workspace.get_absolute_url(), space.get_absolute_url()):
        assert "Legal is not happy." in client.get(url).text

    with pytest.raises(Invalid, match="Tell Sponsor Person"):
        settle_objection(team.product, space, entry, " ")
    client.post(reverse("objection-settle", args=[space.pk, entry]), {"answer": "Legal has agreed."})
    assert signed.state.hand_off_gaps == []
    assert "Resumed the build." in client.get(reverse("space-log", args=[space.pk])).text


def test_classifying_withholds_the_signed_version_and_the_words_about_it(team, signed):
    feature = signed.feature
    raise_objection(team.sponsor, feature.space, "“Join the line” is a trade secret.")
    feature.edit(signed["FR-1"], text=REWORDED)
    request = send(signed, "Not “Join the line” any more.")
    feature.edit(signed["FR-1"], classification="sensitive")
    client = team.client(team.viewer)
    pages = [feature.space.page_url(page) for page in ("", "sign-offs", "document", "specs/SPEC-001")]
    for url in (*pages, request.get_absolute_url(), reverse("space-log", args=[feature.space.pk])):
        page = client.get(url).text
        assert not any(words in page for words in ("Join the line", "Queue up")), url
    assert hand_off_of(signed.state).graph[signed["FR-1"].id].withheld


def test_a_reader_sees_the_change_as_tracked_changes(team, signed):
    document = Document(signed.feature)
    document.replace("phones round", "texts round")
    document.remove("It is slow.")
    page = team.client(team.sponsor).get(signed.feature.space.page_url("document")).text
    assert all(
        marked in page for marked in ("<del>phones</del>", "<ins>texts</ins>", "<del>It is slow.</del>")
    )

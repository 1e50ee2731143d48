"""Edits to signed text are one change, and the signed version stays in force until that is signed."""

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from disco.common.errors import Invalid, NotAllowed, Refused
from disco.exporters.registry import request_for
from disco.items.models import Item
from disco.notifications.models import Notice
from disco.signoff.changes import pending_change
from disco.signoff.export import export_log
from disco.signoff.kinds import Decision
from disco.signoff.next_request import NextRequest
from disco.signoff.services.discarding import discard, token_of
from disco.signoff.services.objections import raise_objection, settle_objection
from disco.signoff.services.requests import ask
from disco.signoff.services.verdicts import sign
from discovery.progress import progress_of
from specs.authoring.services import fill_in
from specs.hand_off import hand_off_of
from specs.readiness import attestations
from specs.tasks.board import is_in_release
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


def words_on(team, actor, request):
    return " ".join(strip_tags(team.client(actor).get(request.get_absolute_url()).text).split())


def test_what_is_asked_for_the_first_time_along_with_a_change_is_explained(team, signed):
    feature = signed.feature
    Draft(feature, title="Second").as_copy_change()
    feature.add("risk", text="Lists may leak.", security_boundary=True)
    feature.edit(signed["FR-1"], text=REWORDED)
    offered = NextRequest(team.product, feature.space, feature.signoffs).offered
    assert {each.signoff.key.subject for each in offered if each.is_ticked} == {None, signed.node.id}
    page = words_on(team, team.product, send(signed))
    assert all(words in page for words in ("crosses a security boundary", "for the first time: Second"))


def test_the_scope_signers_see_what_is_left_for_later(team, feature):
    Draft(feature.sign_through("G0").fill("G1.5")).add("requirement", text="Refunds.", is_later=True)
    assert "Left for a later release: Refunds." in words_on(team, team.sponsor, feature.ask("G1.5"))


def test_an_amount_that_changed_is_pointed_out_where_it_is_still_said(team, signed):
    feature = signed.feature
    feature.edit(signed["FR-1"], text="An offer must last 30 minutes.")
    feature.edit(signed["AC-1"], text="It is gone after 30 minutes.")
    feature.edit(signed["TB-1"], text="timedelta(minutes=30), for 30 members")
    feature.pass_review(send(signed))
    feature.edit(signed["FR-1"], text="An offer must last 15 minutes.")
    page = words_on(team, team.engineer, send(signed))
    assert "“30 minutes” is still said in SPEC-001/AC-1, SPEC-001/TB-1." in page


def test_the_reason_for_dropping_a_classified_item_is_withheld_with_it(team, signed):
    line = signed.feature.add("scope", text="Buy Acme Gyms in March.", classification="sensitive")
    signed.feature.pass_review(send(signed))
    signed.feature.archive(line)
    request = send(signed, "We no longer buy Acme.")
    assert "Acme" not in words_on(team, team.viewer, request) + str(export_log(signed.feature.space))


def test_requesting_changes_to_reopened_readiness_takes_it_out_of_force(team, signed):
    feature = signed.feature
    feature.decide(feature.ask("readiness", subject=signed.node.id), "request_changes", by=team.engineer)
    assert "comes first" in signed.state.hand_off_gaps[0].message


def test_a_withdrawn_attestation_holds_the_hand_off_and_is_never_put_back(team, feature):
    draft = Draft(feature.sign_through("G2")).as_copy_change().sign_through("readiness")
    attestations.withdraw(team.engineer, Item.objects.get(pk=draft.of("attestation")[0].id))
    with pytest.raises(Refused, match="cannot be put back"):
        drop(draft)
    assert "must attest anew" in draft.state.hand_off_gaps[0].message
    feature.pass_review(send(draft))
    assert (draft.state.hand_off_gaps, bool(change_of(draft))) == ([], False)
    attestations.withdraw(team.engineer, Item.objects.get(pk=draft.of("attestation")[-1].id))
    assert draft.state.hand_off_gaps


def test_a_request_whose_spec_is_archived_can_be_sent_again(feature):
    draft = Draft(feature.fill("G0").fill("G1.5").fill("G2")).as_copy_change()
    feature.ask(*ALL[:4], subject=draft.node.id)
    feature.archive(draft.node)
    feature.pass_review(send(draft))
    assert feature.signoffs.get("G2").holds


def test_discarding_a_change_withdraws_its_request(signed):
    signed.feature.edit(signed["FR-1"], text=REWORDED)
    send(signed)
    drop(signed)
    assert signed.feature.signoffs.ledger.open_reviews == []


def test_discarding_a_move_between_releases_loses_no_work(signed):
    feature = signed.feature
    drafted = Draft(feature, title="Second").add("requirement", text="It must export.")
    later = signed.add("requirement", text="It must sing.", is_later=True)
    feature.pass_review(feature.ask("G1.5"))
    feature.edit(later, text="It must sing in tune.")
    criterion = signed.add("criterion", text="It is in tune.", links={"covers": [later]})
    feature.edit(later, is_later=False)
    feature.edit(drafted, is_later=True)
    drop(signed)
    graph = feature.graph
    assert (graph[later.id].text, criterion.id in graph) == ("It must sing in tune.", True)
    assert (graph[later.id].get("is_later"), graph[drafted.id].get("is_later")) == (True, False)
    assert not change_of(signed)


def test_a_detail_that_is_brought_into_the_brief_is_still_handed_off_and_survives_a_discard(signed):
    feature = signed.feature
    detail = feature.add("decision", title="Keep it short", status="accepted", is_detail=True)
    feature.link(signed["FR-1"], "cites", detail)
    feature.approve("readiness", subject=signed.node.id)
    feature.edit(detail, is_detail=False)
    assert detail.id in hand_off_of(signed.state).graph
    drop(signed)
    assert feature.graph[detail.id].get("is_detail")


def test_the_page_discards_only_what_it_names(team, signed):
    signed.feature.edit(signed["FR-1"], text=REWORDED)
    url = reverse("change-discard", args=[signed.feature.space.pk])
    assert team.client(team.product).post(url, {"seen": token_of(change_of(signed))}).status_code == 400
    assert change_of(signed)


def test_a_second_trigger_on_a_signed_item_holds_the_hand_off(signed):
    feature = signed.feature
    feature.edit(feature.root, reversibility="one_way_door")
    feature.pass_review(send(signed))
    assert signed.state.hand_off_gaps == []
    feature.edit(feature.root, security_boundary=True)
    assert "risk trigger" in signed.state.hand_off_gaps[0].message


def test_an_older_request_that_passes_later_rolls_nothing_back(signed):
    feature = signed.feature
    risk = feature.add("risk", text="First.", security_boundary=True)
    feature.pass_review(send(signed))
    older = feature.ask("pm-review", subject=Draft(feature, title="Second").as_copy_change().node.id)
    feature.edit(risk, text="Second.")
    feature.approve("G3")
    feature.pass_review(older)
    assert (signed.state.hand_off_gaps, feature.signoffs.version.graph[risk.id].text) == ([], "Second.")


def test_a_constraint_has_to_be_signed_into_the_scope_before_the_hand_off(signed):
    feature = signed.feature
    feature.decide(feature.ask("G0"), "approve_with_constraint")
    feature.approve("G0")
    assert "(G1.5) comes first" in signed.state.hand_off_gaps[0].message


def test_a_document_with_a_proposal_in_it_is_a_draft(team, signed):
    signed.feature.add("scope", by=through("token", team.product), text="Sell member data.")
    export = request_for(signed.feature.space, "brd.html")
    assert "proposals" in export.exporter.why_draft(export.load_edition())


def test_a_task_stays_on_the_board_until_its_cut_is_signed(team, signed):
    feature = signed.feature
    second = signed.add("requirement", text="The roster must say so too.")
    feature.link(signed["AC-1"], "covers", second)
    task = signed.add(
        "task", text="Change the roster", path="booking/roster.html", links={"covers": [second]}
    )
    feature.pass_review(send(signed))
    feature.edit(second, is_later=True)
    assert is_in_release(feature.signoffs, task)
    feature.pass_review(send(signed))
    assert not is_in_release(feature.signoffs, task)


def test_what_requested_changes_made_stale_is_settled_by_the_next_approval(team, feature):
    feature.fill("G0").fill("G1.5").fill("G2").link(feature["MET-1"], "cites", feature["SC-1"])
    sign(team.engineer, feature.ask(*ALL[:3]), Decision("request_changes", statement="Narrow it."))
    assert progress_of(feature.signoffs).headline.startswith("Engineer Person requested changes")
    feature.edit(feature["SC-1"], text="Joining one waitlist.")
    assert "MET-1" in feature.stale
    request = feature.ask(*ALL[:3])
    assert "MET-1" in words_on(team, team.engineer, request).partition("It also touches")[2][:200]
    feature.pass_review(request)
    assert feature.stale == set()

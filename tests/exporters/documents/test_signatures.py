import re

import pgtrigger
import pytest

from disco.common.errors import Refused
from disco.signoff.kinds import Decision
from disco.signoff.services.requests import withdraw
from disco.signoff.services.verdicts import sign
from discovery.features import set_parked
from tests.exporters.documents.papers import Paper, said
from tests.exporters.reading import EVERY_HTML, add_spec, export
from tests.team import APPROVE

DOCUMENTS = ("brief", "brd", "srs", "rtm")


def drafts(feature, **options):
    return [name for name in DOCUMENTS if "DRAFT" in export(feature, f"{name}.html", **options).text]


def test_each_document_is_a_draft_until_its_own_content_is_signed(feature):
    feature.sign_through("G1.5")
    assert drafts(feature) == list(DOCUMENTS)
    feature.fill("G2").approve("G2")
    assert drafts(feature) == ["srs", "rtm"]
    first, second = add_spec(feature), add_spec(feature, "Leave a waitlist")
    feature.approve("pm-review", subject=first.id)
    assert "PM review of SPEC-002 has not passed." in export(feature, "srs.html").text
    feature.approve("pm-review", subject=second.id)
    assert drafts(feature) == []


def test_a_change_makes_drafts_again_but_leaves_the_signed_revisions_signed(feature):
    feature.sign_through("G2").approve("pm-review", subject=add_spec(feature).id)
    feature.edit(feature["SC-1"], text="Anything goes.")
    feature.edit(feature["FR-1"], text="Auction each seat.")
    add_spec(feature, "Leave a waitlist")
    assert drafts(feature) == list(DOCUMENTS)
    assert "Content has changed since Scope sign-off (G1.5)." in export(feature, "brd.html").text
    assert drafts(feature, from_signed=True) == []
    signed = export(feature, "srs.html", from_signed=True)
    assert "Joining a waitlist." in signed.text
    assert "Offer each freed seat." in signed.text
    assert "Not signed yet: SPEC-002" in signed.text
    assert not any(words in signed.source for words in ("Anything goes", "Auction", "Leave a waitlist"))


def test_signed_revisions_of_a_feature_that_is_partly_signed(feature):
    with pytest.raises(Refused, match="Nothing in this feature is signed"):
        export(feature, "brd.html", from_signed=True)
    feature.sign_through("G0").fill("G1.5")
    assert drafts(feature, from_signed=True) == list(DOCUMENTS)
    assert Paper(feature.space, from_signed=True).chapters == ["Summary", "Background"]


def test_a_parked_feature_says_that_this_is_why_it_is_a_draft(feature, team):
    set_parked(team.product, feature.sign_through("G2").space, feature.root.id, parked=True)
    assert "count as signed. This feature is parked." in export(feature, "brd.html").text


def test_a_signed_brd_says_what_no_signature_covers(feature):
    feature.sign_through("G2")
    feature.add("risk", text="Texts get lost.")
    feature.add("intent", title="Fewer calls", parent=feature.root)
    paper = Paper(feature.space)
    assert "Some parts lie outside the signatures." in said(paper.cover)
    unsigned = paper.under("What no signature covers")
    assert "Objectives and success metrics: INT-2. Options considered: CAND-2. Risks: all of it." in unsigned


def test_the_record_has_name_role_time_meaning_rationale_and_the_tip(feature):
    feature.sign_through("G0")
    signoffs = feature.signoffs
    at = signoffs.get("G0").passed.signatures[0].at
    text = export(feature, "brd.html").text
    assert f"Sponsor Person (Sponsor), {at.day} {at:%b %Y, %H:%M} UTC: Approve It is worth doing." in text
    assert "Approve means: “I approve this content as it stands.”" in text
    assert f"entry {len(signoffs.ledger.entries)}: {signoffs.ledger.entries[-1].hash}" in text


def test_signatures_of_a_request_that_did_not_pass_are_not_passed_off_as_standing(feature, team):
    request = feature.sign_through("G0").fill("G1.5").ask("G1.5")
    sign(team.product, request, APPROVE)

    def record():
        return (
            Paper(feature.space).under("Sign-off").partition("Scope sign-off (G1.5)")[2].partition("Brief")[0]
        )

    assert ("Waiting for Sponsor." in record(), "edited since" in record()) == (True, False)
    feature.edit(feature["SC-1"], text="Anything goes.")
    assert "Given for the text as it was sent, which has been edited since" in record()
    withdraw(team.product, request)
    assert "This request did not pass" in record()


@pytest.mark.parametrize("name", EVERY_HTML)
def test_a_damaged_log_is_the_first_thing_a_reader_hears_of(feature, name):
    feature.sign_through("G2")
    with pgtrigger.ignore("signoff.LogEntry:append_only"):
        feature.space.log.filter(number=2).delete()
    opening = export(feature, name).text[:500]
    assert f"Alarm in the log of signatures {feature.signoffs.ledger.alarms[0]}" in opening
    assert "Signed" not in opening


def test_a_rationale_is_withheld_with_the_items_that_it_may_repeat(feature, team):
    sign(team.sponsor, feature.fill("G0").ask("G0"), Decision("approve", "Because of the merger."))
    feature.edit(feature["ASK-1"], classification="sensitive")
    for name in EVERY_HTML:
        page = export(feature, name)
        assert "merger" not in page.source
        # The feature's own document prints no signatures.
        assert name == "document.html" or re.search(r"(Approve|as it stands\.) \[withheld\]", page.text)
    assert "merger" in export(feature, "brd.html", includes_classified=True).text


def test_a_signature_on_a_trigger_that_no_longer_fires_covers_nothing(feature):
    feature.sign_through("G2").add("backlog", title="Join", links={"serves": [feature.root]})
    risk = feature.add("risk", text="Links leak.", security_boundary=True)
    feature.approve("G3")
    feature.edit(risk, text="Nobody signed these words.", security_boundary=False)
    paper = Paper(feature.space)
    assert "Risks: all of it." in paper.under("What no signature covers")
    assert "Signed for a risk trigger that no longer fires" in paper.text


def test_signed_revisions_leave_out_a_candidate_that_was_replaced(feature):
    feature.sign_through("G0").fill("G1.5").edit(feature["CAND-1"], reversibility="one_way_door")
    feature.approve("G1.5")
    feature.fill("G2").approve("G2")
    feature.add("backlog", title="Join", links={"serves": [feature.root]})
    feature.approve("G3")
    feature.edit(feature["CAND-2"], status="chosen")
    feature.approve("G1.5")
    approach = Paper(feature.space, from_signed=True).under("Options considered")
    assert ("Overbook" in approach, "Offer by text" in approach) == (True, False)


def test_a_changed_trigger_gate_does_not_bring_back_a_replaced_candidate(feature):
    feature.sign_through("G0").fill("G1.5").edit(feature["CAND-1"], reversibility="one_way_door")
    feature.approve("G1.5")
    feature.fill("G2").approve("G2")
    feature.add("backlog", title="Join", links={"serves": [feature.root]})
    feature.approve("G3")
    feature.edit(feature["CAND-2"], status="chosen", reversibility="one_way_door")
    feature.approve("G1.5")
    assert "Offer by text" not in said(Paper(feature.space, from_signed=True).body)

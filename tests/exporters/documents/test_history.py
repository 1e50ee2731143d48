from datetime import timedelta

import pgtrigger
import pytest
import time_machine
from django.utils import timezone

from disco.signoff.models import SignoffRequest
from tests.documents.documents import Document
from tests.exporters.documents.papers import Paper, said
from tests.exporters.reading import add_spec, export
from tests.memory import remembered


@pytest.fixture
@remembered
def signed(feature):
    Document(feature.fill("G0").fill("G1.5").fill("G2"), "## History\n\nTwo rivals ship this today.")
    feature.approve("G0", "G1.5", "G2")
    feature.approve("pm-review", subject=add_spec(feature).id)
    return feature


def history(feature, name="brd", **options):
    return Paper(feature.space, name, **options).under("Change history")


def test_there_is_none_until_a_change_is_signed(signed):
    signed.edit(signed["SC-1"], text="Leaving a waitlist.")
    assert "Change history" not in Paper(signed.space).text


def test_it_gives_each_version_with_its_reason_its_differences_and_its_signers(signed):
    first = signed.signoffs.version_number
    signed.edit(signed["MET-1"], target="Under 3%")
    Document(signed).replace("Two rivals", "Three rivals")
    signed.edit(signed["FR-1"], text="Offer each freed seat at once.")
    signed.edit(signed["NFR-1"], is_later=True)
    signed.add("rule", parent=signed["SPEC-001"], text="Nobody jumps the line.")
    signed.approve("G1.5", "G2", "pm-review", subject=signed["SPEC-001"].id, message="Legal asked.")
    paper, second = Paper(signed.space), signed.signoffs.version_number
    before, _, after = paper.under("Change history").partition(f" Amendment 1 Log entry {second} ")
    assert before.startswith(f"Version Date What changed Signed by Original Log entry {first} ")
    assert "First signed: Vision sign-off (G0), Scope sign-off (G1.5), Brief sign-off (G2) and PM" in before
    for words in (
        "Legal asked.",
        "MET-1: Target “Under 5%” became “Under 3%”.",
        "Text: “Two rivals ship” became “Three rivals ship”.",
        "FR-1: “each freed seat” became “each freed seat at once”.",
        "Moved to a later release: NFR-1, “Answer within a second”.",
        "Added: BR-1, “Nobody jumps the line”.",
        "Engineer Person",
    ):
        assert words in after
    assert "Version Amendment 1, signed on" in said(paper.cover)


def test_the_brd_leaves_a_change_of_criteria_to_the_srs(signed):
    signed.edit(signed["AC-1"], text="A mail goes out.")
    signed.approve("pm-review", subject=signed["SPEC-001"].id)
    assert "Nothing that this document prints." in history(signed)
    assert "AC-1: “A text goes out” became “A mail goes out”." in history(signed, "srs")


@pytest.mark.parametrize("fate", ["kept", "archived", "reworded and lowered"])
def test_words_that_were_classified_since_are_withheld_with_the_reason(signed, fate):
    signed.edit(signed["SC-1"], text="The xyzzy merger.")
    signed.approve("G1.5", message="Because of xyzzy.")
    assert history(signed).count("xyzzy") == 2
    signed.edit(signed["SC-1"], classification="sensitive")
    if fate == "archived":
        signed.add("scope", text="Something else.", side="in")
        signed.archive(signed["SC-1"])
    elif fate != "kept":
        signed.edit(signed["SC-1"], text="Nothing secret.")
        signed.edit(signed["SC-1"], by=signed.team.founder, classification="internal")
    for name in ("brd", "srs", "rtm", "brief", "update"):
        assert "xyzzy" not in export(signed, f"{name}.html").source
    assert "[withheld] SC-1 changed. [withheld]" in history(signed)
    assert history(signed, includes_classified=True).count("xyzzy") == 2


def test_revisions_that_do_not_match_the_log_show_no_difference(signed):
    signed.edit(signed["SC-1"], text="Leaving a waitlist.")
    signed.approve("G1.5")
    first = next(each for each in signed.signoffs.ledger.rounds.values() if each.kind == "G1.5")
    with pgtrigger.ignore():
        SignoffRequest.objects.filter(uid=first.uid).update(facts=["Something else."])
    assert "do not match the log" in history(signed)


@pytest.mark.parametrize(("name", "from_signed"), [("brd", False), ("srs", False), ("brd", True)])
def test_a_launch_that_moved_after_signing_is_given_as_it_was_too(feature, name, from_signed):
    launch = feature.add("milestone", title="Launch", release="this", date="2031-03-01")
    feature.edit(launch, date="2031-03-15")
    feature.sign_through("G2").approve("pm-review", subject=add_spec(feature).id)
    paper = Paper(feature.space, name, from_signed=from_signed)
    assert "Launch 15 Mar 2031 Version Original, signed on" in said(paper.cover)
    assert "Change history" not in paper.text

    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        feature.edit(feature[launch.ref], date="2031-03-29", reason="Scanners are late.")
    paper = Paper(feature.space, name, from_signed=from_signed)
    assert "Launch 29 Mar 2031 (15 Mar 2031 when signed) Version Original" in said(paper.cover)
    moves = paper.under("Change history")
    assert moves.endswith("Launch: from 15 Mar 2031 to 29 Mar 2031. Scanners are late. Product Person")
    assert "to 15 Mar" not in moves

    feature.edit(feature[launch.ref], classification="sensitive")
    assert "Scanners" not in Paper(feature.space, name, from_signed=from_signed).source

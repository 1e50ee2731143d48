"""The documents claim no more than is true, in words that a sponsor knows."""

import pytest

from disco.items.services import apply_changes
from disco.items.state import SHOWS
from discovery.answers import point_at
from specs.reviews.names import ENGINEERING_REVIEW, READINESS
from tests.exporters.documents.papers import Paper, said
from tests.specs.drafting import Draft
from tests.specs.grounding.code import snapshot
from tests.specs.test_timeline import imported

pytestmark = pytest.mark.django_db


def test_the_srs_claims_a_check_of_the_code_only_once_readiness_is_signed(team, feature):
    snapshot(team, changes={"booking/templates/class_card.html": "<p>Full</p>"})
    draft = Draft(feature.sign_through("G2")).as_copy_change()
    assert "Recorded by Disco CODE-1" in Paper(feature.space, "srs").under("Sources")
    for last, words in ((ENGINEERING_REVIEW, "Refers to"), (READINESS, "Checked against")):
        draft.sign_through(last)
        for from_signed in (False, True):
            assert (
                f"{words} booking at commit a1." in Paper(feature.space, "srs", from_signed=from_signed).text
            )
        assert draft["CODE-1"].text == "Checked against `booking` at commit a1."


def test_the_contents_list_every_numbered_section(feature):
    feature.add("requirement", parent=feature.add("spec", title="Returns"), text="Book a slot.")
    paper = Paper(feature.space, "srs")
    numbered = [said(each) for each in paper.headings if each.tag == "h3" and each.find("span") is not None]
    (contents,) = paper.root.find_class("contents")
    assert any(each.endswith(".1 Functions") for each in numbered)
    assert [each for each in numbered if each not in said(contents)] == []


def test_a_goal_that_is_also_the_vision_says_so(team):
    feature = imported(team, b"# Returns\n\n## Goals\n\n- Return a parcel from the car.\n- Cut the cost.\n")
    (passage,) = feature.graph.sources(feature["INT-2"], SHOWS)
    apply_changes(team.product, [point_at(feature.graph, feature.root, [passage.id])])
    feature.add("risk", text="It may not serve INT-1.")
    assert "from the car. INT-2 · Also the vision INT-1" in Paper(feature.space).text

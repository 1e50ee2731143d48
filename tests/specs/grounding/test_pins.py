from functools import partial

import pytest

from disco.common.errors import Invalid, NotAllowed, Refused
from disco.items.changes import Confirm, StillHolds
from disco.items.services import apply_changes
from disco.signoff.kinds import Decision
from disco.signoff.services.verdicts import sign
from disco.signoff.status import Status
from specs.evidence.services import record_observation
from specs.grounding.loading import code_for
from specs.grounding.models import FileVersion, Snapshot, SourceText
from specs.grounding.pins import pin_spec
from specs.grounding.snapshots import remove_repository
from specs.hand_off import hand_off_of
from specs.reviews.names import DONE, ENGINEERING_REVIEW, PLAN, PM_REVIEW, READINESS
from tests.races import at_once
from tests.specs.drafting import Draft
from tests.specs.grounding.code import FILES, NEW_RELEASE, ROSTER, snapshot
from tests.team import Team, through


def commits(draft):
    return [pin.get("commit") for pin in draft.of("grounding")]


def signed(draft, last):
    draft.feature.sign_through("G2")
    return draft.sign_through(last)


def test_specs_are_pinned_by_themselves_while_there_is_one_repository(team, feature):
    early, without = Draft(feature), Draft(feature)
    pin_spec(team.product, without.item, None)
    snapshot(Team("Rival"))
    assert (commits(early), code_for(feature.graph, early.node)) == ([], None)
    snapshot(team)
    new = Draft(feature)
    snapshot(team, "w1", name="web")
    late = Draft(feature)
    snapshot(team, "b2", NEW_RELEASE)
    assert [commits(draft) for draft in (early, without, new, late)] == [["b2"], [""], ["b2"], []]
    assert new["CODE-1"].text == "Checked against `booking` at commit b2."
    assert set(code_for(feature.graph, new.node).files) == set(FILES)
    assert code_for(feature.graph, without.node) is None


def test_an_agents_spec_is_pinned_once_a_person_accepts_it(team, feature):
    snapshot(team)
    draft = Draft(feature, by=through("agent", team.product))
    assert commits(draft) == []
    apply_changes(team.product, [Confirm(draft.node.id)])
    assert commits(draft) == ["a1"]


def test_product_or_an_engineer_moves_the_pin_and_nobody_edits_it(team, feature, spec):
    snapshot(team, "w1", name="web")
    pin_spec(team.engineer, spec.item, "web")
    assert commits(spec) == ["w1"]
    with pytest.raises(NotAllowed):
        pin_spec(team.qa, spec.item, "booking")
    with pytest.raises(NotAllowed):
        feature.edit(spec["CODE-1"], text="Checked against anything.")
    snapshot(Team("Rival"), name="theirs")
    with pytest.raises(Invalid, match="not in this workspace"):
        pin_spec(team.engineer, spec.item, "theirs")


def test_a_draft_follows_and_only_what_cites_the_change_goes_stale(team, feature, spec):
    snapshot(team, "w1", NEW_RELEASE, name="web")
    assert feature.stale == set()
    for _ in range(2):
        snapshot(team, "b2", NEW_RELEASE)
    assert (commits(spec), feature.stale) == (["b2"], {"SPEC-001/REF-3"})
    assert [mark.reason for mark in spec["REF-3"].marks] == [
        "In booking at commit b2, Roster.release in booking/roster.py changed."
    ]


def test_a_signed_spec_keeps_its_pin_and_still_holds_lasts(team, feature, spec):
    signed(spec, READINESS)
    snapshot(team, "b2", NEW_RELEASE)
    assert (commits(spec), feature.status(READINESS, spec.node)) == (["a1"], Status.PASSED)
    assert "SPEC-001/REF-3" in hand_off_of(spec.state).pending_keys
    apply_changes(team.engineer, [StillHolds(spec["REF-3"].id)])
    snapshot(team, "c3", NEW_RELEASE | {"booking/messages.py": ""})
    assert hand_off_of(spec.state).pending_keys == []
    snapshot(team, "d4", {"booking/roster.py": ROSTER.replace("remove", "pop")})
    assert feature.stale == {"SPEC-001/REF-3"}
    pin_spec(team.engineer, spec.item, "booking")
    statuses = [feature.status(name, spec.node) for name in (PM_REVIEW, ENGINEERING_REVIEW, READINESS)]
    assert statuses == [Status.PASSED, Status.CHANGED, Status.CHANGED]


def test_an_open_review_holds_the_pin_until_changes_are_requested(team, feature, spec):
    request = signed(spec, PM_REVIEW).feature.ask(ENGINEERING_REVIEW, subject=spec.node.id)
    snapshot(team, "b2")
    assert (commits(spec), feature.status(ENGINEERING_REVIEW, spec.node)) == (["a1"], Status.OPEN)
    sign(team.engineer, request, Decision("request_changes", "", "Use the new release."))
    snapshot(team, "c3")
    assert commits(spec) == ["c3"]


def test_a_spec_that_was_signed_without_code_stays_signed_when_code_arrives(team, feature):
    draft = signed(Draft(feature).as_copy_change(), READINESS)
    snapshot(team)
    assert (commits(draft), draft.state.hand_off_gaps) == ([], [])


def test_only_the_plan_as_approved_excuses_a_change(team, feature, spec):
    task = {
        "text": "Build it",
        "path": "booking/roster.py",
        "links": {"covers": [spec["FR-1"], spec["TB-1"]]},
    }
    signed(spec, READINESS).add("task", **task)
    feature.approve(PLAN, subject=spec.node.id)
    feature.edit(spec["T-001"], path="booking/roster.py, booking/card.html")
    snapshot(team, "b2", NEW_RELEASE | {"booking/card.html": "Join"})
    assert feature.stale == {"SPEC-001/REF-1", "SPEC-001/T-001"}


def test_the_plan_excuses_changes_until_the_code_has_arrived_after_done(team, feature, spec):
    covers = {"covers": [spec["FR-1"], spec["TB-1"]]}
    signed(spec, READINESS).add("task", text="Build it", path="booking/roster.py", links=covers)
    feature.approve(PLAN, subject=spec.node.id)
    record_observation(team.qa, feature.space, spec.node.id, spec["TB-1"].id, passed=True, text="Seen.")
    feature.approve(DONE, subject=spec.node.id)
    snapshot(team, "b2", NEW_RELEASE)
    assert feature.stale == set()
    snapshot(team, "c3", {"booking/roster.py": ROSTER.replace("remove", "pop")})
    assert feature.stale == {"SPEC-001/REF-3"}
    snapshot(team, "d4", {"booking/roster.py": ROSTER.replace("book(", "add(")})
    assert feature.stale == {"SPEC-001/REF-2", "SPEC-001/REF-3"}


def test_a_snapshot_is_loaded_once(feature, spec, django_assert_num_queries):
    first, graph = code_for(feature.graph, spec.node), feature.graph
    with django_assert_num_queries(0):
        assert code_for(graph, spec.node) is first


def test_a_repository_is_removed_with_its_text_unless_a_signature_rests_on_it(team, feature, spec):
    other, repository = Draft(feature), team.workspace.repositories.get()
    signed(spec, ENGINEERING_REVIEW)
    with pytest.raises(Refused, match="SPEC-001 of Class waitlist is signed"):
        remove_repository(team.engineer, repository)
    pin_spec(team.engineer, spec.item, None)
    remove_repository(team.engineer, repository)
    assert [model.objects.count() for model in (Snapshot, FileVersion, SourceText)] == [0, 0, 0]
    assert commits(other) == []
    snapshot(team, "n1", name="new")
    assert commits(other) == ["n1"]


@pytest.mark.django_db(transaction=True)
def test_uploads_and_a_new_spec_at_once_leave_one_snapshot_and_one_pin(team, feature):
    upload = partial(snapshot, team)
    assert at_once(upload, upload, partial(Draft, feature)) == []
    assert (Snapshot.objects.count(), [pin.get("commit") for pin in feature.graph.of("grounding")]) == (
        1,
        ["a1"],
    )

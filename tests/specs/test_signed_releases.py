"""What moving a date or a requirement does to a signed feature."""

from datetime import date

import pytest

from disco.exporters.registry import request_for
from disco.items.changes import Update
from disco.items.models import Item, Revision
from disco.items.services import apply_changes
from disco.signoff.changes import pending_change
from disco.signoff.services.discarding import discard, token_of
from disco.signoff.services.requests import NotReady
from discovery.dates import launch_date
from specs.evidence.services import record_observation
from specs.reviews import names
from specs.timeline.services import postpone
from tests.memory import remembered
from tests.specs.drafting import Draft
from tests.specs.test_timeline import move, page, retype, text_of, with_dates

CUT = "The card must show the length of the line."


@pytest.fixture
@remembered
def draft(team, feature):
    """A signed spec with a plan. Its FR-2 says Won't but is in this release, as one stored by 0.1.0 is."""
    feature.sign_through("G2")
    entry = feature.add("backlog", title="Rename", links={"serves": [feature.root]})
    draft = Draft(feature, links={"serves": [entry]}).as_copy_change()
    requirement = draft.add("requirement", text=CUT)
    criterion = draft.add("criterion", text="A line of two reads “2”.", links={"covers": [requirement]})
    row = {"test_type": "inspection", "platform": "web", "parallel": "no"}
    draft.add("test_row", text="The length", links={"covers": [criterion]}, **row)
    as_stored = Update(requirement.id, values={"priority": "wont", "release": "v2"})
    apply_changes(team.product.as_system(), [as_stored], action=Revision.Action.RESTORE)
    return draft.sign_through(names.PLAN)


def cut(draft):
    postpone(draft.team.product, Item.objects.get(pk=draft["FR-2"].id), "v2")
    return pending_change(draft.feature.signoffs)


def in_signed_files(draft):
    space = draft.feature.space
    files = (request_for(space, name, from_signed=True) for name in ("backlog.csv", "plan.csv", "rtm.csv"))
    return {"line of two" in text or CUT in text for text in (each.render().decode() for each in files)}


def test_a_cut_waits_for_the_scope_signers_and_then_frees_done(team, draft):
    feature = draft.feature
    change = cut(draft)
    assert "G1.5" in {each.kind.name for each in change.signoffs}
    assert "G2" not in {each.kind.name for each in change.signoffs}
    assert draft["FR-2"].id in change.touched
    assert in_signed_files(draft) == {True}
    assert "Move not signed yet" in page(feature)

    if draft.report.awaiting:
        draft.attest_all()
    feature.approve(*(each.kind.name for each in change.signoffs), subject=draft.node.id)

    assert not pending_change(feature.signoffs)
    assert in_signed_files(draft) == {False}
    assert "Move not signed yet" not in page(feature)
    with pytest.raises(NotReady, match=r"No result: TB-1(?!, )"):
        feature.ask(names.DONE, subject=draft.node.id)
    record_observation(team.qa, feature.space, draft.node.id, draft["TB-1"].id, passed=True, text="Seen.")
    feature.approve(names.DONE, subject=draft.node.id)
    assert draft.state.status == "done"


def test_discarding_a_cut_puts_back_the_priority_and_the_release(team, draft):
    signed = draft["FR-2"].values

    discard(team.product, draft.feature.space, seen=token_of(cut(draft)))

    assert draft["FR-2"].values == signed
    assert not pending_change(draft.feature.signoffs)


def test_no_way_of_moving_a_date_makes_a_pending_change(team):
    feature = with_dates(team).sign_through("G2")

    move(feature, "MILE-1", date="2027-03-01", reason="Late.")
    retype(feature, "1 Mar 2027", "8 March 2027")
    retype(feature, "29 March 2027", "12 April 2027")
    with_dates(team, "19 April 2027", "19 April 2027")

    assert not pending_change(feature.signoffs)
    assert launch_date(feature.signoffs.version.graph) == launch_date(feature.graph) != date(2027, 3, 29)
    assert "8 March 2027" in text_of(feature)


def test_a_launch_date_can_be_set_after_the_sign_off(feature):
    feature.sign_through("G2")

    feature.edit(feature["FEAT-1"], target_date="2027-05-03")

    assert not pending_change(feature.signoffs)
    assert "3 May 2027" in request_for(feature.space, "brd.html", from_signed=True).render().decode()

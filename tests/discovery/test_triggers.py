import pytest

from disco.common.errors import Refused
from disco.signoff.status import Status
from discovery.gates.frozen import triggers
from discovery.progress import progress_of

ONE_WAY = {"reversibility": "one_way_door"}
REFUTED = {"validation": "refuted", "evidence": "The pilot."}


@pytest.mark.parametrize(
    ("kind", "values", "fact"),
    [
        ("intent", ONE_WAY, "INT-2 is a one-way door."),
        ("intent", {"security_boundary": True}, "INT-2 crosses a security boundary."),
        ("assumption", {"classification": "regulated"}, "ASM-1 holds regulated data."),
        ("assumption", REFUTED, "ASM-1 has been refuted."),
    ],
)
def test_a_trigger_turns_g1_into_a_signed_gate(feature, kind, values, fact):
    parent = feature.root if kind == "intent" else None
    feature.sign_through("G0").fill("G1.5").add(kind, parent=parent, title="Title", text="Text.", **values)
    assert (feature.status("G1"), feature.signoffs.get("G1").fresh.facts) == (Status.READY, (fact,))
    with pytest.raises(Refused, match=r"\(G1\) comes first"):
        feature.ask("G1.5")
    feature.approve("G1")
    assert feature.status("G1.5") == Status.READY


@pytest.mark.parametrize(
    ("kind", "values", "fact"),
    [
        ("decision", {**ONE_WAY, "is_detail": True}, "ADR-001 is a one-way door."),
        ("risk", {"security_boundary": True}, "RISK-1 crosses a security boundary."),
        ("fact", {"classification": "regulated"}, "FACT-1 holds regulated data."),
    ],
)
def test_a_later_trigger_turns_g3_into_a_signed_gate(feature, kind, values, fact):
    feature.sign_through("G2").add("backlog", title="Join", links={"serves": [feature.root]})
    feature.add(kind, title="Title", text="Text.", **values)
    assert feature.signoffs.get("G3").fresh.facts == (fact,)
    assert (
        progress_of(feature.signoffs).headline == "A risk trigger fired, so Hand-off (G3) needs a signature."
    )
    feature.approve("G3")
    assert progress_of(feature.signoffs).stage == "Specify"


def test_an_assumption_refuted_after_g2_stops_the_hand_off(feature):
    assumption = feature.add("assumption", text="Texts are read.", load_bearing=False)
    feature.sign_through("G2").add("backlog", title="Join", links={"serves": [feature.root]})
    feature.edit(assumption, **REFUTED)
    assert (feature.status("G2"), feature.signoffs.get("G3").blocker.kind.name) == (Status.PASSED, "G1")


def test_a_second_trigger_on_a_signed_item_needs_another_signature(feature):
    assumption = feature.sign_through("G0").add("assumption", text="Knees heal.", classification="regulated")
    feature.approve("G1")
    feature.edit(assumption, **REFUTED)
    assert feature.status("G1") == Status.CHANGED


def test_what_is_not_pursued_fires_nothing(feature):
    feature.add("decision", title="Delete history", status="rejected", **ONE_WAY)
    feature.add("fact", text="Knees.", classification="sensitive")
    candidate = feature.add("candidate", title="Overbook", **ONE_WAY)
    assert triggers(feature.graph) == []
    feature.edit(candidate, status="chosen")
    assert [str(trigger) for trigger in triggers(feature.graph)] == ["CAND-1 is a one-way door."]


def test_an_automatic_gate_is_not_asked_for(feature):
    with pytest.raises(Refused, match="passes by itself"):
        feature.sign_through("G0").ask("G1")


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("decision", {**ONE_WAY, "status": "accepted"}),
        ("risk", {"security_boundary": True}),
        ("persona", {"classification": "regulated"}),
        ("assumption", REFUTED),
    ],
)
def test_the_overview_opens_whatever_kind_of_item_fires(feature, team, kind, values):
    item = feature.sign_through("G1.5").add(kind, title="Title", text="Text.", **values)
    assert [trigger.node.id for trigger in triggers(feature.graph)] == [item.id]
    assert team.client(team.product).get(feature.space.get_absolute_url()).status_code == 200

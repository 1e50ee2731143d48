"""What each gate freezes, and so what does and does not lapse its signatures."""

import pytest

from disco.items.changes import Confirm, Reorder, Update
from disco.items.models import Item
from disco.items.services import apply_changes
from disco.items.services.comments import add_comment
from disco.signoff.services.verdicts import sign
from disco.signoff.status import Status
from discovery.progress import progress_of
from tests.memory import remembered
from tests.team import APPROVE

GATES = ["G0", "G1.5", "G2"]


@pytest.fixture
@remembered
def signed(team, feature):
    persona = feature.fill("G0").fill("G1.5").fill("G2").add("persona", title="The Regular")
    feature.add("assumption", text="Texts are read.", load_bearing=False, links={"cites": [persona]})
    feature.add("decision", title="Hold the seat")
    feature.add("decision", title="Use a queue", is_detail=True)
    feature.add("backlog", title="Join", links={"serves": [feature.root]})
    feature.approve_alone(*GATES)
    return feature


def changed(feature):
    signoffs = feature.signoffs
    return [gate for gate in GATES if signoffs.get(gate).status != Status.PASSED]


def test_what_each_gate_freezes(signed):
    assert [[node.ref for node in signed.signoffs.get(gate).fresh.nodes] for gate in GATES] == [
        ["INT-1", *(f"ASK-{number}" for number in range(1, 6))],
        ["CAND-1", "SC-1", "SC-2"],
        ["BRIEF-1", "MET-1", "PER-1", "ASM-1", "ADR-001", *(f"COV-{number}" for number in range(1, 8))],
    ]


@pytest.mark.parametrize(
    ("change", "gate"),
    [
        pytest.param(lambda f: f.edit(f.root, text="Fill each seat.", wording_only=True), "G0", id="wording"),
        pytest.param(lambda f: f.edit(f["CAND-2"], status="chosen"), "G1.5", id="another choice"),
        pytest.param(lambda f: f.edit(f["SC-2"], side="in"), "G1.5", id="field"),
        pytest.param(lambda f: f.add("persona", title="The Owner"), "G2", id="added"),
        pytest.param(lambda f: f.archive(f["ADR-1"]), "G2", id="archived"),
        pytest.param(lambda f: f.edit(f["ADR-1"], is_detail=True), "G2", id="taken out"),
        pytest.param(lambda f: f.link(f["ADR-1"], "cites", f["MET-1"]), "G2", id="linked"),
        pytest.param(
            lambda f: apply_changes(
                f.team.product, [Update(f["ASM-1"].id, unlink={"cites": [f["PER-1"].id]})]
            ),
            "G2",
            id="unlinked",
        ),
    ],
)
def test_what_lapses_a_signature(signed, change, gate):
    change(signed)
    assert (changed(signed), signed.status(gate)) == ([gate], Status.CHANGED)
    assert not signed.signoffs.get("G3").holds


def test_everyday_work_lapses_nothing(team, signed):
    assumption, product = signed["ASM-1"], team.product
    for name, work in {
        "validation": lambda: signed.edit(assumption, validation="validated", evidence="The pilot."),
        "provenance": lambda: apply_changes(product, [Confirm(signed["PER-1"].id, evidence="Interviews.")]),
        "owner": lambda: signed.edit(assumption, owner=team.engineer.user_id),
        "priority": lambda: signed.edit(signed.root, priority="must"),
        "classification": lambda: signed.edit(signed["PER-1"], classification="sensitive"),
        "comment": lambda: add_comment(team.viewer, Item.objects.get(pk=assumption.id), "Really?"),
        "order": lambda: apply_changes(product, [Reorder([signed["SC-2"].id, signed["SC-1"].id])]),
        "backlog": lambda: signed.add("backlog", title="Leave", links={"cites": [assumption]}),
        "link out of the set": lambda: signed.link(assumption, "cites", signed["BL-1"]),
        "detail": lambda: signed.edit(signed["ADR-2"], text="First in, first out."),
        "other candidate": lambda: signed.edit(signed["CAND-2"], text="Sell a tenth more."),
        "feature name": lambda: signed.edit(signed["FEAT-1"], title="Seat offers"),
    }.items():
        work()
        assert changed(signed) == [], name
    assert signed["ASM-1"].standing == "ratified"


def test_the_signed_scope_stays_in_force_until_every_seat_approves_its_change(team, signed):
    assert signed.edit(signed["SC-1"], text="Joining and leaving.").standing == "draft"
    assert progress_of(signed.signoffs).stage == "Specify"
    request = signed.ask("G1.5")
    sign(team.product, request, APPROVE)
    assert not signed.signoffs.get("G3").holds
    assert signed.signoffs.version.graph.find("SC-1").text == "Joining a waitlist."
    sign(team.sponsor, request, APPROVE)
    assert signed.signoffs.version.graph.find("SC-1").text == "Joining and leaving."
    assert signed.signoffs.get("G3").holds
    assert (signed["SC-1"].standing, signed.root.get("lifecycle")) == ("ratified", "ratified")


def test_a_signature_stands_again_when_the_exact_content_is_back(signed):
    signed.edit(signed["SC-1"], text="Everything.")
    signed.edit(signed["SC-1"], text="Joining a waitlist.")
    assert changed(signed) == []


def test_ratifying_changes_no_signed_content(feature):
    old = feature.add("decision", title="Hold 60 minutes")
    feature.add("decision", title="Hold 30 minutes", status="accepted", links={"supersedes": [old]})
    feature.edit(old, status="deprecated")
    assert changed(feature.sign_through("G2")) == []

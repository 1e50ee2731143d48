import pytest

from disco.common.errors import NotAllowed
from disco.items.changes import Create
from disco.items.services import apply_changes
from disco.items.withholding import withhold
from discovery.gates.frozen import scope
from specs.releases import later_items, this_release
from tests.team import through


@pytest.fixture
def spec(feature):
    """Two requirements, each with a criterion, a test row and a task, and one task for both."""
    spec = feature.add("spec", title="Waitlist")
    requirements = [feature.add("requirement", parent=spec, text=text) for text in ("Join.", "Leave.")]
    for each in requirements:
        criterion = feature.add("criterion", parent=spec, text="It works.", links={"covers": [each]})
        row = feature.add("test_row", parent=spec, text="A test.", links={"covers": [criterion]})
        feature.add("task", parent=spec, text="Build it.", links={"covers": [each, row]})
    feature.add("task", parent=spec, text="Both.", links={"covers": requirements})
    feature.add("task", parent=spec, text="Set up.")
    return spec


def test_with_nothing_later_this_release_is_the_same_graph(feature, spec):
    graph = feature.graph

    assert this_release(graph) is graph
    assert not scope(graph).facts


def test_a_later_requirement_takes_along_what_covers_only_it(feature, spec):
    feature.edit(feature["SPEC-001/FR-2"], is_later=True, release="v2")
    graph = feature.graph
    now = this_release(graph)

    assert [node.key for node in later_items(graph)] == ["FR-2", "AC-2", "TB-2", "T-002"]
    assert [node.key for node in now.children(now[spec.id], "task")] == ["T-001", "T-003", "T-004"]
    assert now[spec.id] is graph[spec.id]
    assert this_release(now) is now
    assert not feature.stale
    assert list(scope(graph).facts) == ["SPEC-001/FR-2 is left for a later release."]


def test_a_withheld_requirement_is_later_too(feature, spec):
    feature.edit(feature["SPEC-001/FR-2"], is_later=True, classification="sensitive")

    assert this_release(withhold(feature.graph)).find("SPEC-001/FR-2") is None


def test_an_agent_cannot_leave_a_requirement_for_later(team, feature, spec):
    new = Create(feature.space, "requirement", {"text": "Swap.", "is_later": True}, spec.id)

    with pytest.raises(NotAllowed, match="Only a person"):
        apply_changes(through("agent", team.product), [new])

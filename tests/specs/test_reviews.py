import pytest

from disco.signoff.services.requests import NotReady
from disco.signoff.status import Status
from discovery.features import set_parked
from tests.memory import remembered

REVIEW = "pm-review"


def add_spec(feature, title):
    spec = feature.add("spec", title=title)
    feature.add("requirement", parent=spec, text="It must work.")
    return spec


@pytest.fixture
@remembered
def spec(feature):
    return add_spec(feature.sign_through("G2"), "Join")


def test_it_comes_after_g2_and_needs_a_requirement(feature):
    with pytest.raises(NotReady, match=r"comes first\. Add a requirement\."):
        feature.ask(REVIEW, subject=feature.add("spec", title="Join").id)


def test_it_covers_requirements_criteria_and_rules_but_not_test_rows_or_priority(feature, spec):
    for kind in ("criterion", "rule", "test_row"):
        feature.add(kind, parent=spec, text="Text.")
    feature.approve(REVIEW, subject=spec.id)
    review = feature.signoffs.get(REVIEW, spec.id)
    assert [node.key for node in review.fresh.nodes] == ["SPEC-001", "FR-1", "AC-1", "BR-1"]
    assert [gap.message for gap in review.cautions] == ["No acceptance criterion for FR-1."]
    feature.edit(feature["TB-1"], text="Other.")
    feature.edit(feature["FR-1"], priority="must", release="2.0")
    assert feature.status(REVIEW, spec) == Status.PASSED
    feature.link(feature["AC-1"], "covers", feature["FR-1"])
    assert (feature.status(REVIEW, spec), feature.status("G2")) == (Status.CHANGED, Status.PASSED)


def test_requesting_changes_to_signed_content_voids_it_and_leaves_other_specs_signed(team, feature, spec):
    other = add_spec(feature, "Leave")
    for subject in (spec, other):
        feature.approve(REVIEW, subject=subject.id)
    feature.decide(feature.ask(REVIEW, subject=spec.id), "request_changes", statement="How fast?")
    assert "How fast?" in team.client(team.product).get(feature.space.get_absolute_url()).text
    assert (feature.status(REVIEW, spec), feature.status(REVIEW, other)) == (Status.READY, Status.PASSED)
    assert [node.standing for node in feature.graph.of("requirement")] == ["draft", "ratified"]


def test_a_redirect_at_a_gate_voids_it(feature, spec):
    feature.approve(REVIEW, subject=spec.id)
    feature.decide(feature.ask("G2"), "redirect")
    assert (feature.status(REVIEW, spec), feature["FR-1"].standing) == (Status.NOT_READY, "draft")


def test_it_waits_for_a_stale_criterion(feature, spec):
    feature.add("criterion", parent=spec, text="It works.", links={"covers": [feature["FR-1"]]})
    feature.edit(feature["FR-1"], text="It must be fast.")
    with pytest.raises(NotReady, match="Review AC-1"):
        feature.ask(REVIEW, subject=spec.id)


def test_it_waits_while_the_feature_is_parked(team, feature, spec):
    feature.add("assumption", text="Knees heal.", classification="regulated", load_bearing=False)
    feature.approve("G1", "G2")
    set_parked(team.product, feature.space, feature.root.id, parked=True)
    with pytest.raises(NotReady, match="parked"):
        feature.ask(REVIEW, subject=spec.id)

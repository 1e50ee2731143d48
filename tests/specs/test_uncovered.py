import pytest
from django.urls import reverse

from specs.authoring.covering import token_of
from specs.reviews import names
from specs.uncovered import uncovered_gaps
from tests.folder.folders import give_out, outcomes, take_in
from tests.specs.drafting import Draft


@pytest.fixture
def draft(feature):
    return Draft(feature)


@pytest.fixture
def risk(feature):
    return feature.add("risk", text="It touches the alert loop.", mitigation="feature flag.")


def gaps(draft):
    return [gap.message for gap in uncovered_gaps(draft.feature.graph, draft.node)]


def answer(draft, item, by=None, **fields):
    client = draft.team.client(by or draft.team.product)
    return client.post(reverse("spec-uncovered", args=[draft.node.id]), {"finding": token_of(item), **fields})


@pytest.mark.parametrize(
    ("mitigation", "requirements", "is_covered"),
    [
        ("Feature flag.", ["Windows ship behind a feature flag."], True),
        ("Feature flag.", ["The feature is free.", "A flag marks a window."], False),
        ("72h cap and a banner on the checks page.", ["A window has a cap of 72h."], False),
        ("72h cap and a page banner.", ["A window has a cap of 72h.", "Pages show banners."], True),
        ("Mute the alerts.", ["A window must not mute alerts."], False),
        ("Don’t mute alerts.", ["A window never mutes an alert."], True),
        ("Monitoring.", ["Monitoring resumes."], False),
        ("See FR-1.", ["Anything."], True),
        ("FR-1 and a warning banner.", ["Anything."], False),
        ("None", [], True),
        ("!!!", ["Anything."], False),
    ],
)
def test_words_cover_a_mitigation_only_if_each_part_is_in_a_requirement(
    feature, draft, mitigation, requirements, is_covered
):
    for text in requirements:
        draft.add("requirement", text=text)
    feature.add("risk", text="It breaks.", mitigation=mitigation.replace("FR-", "SPEC-001/FR-"))
    assert gaps(draft) == ([] if is_covered else ["No requirement covers the mitigation of RISK-1."])


def test_only_a_requirement_of_this_release_covers_a_scope_line(feature, draft):
    line = feature.add("scope", text="Recurring windows.", side="in")
    feature.add("scope", text="Calendar sync.", side="out")
    requirement = Draft(feature).add("requirement", text="It repeats.", links={"covers": [line]})
    assert gaps(draft) == []
    feature.edit(requirement, is_later=True)
    assert gaps(draft) == ["No requirement covers SC-1, which is in scope."]


def test_a_classified_requirement_covers_only_by_a_link(feature, draft, risk):
    secret = draft.add("requirement", text="It has a feature flag.", classification="sensitive")
    assert gaps(draft)
    feature.link(secret, "covers", risk)
    assert not gaps(draft)


def test_one_click_adds_a_requirement_and_a_second_adds_none(team, feature, draft, risk):
    assert "Add a requirement for it" in team.client(team.product).get(draft.url("review")).text
    panel = team.client(team.viewer).get(reverse("spec-readiness", args=[draft.node.id])).text
    assert "1 promise in no requirement" in panel
    assert answer(draft, risk, by=team.viewer).status_code == 403
    assert [answer(draft, risk).status_code for _ in range(2)] == [204, 409]
    [added] = draft.of("requirement")
    assert (added.text, feature.graph.targets(added, "covers")[0].id) == ("Feature flag.", risk.id)
    assert outcomes(take_in(team, give_out(feature.space))[1]) == {}


def test_leaving_it_out_takes_a_reason_and_lasts_until_the_words_change(team, feature, draft, risk):
    other = Draft(feature)
    assert answer(draft, risk, reason=" ").status_code == 400
    answer(draft, risk, reason="The platform team does that.")
    assert (len(gaps(draft)), len(gaps(other))) == (0, 1)
    assert "The platform team does that." in team.client(team.viewer).get(draft.url("review")).text
    assert outcomes(take_in(team, give_out(feature.space))[1]) == {}
    feature.edit(risk, mitigation="A kill switch.")
    assert gaps(draft)


def test_a_finding_holds_up_nothing_and_linking_changes_nothing_signed(feature, risk):
    draft = Draft(feature.sign_through("G2")).as_copy_change().sign_through(names.READINESS)
    assert (len(gaps(draft)), draft.state.hand_off_gaps) == (2, [])
    assert answer(draft, feature["RISK-1"], requirement=draft["AC-1"].id).status_code == 400
    answer(draft, feature["RISK-1"], requirement=draft["FR-1"].id)
    assert (len(gaps(draft)), draft.state.signoff(names.READINESS).stands) == (1, True)

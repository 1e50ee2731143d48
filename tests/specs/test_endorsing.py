import pytest
from django.urls import reverse

from disco.common.errors import Invalid, NotAllowed, Refused
from disco.items.models import Item
from specs.readiness import attestations
from specs.readiness.attestations import token_of
from tests.memory import remembered
from tests.specs.drafting import Draft
from tests.team import through


@pytest.fixture
@remembered
def draft(feature):
    return Draft(feature).as_copy_change()


def claim(draft):
    return token_of(draft.check("context-paths").attestations[0])


def vague(draft, **options):
    rule = draft.add("rule", text="The line is robust.", **options)
    return rule, token_of(draft.check("prose-quality").findings[0].waiver)


def test_an_attestation_holds_until_its_own_content_changes(draft):
    attestations.attest(draft.team.engineer, draft.item, [claim(draft)], "It is in the new repository.")
    draft.feature.edit(draft["AC-1"], text="Other words.")
    assert (draft.check("context-paths").result, draft["ATT-1"].get("by")) == ("pass", "Engineer Person")
    draft.feature.edit(draft["REF-1"], path="elsewhere.html")
    assert draft.check("context-paths").result == "unchecked"
    attestations.attest(draft.team.engineer, draft.item, [claim(draft)], "So is this.")
    assert [node.key for node in draft.of("attestation")] == ["ATT-1", "ATT-2"]


def test_only_an_engineer_in_a_browser_attests_what_they_saw_with_a_reason(draft):
    team, token = draft.team, claim(draft)
    for actor in (team.product, team.qa, through("token", team.engineer), through("agent", team.engineer)):
        with pytest.raises(NotAllowed):
            attestations.attest(actor, draft.item, [token], "Fine.")
    with pytest.raises(Invalid, match="Say why"):
        attestations.attest(team.engineer, draft.item, [token], " ")
    draft.feature.edit(draft["REF-1"], path="elsewhere.html")
    with pytest.raises(Refused, match="has changed"):
        attestations.attest(team.engineer, draft.item, [token], "Fine.")
    assert draft.of("attestation") == []


def test_a_record_cannot_be_written_or_edited_by_hand_but_goes_with_its_spec(draft):
    draft.attest_all()
    with pytest.raises(NotAllowed, match="records that Disco keeps"):
        draft.add("attestation", by=draft.team.founder, text="Forged.")
    with pytest.raises(NotAllowed, match="records that Disco keeps"):
        draft.feature.edit(draft["ATT-1"], by=draft.team.founder, text="Forged.")
    draft.feature.archive(draft.node)
    assert draft.feature.graph.of("attestation") == []


def test_a_waiver_can_be_withdrawn_and_lapses_with_its_item(draft):
    rule, token = vague(draft)
    attestations.waive(draft.team.product, draft.item, token, "It is the product's name.")
    assert draft.check("prose-quality").result == "pass"
    attestations.withdraw(draft.team.product, Item.objects.get(pk=draft["WVR-1"].id))
    assert draft.check("prose-quality").result == "fail"
    attestations.waive(draft.team.product, draft.item, token, "It is the product's name.")
    draft.feature.edit(rule, text="The queue is robust.")
    assert draft.check("prose-quality").result == "fail"


def test_a_viewer_learns_nothing_of_a_classified_item_from_findings_or_waivers(draft):
    viewer, urls = (
        draft.team.client(draft.team.viewer),
        [draft.url("review"), reverse("spec-readiness", args=[draft.node.id])],
    )
    _, token = vague(draft, classification="sensitive")
    assert all("robust" in draft.team.client(draft.team.qa).get(url).text for url in urls)
    assert not any("robust" in viewer.get(url).text for url in urls)
    attestations.waive(draft.team.product, draft.item, token, "Robust is its name.")
    assert not any("robust" in viewer.get(url).text.lower() for url in urls)


def test_a_marked_rule_is_recorded_as_a_decision_without_lapsing_the_brief(draft):
    draft.feature.sign_through("G2")
    rule = draft.add("rule", text="An offer lasts 30 minutes.", non_default=True)
    assert draft.check("decisions-cited").result == "fail"
    assert (
        attestations.record_decision(draft.team.product, draft.item, rule.id, "Four can be asked.")
        == "ADR-001"
    )
    assert (draft.check("decisions-cited").result, draft.feature.status("G2")) == ("pass", "passed")
    with pytest.raises(Refused, match="dealt with"):
        attestations.record_decision(draft.team.product, draft.item, rule.id, "Twice.")

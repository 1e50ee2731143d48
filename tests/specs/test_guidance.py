"""What a spec's pages tell people to do next."""

import pytest
from django.urls import reverse

from disco.signoff.services.objections import raise_objection
from specs.hand_off import hand_off_of
from specs.progress import headline_of
from specs.reviews import names
from tests.specs.drafting import Draft


@pytest.fixture
def draft(feature):
    return Draft(feature.sign_through("G2"), platforms="web")


def panel(draft):
    return draft.team.client(draft.team.engineer).get(reverse("spec-readiness", args=[draft.node.id])).text


def test_the_headline_stops_asking_for_requirements_once_they_are_written(draft):
    assert headline_of(draft.state).startswith("Write the requirements")
    assert headline_of(draft.as_copy_change().state).startswith("Each requirement has a criterion")


def test_the_headline_does_not_offer_a_hand_off_that_is_refused(draft):
    question = draft.feature.add("question", title="Which words?", answer="Plain ones.", status="resolved")
    draft.as_copy_change().feature.link(draft["FR-1"], "cites", question)
    draft.sign_through(names.READINESS)
    assert "ready to hand off" in headline_of(draft.state)
    draft.feature.edit(question, answer="Formal ones.")
    assert "ready to hand off" in headline_of(draft.state)
    assert draft["FR-1"].ref in hand_off_of(draft.state).pending_keys
    raise_objection(draft.team.sponsor, draft.feature.space, "Wrong words.", pauses_the_build=True)
    assert headline_of(draft.state) == "Its hand-off is on hold. Sponsor Person paused the build."


def test_the_panel_lists_a_cause_once_though_it_fails_two_checks(draft):
    draft.add("criterion", text="It shows.")
    assert (
        sum("AC-1 has no test row" in found.message for c in draft.report.failing for found in c.findings)
        == 2
    )
    assert panel(draft).count("AC-1 has no test row") == 1


def test_a_finding_links_to_each_of_its_items_and_shows_code_as_code(draft):
    for text in ("It must open.", "It must close."):
        draft.add("requirement", text=text)
    shown = panel(draft)
    assert [f'">{key}</a>' in shown for key in ("FR-1", "FR-2")] == [True, True]
    assert "<code>npm test</code>" in shown


def test_a_copy_change_is_told_that_it_may_skip_the_pillars(draft):
    client = draft.team.client(draft.team.engineer)
    assert "A line on each is enough" in client.get(draft.url("review")).text
    assert "can leave these" in client.get(draft.as_copy_change().url("review")).text


def test_the_panel_names_stale_items_which_no_check_reports(draft):
    assert "Stale" not in panel(draft.as_copy_change())
    draft.feature.edit(draft["FR-1"], text="The button must read “Join”.")
    assert '">AC-1</a>' in panel(draft).partition("Stale, which holds up")[2].partition("</p>")[0]


def test_the_plan_panel_says_why_the_plan_is_not_ready(team, feature):
    draft = Draft(feature.sign_through("G2"))
    page = team.client(team.engineer).get(draft.url("plan")).text
    panel = page[page.index('id="plan-checks"') :].partition("</aside>")[0]
    assert all(
        words in panel for words in ("Not ready", "PM review of SPEC-001 comes first.", "Add the tasks.")
    )

import re

import pytest
from django.urls import reverse

from audit.lessons import approve, lessons_in_force
from disco.accounts.actors import Actor
from disco.common.errors import Invalid, NotAllowed, Refused
from disco.items.changes import Create, Unarchive, Update
from disco.items.models import Item
from disco.items.services import apply_changes
from disco.items.spaces import context_of
from tests.team import through


def approve_as(actor, node):
    approve(actor, Item.objects.get(pk=node.id), seen=node.revision)


def in_force(feature, *sections, **options):
    return [node.key for node in lessons_in_force(feature.graph, *sections, **options)]


@pytest.fixture
def lesson(team, feature):
    return feature.add("lesson", by=through("agent", team.product), text="Say what happens on failure.")


def test_a_persons_approval_puts_it_in_force_and_confirms_it(team, feature, lesson):
    assert (lesson.is_assumed, in_force(feature)) == (True, [])
    client, url = team.client(team.engineer), reverse("lesson-approve", args=[lesson.id])
    client.post(url, {"seen": lesson.revision})
    approved = feature["LES-1"]
    assert (approved.is_assumed, approved.get("approved_by")) == (False, "Engineer Person")
    assert in_force(feature) == ["LES-1"]
    client.post(url, {"withdraw": "yes"})
    assert in_force(feature) == []


def test_nobody_else_can_approve(team, feature, lesson):
    channels = [through(channel, team.product) for channel in ("agent", "token", "job")]
    for actor in (*channels, Actor.operator(), team.qa, team.sponsor, team.admin):
        with pytest.raises(NotAllowed):
            approve_as(actor, lesson)
    with pytest.raises(NotAllowed):
        apply_changes(team.product, [Update(lesson.id, standing="ratified")])
    feature.add("lesson", by=team.product.as_system(), text="Imported.", approved_by="Product Person")
    assert in_force(feature) == []


def test_only_the_words_that_were_read_are_approved(team, feature, lesson):
    feature.edit(lesson, text="Say nothing.")
    with pytest.raises(Refused, match="has changed"):
        approve_as(team.engineer, lesson)
    with pytest.raises(Invalid, match="not a lesson"):
        approve_as(team.product, feature.root)


@pytest.mark.parametrize(
    "change", [{"text": "Other."}, {"text": "Reworded.", "wording_only": True}, {"spec_section": "rule"}]
)
def test_a_change_takes_the_approval_away_for_good(team, feature, lesson, change):
    approve_as(team.product, lesson)
    feature.edit(lesson, **change)
    assert in_force(feature) == []
    feature.edit(lesson, text=lesson.text, spec_section="")
    assert in_force(feature) == []


def test_a_restored_lesson_awaits_approval_again(team, feature, lesson):
    approve_as(team.product, lesson)
    feature.archive(lesson)
    apply_changes(through("job", team.product), [Unarchive(lesson.id)])
    assert (feature["LES-1"].text, in_force(feature)) == (lesson.text, [])


@pytest.fixture
def several(team, feature, lesson):
    shared = {"text": "Think of **night**.", "spec_section": "edge_case"}
    apply_changes(team.product, [Create(context_of(team.workspace.pk), "workspace_lesson", shared)])
    feature.add("lesson", text="Read the scheduler.", spec_section="health", classification="sensitive")
    for ref in ("LES-1", "LES-2", "WLES-1"):
        approve_as(team.product, feature[ref])


def test_lessons_apply_by_section_with_the_features_own_first(team, feature, several):
    assert in_force(feature) == ["LES-1", "LES-2", "WLES-1"]
    assert in_force(feature, "edge_case") == ["LES-1", "WLES-1"]
    assert in_force(feature, "adjacent_health", general=False) == ["LES-2"]
    assert in_force(team.start("Gift cards")) == ["WLES-1"]


def test_a_lesson_stands_in_its_section_if_the_reader_may_see_it(team, feature, several):
    spec = feature.add("spec", title="Join")

    def reminded_of(actor, tab):
        """Each lesson's words, with the last anchor of a part before them."""
        page = team.client(actor).get(feature.space.page_url(f"specs/{spec.key}/{tab}".rstrip("/"))).text
        return {
            words: re.findall(r'id="(part-\w+|spec-parts)"', page.partition(words)[0])[-1]
            for words in ("<strong>night</strong>", "scheduler", "failure")
            if any(words in note for note in re.findall(r"lessons-reminder.*?</ul>", page, re.DOTALL))
        }

    assert reminded_of(team.product, "behaviour") == {
        "<strong>night</strong>": "part-edge_case",
        "failure": "spec-parts",
    }
    assert reminded_of(team.product, "grounding") == {"scheduler": "part-health"}
    assert reminded_of(team.viewer, "grounding") == {}


def test_a_lesson_drawn_from_an_entry_starts_from_its_implication(team, feature):
    entry = feature.add(
        "audit_entry", title="Unsent", implication="Ask.", spec_section="rule", category="gap"
    )
    url = f"{reverse('item-add', args=[feature.space.pk, 'lesson'])}?from={entry.id}"
    client = team.client(team.engineer)
    client.post(url, {field.name: field.value() for field in client.get(url).context["form"]})
    lesson = feature["LES-1"]
    assert [lesson.get(name) for name in ("text", "spec_section", "category")] == ["Ask.", "rule", "gap"]
    assert [node.key for node in feature.graph.targets(lesson, "learned_from")] == ["AUDIT-001"]


def test_each_lesson_shows_on_the_page_where_it_is_needed(team, feature):
    feature.add("spec", title="Join")
    sections = ("", "edge_case", "contract", "test_environment", "task", "decision")
    for section in sections:
        approve_as(team.product, feature.add("lesson", text=f"Mind ({section}).", spec_section=section))
    client = team.client(team.viewer)

    def shown_on(page):
        text = client.get(feature.space.page_url(page)).text
        return [section for section in sections if f"Mind ({section})." in text]

    tabs = [shown_on(f"specs/SPEC-001{tab}") for tab in ("", "/grounding", "/tests", "/plan", "/hand-off")]
    assert tabs == [["", "edge_case"], ["contract"], ["test_environment"], ["task"], []]
    assert [shown_on(page) for page in ("questions", "specs", "")] == [["decision"], [], []]


def test_a_lesson_on_assumptions_stands_at_their_list(team, feature):
    approve_as(team.product, feature.add("lesson", text="Ask the desk.", spec_section="assumption"))
    page = team.client(team.viewer).get(feature.space.page_url("assumptions")).text
    assert page.index("<h1>") < page.index("Ask the desk.") < page.index('id="listing-assumption')

import pytest

from disco.common.errors import NotAllowed
from disco.items.models import Revision
from discovery.writing import open_place
from tests.documents.documents import Document

PRD = """## Personas

- **The Regular**: books the same class each week.

## Requirements

1. A member can join the line.
   - Given a full class, when they join, then they are last.
2. An offer is held for 30 minutes.

| Measure | Owner |
| --- | --- |
| Freed seats that are filled | Ana |

### Hold the seat

We hold it, and do not book it.

- No credit is spent.

## After
"""


@pytest.fixture
def document(feature):
    return Document(feature, PRD)


def test_tracking_and_untracking_change_no_word(feature, document):
    assert document.markdown == PRD
    persona = document.track("persona", "The Regular")
    requirement = document.track("requirement", "can join", "is held for")
    criterion = document.track("criterion", "Given a full")
    metric = document.track("metric", "Freed seats")
    decision = document.track("decision", "Hold the seat")

    assert document.markdown == PRD
    assert (persona.title, persona.text) == ("The Regular", "books the same class each week.")
    assert (requirement.ref, document["is held for"].item.ref) == ("SPEC-001/FR-1", "SPEC-001/FR-2")
    assert [node.id for node in feature.graph.targets(criterion, "covers")] == [requirement.id]
    assert metric.title == "Freed seats that are filled"
    assert (decision.title, decision.text) == (
        "Hold the seat",
        "We hold it, and do not book it.\n\n- No credit is spent.",
    )

    document.untrack("The Regular", "can join", "Freed seats", "Hold the seat")
    assert document.markdown == PRD
    assert not feature.graph.of("persona", "metric", "decision")
    assert document["No credit"].block.style == "bullet"


def test_tracking_again_restores_the_same_item(document):
    first = document.track("requirement", "can join")
    document.untrack("can join")
    document.replace("can join", "may join")
    again = document.track("requirement", "may join")
    assert (again.id, again.ref, again.text) == (first.id, first.ref, "A member may join the line.")


def test_words_are_stored_once(feature, document):
    requirement = document.track("requirement", "is held for")
    feature.edit(requirement, text="An offer is held for an hour.")
    assert "2. An offer is held for an hour." in document.markdown
    document.replace("an hour", "15 minutes")
    in_spec = Document(feature, spec=feature["SPEC-001"])
    assert in_spec.markdown == "## Requirements\n\n- An offer is held for 15 minutes.\n"
    assert not [node for node in feature.graph.of("passage") if "held" in node.text]


def test_an_edit_of_a_row_goes_to_the_field_or_stays_on_the_row(document):
    document.track("metric", "Freed seats")
    document.replace("are filled", "are filled again")
    document.replace("Ana", "Bo")
    assert document["Freed"].item.title == "Freed seats that are filled again"
    assert document["Freed"].block.text == "| Freed seats that are filled again | Bo |"


def test_an_item_made_elsewhere_stands_under_its_heading_and_writes_no_passage(feature, document):
    passages = len(feature.graph.of("passage"))
    feature.add("persona", title="The Desk", text="Phones down a list.")
    feature.add("risk", text="Texts arrive late.")
    assert "each week.\n- **The Desk**: Phones down a list.\n\n## Requirements" in document.markdown
    assert document.markdown.endswith("## Risks\n\n- Texts arrive late.\n")
    assert len(feature.graph.of("passage")) == passages


def test_rearranging_stores_the_places_that_were_worked_out(feature, document):
    feature.add("risk", text="Texts arrive late.")
    before = document.markdown
    document.save({"id": "new", "text": "Or never.", "after": document["Texts arrive"].id})
    assert document.markdown == before + "\nOr never.\n"
    assert all(entry.passage for entry in document.outline)


def test_removing_a_tracked_block_archives_its_item_and_undo_brings_it_back(feature, document):
    requirement, before = document.track("requirement", "is held for"), document.markdown
    entry, above = document["is held for"], document["Given a full"]
    document.save({"id": entry.id, "base": entry.block.text, "removed": True})
    assert not feature.graph.of("requirement")
    document.save({"id": entry.id, "text": entry.block.text, "style": "number", "after": above.id})
    assert (document.markdown, document["is held for"].item.id) == (before, requirement.id)


def test_a_block_typed_after_a_tracked_one_is_tracked_like_it(document):
    document.track("requirement", "is held for")
    above = document["is held for"].id
    document.save(
        {"id": "new", "text": "Staff see the line.", "style": "number", "after": above, "like": above}
    )
    assert document["Staff see"].item.ref == "SPEC-001/FR-2"


def test_saving_the_same_text_writes_nothing(document):
    document.track("metric", "Freed seats")
    count = Revision.objects.count()
    document.save(*({"id": e.id, "base": e.block.text, "text": e.block.text} for e in document.outline))
    assert Revision.objects.count() == count


def test_engineers_edit_a_spec_but_not_the_feature(team, feature, document):
    document.track("requirement", "can join")
    Document(feature, spec=feature["SPEC-001"]).replace("can join", "may join", by=team.engineer)
    assert "may join" in document.markdown
    with pytest.raises(NotAllowed):
        document.replace("each week", "each day", by=team.engineer)


def test_a_tracked_heading_leaves_its_criteria_to_be_tracked(feature):
    story = "### Join\n\nAs a member, I want to join.\n\n"
    story += "Acceptance criteria:\n\n- Given a class, when I join, then I wait.\n"
    document = Document(feature, story)
    requirement, criterion = document.track("requirement", "Join"), document.track("criterion", "Given")
    assert (requirement.text, document.markdown) == ("As a member, I want to join.", story)
    assert [node.id for node in feature.graph.targets(criterion, "covers")] == [requirement.id]


def test_typing_in_a_cell_sets_its_field(feature):
    document = Document(
        feature, "| Requirement | Priority | Notes |\n|---|---|---|\n| Join a line | Must | |"
    )
    document.track("requirement", "Join")
    document.replace("Must |  |", "Could | Cheap |")
    item = document["Join"].item
    assert (item.text, item.get("priority"), item.get("notes")) == ("Join a line", "could", "Cheap")
    feature.edit(item, priority="should", notes="A | b\nc")
    assert document["Join"].block.text == "| Join a line | Should | A \\| b<br>c |"


def test_a_criterion_and_the_cell_that_it_came_from_stay_the_same(team, feature):
    document = Document(
        feature, "| Requirement | Acceptance |\n|---|---|\n| Join a line | They are last<br>They get a text |"
    )
    requirement, spec = document.track("requirement", "Join"), feature["SPEC-001"]
    first, second = (
        feature.add("criterion", parent=spec, links={"covers": [requirement]}, text=text)
        for text in ("They are last", "They get a text")
    )
    document.replace("are last", "are last in line")
    assert feature[first.ref].text == "They are last in line"
    feature.edit(second, by=team.qa, text="They get a text at once")
    assert document["Join"].block.text == "| Join a line | They are last in line<br>They get a text at once |"


def test_an_entry_that_the_checklist_left_is_tracked_once_it_has_words(team, feature):
    block = open_place(team.product, feature.space, "option")
    Document(feature).save({"id": block, "base": "", "text": "Text the line."})
    assert [node.title for node in feature.graph.of("candidate")] == ["Text the line."]

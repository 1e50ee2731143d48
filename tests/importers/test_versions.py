"""A file's next version is merged with what people did in Disco meanwhile."""

import random

import pytest

from disco.documents.blocks import write_markdown
from disco.importers.merge import Decisions
from disco.importers.models import LastImport
from disco.importers.reading import Found
from disco.importers.services import import_reading
from disco.items.models import Revision
from discovery.answers import answer_named, words_of
from tests.documents.documents import Document
from tests.importers.documents import WAITLIST, bring, reading_of
from tests.memory import remembered
from tests.team import Feature

BODY = """## Problem

Parcels are left in the rain. Neighbours sign for them. Some are never seen again.

Couriers come back twice a week on average.

## Requirements

| ID | Requirement | Priority |
| --- | --- | --- |
| FR-1 | A courier opens a free locker with a badge. | Must |
| FR-2 | A resident gets a code by text. | Should |

## Risks

- Doors may freeze in winter.
- Vandals could break the screen.

## Notes

### Cleaning

The caretaker wipes it on Mondays.

Spare keys stay in the office.
"""
RAIN, COURIERS = BODY.split("\n\n")[1:3]


def changed(*pairs, text=BODY):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


def version(team, body, name="lockers.md", **options):
    return bring(team, f"# Lockers\n\n{body}", name, **options)


def answering(team, body, *answers):
    questions = version(team, body).plan.questions
    given = {question.id: answer for question, answer in zip(questions, answers, strict=True)}
    return version(team, body, decisions=Decisions(given))


@pytest.fixture
@remembered
def feature(team):
    return Feature(team, version(team, BODY).space)


@pytest.fixture
def document(feature):
    return Document(feature)


def add(document, after, text, **more):
    document.save({"id": f"added-{len(text)}", "text": text, "after": document[after].id, **more})


def remove(document, words):
    document.save({"id": document[words].id, "base": document[words].block.text, "removed": True})


def test_edits_on_both_sides_merge_by_words_and_outlast_later_versions(team, document):
    document.replace("in the rain", "in the snow")
    document.replace("free locker", "vacant locker")
    theirs = changed(("never seen", "not seen"), ("a badge. | Must", "a card. | Should"))
    assert version(team, theirs).plan.questions == []
    theirs = changed(("Neighbours", "Strangers"), ("A courier", "A driver"), text=theirs)
    version(team, theirs)
    assert document.markdown == changed(("rain", "snow"), ("free locker", "vacant locker"), text=theirs)
    item = document.feature["FR-1"]
    assert (item.text, item.get("priority")) == ("A driver opens a vacant locker with a card.", "should")


def test_a_clash_keeps_discos_words_until_someone_chooses(team, document):
    document.replace("twice", "three times")
    document.replace("by text", "by email")
    theirs = changed(("twice", "once"), ("by text. | Should", "by post. | Must"))
    version(team, theirs)
    assert document.markdown == changed(("twice", "three times"), ("by text. | Should", "by email. | Must"))
    before = Revision.objects.count()
    assert len(version(team, theirs).plan.questions) == 2
    assert Revision.objects.count() == before
    answering(team, theirs, "take", "keep")
    assert document.markdown == changed(("by post", "by email"), text=theirs)
    assert version(team, theirs).plan.questions == []


def test_an_answer_does_not_apply_to_words_that_changed_after_the_preview(team, document):
    document.replace("twice", "three times")
    theirs = changed(("twice", "once"))
    [question] = version(team, theirs).plan.questions
    document.replace("three times", "four times")
    version(team, theirs, decisions=Decisions({question.id: "take"}))
    assert "four times" in document.markdown


def test_words_added_inside_what_disco_rewrote_are_a_clash(team, document):
    document.replace(COURIERS, "Deliveries fail.")
    done = version(team, changed(("come back", "come straight back")))
    assert (len(done.plan.questions), document.markdown) == (1, changed((COURIERS, "Deliveries fail.")))


def test_what_the_file_dropped_stays_until_someone_removes_it(team, document):
    theirs = changed((f"{COURIERS}\n\n", ""), ("- Doors may freeze in winter.\n", ""))
    assert len(version(team, theirs).plan.absent) == 2
    assert document.markdown == BODY
    answering(team, theirs, "keep", "remove")
    assert document.markdown == changed(("- Doors may freeze in winter.\n", ""))
    assert len(document.feature.graph.of("risk")) == 1
    assert version(team, theirs).plan.questions == []
    version(team, BODY)
    assert document.markdown == BODY


def test_what_people_added_stays_and_what_they_removed_stays_removed(team, document):
    add(document, "Couriers", "Our own paragraph.")
    remove(document, "Spare keys")
    remove(document, "Vandals")
    theirs = changed(("\n## Risks", "| FR-3 | A locker tells when it is full. | Could |\n\n## Risks"))
    assert version(team, theirs).plan.questions == []
    gone = [("\nSpare keys stay in the office.\n", ""), ("- Vandals could break the screen.\n", "")]
    assert document.markdown == changed((COURIERS, f"{COURIERS}\n\nOur own paragraph."), *gone, text=theirs)


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_removed_block_that_the_file_changed_can_be_taken_back(team, document, is_archived):
    risk = document["Vandals"].item
    document.feature.archive(risk) if is_archived else remove(document, "Vandals")
    theirs = changed(("the screen", "the keypad"))
    answering(team, theirs, "take")
    assert (document.markdown, document["keypad"].item.id) == (theirs, risk.id)


def test_a_moved_block_moves_with_what_was_added_to_it(team, document):
    add(document, "Spare keys", "Ask at the desk.")
    ids = {entry.id for entry in document.outline}
    rest, notes = BODY.split("## Notes")
    version(team, f"## Notes{notes}\n{rest}")
    assert document.markdown == f"## Notes{notes}\nAsk at the desk.\n\n{rest.rstrip()}\n"
    assert {entry.id for entry in document.outline} == ids


def test_a_block_is_recognised_however_much_it_was_reworded(team, document):
    before = [(entry.id, entry.item and entry.item.id) for entry in document.outline]
    theirs = changed(
        (COURIERS, "Second visits cost money."), ("Doors may freeze in winter", "Ice might jam hinges")
    )
    version(team, theirs)
    assert document.markdown == theirs
    assert [(entry.id, entry.item and entry.item.id) for entry in document.outline] == before


def test_tracking_that_people_corrected_stays(team, document):
    document.untrack("Doors may")
    document.track("assumption", "Vandals")
    document.track("constraint", "Couriers")
    theirs = changed(("winter", "January"), ("screen", "keypad"), ("twice", "once"))
    version(team, theirs)
    assert (document.markdown, document["January"].item) == (theirs, None)
    assert document["keypad"].item.kind == "assumption"
    assert document["once"].item.text == COURIERS.replace("twice", "once")
    assert document.feature.graph.of("risk") == []


def test_a_line_that_the_file_moves_under_another_heading_is_tracked_as_that(team, document):
    line = "- Doors may freeze in winter.\n"
    theirs = changed((line, ""), ("## Notes", f"## Assumptions\n\n{line}\n## Notes"))
    version(team, theirs)
    assert (document.markdown, document["freeze"].item.kind) == (theirs, "assumption")


def test_a_heading_that_someone_tracked_takes_the_files_edits_to_its_body(team, document):
    document.track("requirement", "Cleaning")
    theirs = changed(("Mondays.", "Fridays.\n\nA firm does the roof."))
    assert version(team, theirs).plan.questions == []
    assert (document.markdown, "does the roof" in document["Cleaning"].item.text) == (theirs, True)
    document.untrack("Cleaning")
    theirs = changed(("the office", "the safe"), text=theirs)
    assert version(team, theirs).plan.questions == []
    assert document.markdown == theirs


def test_the_files_edit_follows_a_paragraph_that_was_split(team, document):
    first, rest = RAIN.split(" Neighbours")
    document.save(
        {"id": document["Parcels"].id, "base": RAIN, "text": first},
        {"id": "rest", "text": f"Neighbours{rest}", "after": document["Parcels"].id},
    )
    theirs = changed(("never seen", "not seen"))
    version(team, theirs)
    assert document.markdown == changed((" Neighbours", "\n\nNeighbours"), text=theirs)


def test_words_that_leave_a_classified_block_stay_classified(team, document):
    document.classify("sensitive", "Parcels")
    version(team, changed((" Some are", "\n\nSome are")))
    assert (document["Some are"].classification, document["Couriers"].classification) == (
        "sensitive",
        "internal",
    )


def test_an_export_that_comes_back_doubles_nothing(team, document):
    add(document, "Couriers", "Our own paragraph.")
    exported = changed(("twice", "once"), text=document.markdown)
    version(team, exported)
    assert document.markdown == exported
    written = Document(team.start("Written here"), BODY)
    version(team, changed(("## Risks", "## Worries")) + "\nA last line.\n", into=written.space)
    assert written.markdown == BODY + "\nA last line.\n"


def test_the_file_is_recognised_when_reworded_or_renamed(team, feature):
    reworded = "\n".join(line if line[:1] in "#|" else line[::-1] for line in BODY.split("\n"))
    assert version(team, reworded).space == feature.space
    assert version(team, BODY + "\nMore.\n", "lockers (final 2).md").space == feature.space
    assert bring(team, f"# Parcel boxes\n\n{BODY}", "boxes.md").space == feature.space
    assert len(feature.graph.of("source")) == 1
    other = "\n".join(line if line[:1] == "#" else line.replace("e", "o") for line in BODY.split("\n"))
    assert bring(team, f"# Bike racks\n\n{other}", "boxes.md").space != feature.space


def as_an_earlier_release_imported(team, text, reading):
    problem = reading.answers["why"][0].block.line + 2
    words = reading.text.split("\n")[problem - 1]
    reading.items.append(Found("intake", {"topic": "why", "text": words}, words, problem, "intake:why"))
    reading.blocks, reading.answers = [], {}
    feature = Feature(team, import_reading(team.product, team.workspace, reading, text.encode()).space)
    LastImport.objects.all().delete()
    return feature


@pytest.mark.parametrize("edits", [[], [("next in line after 30", "next in line after 45")]])
def test_a_feature_from_an_earlier_release_gains_its_prose(team, edits):
    feature = as_an_earlier_release_imported(team, WAITLIST, reading_of(WAITLIST))
    feature.edit(feature["FR-3"], text=feature["FR-3"].text.replace("minutes", "whole minutes"))
    before = {node.id for node in feature.graph}
    theirs = changed(*edits, text=WAITLIST)
    assert bring(team, theirs).plan.questions == []
    graph = feature.graph
    assert {node.kind for node in graph if node.id not in before} == {"passage"}
    wanted = write_markdown(each.block for each in reading_of(theirs).blocks)
    assert Document(feature).markdown.replace("whole minutes", "minutes") == wanted
    assert feature["FR-3"].text.endswith(f"{45 if edits else 30} whole minutes.")
    assert (answer_named(graph, "why").text, bool(words_of(graph, answer_named(graph, "why")))) == ("", True)
    assert not bring(team, theirs).plan.writes


def test_an_item_that_an_earlier_release_read_otherwise_keeps_its_words(team):
    text = f"# Lockers\n\n{BODY}"
    reading = reading_of(text)
    risk = next(reading.of("risk"))
    risk.values = {"title": "Doors may…", "text": "Doors may freeze in winter."}
    feature = as_an_earlier_release_imported(team, text, reading)
    feature.edit(answer_named(feature.graph, "why"), classification="sensitive")
    digests = {node.id: node.digest for node in feature.graph.of("risk", "requirement")}
    bring(team, text)
    assert not bring(team, text).plan.writes
    document = Document(feature)
    assert (document.markdown, {pk: feature.graph[pk].digest for pk in digests}) == (BODY, digests)
    assert [entry.block.text for entry in document.outline if entry.classification == "sensitive"] == [RAIN]


def test_all_that_a_classified_source_adds_is_classified(team, document):
    document.feature.edit(document.feature["SRC-1"], classification="sensitive")
    version(team, BODY + "\nA new line.\n")
    assert document["A new line"].classification == "sensitive"


def test_a_record_without_blocks_merges_by_field(team):
    record = "# 1. Use steel\n\n## Status\n\nProposed\n\n## Decision\n\n"
    record += "We use steel doors. They are painted red, as the fire code asks.\n"
    feature = Feature(team, bring(team, record, "0001-use-steel.md").space)
    [decision] = feature.graph.of("decision")
    feature.edit(decision, title="Steel it is", text=decision.text.replace("red", "blue"))
    record = changed(
        ("Proposed", "Accepted"), ("steel doors", "thick doors"), ("Use steel", "Use metal"), text=record
    )
    [question] = bring(team, record, "0001-use-steel.md", into=feature.space).plan.questions
    [decision] = feature.graph.of("decision")
    assert (decision.title, decision.get("status")) == ("Steel it is", "accepted")
    assert decision.text == "We use thick doors. They are painted blue, as the fire code asks."
    bring(team, record, "0001-use-steel.md", decisions=Decisions({question.id: "take"}))
    assert feature.graph.of("decision")[0].title == "Use metal"


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_on_both_sides_lose_and_double_nothing(team, seed):
    chance, fresh = random.Random(seed), (f"w{number}" for number in range(10_000))

    def paragraph():
        return " ".join(next(fresh) for _ in range(8))

    theirs, mine = [paragraph() for _ in range(20)], []
    document = Document(Feature(team, version(team, "\n\n".join(theirs)).space))
    for _ in range(3):
        for entry in chance.sample(document.outline.entries, 3):
            mine.append(next(fresh))
            document.save(
                {"id": entry.id, "base": entry.block.text, "text": f"{mine[-1]} {entry.block.text}"}
            )
        for at in chance.sample(range(len(theirs)), 4):
            theirs[at] += f" {next(fresh)}"
        theirs.insert(chance.randrange(len(theirs)), theirs.pop(chance.randrange(len(theirs))))
        theirs.insert(chance.randrange(len(theirs)), paragraph())
        assert version(team, "\n\n".join(theirs)).plan.questions == []
        words = document.markdown.split()
        assert [word for word in words if word not in mine] == " ".join(theirs).split()
        assert sorted(word for word in words if word in mine) == sorted(mine)


def test_an_earlier_item_whose_block_another_has_is_named(team):
    text = f"# Lockers\n\n{BODY}"
    reading = reading_of(text)
    risk = next(reading.of("risk"))
    reading.items.append(
        Found("assumption", {"text": "Doors may freeze"}, risk.quote, risk.line, "assumption~1")
    )
    feature = as_an_earlier_release_imported(team, text, reading)
    (warning,) = bring(team, text).plan.warnings
    assert warning.endswith(f"do not need: {feature.graph.of('assumption')[0].key}.")
    assert bring(team, text).plan.warnings == []

"""A feature's and a spec's document in the Markdown folder."""

import json
import random

import pytest

from disco.common.errors import Invalid
from disco.documents.blocks import Block, Style
from disco.folder.syntax.document import Written, read_document, write_document
from disco.items.services import apply_changes
from discovery.answers import answer_named, point_at, words_of
from tests.documents.documents import Document
from tests.folder.folders import HOME, edited, give_out, outcomes, take_in
from tests.folder.test_round_trip import TROUBLE, assert_round_trips
from tests.team import Feature, Team

FILE = f"{HOME}document.md"
TEXT = """\
## Problem

Evening classes sell out.

Seats stay empty after late cancellations.

The desk phones down a paper list.

## Success

| Measure | Today | Target | Notes |
| --- | --- | --- | --- |
| Freed seats filled | 20% | 70% | Counted weekly |

## Risks

- Texts arrive late at night.
  - Only in winter

```mermaid
flowchart LR
  A --> B
```
"""


@pytest.fixture
def document(feature):
    document = Document(feature, TEXT)
    document.track("metric", "Freed seats")
    document.track("risk", "Texts arrive")
    why = answer_named(feature.graph, "why")
    apply_changes(document.by, [point_at(feature.graph, why, [document["Problem"].passage.id])])
    return document


def bring_back(document, files, *replacements, path=FILE):
    return take_in(document.feature.team, edited(files, *replacements, path=path), into=document.space)[1]


def test_the_file_is_the_prose_with_keys_in_place_of_tracked_words(document):
    key = answer_named(document.feature.graph, "why").key
    assert give_out(document.space)[FILE] == (
        TEXT.replace("Problem", f'Problem <!-- disco says="{key}" -->')
        .replace("Freed seats filled | 20% | 70%", "{{MET-1 title}} | {{MET-1 baseline}} | {{MET-1 target}}")
        .replace("Texts arrive late at night.", "{{RISK-1}}")
    )


def test_a_new_feature_gets_the_same_documents_and_answers(document):
    spec = Document(
        document.feature, "Why.\n\n- Offer each seat.", spec=document.feature.add("spec", title="Join")
    )
    spec.track("requirement", "Offer each")
    document.save(
        {
            "id": "run",
            "text": "It is {{RISK-1}} <!-- disco -->.",
            "style": "run",
            "after": document["sell out"].id,
        }
    )
    fresh = Team("Fresh")
    copy = Feature(fresh, assert_round_trips(document.space, fresh).space)
    assert Document(copy).outline.blocks == document.outline.blocks
    assert Document(copy, spec=copy["SPEC-001"]).outline.blocks == spec.outline.blocks
    assert Document(copy)["Texts arrive"].item.key == "RISK-1"
    assert "paper list" in words_of(copy.graph, answer_named(copy.graph, "why"))


def test_editing_adding_moving_and_deleting_paragraphs(document):
    files, before = give_out(document.space), {each.id for each in document.outline}
    deleted = document["Only in winter"].id
    changes = (
        ("Evening classes sell out.\n\n", ""),
        ("paper list.\n", "paper list.\n\nEvening classes sell out.\n\nMembers give up.\n"),
        ("Seats stay empty after late cancellations.", "Nobody comes instead."),
        ("Counted weekly", "Counted daily"),
        ("  - Only in winter\n", ""),
    )
    plan = bring_back(document, files, *changes)
    wanted = edited({FILE: TEXT}, *changes, path=FILE)[FILE]
    assert wanted in document.markdown
    assert sorted(outcomes(plan).values()) == ["changed", "changed", "new"]
    assert before - {each.id for each in document.outline} == {deleted}
    assert document["Freed seats"].item.key == "MET-1"
    assert not bring_back(document, files, *changes).writes


def test_what_was_done_in_disco_meanwhile_stays(document):
    files = give_out(document.space)
    document.replace("paper list", "printed list")
    document.replace("Only in winter", "Only in May")
    document.save({"id": document["sell out"].id, "after": document["printed list"].id})
    document.save({"id": "new", "text": "Written in Disco.", "after": document["Seats stay"].id})
    plan = bring_back(
        document,
        files,
        ("paper list", "short list"),
        ("late cancel", "any cancel"),
        ("  - Only in winter\n", ""),
    )
    assert sorted(outcomes(plan).values()) == ["changed", "conflict"]
    assert (
        "any cancellations.\n\nWritten in Disco.\n\nThe desk phones down a printed list.\n\nEvening"
        in document.markdown
    )
    assert "Only in May" in document.markdown


def test_two_paragraphs_are_swapped_although_one_was_added_after_them(document):
    files, one, two = give_out(document.space), *TEXT.split("\n\n")[1:3]
    document.save({"id": "new", "text": "Written in Disco.", "after": document["Seats stay"].id})
    bring_back(document, files, (f"{one}\n\n{two}", f"{two}\n\n{one}"))
    assert document.markdown.index(two) < document.markdown.index(one)


def test_a_tracked_items_words_are_edited_in_its_own_file(document):
    bring_back(document, give_out(document.space), ("late at night", "too early"), path=f"{HOME}risks.md")
    assert "- Texts arrive too early.\n  - Only in winter" in document.markdown


def test_a_withheld_block_stays_withheld_and_survives_an_import(document):
    document.classify("sensitive", "paper list", "Freed seats")
    files, before = give_out(document.space), document.markdown
    assert not [path for path, text in files.items() if "paper" in text or "weekly" in text]
    assert_round_trips(document.space, Team("Fresh"))
    bring_back(document, files, ("Withheld (sensitive)", "Overwritten."))
    bare = "\n".join(line for line in files[FILE].split("\n") if "Withheld" not in line)
    take_in(document.feature.team, {**files, FILE: bare}, into=document.space)
    assert document.markdown == before


def test_a_folder_in_version_1_leaves_the_document_alone(document):
    files, before = give_out(document.space), document.markdown
    manifest = json.loads(files[path := f"{HOME}disco-manifest.json"])
    del manifest["documents"], files[FILE]
    manifest["items"] = {name: each for name, each in manifest["items"].items() if "TEXT" not in name}
    files[path] = json.dumps(manifest | {"version": 1})
    assert not take_in(document.feature.team, files, into=document.space)[1].writes
    assert document.markdown == before


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("{{RISK-1 colour}}", "RISK-1 has no field “colour”"),
        ("{{RISK-1}} {{MET-1}}", "can show one item"),
        ("{{MET-1}}", "has a place further up"),
        ('{{RISK-1 impact ["x"]}}', "own words"),
        ("Secret <!-- disco classification=sensitive -->", "comment is damaged"),
        ('A <!-- disco depth="deep" -->', "is not valid"),
    ],
)
def test_a_mistake_is_named_with_its_line(document, written, message):
    with pytest.raises(Invalid, match=rf"document\.md: line 17: .*{message}"):
        bring_back(document, give_out(document.space), ("{{RISK-1}}", written))


def test_any_blocks_read_back_as_they_were_written():
    chance = random.Random(7)
    pieces = (*TROUBLE, *["word "] * 60, "<!-- disco -->", "\n<!-- disco end -->\n", "\\<!-- disco", "[a]: b")
    for _ in range(300):
        written = [
            Written(
                Block(
                    chance.choice(Style.values),
                    "".join(chance.choices(pieces, k=chance.randint(0, 3))).strip(),
                    chance.choice([0, 0, 0, 1, 2]),
                ),
                chance.choice([{}, {}, {"hint": chance.choice(pieces)}]),
            )
            for _ in range(chance.randint(1, 6))
        ]
        read = read_document(write_document(written))
        assert [(b.style, b.text, b.depth, b.start, each.texts) for each in read for b in [each.block]] == [
            (b.style, b.text, b.depth, b.start, each.texts) for each in written for b in [each.block]
        ]


def test_a_file_cannot_make_the_document_misquote_an_item(document):
    written = '{{RISK-1 ["Nothing can go wrong.", "Texts arrive late at night."]}}'
    plan = bring_back(document, give_out(document.space), ("{{RISK-1}}", f"Mind: {written}"))
    assert "- Mind: Texts arrive late at night.\n" in document.markdown
    assert ["is not what the item says" in each for each in plan.warnings] == [True]


def test_a_file_can_neither_set_nor_clear_what_keeps_a_place_unsigned(document):
    document.feature.add("risk", text="Phones are off.")
    document.save({"id": "new", "text": "More.", "after": document["Phones are off"].id})
    implied = document["Phones are off"].passage.get("implied")
    assert implied
    files = give_out(document.space)
    assert not bring_back(document, files).writes
    assert document["Phones are off"].passage.get("implied") == implied
    with pytest.raises(Invalid, match="nothing that a block has"):
        bring_back(document, files, ("More.", f'More. <!-- disco implied="{implied}" -->'))

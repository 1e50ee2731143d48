"""Two people edit one document at once. Whatever the order of their saves, no word is lost or doubled."""

import random
import re
from collections import Counter
from itertools import count

import pytest

from disco.documents.words import Merged, Versions, merge, merge_text
from disco.items.models import Suggestion
from disco.items.services.comments import decide_suggestion
from tests.documents.documents import Document


@pytest.mark.parametrize(
    ("base", "theirs", "mine", "merged"),
    [
        (
            "Hold it for 30 minutes.",
            "Hold the seat for 30 minutes.",
            "Hold it for 15 minutes.",
            "Hold the seat for 15 minutes.",
        ),
        ("One.", "One. Theirs.", "One. Mine.", "One. Theirs. Mine."),
        ("A tpyo here", "A typo here", "A typo here too", "A typo here too"),
        ("a b c", "a c", "a b c d", "a c d"),
        ("a b c", "a c", "a B c", "a B c"),
        ("", "Theirs", "Mine", "Theirs Mine"),
        ("席を三十分", "空席を三十分", "席を十五分", "空席を十五分"),
        ("| a | b |", "| a x | b |", "| a | b y |", "| a x | b y |"),
    ],
)
def test_edits_of_one_block_merge_by_words(base, theirs, mine, merged):
    assert merge_text(base, theirs, mine) == Merged(merged)


def test_a_join_takes_along_what_a_colleague_typed():
    blocks = [Versions("a b", "a b", "a b c d"), Versions("c d", "c new d", None)]
    assert merge(blocks) == [Merged("a b c new d"), Merged(None)]


def test_a_true_clash_keeps_both_texts_until_someone_settles_it(team, feature):
    document = Document(feature, "Hold it for 30 minutes.")
    seen = document["Hold"]
    document.replace("30", "15", by=team.founder)
    document.save({"id": seen.id, "base": seen.block.text, "text": "Hold a seat for 45 minutes."})

    assert document.markdown == "Hold a seat for 15 minutes.\n"
    clash = Suggestion.objects.get(is_clash=True)
    assert clash.edits[0]["text"] == "Hold a seat for 45 minutes."
    decide_suggestion(team.product, clash, accept=True)
    assert document.markdown == "Hold a seat for 45 minutes.\n"


def test_a_block_that_a_colleague_has_added_to_is_not_removed(team, feature):
    document = Document(feature, "First.\n\nSecond.")
    seen = document["Second"]
    document.replace("Second.", "Second. And more.", by=team.founder)
    document.save({"id": seen.id, "base": seen.block.text, "removed": True})
    assert document.markdown == "First.\n\nSecond. And more.\n"


class Editor:
    """Edits a copy of the document, and sends what differs from its last sight of it, as the browser does."""

    def __init__(self, document, actor, chance, words):
        self.document, self.actor, self.chance, self.words = document, actor, chance, words
        self.typed, self.deleted, self.unanswered = set(), set(), None
        self.read()

    def read(self):
        self.seen = {entry.id: entry.block.text for entry in self.document.outline}
        self.blocks = [[block_id, text.split()] for block_id, text in self.seen.items()]
        self.moved = set()

    def new_word(self):
        self.typed.add(word := f"w{next(self.words)}")
        return word

    def edit(self):
        at = self.chance.randrange(len(self.blocks))
        block_id, words = self.blocks[at]
        place = self.chance.randint(0, len(words))
        match self.chance.choice(
            ["type", "type", "type", "replace", "delete", "split", "join", "add", "remove", "move"]
        ):
            case "type":
                words.insert(place, self.new_word())
            case "replace" | "delete" as act if place < len(words) and len(words) > 1:
                self.deleted.add(words[place])
                words[place : place + 1] = [self.new_word()] if act == "replace" else []
            case "split" if 0 < place < len(words):
                self.blocks[at : at + 1] = [
                    [block_id, words[:place]],
                    [f"b{next(self.words)}", words[place:]],
                ]
            case "join" if at + 1 < len(self.blocks):
                words += self.blocks.pop(at + 1)[1]
            case "add":
                self.blocks.insert(at, [f"b{next(self.words)}", [self.new_word()]])
            case "remove" if len(self.blocks) > 3:
                self.deleted.update(self.blocks.pop(at)[1])
            case "move" if len(self.blocks) > 1:
                self.blocks.insert(self.chance.randrange(len(self.blocks)), self.blocks.pop(at))
                self.moved.add(block_id)

    def edits(self):
        present, before = dict(self.blocks), ""
        edits = [
            {"id": id_, "base": base, "removed": True}
            for id_, base in self.seen.items()
            if id_ not in present
        ]
        for block_id, words in self.blocks:
            edit = {"id": block_id}
            if (text := " ".join(words)) != self.seen.get(block_id):
                edit |= {"base": self.seen.get(block_id), "text": text}
            if block_id in self.moved or block_id not in self.seen:
                edit["after"] = before
            edits += [edit] * (len(edit) > 1)
            before = block_id
        return edits

    def send(self, fate):
        batch, edits = self.unanswered = self.unanswered or (f"s{next(self.words)}", self.edits())
        for _ in range({"dropped": 0, "repeated": 2}.get(fate, 1)):
            self.document.save(*edits, by=self.actor, batch=batch)
        if fate not in ("dropped", "unanswered"):
            self.unanswered = None
            self.read()


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_by_two_editors_lose_and_double_no_word(team, feature, seed):
    chance, words = random.Random(seed), count()
    lines = [" ".join(f"w{next(words)}" for _ in range(5)) for _ in range(4)]
    document = Document(feature, "\n\n".join(lines))
    document.track("risk", lines[1], lines[3])
    editors = [Editor(document, actor, chance, words) for actor in (team.product, team.founder)]
    for _ in range(30):
        editor = chance.choice(editors)
        for _ in range(0 if editor.unanswered else chance.randint(1, 3)):
            editor.edit()
        editor.send(chance.choice(["answered", "answered", "answered", "dropped", "unanswered", "repeated"]))
    for editor in editors:
        editor.send("answered")

    found = Counter(re.findall(r"w\d+", document.markdown))
    in_clashes = set(re.findall(r"w\d+", str([each.edits for each in Suggestion.objects.all()])))
    typed = {*" ".join(lines).split(), *editors[0].typed, *editors[1].typed}
    assert typed - editors[0].deleted - editors[1].deleted - in_clashes - found.keys() == set()
    assert [word for word, times in found.items() if times > 1] == []

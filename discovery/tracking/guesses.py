"""Guesses which blocks of a document already say what a gate needs. A person confirms each guess."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from disco.documents.blocks import Block, Style
from discovery.tracking.cues import cue_of, is_statement
from discovery.tracking.rules import marks_of
from discovery.tracking.topics import Topic, topics_of
from discovery.tracking.tree import tree_of

# A long document has headings, which say more than its sentences do.
MOST_BLOCKS_READ = 60
WISH = re.compile(
    r"(?:we (?:want|propose|plan to build|will build|are building|would like)|"
    r"(?:the|our) (?:\w+ )?(?:goal|aim|idea|proposal|solution) is)\b",
    re.IGNORECASE,
)
PEOPLE = re.compile(
    r"(?:[\w-]+ ){0,3}(?:people|users|customers|members|teams|staff|parents|managers|owners|admins)\b", re.I
)
ABUSE = re.compile(r"\b(?:abus(?:e|ed|ing)|misuse[ds]?|fraud\w*|spam\w*|attackers?|impersonat\w+)\b", re.I)
HEADINGS = {Topic.PERSONAS: "who", Topic.RISKS: "reliability", Topic.PROBLEM: "why", Topic.SECURITY: "threat"}
SENTENCES = (Style.PARAGRAPH, Style.RUN, Style.BULLET)


def guesses_in(blocks: Sequence[Block]) -> dict[str, list[int]]:
    """The positions of the blocks, the likeliest first, by what they could be used as."""
    found = defaultdict(list)
    for name, at in (*_by_heading(blocks), *_by_offer(blocks), *_by_wording(blocks[:MOST_BLOCKS_READ])):
        found[name].append(at)
    return found


def _by_heading(blocks: Sequence[Block]) -> Iterator[tuple[str, int]]:
    for at, block in enumerate(blocks):
        topics = topics_of(block.text) if block.style == Style.HEADING else ()
        yield from ((HEADINGS[topic], at) for topic in topics if topic in HEADINGS)


def _by_offer(blocks: Sequence[Block]) -> Iterator[tuple[str, int]]:
    for mark in marks_of(tree_of(blocks)):
        if mark.section != "option":
            yield mark.section, mark.node.at
        elif mark.place.topic is Topic.APPROACH and cue_of(mark.node.block.text) != "option":
            yield "proposal", mark.node.at
        else:
            yield "alternative", mark.node.at


def _by_wording(blocks: Sequence[Block]) -> Iterator[tuple[str, int]]:
    is_opening = True
    for at, block in enumerate(blocks):
        # Under a heading of its own, a paragraph is about that heading.
        is_opening &= not (at and block.style == Style.HEADING)
        if block.style not in SENTENCES:
            continue
        if WISH.match(block.text):
            yield from (("vision", at), ("proposal", at))
        elif ABUSE.search(block.text):
            yield "threat", at
        elif (cue := cue_of(block.text)) == "risk":
            yield "reliability", at
        elif is_opening and not cue and block.text.endswith(".") and is_statement(block.text):
            is_opening = False
            yield "why", at
            if PEOPLE.match(block.text):
                yield "who", at

"""The intake answers that a document gives through its other items: who, decided, open and boundary."""

import re

from disco.exchange.imports.prd.narrative import Excerpt, Narrative, listed
from disco.exchange.imports.prd.topics import Topic
from disco.exchange.imports.prd.wording import STORY, plain
from disco.exchange.imports.reading import Found
from discovery.models import Decision, Intake, OpenQuestion, Scope

UNDECIDED = re.compile(
    r"\bnot yet\b|\bto be (?:decided|determined|confirmed)\b|\bundecided\b|\bstill open\b|\bopen question\b",
    re.I,
)
DECIDED = re.compile(
    r"\b(?:we have|has been|have been|already) (?:decided|agreed|chosen)\b|\bwe decided\b", re.I
)
AUDIENCE = re.compile(r"\b(?:is|are) (?:aimed at|meant for|intended for|built for|designed for)\b", re.I)


def personas_from_stories(narrative: Narrative) -> None:
    """A document with no section on personas names them in its stories."""
    reading, seen = narrative.sheet.reading, {"user", "customer"}
    if any(reading.of("persona")):
        return
    for found in list(reading.of("requirement")):
        story = STORY.search(found.values["text"])
        if story and (name := plain(story[1])).casefold() not in seen:
            seen.add(name.casefold())
            narrative.sheet.add(
                "persona", {"title": name[:1].upper() + name[1:]}, found.line, found.end, words=story[1]
            )


def answer_intake(narrative: Narrative) -> None:
    reading = narrative.sheet.reading

    def scope(side: Scope.Side) -> list[Found]:
        return list(reading.of("scope", side=side))

    unsettled = list(reading.of("question", status=OpenQuestion.Status.OPEN))
    answers = {
        Intake.Topic.WHO: _lists(("", list(reading.of("persona"))))
        or next(narrative.sentences(AUDIENCE), None),
        Intake.Topic.DECIDED: _lists(
            ("Decisions:", list(reading.of("decision", status=Decision.Status.ACCEPTED))),
            ("Constraints:", scope(Scope.Side.CONSTRAINT)),
        )
        or _lists(
            ("It depends on:", list(reading.of("service"))), ("Business rules:", list(reading.of("rule")))
        )
        or next(narrative.sentences(DECIDED), None),
        Intake.Topic.OPEN: _lists(("", unsettled))
        or _lists(("Nothing. The document has settled its questions:", list(reading.of("question"))))
        or next(narrative.sentences(UNDECIDED, set(Topic) - {Topic.HOUSEKEEPING, Topic.PERSONAS}), None),
        Intake.Topic.BOUNDARY: _lists(
            ("In scope:", scope(Scope.Side.IN)), ("Out of scope:", scope(Scope.Side.OUT))
        ),
    }
    for topic, answer in answers.items():
        if answer:
            narrative.add("intake", answer, topic, topic=topic.value)


def _lists(*groups: tuple[str, list[Found]]) -> Excerpt | None:
    """The items under their captions, quoted from the first of them."""
    filled = [(caption, items) for caption, items in groups if items]
    if not filled:
        return None
    first = filled[0][1][0]
    text = "\n\n".join(f"{caption}\n\n{listed(items)}".strip() for caption, items in filled)
    return Excerpt(text, first.line, first.end, first.quote if first.line == first.end else "")

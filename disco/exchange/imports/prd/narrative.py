"""What a document says in running text: the vision, the problem, its approach, the brief and the reviews."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from disco.base.records.vocabulary import SERVES
from disco.exchange.imports.prd.entries import as_text
from disco.exchange.imports.prd.framing import EXCLUSION, measures_in
from disco.exchange.imports.prd.parts import Part
from disco.exchange.imports.prd.passages import Passage
from disco.exchange.imports.prd.sheet import Sheet
from disco.exchange.imports.prd.topics import PROSE, Topic, topics_of
from disco.exchange.imports.prd.wording import normal, plain, says_nothing, sentences, split_key, split_label
from disco.exchange.imports.reading import Found
from discovery.models import Candidate, Intake, Review, Scope
from discovery.models.fields import Level

DELIVERS = re.compile(
    r"^(?:this|the) (?:[\w-]+ ){0,2}?"
    r"(?:adds|introduces|delivers|builds|provides|enables|lets|closes|replaces|proposes)\b"
    r"|^we(?: will|['’]ll| are going to| propose| plan to| want to| are (?:build|add|introduc)ing)\b(?! not)",
    re.IGNORECASE,
)
SUCCESS = re.compile(
    r"\bsuccess (?:is|will be) measured\b|\bwe(?: will|['’]ll) know (?:it|this|we)\b", re.IGNORECASE
)
REVIEWS = {
    Review.Lens.THREAT: (Topic.SECURITY, "security|privacy"),
    Review.Lens.RELIABILITY: (Topic.OPERATIONS, "reliability|availability|resilience"),
}
LONGEST_EXCERPT = 3000


@dataclass(frozen=True)
class Excerpt:
    text: str
    line: int
    end: int
    # Set where it is a sentence within those lines.
    words: str = ""


class Narrative:
    def __init__(self, sheet: Sheet, passages: list[Passage]) -> None:
        self.sheet = sheet
        self.passages = [passage for passage in passages if passage.parts]
        self.summary = self._excerpt(self._summaries())
        self.opening = self.summary or self._opening()
        self.delivers = next(self.sentences(DELIVERS), None)

    def about(self, topic: Topic, heading: str = "") -> list[Passage]:
        passages = [passage for passage in self.passages if passage.topic is topic]
        return [each for each in passages if not heading or re.search(heading, normal(each.path[-1]))]

    def sentences(
        self, pattern: re.Pattern[str], topics: Iterable[Topic] = (*PROSE, Topic.UNKNOWN)
    ) -> Iterator[Excerpt]:
        wanted = set(topics)
        for part in (part for passage in self.passages if passage.topic in wanted for part in passage.flat()):
            for sentence in sentences(split_key(part.text)[2]):
                if pattern.search(sentence):
                    yield Excerpt(sentence, part.line, part.end, sentence)

    def add(self, kind: str, excerpt: Excerpt, identity: str = "", **values: Any) -> Found:
        values = {"text": excerpt.text, **values}
        return self.sheet.add(kind, values, excerpt.line, excerpt.end, words=excerpt.words, identity=identity)

    def vision(self) -> Excerpt | None:
        stated = self.about(Topic.VISION) or self.about(Topic.APPROACH, "value proposition")
        return (
            self._excerpt(stated)
            or self.delivers
            or self._first(self.about(Topic.SUMMARY))
            or self._first(self.about(Topic.APPROACH))
            or self._first(self.about(Topic.GOALS)[:1], paragraph=True)
            or self.opening
        )

    def read(self) -> None:
        problem = self.about(Topic.PROBLEM, "problem|why|inaction") or self.about(Topic.PROBLEM)
        if why := self._excerpt(problem) or self.opening:
            self.add("intake", why, Intake.Topic.WHY, topic=Intake.Topic.WHY.value)
        approach = self._excerpt(self.about(Topic.APPROACH))
        if brief := self.summary or approach or self.delivers:
            self.add("brief", brief, "brief")
        if shape := approach or self.delivers or self.summary:
            self._candidate(shape)
        self._scope()
        self._metric()
        for lens in REVIEWS:
            self._review(lens)
        for passage in self.about(Topic.PROBLEM):
            if passage.flat()[0].line not in self.sheet.used and (note := self._excerpt([passage])):
                self.add("domain", note, title=passage.path[-1])

    def _candidate(self, shape: Excerpt) -> None:
        values = {"title": "The document’s approach", "status": Candidate.Status.CHOSEN.value}
        if stakes := self.sheet.stakes:
            named = [found for found in stakes if "riskiest" in found.quote.lower()]
            ranked = named or [found for found, stake in stakes.items() if stake == Level.HIGH]
            riskiest = next(iter(ranked or stakes))
            values["riskiest_assumption"] = riskiest.values["text"].partition("\n")[0]
            if len(ranked or stakes) > 1:
                message = "no assumption is marked as the riskiest, so the candidate names this one."
                self.sheet.warn(riskiest.line, message)
        self.add("candidate", shape, "approach", **values)

    def _scope(self) -> None:
        reading = self.sheet.reading
        if not any(reading.of("scope", side=Scope.Side.IN)) and (
            adds := self.delivers or self._first(self.about(Topic.APPROACH))
        ):
            self.add("scope", adds, side=Scope.Side.IN.value)
        if not any(reading.of("scope", side=Scope.Side.OUT)):
            for sentence in self.sentences(EXCLUSION):
                self.add("scope", sentence, side=Scope.Side.OUT.value)

    def _metric(self) -> None:
        """With no section on metrics, a goal with a number in it is one, as is a sentence on success."""
        if any(self.sheet.reading.of("metric")):
            return
        for goal in list(self.sheet.reading.of("intent")):
            if (measures := measures_in(goal.quote)) or re.search(r"\d ?%", goal.quote):
                values = {"title": goal.values["title"], **measures}
                self.sheet.add("metric", values, goal.line, goal.end).link(SERVES, goal)
        for said in self.sentences(SUCCESS):
            self.add("metric", said, text="", title=plain(said.text).rstrip("."), **measures_in(said.text))

    def _review(self, lens: Review.Lens) -> None:
        topic, categories = REVIEWS[lens]
        said = self._excerpt(self.about(topic))
        required = [
            found
            for found in self.sheet.reading.of("requirement")
            if re.search(categories, found.values.get("category", "").lower())
        ]
        if not said and required:
            said = Excerpt(f"The document requires:\n\n{listed(required)}", required[0].line, required[0].end)
        if said:
            self.add("review", said, lens, lens=lens.value)

    def _summaries(self) -> list[Passage]:
        """The running text under the first heading that is a summary's."""
        paths = (each.path[: at + 1] for each in self.passages for at in range(len(each.path)))
        path = next((path for path in paths if Topic.SUMMARY in topics_of(path[-1])), None)
        return [
            each for each in self.passages if path and each.path[: len(path)] == path and each.topic in PROSE
        ]

    def _opening(self) -> Excerpt | None:
        """With no summary, the first paragraph under the title that is not "Status: draft" or the like."""
        opening = [each for each in self.passages[:3] if each.topic is Topic.UNKNOWN]
        for part in (part for passage in opening for part in passage.parts if isinstance(part, Part)):
            if not (part.depth or split_label(part.text) or split_key(part.text)[0]) and _is_sentence(
                part.text
            ):
                return Excerpt(part.text, part.line, part.end)
        return None

    def _first(self, passages: list[Passage], *, paragraph: bool = False) -> Excerpt | None:
        parts = (part for passage in passages for part in passage.flat() if _is_sentence(part.text))
        return next(
            (Excerpt(part.text, part.line, part.end) for part in parts if not (paragraph and part.depth)),
            None,
        )

    def _excerpt(self, passages: Iterable[Passage]) -> Excerpt | None:
        """Their text up to a readable length. The quote is the first passage."""
        room, taken = LONGEST_EXCERPT, []
        for passage in passages:
            parts = []
            for part in passage.flat():
                if room > 0 and not says_nothing(part.text):
                    parts.append(part)
                    room -= len(part.text)
            if parts:
                taken.append((passage.path[-1], parts))
        if not taken:
            return None
        for part in (part for _, parts in taken for part in parts):
            self.sheet.use(part.line, part.end)
        texts = [
            f"**{name}**\n\n{as_text(parts)}" if len(taken) > 1 else as_text(parts) for name, parts in taken
        ]
        return Excerpt("\n\n".join(texts), taken[0][1][0].line, taken[0][1][-1].end)


def listed(items: list[Found], most: int = 8) -> str:
    lines = [(found.values.get("title") or found.values["text"]).partition("\n")[0] for found in items[:most]]
    more = [f"and {len(items) - most} more"] if len(items) > most else []
    return "\n".join(f"- {line}" for line in [*lines, *more])


def _is_sentence(text: str) -> bool:
    return text.rstrip("*_").endswith((".", "。", "!")) and " | " not in text

"""Makes the items of a PRD's tracked blocks, with their keys, quotes and links."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from disco.documents.blocks import Block, Style, cells_of
from disco.documents.layout import LINE_BREAK, Span, lay_out
from disco.hooks import document_sections, item_kinds
from disco.importers.prd.facts import Facts
from disco.importers.reading import Collector, Found, FoundBlock, Reading
from disco.items.state import COVERS, SERVES
from discovery.models import Candidate, Decision, OpenQuestion
from discovery.tracking import scales
from discovery.tracking.fields import read_fields
from discovery.tracking.labels import CRITERIA, PRIORITY, is_named
from discovery.tracking.releases import is_release, release_beside
from discovery.tracking.rules import Mark, same_key
from discovery.tracking.topics import Topic, topic_of_key, topics_of
from discovery.tracking.tree import Node
from discovery.tracking.wording import is_only_keys, keys_in, plain, says_nothing, split_key
from specs.models import Requirement

# Where keys stand by themselves: in brackets, in a cell, or after a label.
CITING = re.compile(r"[(\[|:](?:\*\*)? ?(?:covers |see |for )?([^()\[\]|:\n]{2,200})", re.IGNORECASE)
# A quality's target is its acceptance criterion.
MEASURE = "(?:metric ?/ ?)?target(?: value)?|threshold|slo"
LAUNCH = re.compile(
    r"(?:(?:public |full )?launch|ga|general availability|go[ -]live)(?:$| ?[,:(]| to )", re.IGNORECASE
)
LAST_ASIDE = re.compile(r"[(\[]([^()\[\]]{1,40})[)\]][*_. ]*$")
LIST_MARKER = re.compile(r"^(?:[-*•]|\d{1,2}[.)])\s+")


class Items(Collector):
    def __init__(self, reading: Reading, blocks: Sequence[Block]) -> None:
        super().__init__(reading)
        self.blocks = blocks
        self.root = Found("intent", {}, "", 1, "intent:root")
        self.spec = Found("spec", {}, "", 1, "spec:main")
        self._made: dict[Mark, Found] = {}
        self._headers = _headers(blocks)
        self._has_top_rank = scales.TOP_RANK.search(reading.text) is not None

    def track(self, mark: Mark, block: Block) -> FoundBlock:
        section = document_sections[mark.section]
        kind, header = item_kinds[section.kind], self._headers.get(mark.node.at)
        spans = [self._ranked(span, block) for span in read_fields(section, block, header)]
        # The rules know a key at the start, but not one on an "ID:" line below.
        labelled = (span.value for span in spans if span.field == "key" and "\n" in block.text[: span.start])
        key = mark.key or next(labelled, None)
        spans = [span for span in spans if span.field in kind.defaults]
        values = lay_out(kind, block.text, spans, in_row=block.style == Style.ROW)[1]
        values = {name: value for name, value in values.items() if value not in ("", None)}
        values = {**self._implied(mark, values, header), **values, **section.having}
        covered = self._made.get(mark.covers) if isinstance(mark.covers, Mark) else None
        found = self.add(
            kind.name,
            values,
            *self._lines(mark.node.at, mark.end),
            # Numbers that start again under each story are positions, not keys.
            key=None if mark.covers and self.keyed(key) else key,
            parent=self.spec if section.in_spec else self.root if kind.name == "intent" else None,
            words="" if block.style in (Style.GROUP, Style.ROW) else block.text,
        )
        self._made[mark] = found
        if covered:
            found.link(COVERS, covered)
        cited = [key for aside in CITING.findall(block.text) if is_only_keys(aside) for key in keys_in(aside)]
        cited += [mark.covers] if isinstance(mark.covers, str) else []
        self.refer(found, [each for each in cited if each != key], found.line)
        if header and kind.name == "requirement":
            self._criteria_in_row(found, block, header)
        return FoundBlock(block, found, spans)

    def track_vision(self, at: int) -> FoundBlock:
        block = self.blocks[at]
        spans = read_fields(document_sections["vision"], block, None)
        self.root.values = lay_out(item_kinds["intent"], block.text, spans, in_row=False)[1]
        self.root.quote, self.root.line = self._quote(*self._lines(at, at + 1), block.text)
        return FoundBlock(block, self.root, spans)

    def finish(self, root: Node, facts: Facts) -> None:
        """Links what the document ties together, and puts the vision and the spec before their items."""
        self._read_matrices(root)
        self.link_references()
        reading, frame = self.reading, [self.root]
        frame += self._target_date(facts)
        if any(found.parent is self.spec for found in reading.items):
            filled = [(at, text.strip()) for at, text in enumerate(self.lines, 1) if text.strip()]
            self.spec.line, self.spec.quote = next(
                (pair for pair in filled if reading.title in pair[1]), filled[0]
            )
            self.spec.values = {"title": reading.name}
            self.spec.link(SERVES, self.root)
            frame.append(self.spec)
        reading.items[:0] = frame

    def _target_date(self, facts: Facts) -> Iterator[Found]:
        """Yields the date that the opening lines give, or else that of a milestone such as "GA"."""
        dated = [found for found in self.reading.of("milestone") if found.values.get("date")]
        launch = next((found for found in dated if LAUNCH.match(found.values["title"])), None)
        if facts.target_date:
            quote, line = self._quote(*self._lines(facts.date_at, facts.date_at + 1), "")
            yield Found("feature", {"target_date": facts.target_date}, quote, line, "feature:main")
            if launch and all(found.values["date"] != facts.target_date for found in dated):
                self.warn(
                    launch.line, f"this launch date is not that of line {line}. Both are on the timeline."
                )
        elif launch:
            yield Found(
                "feature", {"target_date": launch.values["date"]}, launch.quote, launch.line, "feature:main"
            )

    def keyed(self, key: str | None) -> Found | None:
        if not key:
            return None
        bare = same_key(key)
        return (
            super().keyed(key) or super().keyed(bare) or super().keyed(re.sub(r"(?<=[A-Z])(?=\d)", "-", bare))
        )

    def _lines(self, at: int, end: int) -> tuple[int, int]:
        """The first and last line of these blocks."""
        last = self.blocks[end - 1].line
        following = (self.blocks[each].line for each in range(end, len(self.blocks)))
        return self.blocks[at].line, next((line - 1 for line in following if line > last), len(self.lines))

    def _ranked(self, span: Span, block: Block) -> Span:
        """What "P1" or "High" means depends on the document's other ranks."""
        return (
            replace(span, value=self._priority(block.text[span.start : span.end]))
            if span.field == "priority"
            else span
        )

    def _priority(self, words: str) -> str:
        return scales.priority_of(words, has_top_rank=self._has_top_rank)

    def _priority_of_m(self, header: Block, cells: list[str]) -> str:
        """A row alone does not say whether its M is Must or Medium."""
        for at, (label, cell) in enumerate(zip(cells_of(header.text), cells, strict=False)):
            if cell == "M" and is_named(PRIORITY, label):
                is_moscow = "moscow" in label.lower()
                return self._priority(
                    "must" if is_moscow else scales.spelled_out(cell, self._letters[header, at])
                )
        return ""

    @cached_property
    def _letters(self) -> dict[tuple[Block, int], set[str]]:
        """By a table's header and a column, the single letters in it."""
        letters = defaultdict(set)
        for row, header in self._headers.items():
            for at, cell in enumerate(cells_of(self.blocks[row].text)):
                if len(cell) == 1:
                    letters[header, at].add(cell.lower())
        return letters

    def _implied(self, mark: Mark, values: dict[str, Any], header: Block | None) -> dict[str, Any]:
        """The values that an item's place gives it."""
        place, said = mark.place, cells_of(mark.node.block.text) if header else []
        match mark.section:
            case "requirement":
                is_quality = (
                    topic_of_key(mark.key) is Topic.QUALITIES
                    or any(is_named("non ?functional|nfr", cell) for cell in said if len(cell) < 20)
                    or (place.topic is Topic.QUALITIES and not (mark.key or "").startswith("FR"))
                )
                group = re.sub(r"(?i) requirements$", "", split_key(place.group)[2])
                aside = split_key(mark.node.block.text)[1].removeprefix("Priority")
                tag = scales.split_priority(mark.node.block.text.partition("\n")[0])[0]
                return {
                    "type": (Requirement.Type.QUALITY if is_quality else Requirement.Type.FUNCTIONAL).value,
                    "category": "" if is_named(r"non ?functional|nfrs?|quality.*", group) else plain(group),
                    "priority": self._priority(tag or place.rank)
                    or (self._priority(aside) if scales.is_rank(aside) else "")
                    or (self._priority_of_m(header, said) if header else ""),
                } | ({"release": release} if (release := _release(mark, header)) else {})
            case "question":
                is_answered = not says_nothing(values.get("answer", ""))
                is_settled = any(
                    scales.choice_of("question", "status", cell) == "resolved"
                    for cell in said
                    if len(cell) < 20
                )
                if is_settled and not is_answered and "?" not in values["title"]:
                    # A settled row often states the outcome in place of the question.
                    return {"status": OpenQuestion.Status.RESOLVED.value, "answer": values["title"]}
                return {
                    "status": (
                        OpenQuestion.Status.RESOLVED if is_answered else OpenQuestion.Status.OPEN
                    ).value
                }
            case "decision":
                has_status = header and any(is_named("status", label) for label in cells_of(header.text))
                return {
                    "status": (Decision.Status.PROPOSED if has_status else Decision.Status.ACCEPTED).value
                }
            case "option" if values.get("rationale") and re.search(
                r"(?i)why not|rejected", (header or mark.node.block).text
            ):
                return {"status": Candidate.Status.SET_ASIDE.value}
        return {}

    def _criteria_in_row(self, covered: Found, row: Block, header: Block) -> None:
        """A row can show one item, so the criteria in its cell are shown in the spec alone."""
        for label, cell in zip(cells_of(header.text), cells_of(row.text), strict=False):
            is_measure = covered.values["type"] == Requirement.Type.QUALITY and is_named(MEASURE, label)
            lines = LINE_BREAK.split(cell) if is_measure or is_named(CRITERIA, label) else []
            for line in lines:
                text = LIST_MARKER.sub("", line.strip()).replace("\\|", "|")
                if not (says_nothing(text) or is_only_keys(text)):
                    identity = f"{text if len(lines) > 1 else 'acceptance'} of {covered.anchor}"
                    found = self.add(
                        "criterion",
                        {"text": text},
                        row.line,
                        row.line,
                        parent=self.spec,
                        words=text,
                        identity=identity,
                    )
                    found.link(COVERS, covered)
                    found.copied_from = [covered]

    def _read_matrices(self, root: Node) -> None:
        """In a row of goal, requirement and criterion, it is the requirement that ties the others."""
        headings = (
            node for node in root.below() if node.is_heading and Topic.MATRIX in topics_of(node.words.name)
        )
        for block in (node.block for heading in headings for node in heading.below()):
            known = {key: found for key in keys_in(block.text) if (found := self.keyed(key))}
            others = [key for key, found in known.items() if found.kind != "requirement"]
            for found in known.values() if block.style != Style.PARAGRAPH else ():
                self.refer(found, others if found.kind == "requirement" else [], block.line)


def _release(mark: Mark, header: Block | None) -> str:
    """The release that a requirement names with no label: as its priority, in brackets, or by its heading."""
    text = mark.node.block.text
    if header:
        cells = zip(cells_of(header.text), cells_of(text), strict=False)
        said = [cell for label, cell in cells if is_named(PRIORITY, label)]
    else:
        said = [split_key(text)[1], *LAST_ASIDE.findall(text.partition("\n")[0][-60:])]
    heading = re.sub(r"(?i) (?:requirements|features)$", "", plain(mark.place.group))
    return next(filter(None, map(release_beside, said)), heading if is_release(heading) else "")


def _headers(blocks: Sequence[Block]) -> dict[int, Block]:
    """The header of each row."""
    headers: dict[int, Block] = {}
    for at, block in enumerate(blocks):
        if block.style == Style.ROW:
            headers[at] = headers.get(at - 1, blocks[at - 1])
    return headers

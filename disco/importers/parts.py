"""Cuts paragraphs into parts: one for each statement, list item or labelled line, however it is wrapped."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from disco.importers.outline import Block, Paragraph, Table
from discovery.tracking.wording import STORY, normal, split_key, split_label

CRITERIA = (
    "acceptance(?: criteria| criterion| tests?| scenarios?)?|acs?|done when|fit criterion|success criteria"
)
# Labels that describe the item before them. Any other "Word:" may just be how a statement begins.
FIELD = re.compile(
    f"{CRITERIA}|id|title|description|statement|requirement|(?:user )?story|priority|category|type|release|"
    "status|notes?|rationale|source|owner|actors?|trigger|(?:pre|post) ?conditions?|(?:expected )?outcome|"
    "covers|(?:business )?goals?|depends on|dependencies|kpi|metric|baseline|target|timeframe|measured by|"
    "measurement|mitigations?|likelihood|probability|severity|impact(?: if (?:false|wrong))?|"
    "if (?:false|wrong)|validation|validated? by|verification|kill condition|a|answer|resolution|decision|"
    "leaning|context|consequences|date|due|needs|motivations?|pain points?|frustrations|behaviou?rs?|role|"
    "why not|pros|cons"
)
CHECKBOX = re.compile(r"\[([ xX])\]\s+")
NUMBER = re.compile(r"(?:\d{1,3}(?:\.\d{1,3})+\.?|\(?(?:\d{1,3}|[a-z])\)|\d{1,3}[.:])\s+(?=[^\sa-z\d])")
STEP = re.compile(r"[*_]*(?:when|then|and|but)\b", re.IGNORECASE)
STORY_STEP = re.compile(r"[*_]*(?:I want|I need|so that)\b", re.IGNORECASE)
RUNS_ON = re.compile(r"(?:,|\b(?:the|an?|of|to|in|and|or|by|with|for))$")
ENDED = re.compile(r"[.!?:。！？][*_)\"”]*$")
SHORT_LINE = 50


@dataclass
class Part:
    text: str
    line: int
    end: int
    # 0 for a paragraph, 1 for an item of a list, 2 for what is nested in one.
    depth: int = 0
    is_bullet: bool = False
    is_ticked: bool = False


def is_field(label: str) -> bool:
    return FIELD.fullmatch(normal(label)) is not None


def joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def as_text(parts: Sequence[Part]) -> str:
    if len(parts) == 1 and parts[0].depth < 2:
        return parts[0].text
    top = min((part.depth for part in parts if part.is_bullet), default=0)
    lines: list[str] = []
    for before, part in zip([None, *parts], parts, strict=False):
        if before and not part.is_bullet and (before.is_bullet or part.line > before.end + 1):
            lines.append("")
        lines.append(f"{'  ' * (part.depth - top)}- {part.text}" if part.is_bullet else part.text)
    return "\n".join(lines)


def parts_of(blocks: Iterable[Block]) -> list[Part | Table]:
    return [part for block in blocks for part in ([block] if isinstance(block, Table) else _cut(block))]


def _cut(paragraph: Paragraph) -> Iterator[Part]:
    lines = [re.sub(r"(?:\\|<br ?/?>)$", "", line).rstrip() for line in paragraph.lines]
    starts = [at for at in range(len(lines)) if not at or _starts_anew(lines[at - 1], lines[at], paragraph)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        text = " ".join(lines[start:end])
        part = Part(text, paragraph.line + start, paragraph.line + end - 1, paragraph.depth)
        part.is_bullet = paragraph.is_bullet and not start
        if paragraph.depth and not part.is_bullet:
            part.depth += 1
        if box := CHECKBOX.match(text):
            part.text, part.is_ticked = text[box.end() :], box[1] != " "
        elif number := NUMBER.match(text):
            part.text, part.depth, part.is_bullet = text[number.end() :], part.depth or 1, True
        yield part


def _starts_anew(before: str, line: str, paragraph: Paragraph) -> bool:
    has_ended = ENDED.search(before[-10:]) is not None
    if split_key(line)[0]:
        # A sentence can wrap just before a key that ends it.
        return has_ended or bool(split_key(line)[2]) or line.endswith(":")
    if STORY.match(line) or (NUMBER.match(line) and (has_ended or line[0].isdigit())):
        return True
    if (labelled := split_label(line)) and not line[0].islower() and not STEP.match(line):
        return has_ended or line[0] in "*_" or is_field(labelled[0]) or split_label(before) is not None
    if paragraph.depth or line.lstrip("*_")[:1].islower() or STEP.match(line) or STORY_STEP.match(line):
        return False
    # Pasted lists lose their bullets: each line is an item, where a wrapped one would have run on.
    is_list = len(before) < SHORT_LINE or not ENDED.search(paragraph.lines[-1][-10:])
    return has_ended or (is_list and not RUNS_ON.search(before[-10:]))

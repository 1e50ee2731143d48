"""Sorts the parts of an author's document into the chapters of the standard outline.

A part is a heading with all that lies under it. It is never taken apart, so that its prose keeps its sense:
only what is left for a later release moves out.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from disco.common.markdown import plain_line
from disco.documents.blocks import LIST_STYLES, Style
from disco.documents.outline import Entry, outline_of
from disco.documents.sections import section_of
from disco.documents.signing import has_words, stored_outline, without_idle_headings
from disco.items.graph import Graph, Node, once_per_graph
from discovery.answers import can_point, pointed_at
from discovery.tracking.topics import Topic, hint_of, topics_of
from specs.releases import later_items


class Chapter(Enum):
    SUMMARY = auto()
    BACKGROUND = auto()
    OBJECTIVES = auto()
    USERS = auto()
    OPTIONS = auto()
    SOLUTION = auto()
    SCOPE = auto()
    REQUIREMENTS = auto()
    LATER = auto()
    ASSUMPTIONS = auto()
    RISKS = auto()
    TIMELINE = auto()
    DECISIONS = auto()
    QUESTIONS = auto()
    OTHER = auto()
    GLOSSARY = auto()


# For each chapter, the topics of headings and the sections of items that lead there.
CONTENTS = {
    Chapter.SUMMARY: "summary vision overview brief",
    Chapter.BACKGROUND: "problem background why domain",
    Chapter.OBJECTIVES: "goals metrics goal metric",
    Chapter.USERS: "personas who persona role",
    Chapter.OPTIONS: "alternatives option",
    Chapter.SOLUTION: "approach journey journey_step screen service direction",
    Chapter.SCOPE: "scope in_scope out_of_scope boundary spec_out_of_scope",
    Chapter.REQUIREMENTS: (
        "requirements qualities criteria rules edge_cases requirement criterion rule edge_case"
    ),
    Chapter.ASSUMPTIONS: (
        "assumptions constraints dependencies assumption constraint decided spec_dependencies"
    ),
    Chapter.RISKS: "risks security operations risk threat reliability",
    Chapter.TIMELINE: "milestones milestone",
    Chapter.DECISIONS: "decisions decision clarification",
    Chapter.QUESTIONS: "questions still_open question open",
    Chapter.GLOSSARY: "glossary term",
}
CHAPTERS = {name: chapter for chapter, names in CONTENTS.items() for name in names.split()}
WORD = re.compile(r"[^\W_]+")
# For headings that name no section of Disco's.
WORDS = {
    Chapter.SOLUTION: re.compile(r"\b(?:architecture|design|wireframes?|mock-?ups?|screens?|ux|ui)\b"),
    Chapter.BACKGROUND: re.compile(r"\b(?:competit\w+|market|research|today)\b"),
    Chapter.USERS: re.compile(r"\b(?:stakeholders?|team)\b"),
}


@dataclass(frozen=True)
class Part:
    chapter: Chapter
    # Outermost first. The text before the first heading has none.
    headings: Sequence[Entry]
    entries: Sequence[Entry]

    @property
    def title(self) -> str:
        return ": ".join(map(words_of, self.headings))

    @property
    def is_implied(self) -> bool:
        """Whether Disco made its heading, for items that the author has given no place."""
        return bool(self.headings) and self.headings[-1].passage is None


@dataclass
class Arrangement:
    parts: list[Part] = field(default_factory=list)
    # The heading that names the whole document.
    title: Entry | None = None
    # The author's headings that have nothing under them.
    idle: list[Entry] = field(default_factory=list)

    def of(self, *chapters: Chapter) -> list[Part]:
        return [part for chapter in chapters for part in self.parts if part.chapter is chapter]


def words_of(heading: Entry) -> str:
    return plain_line(heading.block.text, inline=True)


def says_no_more(words: str, than: str) -> bool:
    return set(WORD.findall(words.casefold())) <= set(WORD.findall(than.casefold()))


def is_plain_heading(entry: Entry) -> bool:
    """One that can be a section's title. Others stay in the text, with their key, link or picture."""
    block = entry.block
    is_marked = entry.item or entry.is_withheld or any(n.is_classified or n.is_assumed for n in entry.nodes)
    return block.style == Style.HEADING and not is_marked and "](" not in block.text


@once_per_graph
def arrange(graph: Graph, spec: Node | None, name: str, /) -> Arrangement:
    """The feature's document, or a spec's. A spec that nobody has written in has no parts."""
    if spec and not stored_outline(graph, spec.id).entries:
        return Arrangement()
    outline = outline_of(graph, spec.id if spec else None)
    entries, arranged = without_idle_headings(outline.entries, has_words), Arrangement()
    if entries and _is_title(entries, name) and len(outline.line_of(entries[0])) == 1:
        arranged.title, *entries = entries
    entries, later = _without_later(entries, {node.id for node in later_items(graph)})
    arranged.idle = _idle(entries)
    answers = () if spec else filter(can_point, graph.of("intent", "intake", "brief", "review"))
    pointers = {
        entry: CHAPTERS[section.name]
        for answer in answers
        if (section := section_of(answer))
        for entry in pointed_at(graph, answer, outline)
    }
    idle = set(arranged.idle)
    parts = _parts([entry for entry in entries if entry not in idle], pointers)
    arranged.parts = [*parts, *(Part(Chapter.LATER, *each) for each in _split(later))]
    if spec:
        arranged.parts = [part for part in arranged.parts if not part.is_implied]
    return arranged


def _is_title(entries: Sequence[Entry], name: str) -> bool:
    first, *rest = entries
    if not (is_plain_heading(first) and first.passage):
        return False
    levels = [each.block.depth for each in rest if each.block.style == Style.HEADING and each.passage]
    if first.block.depth == 1 and name.casefold() in words_of(first).casefold():
        return True
    return bool(levels) and first.block.depth < min(levels) and not topics_of(words_of(first))


def _end_of_section(entries: Sequence[Entry], at: int) -> int:
    depth = entries[at].block.depth
    for end in range(at + 1, len(entries)):
        block = entries[end].block
        # A heading that Disco added is never under one of the author's.
        if block.style == Style.HEADING and (block.depth <= depth or not entries[end].passage):
            return end
    return len(entries)


def _is_heading_alone(entry: Entry) -> bool:
    return is_plain_heading(entry) or entry.block.style == Style.DIVIDER


def _idle(entries: Sequence[Entry]) -> list[Entry]:
    return [
        entry
        for at, entry in enumerate(entries)
        if is_plain_heading(entry) and all(map(_is_heading_alone, entries[at : _end_of_section(entries, at)]))
    ]


def _without_later(entries: list[Entry], later: set[int]) -> tuple[list[Entry], list[Entry]]:
    """Takes out what is left for later, with what hangs on it and the headings that it leaves empty."""
    if not later:
        return entries, []
    moved, staying = set[Entry](), set[Entry]()
    header, above = None, None
    for entry in entries:
        block = entry.block
        header = entry if block.style == Style.TABLE else header if block.style == Style.ROW else None
        hangs = above is not None and (
            block.style == Style.RUN or (block.style != Style.HEADING and block.depth > above)
        )
        if (entry.item.id in later) if entry.item else hangs:
            moved.update(filter(None, (entry, header)))
            above = above if hangs else block.depth if block.style in LIST_STYLES else None
        else:
            above = None
            staying.update([header] if header and header is not entry else [])
    for at, entry in enumerate(entries):
        if is_plain_heading(entry):
            under = entries[at : _end_of_section(entries, at)]
            rest = [each for each in under if each not in moved and not _is_heading_alone(each)]
            is_for_later = hint_of(words_of(entry)) is Topic.OUT_OF_SCOPE and not any(e.item for e in rest)
            if not moved.isdisjoint(under) and (not rest or is_for_later):
                moved.update(under)
    return _those(entries, lambda each: each not in moved or each in staying), _those(
        entries, moved.__contains__
    )


def _those(entries: Sequence[Entry], keeps: Callable[[Entry], bool]) -> list[Entry]:
    """A sentence that loses the start of its line starts one itself."""
    kept, start = [], None
    for entry in entries:
        is_run = entry.block.style == Style.RUN
        if not keeps(entry):
            start = start if is_run else entry.block
            continue
        if is_run and start:
            style = start.style if start.style in LIST_STYLES else Style.PARAGRAPH
            entry = replace(entry, block=replace(entry.block, style=style, depth=start.depth))
        start = None
        kept.append(entry)
    return kept


def _split(entries: Sequence[Entry]) -> Iterator[tuple[list[Entry], Sequence[Entry]]]:
    """Each outermost heading, if it can be a title, with what lies under it."""
    at = 0
    while at < len(entries):
        if entries[at].block.style == Style.HEADING:
            end = _end_of_section(entries, at)
        else:
            ends = (n for n in range(at, len(entries)) if entries[n].block.style == Style.HEADING)
            end = next(ends, len(entries))
        goes_on = at + 1 < end and entries[at + 1].block.style == Style.RUN
        is_title = is_plain_heading(entries[at]) and not goes_on
        yield list(entries[at : at + is_title]), entries[at + is_title : end]
        at = end


def _parts(
    entries: Sequence[Entry], pointers: dict[Entry, Chapter], outer: Sequence[Entry] = ()
) -> list[Part]:
    parts: list[Part] = []
    for headings, under in _split(entries):
        chapter = _named(headings[0], under) if headings else None
        if headings and chapter is None and _only_gathers(under):
            # Its heading goes with the first part under it.
            parts += _parts(under, pointers, [*outer, *headings])
        else:
            is_opening = not (headings or outer or parts) and under[0].block.style != Style.HEADING
            chapter = chapter or (Chapter.SUMMARY if is_opening else _guessed(headings, under, pointers))
            parts.append(Part(chapter, [*outer, *headings], under))
        outer = ()
    return parts


def _named(heading: Entry, under: Sequence[Entry]) -> Chapter | None:
    words = words_of(heading)
    if heading.passage is None or words.casefold() == "recommendation":
        return _by_items(under) or Chapter.SUMMARY
    chapters = [CHAPTERS[topic] for topic in topics_of(words) if topic in CHAPTERS]
    # "Questions and decisions" holds more than what is open.
    return Chapter.DECISIONS if Chapter.DECISIONS in chapters else next(iter(chapters), None)


def _only_gathers(under: Sequence[Entry]) -> bool:
    """Whether a heading, such as "Part 1", stands over sections that belong in several chapters."""
    parts = [(headings, entries) for headings, entries in _split(under) if headings]
    named = [_named(headings[0], entries) for headings, entries in parts]
    known = [chapter for chapter in named if chapter]
    return len(set(known)) > 2 and 2 * len(known) > len(named)


def _by_items(entries: Sequence[Entry]) -> Chapter | None:
    sections = (section_of(entry.item) for entry in entries if entry.item)
    counts = Counter(CHAPTERS.get(section.name, Chapter.OTHER) for section in sections if section)
    return counts.most_common(1)[0][0] if counts else None


def _guessed(headings: Sequence[Entry], under: Sequence[Entry], pointers: dict[Entry, Chapter]) -> Chapter:
    words = " ".join(map(words_of, headings)).casefold()
    guesses = (
        *(pointers.get(heading) for heading in headings),
        _by_items(under),
        CHAPTERS.get(hint_of(words) or ""),
        *(chapter for chapter, pattern in WORDS.items() if pattern.search(words)),
        *map(pointers.get, under),
    )
    return next(filter(None, guesses), Chapter.OTHER)

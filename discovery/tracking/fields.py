"""Finds which of a block's words are which field of the item that it is tracked as."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from django.db import models

from disco.common.markdown import plain_line
from disco.documents.blocks import HEADING, PIPE, ROW_STYLES, Block, Style, cells_of
from disco.documents.layout import LINE_BREAK, Span, holds_words
from disco.documents.sections import Section
from disco.hooks import item_kinds
from disco.items.keys import KEY
from disco.items.kinds import ItemKind
from disco.items.validation import MAX_TITLE_LENGTH
from discovery.models import OpenQuestion
from discovery.tracking.dates import find_date
from discovery.tracking.labels import CRITERIA, KEY_COLUMN, field_named, is_named
from discovery.tracking.scales import TAG, choice_of, level_of
from discovery.tracking.wording import (
    BOLD_LEAD,
    ORDINAL,
    SENTENCE_END,
    SHORT_LEAD,
    marks_in,
    says_nothing,
    split_bold,
    split_key,
)

Range = tuple[int, int]

LIST_MARKER = r"[ >]*(?:[-*+]|\d{1,9}[.)]) +(?:\[[ xX]\] +)?"
LABEL_WORDS = r"[^\W\d_][^:：*_`.|()\n]{0,30}?"
LABEL = re.compile(
    rf"(?:^(?:{LIST_MARKER})?|(?<=[.;?!)*~] )|(?<= [-–—|→·] )|(?<!\S)[(\[])"
    rf"[*_]{{0,2}}(?P<inline>{LABEL_WORDS})(?:[*_]{{0,2}} ?[:：](?:[*_]{{1,2}}(?!\w))?|[*_]{{1,2}} [-–—])"
    rf"|^(?P<mark>\*\*)?(?P<opening>(?i:{CRITERIA}))(?(mark)\*\*(?= )| [-–—])"
    rf"|^(?:\#+ |\*\*)(?P<alone>{LABEL_WORDS})(?:\*\*)?$"
    rf"|^\| \**(?P<cell>{LABEL_WORDS}):?\** \|"
    r"|\b(?P<phrase>We are wrong if|We find out by)\b",
    re.MULTILINE,
)
BRACKETS = {"(": ")", "[": "]"}
# Their values are about the item, and no part of its words.
METADATA = "id|status|owner|type|effort|estimate|(?:story )?points"
KEY_LABEL = re.compile(r"\b(?:ID|Key)\**(?::\**| \|) (\S+)")
LINE_END = re.compile(r" *\n| [|·] | \|$")
PARAGRAPH_END = re.compile(rf"(?<!:) *\n(?:\n|{LIST_MARKER})| \|$", re.MULTILINE)
EDGE = re.compile(rf"(?:{LIST_MARKER}(?=[^\n]*$))?[\s:：,;|)–—→]*(?:(?<!\n)[-.] +|- +(?=[^\n]*$))?")
SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)*\\?[.)]? +")
# As in "Mostly the **on-call engineer**, who…".
BOLD_NAME = re.compile(r"[\w ,]{0,60}(\*\*[^*\n]+\*\*)")
QUESTION_END = re.compile(r"[?？][*_~]*")
# For these, "Name: what it is" is a title and a text.
NAMED = frozenset({"persona", "metric", "term", "candidate", "decision", "milestone"})


def read_fields(section: Section, block: Block, header: Block | None) -> list[Span]:
    """Always gives words for the fields that the kind requires, and only values that it accepts."""
    kind, text = item_kinds[section.kind], block.text
    main = "title" if kind.title and kind.title.required and section.shows_title else "text"
    if block.style in ROW_STYLES and len(PIPE.findall(text)) > 1:
        # A table can have a column for each side of the scope.
        other = {"in_scope": "out of scope", "out_of_scope": "in scope"}.get(section.name, "-")
        labels = (
            ["?" if is_named(other, label) else label for label in cells_of(header.text)] if header else []
        )
        found = list(_in_row(kind, main, text, labels))
    else:
        found = list(_in_text(kind, main, block)) if section.shows_title else []
    spans: dict[str, Span] = {}
    marks = marks_in(text)
    for span in sorted(found, key=lambda span: span.field != main):
        is_free = all(span.end <= each.start or each.end <= span.start for each in spans.values())
        if is_free and _is_whole(span, marks) and (span.field != main or _spans_words(text, span)):
            spans.setdefault(span.field, span)
    if main not in spans:
        return _all_of(kind, main, text)
    if kind.name == "question":
        if block.style == Style.DONE and "text" in spans and "answer" not in spans:
            # What follows a ticked question answers it.
            spans["answer"] = replace(spans.pop("text"), field="answer")
        _check_status(spans, text)
    return sorted(spans.values(), key=lambda span: span.start)


def _all_of(kind: ItemKind, main: str, text: str) -> list[Span]:
    start = len(text) - len(text.lstrip())
    whole = Span(main, start, len(text.rstrip()))
    spans = list(_fitted(text, whole)) if main == "title" else [whole]
    # A block can be all markup, such as a picture with no description.
    return spans if _spans_words(text, spans[0]) else [Span(main, start, start + 1)]


def _spans_words(text: str, span: Span) -> bool:
    words = LINE_BREAK.sub(" ", text[span.start : span.end])
    return bool(words[:1].isalnum() or plain_line(words, inline=True))


def _is_whole(span: Span, marks: list[tuple[int, int, int]]) -> bool:
    """Whether it holds each mark whole, or lies between its two ends."""
    return span.field == "key" or all(
        (span.start <= start and end <= span.end) or (start + width <= span.start and span.end <= end - width)
        for start, end, width in marks
        if start < span.end and span.start < end
    )


def _check_status(spans: dict[str, Span], text: str) -> None:
    """A question cannot be resolved with no answer."""
    answer, status = spans.get("answer"), spans.get("status")
    is_answered = answer and not says_nothing(text[answer.start : answer.end])
    if status and status.value == OpenQuestion.Status.RESOLVED and not is_answered:
        del spans["status"]


def _value(kind: ItemKind, name: str, text: str, start: int, end: int) -> Iterator[Span]:
    """Yields the span of a labelled field, unless its words are no value for it."""
    words = text[start:end]
    if name == "kill_condition" and level_of(words):
        # A bare "High" says how much it matters, not what would prove it wrong.
        return
    if holds_words(kind, name):
        yield from _fitted(text, Span(name, start, end))
    elif not words:
        yield Span(name, start, end, kind.defaults[name])
    elif isinstance(kind.own_fields[name], models.DateField):
        if date := find_date(words):
            yield Span(name, start + date[0], start + date[1], date[2])
    elif value := choice_of(kind.name, name, words):
        yield Span(name, start, end, value)


def _fitted(text: str, span: Span) -> Iterator[Span]:
    """What a title has no room for goes into the text."""
    if span.field != "title" or span.end - span.start <= MAX_TITLE_LENGTH:
        yield span
        return
    last = span.start + MAX_TITLE_LENGTH
    last = next((start for start, end, _ in marks_in(text) if span.start < start < last < end), last)
    cut = space if (space := text.rfind(" ", span.start + 1, last + 1)) > 0 else last
    yield from (Span("title", span.start, cut), Span("text", cut + (text[cut] == " "), span.end))


def _key(text: str, start: int, end: int) -> tuple[list[Span], int]:
    """The author's key if the words start with one, and where the rest starts."""
    words = text[start:end]
    key, _, rest = split_key(words)
    parts = KEY.fullmatch(key or "")
    if not parts:
        return [], start
    # It may be written "FR 1" or "FR\-1".
    prefix, number = parts[1].rstrip("-"), parts[2] + parts[3]
    first = words.index(prefix[0])
    last = words.index(number, first + len(prefix)) + len(number)
    # A bold run that the key opens is given back with its marks.
    rest = rest if words.rstrip().endswith(rest) else rest[2:]
    return [Span("key", start + first, start + last, key)], end - len(rest)


# A table's row


def _in_row(kind: ItemKind, main: str, row: str, labels: list[str]) -> Iterator[Span]:
    named: dict[str, Range] = {}
    others: list[Range] = []
    for at, (left, right) in enumerate(pairwise(PIPE.finditer(row))):
        cell, label = row[left.end() : right.start()], labels[at] if at < len(labels) else "?"
        start = left.end() + (len(cell) - len(cell.lstrip()) if cell.strip() else len(cell) // 2)
        end = start + len(cell.strip())
        if not at or is_named(KEY_COLUMN, label):
            keys, start = _key(row, start, end)
            yield from keys
            if (keys and start == end) or not re.search(r"[^\W\d]", cell):
                continue
            start, end = _tidy(row, start, end) if keys else (start, end)
        if (name := field_named(kind.name, label)) and name not in named:
            named[name] = start, end
        elif start < end:
            others.append((start, end))
            if name == "text" and kind.title and "title" not in named:
                # "Requirement" beside "Description" is its name.
                named["title"], named["text"] = named["text"], others.pop()
    if main not in named or named[main][0] == named[main][1]:
        _choose_main(main, named, others)
    for name, (start, end) in named.items():
        yield from _value(kind, name, row, start, end)


def _choose_main(main: str, named: dict[str, Range], others: list[Range]) -> None:
    """With no column for the required field, a title is the first cell with words, and a text the longest."""
    filled = {name: cell for name, cell in named.items() if cell[0] < cell[1]}
    spare = "text" if main == "title" else "title"
    if spare in filled and (main == "text" or not others or filled[spare] < others[0]):
        named[main] = named.pop(spare)
    elif cells := others or list(filled.values()):
        named[main] = cells[0] if main == "title" else max(cells, key=lambda cell: cell[1] - cell[0])


# Any other block


def _in_text(kind: ItemKind, main: str, block: Block) -> Iterator[Span]:
    text, is_group = block.text, block.style == Style.GROUP
    opening = re.match(rf"#+ +|{LIST_MARKER}", text) if is_group else None
    start = opening.end() if opening else 0
    is_headed = block.style == Style.HEADING or bool(is_group and HEADING.match(text))
    if is_headed and (number := SECTION_NUMBER.match(text, start)):
        start = number.end()
    line_end = len(text.partition("\n")[0])
    keys, start = _key(text, start, line_end)
    if ordinal := ORDINAL.match(text[start:line_end]):
        start += ordinal.end()
    yield from keys
    if "priority" in kind.own_fields and (tag := TAG.search(text, 0, line_end)):
        is_first, is_last = tag.start() <= start, not text[tag.end() : line_end].strip(" .*:")
        if is_first or (is_last and (is_headed or line_end == len(text))):
            yield from _value(kind, "priority", text, *tag.span(tag.lastindex or 0))
            start = max(start, tag.end()) if is_first else start
            text = text if is_first else text[: tag.start()].ljust(line_end) + text[line_end:]
    labelled, gaps = _labelled(kind, text, start, line_end if is_headed and kind.title else 0)
    yield from labelled
    if not keys and (given := KEY_LABEL.search(text)):
        yield from _key(text, *given.span(1))[0]
    if kind.name == "milestone" and not any(span.field == "date" for span in labelled) and gaps:
        yield from _date_beside(text, gaps, line_end)
    yield from _title_and_text(kind, main, text, gaps, line_end if is_headed else 0)


def _labelled(kind: ItemKind, text: str, start: int, heading_end: int) -> tuple[list[Span], list[Range]]:
    """The fields that a label names, and the stretches of text between them."""
    labels = [
        (found, name)
        for found in LABEL.finditer(text)
        if found.end() > start
        and (label := found[found.lastgroup or 0])
        and ((name := field_named(kind.name, label)) or (is_named(METADATA, label) and found.start() > start))
        and (found.start() > start or name in ("title", "text"))
    ]
    spans: list[Span] = []
    gaps: list[Range] = []
    for (found, name), limit in zip(
        labels, [*(each.start() for each, _ in labels[1:]), len(text)], strict=False
    ):
        is_row = found.lastgroup == "cell"
        if name in ("title", "text") and not is_row:
            if 0 < heading_end < found.start() and _is_blank(text, max(start, heading_end), found.start()):
                # It opens the body under a heading.
                gaps.append((start, found.start()))
                start = found.end()
            elif _is_blank(text, start, found.start()):
                start = found.end()
                closing = BRACKETS.get(text[found.start()], "\0")
                text = text[: text.rfind(closing)] if closing in text[-3:] else text
            continue
        first = _tidy(text, found.end(), limit)[0]
        is_below = "\n" in text[found.end() : first]
        ending = (PARAGRAPH_END if name and kind.is_markdown(name) else LINE_END).search(text, first, limit)
        end = limit if not ending or (is_below and name and kind.is_markdown(name)) else ending.start()
        if found[0][0] in BRACKETS and (closed := text.rfind(BRACKETS[found[0][0]], first, end)) > 0:
            end = closed
        values = list(_value(kind, name, text, *_tidy(text, found.end(), end))) if name else []
        if (values and all(span.field != name for span in spans)) or not name:
            spans += values
            gaps.append((start, found.start()))
            start = end
    gaps.append((start, len(text)))
    return spans, [_tidy(text, *gap) for gap in gaps if not _is_blank(text, *gap)]


def _is_blank(text: str, start: int, end: int) -> bool:
    return not re.search(r"[^\W_]", text[start:end])


def _tidy(text: str, start: int, end: int) -> Range:
    """Leaves out the punctuation at the edges, and half of a bold run whose other half is outside."""
    for _ in range(2):
        edge = EDGE.match(text, start, end)
        start = edge.end() if edge else start
        end = start + len(text[start:end].rstrip(" \n,;|(–—→·").removesuffix(" -"))
        if text.count("**", start, end) % 2:
            if text.startswith("**", start):
                start += 2
            elif text.endswith("**", start, end):
                end -= 2
    return start, end


def _date_beside(text: str, gaps: list[Range], line_end: int) -> Iterator[Span]:
    """Yields a milestone's date, and takes it out of the first stretch of text."""
    start, end = gaps[0]
    if date := find_date(text[start : min(end, max(line_end, start))]):
        yield Span("date", start + date[0], start + date[1], date[2])
        before = re.sub(r"[\s:(*]*(?: (?:on|by|due))?[\s:(*]*$", "", text[start : start + date[0]][-500:])
        around = [(start, start + len(before)), (start + date[1], end)]
        gaps[:1] = [_tidy(text, *gap) for gap in around if not _is_blank(text, *gap)]


def _title_and_text(
    kind: ItemKind, main: str, text: str, gaps: list[Range], heading_end: int
) -> Iterator[Span]:
    if not gaps:
        return
    (start, end), *rest = gaps
    if kind.name == "persona" and start >= heading_end and (bold := BOLD_NAME.match(text, start, end)):
        start = bold.start(1)
    cut = _title_end(kind, main, text, start, end, heading_end) if kind.title else None
    if cut and not _is_blank(text, cut[1], end):
        rest.insert(0, _tidy(text, cut[1], end))
    if cut and (rest or main == "title"):
        title, *overflow = _fitted(text, Span("title", *_unwrapped(text, *_tidy(text, start, cut[0]))))
        rest[:1] = [(overflow[0].start, rest[0][1] if rest else overflow[0].end)] if overflow else rest[:1]
        yield title
    else:
        rest.insert(0, (start, end))
    for name, (start, end) in zip(("text", "notes"), rest, strict=False):
        if name in kind.defaults:
            is_half = text.count("**", start, end) % 2 and (opening := text.rfind("**", 0, start)) >= 0
            yield Span(name, opening if is_half else start, end)


def _unwrapped(text: str, start: int, end: int) -> Range:
    """A title inside its bold marks, and without the colon or stop that ends them."""
    bold = re.fullmatch(r"\*\*([^*]+)\*\*", text[start:end])
    start, end = (start + 2, end - 2) if bold else (start, end)
    is_lead = text.startswith("**", end)
    return start, start + len(text[start:end].rstrip(":： ").removesuffix("." if is_lead else ""))


def _title_end(kind: ItemKind, main: str, text: str, start: int, end: int, heading_end: int) -> Range | None:
    """Where the title ends, and where the text after it starts."""
    words = text[start:end]
    if start < heading_end:
        return min(end, heading_end), min(end, heading_end)
    if kind.name == "question" and (asked := QUESTION_END.search(words.partition("\n")[0])):
        return start + asked.end(), start + asked.end()
    # After a key, the bold run may be open already.
    opened = "**" if text.count("**", 0, start) % 2 else ""
    if (bold := BOLD_LEAD.fullmatch(opened + words)) and (opened or split_bold(words)[0]):
        return start + bold.end(2) - len(opened), start + bold.start(4) - len(opened)
    if main != "title":
        return None
    if kind.name in NAMED and (named := SHORT_LEAD.fullmatch(words)):
        return start + named.end(1), start + named.start(2)
    if kind.name == "persona" and (name := BOLD_NAME.match(words)):
        return start + name.end(), start + name.end()
    sentence = SENTENCE_END.search(words)
    return (start + sentence.start(), start + sentence.end()) if sentence else (end, end)

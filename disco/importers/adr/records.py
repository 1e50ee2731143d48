"""Recognises decision records, alone or in a log, and finds their numbers, titles and labelled values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from disco.importers.multi_file import MarkdownFile
from disco.importers.outline import Section, Table
from disco.importers.reading import Found
from discovery.tracking.topics import STATEMENTS, topics_of
from discovery.tracking.wording import normal, plain

FIELDS = {
    "context": r"(?:context|kontext|contexte|contexto|background|problem|issue|motivation|"
    r"decision drivers)\b.*|"
    "contesto|kontekst|bakgrund|achtergrond|ausgangslage|hintergrund|コンテキスト|背景|배경|맥락|контекст",
    "text": r"(?:the |proposed )?decisions?(?: outcome| made| taken)?|outcome|proposal|(?:chosen )?solution|"
    "what we (?:will do|decided|chose)|resolution|besluit|beslissing|decisione|beslut|decyzja|"
    "beschluss|(?:choix|solution) retenue?|결정|"
    "chosen option|entscheidung|décision|decisión|decisão|決定(?:事項|内容)?|决策|决定|решение",
    "options": r".*\b(?:options|alternatives)\b.*|positions|選択肢|solutions? (?:envisag|étudi|consid)\w+|"
    r".*\b(?:optionen|alternativen|opciones|opções|opzioni|alternativas|варианты)\b.*",
    "rationale": "(?:decision )?rationale|reasoning|justification|argument|理由",
    "consequences": r".*\b(?:consequences?|implications)\b.*|konsequenzen|conséquences|consecuencias|"
    "consequências|conseguenze|gevolgen|consequenties|konsekwencje|konsekvenser|결과|結果|影響|后果|последствия",
}
LABELS = {
    "title": "title",
    "status": "(?:decision |adr )?(?:status|state)|statut|[ée]tat|estado|situação|stato|zustand|"
    "ステータス|状態|状态|상태|статус",
    "date": "(?:decision |accepted )?date(?: decided| accepted)?|decided(?: on)?|"
    "datum|fecha|data|日付|日期|날짜|дата",
    "drafted": "(?:proposed|creation) date|date (?:proposed|created)|created(?: on| at)?|作成日",
    "updated": "ms date|(?:last )?(?:updated|modified)",
    "deciders": "deciders?|decision makers?|decided by|décideurs?|entscheider|decisores",
    "links": "(?:partly |partially )?(?:super[sc]ede[sd]|replace[sd]|amend(?:s|ed))(?: by)?|links|related.*",
}
LABELLED = re.compile(r"[\s*_>:-]*([^\W\d][\w -]{0,24}?)[*_ ]*[:：][*_]*\s*(.*)")
NEXT_LABEL = re.compile(r" [|·•] (?=[*_]*(?i:status|date|deciders?|supersede[sd](?: by)?)[*_]*:)")
BADGE = re.compile(r"(?i)/badge/status-([a-z]+)")
GENERIC_TITLE = re.compile(
    r"(?i)(?:ADR|architectur(?:e|al) decision record(?: \(ADR\))?|title) ?(?:[:–—-] ?|$)"
)
DATED_NAME = re.compile(r"(?i)(?:adr[-_ ]?)?(?:19|20)\d\d([-_.]?)[01]\d\1[0-3]\d(?!\d)")
NUMBERED_NAME = re.compile(r"(?i)(?:[a-z]{0,2}dr|decision)?[-_ ]?(\d{1,6})(?![^\W_])")
NUMBERED_TITLE = re.compile(
    r"(?i)\[?(?:(?:[a-z]{0,2}DR|decision(?: record)?)[-_ #]{0,2}(\d{1,6})\b\]?|"
    r"(\d{1,6})(?=[.:]\s| [-–—] )|(0\d{1,5})\b)[\s.:：–—-]*"
)
NO_RECORD = re.compile(
    r"(?i)(?:[\d_x-]|n{3})*(?:m?adr[-_ ]?\d*[-_ ]?|decision[-_](?:record[-_])?)?"
    r"(?:template(?:[-_](?:bare|minimal|short|full))*|_?index|readme|toc|summary|changelog|contributing|license)"
)
PLACEHOLDER = re.compile(r"[\[{<].*[\]}>]|(?i:(?:short )?title|NUMBER\. TITLE)")
HOME = re.compile(r"(?i)(?:.*[-_ ])?(?:m?adrs?|decisions?|decision[-_ ](?:records|log))")


@dataclass(frozen=True)
class LabelledValue:
    label: str
    text: str
    line: int


def slug_of(path: PurePosixPath) -> str:
    """Returns a record's name: its file's, or its folder's if it is an index page."""
    is_index = path.stem.lower() in ("readme", "index") and is_numbered(path.parent.name)
    return path.parent.name if is_index else path.stem


def is_numbered(slug: str) -> bool:
    return bool(NUMBERED_NAME.match(slug) or DATED_NAME.match(slug))


def is_at_home(path: PurePosixPath) -> bool:
    return any(HOME.fullmatch(folder) for folder in path.parts[-3:-1])


def field_of(section: Section) -> str | None:
    return _named(FIELDS, section.title)


def label_of(text: str) -> str | None:
    return _named(LABELS, text.replace("_", " "))


def _named(patterns: dict[str, str], text: str) -> str | None:
    words = normal(text)
    return next((name for name, pattern in patterns.items() if re.fullmatch(pattern, words)), None)


def title_section(md_file: MarkdownFile) -> Section | None:
    first = md_file.sections[0] if md_file.sections else None
    is_title = first and (first.children or first.level == 1 or not field_of(first))
    is_part = first and (
        label_of(first.title) == "status"
        or normal(first.title) == "context"
        or (first.level > 1 and first.title.lower() == "title")
    )
    return first if is_title and not is_part else None


def is_template(md_file: MarkdownFile) -> bool:
    slug = slug_of(md_file.path)
    return bool(
        (NO_RECORD.fullmatch(slug) and "template" in slug.lower())
        or md_file.path.parent.name.lower() in ("template", "templates")
        or PLACEHOLDER.fullmatch(number_and_title(md_file)[1])
    )


def is_record(md_file: MarkdownFile) -> bool:
    slug, title = slug_of(md_file.path), title_section(md_file)
    if NO_RECORD.fullmatch(slug) or is_template(md_file):
        return False
    is_declared = re.match(r"(?i)adr[-_ ]?\d", slug) or (title and re.match(r"\W*ADR\b", title.title))
    if is_declared or (is_numbered(slug) and is_at_home(md_file.path)):
        return True
    parts = [section for section in md_file.sections if section is not title]
    fields = {field_of(section) for section in parts} - {None}
    has_status = any(label_of(found_value.label) == "status" for found_value in labelled(md_file))
    # A PRD may have a background and decisions too.
    decides = any(
        field_of(each) == "text" and not re.search("s$|sol|prop", normal(each.title)) for each in parts
    )
    is_prd = any(STATEMENTS.intersection(topics_of(each.title)) for each in parts)
    if is_numbered(slug) and has_status and "text" in fields and (decides or not is_prd):
        return True
    if is_numbered(slug) and has_status and len(fields) > 1 and not is_prd:
        # Its decision stands under a heading of the author's own.
        return True
    return decides and len(fields) + has_status > 1 and (is_at_home(md_file.path) or not is_prd)


def number_and_title(md_file: MarkdownFile) -> tuple[int | None, str]:
    slug, section = slug_of(md_file.path), title_section(md_file)
    stated = (found_value.text for found_value in labelled(md_file) if label_of(found_value.label) == "title")
    titles = (_specific(text) for text in chain([section.title] if section else [], stated))
    title = next(filter(None, titles), "")
    in_name = None if DATED_NAME.match(slug) else NUMBERED_NAME.match(slug)
    in_title = NUMBERED_TITLE.match(title)
    numbers = [int(digits) for found in (in_name, in_title) if found for digits in found.groups() if digits]
    title = _specific(title[in_title.end() if in_title else 0 :])
    named = re.sub(r"[-_ ]+", " ", slug[in_name.end() if in_name else 0 :]).strip().capitalize()
    return next(iter(numbers), None), title or named or slug


def _specific(title: str) -> str:
    """Strips the words that head every record."""
    title = plain(title)
    return title[generic.end() :] if (generic := GENERIC_TITLE.match(title)) else title


def labelled(md_file: MarkdownFile) -> Iterator[LabelledValue]:
    """Yields the values in the front matter, under the title, and in sections such as "Status"."""
    for name, value in md_file.outline.front_matter.items():
        values = value if isinstance(value, list) else [value]
        text = ", ".join(each for each in values if isinstance(each, str) and each not in ("null", "~"))
        if text and label_of(name):
            yield LabelledValue(
                name, text, next((at for at, line in enumerate(md_file.lines, 1) if line.startswith(name)), 1)
            )
    title = title_section(md_file)
    first = None if title else next(md_file.outline.root.content_lines(), None)
    if first and NUMBERED_TITLE.match(md_file.lines[first - 1]):
        yield LabelledValue("title", md_file.lines[first - 1], first)
    for section in md_file.outline.root.walk():
        heading = LABELLED.fullmatch(section.title[:300])
        if section is not title and heading and label_of(heading[1]) and heading[2]:
            yield LabelledValue(heading[1], heading[2], section.line)
        is_named = section is not title and label_of(section.title)
        is_head = section is title or not section.level or re.match("meta|header", normal(section.title))
        above: LabelledValue | None = None
        for found_value in _lines(section) if is_named or is_head else ():
            if label_of(found_value.label):
                yield (above := found_value)
            elif above and _is_wrapped(md_file, above, found_value.line):
                yield (above := LabelledValue(above.label, found_value.text, found_value.line))
            elif is_named:
                yield LabelledValue(
                    section.title,
                    f"{found_value.label}: {found_value.text}".removeprefix(": "),
                    found_value.line,
                )


def _is_wrapped(md_file: MarkdownFile, value: LabelledValue, line: int) -> bool:
    """Says whether a value goes on in this line, which is below it."""
    if not value.text and label_of(value.label) == "links":
        return line <= value.line + 2
    is_open = md_file.lines[line - 1].startswith(" ") or value.text.lower().endswith((" by", ","))
    return line == value.line + 1 and is_open


def _lines(section: Section) -> Iterator[LabelledValue]:
    for block in section.blocks:
        if isinstance(block, Table):
            names = block.header.cells
            if sum(bool(label_of(name)) for name in names) > 1 or label_of(names[-1]):
                yield from (
                    LabelledValue(*pair, row.line)
                    for row in block.rows
                    for pair in zip(names, row.cells, strict=True)
                )
            else:
                yield from (
                    LabelledValue(row.cells[0], " ".join(row.cells[1:]), row.line)
                    for row in (block.header, *block.rows)
                )
            continue
        for line, text in enumerate(block.lines, block.line):
            found = LABELLED.fullmatch(text[:2000])
            if found and label_of(found[1]) and not found[2] and line + 1 < block.line + len(block.lines):
                yield LabelledValue(found[1], block.lines[line + 1 - block.line], line + 1)
            if badge := BADGE.search(text):
                yield LabelledValue("status", badge[1], line)
            else:
                yield from (_labelled_value(piece, line) for piece in NEXT_LABEL.split(text))


def _labelled_value(text: str, line: int) -> LabelledValue:
    found = LABELLED.fullmatch(text[:2000])
    return (
        LabelledValue(found[1], found[2], line)
        if found and label_of(found[1])
        else LabelledValue("", text, line)
    )


class Entry(MarkdownFile):
    """One record of a log. It is read as a file, but reports to the log, with the log's line numbers."""

    def __init__(self, log: MarkdownFile, section: Section, number: int) -> None:
        text = "\n".join(log.lines[section.line - 1 : log.end(section)])
        super().__init__(str(log.path.with_name(f"ADR-{number}")), text)
        self._log, self._above = log, section.line - 1

    def warn(self, line: int, message: str) -> None:
        self._log.warn(line + self._above, message)

    def add(self, kind: str, values: dict[str, Any], line: int, end: int, **options: Any) -> Found:
        self._log.copied.update(each + self._above for each in self.copied)
        return self._log.add(kind, values, line + self._above, end + self._above, **options)


def is_log(md_file: MarkdownFile) -> bool:
    """Says whether a file is a log with a section for each record.

    A PRD may list its decisions too, but has more to say than that.
    """
    entries = _numbered(md_file)
    if len(entries) < 2 or is_numbered(slug_of(md_file.path)):
        return False
    inside = {each for section in entries for each in section.walk()}
    if any(STATEMENTS.intersection(topics_of(each.title)) for each in md_file.sections if each not in inside):
        return False
    return 2 * sum(md_file.end(section) - section.line + 1 for section in entries) > len(md_file.lines)


def entries_of(md_file: MarkdownFile) -> list[MarkdownFile]:
    """Returns a log's records, or else the file itself."""
    if not is_log(md_file):
        return [md_file]
    return [Entry(md_file, section, number) for section, number in _numbered(md_file).items()]


def _numbered(md_file: MarkdownFile) -> dict[Section, int]:
    titles = {section: NUMBERED_TITLE.match(plain(section.title[:200])) for section in md_file.sections}
    numbers = {section: int(found[1]) for section, found in titles.items() if found and found[1]}
    top = min((section.level for section in numbers), default=0)
    return {section: number for section, number in numbers.items() if section.level == top}

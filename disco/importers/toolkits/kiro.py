"""Reads Kiro's requirements.md and bugfix.md."""

import re

from disco.importers.multi_file import MarkdownFile, list_items, own_parts
from disco.importers.outline import Paragraph, Section
from disco.importers.parts import Part, joined
from disco.importers.toolkits.common import SpecFile
from disco.items.state import COVERS
from discovery.tracking.wording import normal, plain, split_key
from specs.models import Requirement

REQUIREMENT = re.compile(
    r"(?i)[\W_]*(?:\d[\d.]* )?(?:requirement|req|要件|要求|需求|요구\s?사항|"
    r"requisito|requerimiento|anforderung|exigence|требование)"
    r"[ #-]*(\d{1,6}(?:\.\d{1,3})?[a-z]?)(?![a-z\d])[*\s:：.–—-]*"
)
# Such as "R1 — Export" or "1. Export", which head a requirement only over acceptance criteria.
SHORT_FORM = re.compile(r"[\W_]*(?:(?:R|US|FR)[ -]?)?(\d{1,6}(?:\.\d{1,3})?)(?![\w])[*\s:：.)–—-]*")
CRITERIA = re.compile(
    r"acceptance criteria.*|受け?入れ?(?:基準|条件)|验收标准|crit[eéè]r\w+ d.*|akzeptanzkriterien"
)
STORY_LABEL = re.compile(
    r"(?i)^\*\*(?:user story|objective|ユーザーストーリー|目的|用户故事)(?:[:：]\*\*|\*\*[:：])\s*"
)
NUMBERED = re.compile(r"\s*(?:[-*] +)?\**(?:\d{1,6}\.(?=\d))?(\d{1,6})(?:[.)]|(?<=\.\d)|(?<=\.\d\d))[*:]*\s")
BEHAVIOUR = re.compile(r"(current|expected|unchanged) behaviou?rs?")
CLAUSE = re.compile(r"\s*(?:[-*] +)?\**(?:(\d{1,6})\.(?=\d))?(\d{1,6})[.):*]*\s+|[-*] +")


def is_kiro(md_file: MarkdownFile) -> bool:
    is_named = md_file.path.name.lower() == "requirements.md" or (
        bool(md_file.sections) and normal(md_file.sections[0].title) == "requirements document"
    )
    if not is_named:
        return False
    # By itself, a file with only the short forms is better read as a PRD.
    is_in_folder = len(md_file.path.parts) > 1
    return any(_heading(each) if is_in_folder else REQUIREMENT.match(each.title) for each in md_file.sections)


def _heading(section: Section) -> re.Match[str] | None:
    if found := REQUIREMENT.match(section.title):
        return found
    if not (found := SHORT_FORM.match(section.title)):
        return None
    captions = [*(child.title for child in section.children), *(part.text for part in own_parts(section))]
    return found if any(CRITERIA.fullmatch(normal(caption)) for caption in captions) else None


def read_kiro(file: SpecFile) -> None:
    def read_own(section: Section) -> bool:
        if heading := _heading(section):
            _read_requirement(file, section, heading)
            for child in section.children:
                read_own(child)
        return heading is not None

    # Some files put "Acceptance Criteria" on the level of its requirement.
    for section in [file.md_file.outline.root, *file.md_file.sections]:
        kept: list[Section] = []
        for child in section.children:
            is_astray = kept and REQUIREMENT.match(kept[-1].title) and CRITERIA.fullmatch(normal(child.title))
            (kept[-1].children if is_astray else kept).append(child)
        section.children = kept
    file.read(read_own, lambda section: _heading(section) is not None)


def _read_requirement(file: SpecFile, section: Section, heading: re.Match[str]) -> None:
    md_file, number = file.md_file, heading[1].lower()
    inner = [
        section,
        *(e for child in section.children if not _heading(child) for e in child.walk()),
    ]
    criteria = [part for each in inner for part in _criteria(md_file, each)]
    apart = {line for part in criteria for line in range(part.line, part.end + 1)}
    for each in inner:
        captions = [Part(each.title, each.line, each.line), *own_parts(each)]
        apart |= {
            part.line for part in captions if CRITERIA.fullmatch(normal(part.text)) and len(part.text) < 50
        }
    text = STORY_LABEL.sub("", md_file.take(section.line + 1, md_file.own_end(section), apart))
    title = re.sub(r"^\(R\d+\)[:：]? *", "", plain(section.title[heading.end() :]))
    values = {
        "title": title,
        "text": text or title or plain(section.title),
        "notes": joined(*(md_file.take(each.line, md_file.own_end(each), apart) for each in inner[1:])),
        "type": Requirement.Type.FUNCTIONAL.value,
    }
    end = min([md_file.own_end(section), *(part.line - 1 for part in criteria)])
    requirement = file.add("requirement", values, section.line, end, key=f"FR-{number}")
    file.cited[number].append(requirement)
    numbers = [int(found[1]) if (found := NUMBERED.match(md_file.lines[p.line - 1])) else 0 for p in criteria]
    if len(set(numbers)) < len(numbers) or 0 in numbers:
        numbers = list(range(1, len(numbers) + 1))
    for place, part in zip(numbers, criteria, strict=True):
        is_keyed = requirement.key and not number[-1].isalpha()
        key = f"AC-{number}.{place}" if is_keyed else None
        criterion = file.add("criterion", {"text": part.text}, part.line, part.end, key=key)
        criterion.link(COVERS, requirement)
        file.cited[f"{number}.{place}"].append(criterion)


def _criteria(md_file: MarkdownFile, section: Section) -> list[Part]:
    """Returns a section's numbered lines, or else the list or paragraphs under "Acceptance Criteria"."""
    items = list(list_items(section))
    # Markdown does not take "1.1 WHEN…" for an item of a list.
    items += (part for part in own_parts(section) if re.match(r"\d+\.\d", md_file.lines[part.line - 1]))
    numbered = [item for item in items if NUMBERED.match(md_file.lines[item.line - 1])]
    captions = [Part(section.title, section.line, section.line), *own_parts(section)]
    start = next((part.line for part in captions if CRITERIA.fullmatch(normal(part.text))), None)
    listed = [item for item in items if start and item.line > start]
    if start and not listed:
        below = (each for each in section.blocks if isinstance(each, Paragraph) and each.line > start)
        listed = [
            Part(text, each.line, each.line + len(each.lines) - 1)
            for each in below
            if "SHALL" in (text := " ".join(each.lines)).upper()
        ]
    for item in listed:
        item.text = split_key(item.text)[2] or item.text
    return sorted({item.line: item for item in numbered or listed}.values(), key=lambda item: item.line)


def is_bugfix(md_file: MarkdownFile) -> bool:
    names = [normal(section.title) for section in md_file.sections]
    is_named = md_file.path.name.lower() == "bugfix.md" or "bugfix requirements document" in names[:1]
    return is_named and any(map(BEHAVIOUR.fullmatch, names))


def read_bugfix(file: SpecFile) -> None:
    """Reads what should happen and what must not change as requirements. The defect is only a note."""
    md_file = file.md_file
    own = {each: found[1] for each in md_file.sections if (found := BEHAVIOUR.fullmatch(normal(each.title)))}

    def read_own(section: Section) -> bool:
        if section not in own:
            return False
        title, clauses = plain(section.title), _clauses(md_file, section)
        number = next((group for group, _, _ in clauses if group), str(list(own).index(section) + 1))
        if own[section] == "current":
            values = {"title": title, "text": md_file.take_body(section)}
            note = file.add("spec_note", values, section.line, md_file.end(section))
            for name in (number, *(f"{number}.{place}" for _, place, _ in clauses)):
                file.cited[name].append(note)
            return True
        apart = {line for _, _, part in clauses for line in range(part.line, part.end + 1)}
        text = md_file.take_body(section, apart)
        values = {"title": title, "text": text or title, "type": Requirement.Type.FUNCTIONAL.value}
        requirement = file.add("requirement", values, section.line, section.line, key=f"FR-{number}")
        file.cited[number].append(requirement)
        for _, place, part in clauses:
            key = f"AC-{number}.{place}"
            criterion = file.add("criterion", {"text": part.text}, part.line, part.end, key=key)
            criterion.link(COVERS, requirement)
            file.cited[f"{number}.{place}"].append(criterion)
        return True

    file.read(read_own, own.__contains__)


def _clauses(md_file: MarkdownFile, section: Section) -> list[tuple[str, str, Part]]:
    """Returns each line such as "2.1 WHEN…" with its two numbers and the lines that it wraps onto."""
    clauses: list[tuple[str, str, Part]] = []
    for line in (line for each in section.walk() for line in each.content_lines()):
        text = md_file.lines[line - 1]
        if found := CLAUSE.match(text):
            part = Part(text[found.end() :].strip(), line, line)
            clauses.append((found[1] or "", found[2] or str(len(clauses) + 1), part))
        elif clauses and (last := clauses[-1][2]).end == line - 1:
            last.text, last.end = f"{last.text} {text.strip()}", line
    return clauses

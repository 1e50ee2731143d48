"""Reads spec-kit's spec.md."""

import re
from collections.abc import Iterator

from disco.importers.multi_file import MarkdownFile, list_items, own_parts
from disco.importers.outline import Section, Table
from disco.importers.parts import Part, as_text, joined
from disco.importers.reading import Found
from disco.importers.toolkits.common import SpecFile, is_usual, title_of
from disco.items.keys import canonical
from disco.items.state import CITES, COVERS
from discovery.tracking import scales
from discovery.tracking.topics import STATEMENTS, Topic, topic_of_key, topics_of
from discovery.tracking.wording import keys_in, normal, plain, split_key, split_label
from specs.models import Requirement

STORY = re.compile(
    r"(?i)\W*(?:user story|story|US|ユーザーストーリー|用户故事|사용자 스토리|hist[oó]ria de usu[aá]rio)"
    r"[ #-]*(\d{1,6}[a-z]?)(?![a-z\d])[\s:：.–—-]*"
)
PRIORITY = re.compile(r"[(（][^()（）]{0,20}?(P\d)[^()（）]{0,20}[)）]")
SCENARIOS = re.compile("acceptance (?:scenarios?|criteria)|受け入れ(?:シナリオ|基準|条件)|验收场景")
GIVEN = re.compile(r"(?is)(?:.{0,120}\W)?given\b.*\bthen\b|.*?(?:\*\*[^*]+\*\*[^*]+){2}\*\*")


def is_speckit(md_file: MarkdownFile) -> bool:
    names = [normal(section.title) for section in md_file.sections]
    if any(name.startswith("user scenarios &") or name == "user scenarios and testing" for name in names):
        return True
    is_titled = bool(names) and names[0].startswith("feature specification")
    has_parts = any(STORY.match(each.title) or any(_keyed(each)) for each in md_file.sections)
    return md_file.path.name.lower() == "spec.md" and (is_titled or has_parts)


def read_speckit(file: SpecFile) -> None:
    homes: dict[Found, Section] = {}

    def is_own(section: Section) -> bool:
        return bool(
            STORY.match(section.title) or SCENARIOS.fullmatch(normal(section.title)) or _requires(section)
        )

    def read_own(section: Section) -> bool:
        if section is file.heading:
            _read_head(file, section)
        if story := STORY.match(section.title):
            _read_story(file, section, story)
            for child in filter(is_usual, section.children):
                file.read_usual(child)
            return True
        if SCENARIOS.fullmatch(normal(section.title)):
            for part in (part for each in section.walk() for part in _scenarios(each, is_listed=True)):
                file.add("criterion", {"text": part.text}, part.line, part.end)
            return True
        if normal(section.title) == "primary user story":
            file.describe(file.md_file.take_body(section))
            return True
        if _requires(section):
            _read_requirements(file, section, homes)
        return False

    file.read(read_own, is_own)
    _link(file)


def _read_head(file: SpecFile, section: Section) -> None:
    for part in own_parts(section):
        label, wording = split_label(part.text) or ("", part.text)
        if normal(label) in ("status", "ステータス"):
            file.spec.values["imported_status"] = plain(wording)
        elif normal(label) in ("", "input", "入力"):
            file.describe(re.sub(r"^User description: *", "", wording).strip('"“”'))
        else:
            continue
        file.md_file.use(part.line, part.end)


def _read_story(file: SpecFile, section: Section, story: re.Match[str]) -> None:
    md_file, key = file.md_file, f"US{story[1].lower()}"
    inner = [section, *(each for child in section.children if not is_usual(child) for each in child.walk())]
    scenarios = [
        part
        for each in inner
        for part in _scenarios(each, is_listed=bool(SCENARIOS.fullmatch(normal(each.title))))
    ]
    apart = {line for part in scenarios for line in range(part.line, part.end + 1)}
    apart |= {
        part.line
        for each in inner
        for part in [*own_parts(each), Part(each.title, each.line, each.line)]
        if SCENARIOS.fullmatch(normal(part.text))
    }
    # Of a table of scenarios, the header and its rule would be left.
    apart |= {table.header.line + below for each in inner for table in _step_tables(each) for below in (0, 1)}
    text = joined(
        *(md_file.take(each.line + (each is section), md_file.own_end(each), apart) for each in inner)
    )
    name = plain(section.title[story.end() :])
    rank = PRIORITY.search(name)
    name = " ".join(PRIORITY.sub("", name).split())
    title = f"User story: {name or story[1]}{f' ({rank[1]})' if rank else ''}"
    end = min((part.line - 1 for part in scenarios), default=md_file.own_end(section))
    found = file.add("spec_note", {"title": title, "text": text}, section.line, end, key=key)
    for part in scenarios:
        criterion = file.add("criterion", {"text": part.text}, part.line, part.end)
        criterion.link(CITES, found)
        file.cited[canonical(key)].append(criterion)


def _scenarios(section: Section, *, is_listed: bool) -> Iterator[Part]:
    """Finds the list under "Acceptance Scenarios", and whatever else goes Given, When, Then."""
    captions = [part for part in own_parts(section) if not part.depth]
    items = {item.line: item for item in list_items(section)}
    for part in sorted([*captions, *items.values()], key=lambda each: each.line):
        if part.line not in items and not re.match(r"(?i)\W*given\b", part.text):
            is_listed = SCENARIOS.fullmatch(normal(part.text)) is not None or (
                is_listed and not split_label(part.text)
            )
        elif is_listed or GIVEN.match(part.text[:2000]):
            yield part
    for table in _step_tables(section):
        for row in table.rows:
            steps = zip(map(plain, table.header.cells), row.cells, strict=True)
            wording = (
                f"**{name}** {cell}" for name, cell in steps if cell and name not in ("#", "No", "No.")
            )
            yield Part(", ".join(wording), row.line, row.line)


def _step_tables(section: Section) -> list[Table]:
    tables = (block for block in section.blocks if isinstance(block, Table))
    return [table for table in tables if {"when", "then"} <= set(map(normal, table.header.cells))]


def _requires(section: Section) -> bool:
    is_listed = STATEMENTS.intersection(topics_of(title_of(section))) and any(list_items(section))
    return bool(is_listed) or any(_keyed(section))


def _is_requirement(key: str | None, section: Section) -> bool:
    if topic := topic_of_key(key):
        return topic in STATEMENTS and not (key or "").startswith(("US", "UC"))
    return bool(key) and "requirement" in section.title.lower()


def _keyed(section: Section) -> Iterator[tuple[str, list[Part]]]:
    """Yields each requirement that a section defines: its key, its statement and what is nested in it."""
    key, _, wording = split_key(section.title)
    parts = own_parts(section)
    if key and _is_requirement(key, section):
        yield key, [Part(wording, section.line, section.line), *parts]
        return
    open_parts: list[Part] = []
    for part in parts:
        key, aside, wording = split_key(part.text)
        if key and wording and _is_requirement(key, section):
            open_parts = [Part(f"({aside}) {wording}" if aside else wording, part.line, part.end, part.depth)]
            yield key, open_parts
        elif open_parts and part.depth > open_parts[0].depth:
            open_parts.append(part)
        else:
            open_parts = []
    for row in (row for block in section.blocks if isinstance(block, Table) for row in block.rows):
        key = split_key(row.cells[0])[0]
        if key and _is_requirement(key, section) and any(row.cells[1:]):
            yield key, [Part(max(row.cells[1:], key=len), row.line, row.line)]


def _read_requirements(file: SpecFile, section: Section, homes: dict[Found, Section]) -> None:
    topics = topics_of(title_of(section))
    entries: list[tuple[str | None, list[Part]]] = list(_keyed(section))
    for key, (head, *details) in entries or [(None, [item]) for item in list_items(section)]:
        earlier = file.md_file.keyed(key)
        if earlier and homes.get(earlier) is not section and not STATEMENTS.intersection(topics):
            # A matrix or a later remark names it again.
            continue
        is_quality = topic_of_key(key) is Topic.QUALITIES or Topic.QUALITIES in topics
        values = {
            "text": joined(head.text, as_text(details)),
            "type": (Requirement.Type.QUALITY if is_quality else Requirement.Type.FUNCTIONAL).value,
            "category": "" if topics or section.level < 4 or head.line == section.line else title_of(section),
        }
        if values["text"]:
            homes[file.add("requirement", values, head.line, [head, *details][-1].end, key=key)] = section


def _link(file: SpecFile) -> None:
    """Links each scenario to the requirements that it names, and those that name its story."""
    for found in list(file.md_file.reading.items):
        names = keys_in(re.sub(r"(?i)(?:user story |\bUS-)(?=\d)", "US", found.values.get("text", "")))
        for other in (each for name in names for each in file.cited.get(canonical(name), ())):
            _tie(found, other)


def _tie(found: Found, other: Found) -> None:
    if (found.kind, other.kind) == ("criterion", "requirement"):
        found.link(COVERS, other)
    elif (found.kind, other.kind) == ("requirement", "criterion"):
        other.link(COVERS, found)
    elif found.kind == "requirement" and (rank := PRIORITY.search(other.values.get("title", ""))):
        found.values.setdefault("priority", scales.priority_of(rank[1], has_top_rank=False))

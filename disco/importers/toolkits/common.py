"""What spec-kit, Kiro and OpenSpec share: a spec, and the sections around its requirements."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from disco.importers.multi_file import MarkdownFile, list_items
from disco.importers.outline import Section
from disco.importers.parts import Part, joined
from disco.importers.reading import Found
from disco.items.keys import canonical
from discovery.tracking.dates import date_in
from discovery.tracking.topics import Topic, topics_of
from discovery.tracking.wording import normal, plain, says_nothing, split_bold, split_key, split_name
from specs.sections import Topic as SpecTopic

GENRE = re.compile(
    r"(?i)^(?:feature spec(?:ification)?|spec(?:ification)?(?: delta)?|"
    r"(?:bugfix )?requirements(?: document)?|"
    r"delta(?: for)?|機能仕様書|要件定義書?)"
    r"\s*(?:[:：]\s*|[–—-] |$|(?<=for) )|"
    r"[\s:–—-]{1,9}(?:specification|spec|requirements(?: document)?|delta)$"
)
OVERVIEW = re.compile("purpose|introduction|overview|summary|導入|はじめに|概要")
EDGE_CASES = re.compile("edge cases?.*|エッジケース|边界情况|边缘情况")
SUCCESS = re.compile("success criteria|measurable outcomes|成功基準|成功标准")
# The template's instructions to the agent.
BOILERPLATE = re.compile(r"execution (?:flow|status)|quick guidelines|review.*checklist|クイックガイドライン")
SECTIONS = {
    SpecTopic.DATA_MODEL: "(?:key )?entities|data model|主要エンティティ|关键实体",
    SpecTopic.OUT_OF_SCOPE: "out of scope|non goals|スコープ外",
    SpecTopic.DEPENDENCIES: "dependencies|依存関係",
}
ANSWERED = re.compile(
    r"[*_]*Q\d*[*_]*[:：][*_]*(.+?)(?:→|->|\n-|\s)\s*[*_]*A\d*[*_]*[:：][*_]*(.+)", re.DOTALL
)


class SpecFile:
    """Collects one spec. Its plan, in another file, finds here what it cites."""

    def __init__(self, md_file: MarkdownFile, folder: str) -> None:
        self.md_file, self.folder = md_file, folder
        first = md_file.sections[0] if md_file.sections else None
        self.heading = first if first and first.level == 1 else None
        title = GENRE.sub("", plain(self.heading.title)) if self.heading else ""
        line = first.line if first else 1
        if not title or re.fullmatch(r"[a-z0-9_-]+", title):
            title = re.sub(r"[-_]+", " ", re.sub(r"^\d[\d-]*-", "", title or folder)).capitalize()
        self.spec = md_file.add("spec", {"title": title or "Imported spec"}, line, line, identity="spec")
        # By the name that a task gives it, such as US1 or 2.3: what the task then covers.
        self.cited: dict[str, list[Found]] = defaultdict(list)
        self._sections: dict[SpecTopic, Found] = {}

    def add(self, kind: str, values: dict[str, Any], line: int, end: int, **options: Any) -> Found:
        found = self.md_file.add(kind, values, line, end, parent=self.spec, **options)
        if found.key:
            self.cited[canonical(found.key)].append(found)
        return found

    def read(self, read_own: Callable[[Section], bool], is_own: Callable[[Section], bool]) -> None:
        """Reads the sections.

        `read_own` takes a section of the format's own, with all under it, and says whether it did.
        """
        holders = {each for each in self.md_file.sections if any(map(is_own, each.walk()))}

        def visit(section: Section) -> None:
            if read_own(section) or (section not in holders and self.read_usual(section)):
                return
            if (
                section not in holders
                and section is not self.heading
                and not any(map(is_usual, section.walk()))
            ):
                self._note(section)
                return
            for child in section.children:
                visit(child)

        for section in self.md_file.outline.root.children:
            visit(section)

    def describe(self, text: str) -> None:
        if description := joined(self.spec.values.get("text", ""), text):
            self.spec.values["text"] = description

    def read_usual(self, section: Section) -> bool:
        name, topics = normal(section.title), topics_of(section.title)
        if section is self.heading:
            return False
        if OVERVIEW.fullmatch(name):
            self.describe(self.md_file.take_body(section))
            return True
        if topic := next((topic for topic, names in SECTIONS.items() if re.fullmatch(names, name)), None):
            self._section(topic, section)
            return True
        reader = (
            self._edge_case
            if EDGE_CASES.fullmatch(name)
            else self._metric
            if SUCCESS.fullmatch(name)
            else self._clarification
            if name in ("clarifications", "明確化", "澄清")
            else self._assumption
            if topics == (Topic.ASSUMPTIONS,)
            else self._term
            if topics == (Topic.GLOSSARY,)
            else None
        )
        items = [(item, each) for each in section.walk() for item in list_items(each)]
        if reader is None or not items:
            return BOILERPLATE.fullmatch(name) is not None
        for item, under in items:
            if not says_nothing(item.text):
                reader(item, under)
        return True

    def _section(self, topic: SpecTopic, section: Section) -> None:
        if not (text := self.md_file.take_body(section)):
            return
        if earlier := self._sections.get(topic):
            earlier.values["text"] = joined(earlier.values["text"], text)
        else:
            values = {"topic": topic.value, "text": text}
            self._sections[topic] = self.add(
                "section", values, section.line, self.md_file.end(section), identity=topic
            )

    def _note(self, section: Section) -> None:
        if not says_nothing(text := self.md_file.take_body(section)) and (title := title_of(section)):
            self.add("spec_note", {"title": title, "text": text}, section.line, self.md_file.end(section))

    def _edge_case(self, item: Part, under: Section) -> None:
        key, _, text = split_key(item.text)
        self.add("edge_case", {"text": text or item.text}, item.line, item.end, key=key)

    def _clarification(self, item: Part, under: Section) -> None:
        pair = ANSWERED.fullmatch(item.text)
        question, answer = (
            (pair[1], pair[2].strip()) if pair else split_name(re.sub(r"^\W*Q\W*:", "", item.text))
        )
        values = {"title": plain(question) or plain(item.text), "text": answer, "date": date_in(under.title)}
        self.add("clarification", values, item.line, item.end)

    def _metric(self, item: Part, under: Section) -> None:
        key, _, text = split_key(item.text)
        title, _, rest = (text or item.text).partition("\n")
        found = self.md_file.add(
            "metric", {"title": plain(title), "text": rest}, item.line, item.end, key=key
        )
        self.cited[canonical(key or "")].append(found)

    def _assumption(self, item: Part, under: Section) -> None:
        self.md_file.add("assumption", {"text": item.text}, item.line, item.end)

    def _term(self, item: Part, under: Section) -> None:
        title, text = split_bold(item.text) if split_bold(item.text)[0] else split_name(item.text)
        self.md_file.add("term", {"title": title or item.text, "text": text}, item.line, item.end)


def is_usual(section: Section) -> bool:
    name = normal(section.title)
    names = (*SECTIONS.values(), EDGE_CASES.pattern, SUCCESS.pattern)
    return any(re.fullmatch(pattern, name) for pattern in names)


def title_of(section: Section) -> str:
    """Returns a title without the template's remark, such as *(mandatory)*."""
    return plain(re.sub(r"[*_]\([^()]*\)[*_]$", "", section.title))

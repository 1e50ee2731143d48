"""Reads OpenSpec's spec.md: a capability as it stands, or what a change does to it."""

import re

from disco.importers.multi_file import MarkdownFile
from disco.importers.outline import Section
from disco.importers.parts import joined
from disco.importers.toolkits.common import SpecFile
from disco.items.state import COVERS
from discovery.tracking.wording import plain
from specs.models import Requirement

REQUIREMENT = re.compile(r"(?i)\**(?:requirement|要件|需求)\**\s*[:：]\**\s*")
SCENARIO = re.compile(r"(?i)\**(?:scenario|シナリオ|场景)(?: \d+)?\**\s*[:：]\**\s*")
DELTA = re.compile(r"(?i)(added|modified|removed|renamed) requirements")


def is_openspec(md_file: MarkdownFile) -> bool:
    titles = [section.title for section in md_file.sections]
    is_named = md_file.path.name.lower() == "spec.md"
    has_requirements = any(map(REQUIREMENT.match, titles))
    return (has_requirements and (is_named or any(map(SCENARIO.match, titles)))) or (
        is_named and any(map(DELTA.fullmatch, titles))
    )


def _is_requirement(section: Section) -> bool:
    """Says whether a section is a requirement, by its heading or by its having scenarios."""
    has_scenarios = any(SCENARIO.match(child.title) for child in section.children)
    return bool(REQUIREMENT.match(section.title)) or (section.level == 3 and has_scenarios)


def read_openspec(file: SpecFile) -> None:
    md_file = file.md_file
    deltas = {
        child: delta[1].capitalize()
        for section in md_file.sections
        if (delta := DELTA.fullmatch(section.title))
        for child in section.walk()
    }
    kept = [each for each in md_file.sections if deltas.get(each) != "Removed"]
    own = {each for each in kept if _is_requirement(each) or SCENARIO.match(each.title)}
    # The requirement read last. A scenario belongs to it even where their headings are on one level.
    requirements = []

    def read_own(section: Section) -> bool:
        """Reads a requirement or a scenario.

        What a change removes is no requirement, so it stays a section of the spec.
        """
        if section not in own:
            return False
        if _is_requirement(section):
            heading = REQUIREMENT.match(section.title)
            title = plain(section.title[heading.end() if heading else 0 :])
            remarks = [child for child in section.children if child not in own]
            values = {
                "title": title,
                "text": md_file.take(section.line + 1, md_file.own_end(section)) or title or section.title,
                "notes": joined(*(md_file.take(child.line, md_file.end(child)) for child in remarks)),
                "type": Requirement.Type.FUNCTIONAL.value,
                "category": deltas.get(section, ""),
            }
            requirements.append(file.add("requirement", values, section.line, md_file.own_end(section)))
            for child in section.children:
                read_own(child)
            return True
        name = plain(SCENARIO.sub("", section.title, 1))
        text = joined(f"**{name}**" if name else "", md_file.take_body(section)) or section.title
        identity = " ".join([name, *(each.anchor for each in requirements[-1:])])
        criterion = file.add(
            "criterion", {"text": text}, section.line, md_file.end(section), identity=identity
        )
        for requirement in requirements[-1:]:
            criterion.link(COVERS, requirement)
        return True

    file.read(read_own, own.__contains__)

"""The fields that a column can become, the names that tools give them, and criteria listed in one cell."""

import re
from collections.abc import Iterable
from functools import lru_cache

from disco.items.keys import is_key

# What a person can map, in the order shown.
FIELDS = {
    "key": "ID",
    "title": "Short name",
    "text": "Requirement",
    "type": "Type",
    "category": "Category",
    "priority": "Priority",
    "release": "Release",
    "notes": "Notes",
    "criteria": "Acceptance criteria",
    "links": "Relies on",
    "spec": "Spec",
}
# Jira repeats a column for each further value. These fields take them all.
MANY_VALUED = ("category", "release", "notes", "criteria", "links")
SPEC_TITLE, STAMP = "Spec title", "Disco stamp"

# For each field, the likeliest name first.
NAMES = {
    "key": "requirement id, req id, requirement key, requirement number, requirement no, req no, id, uid, "
    "issue key, work item key, key, foreign id, identifier, object identifier, work item id, story id, "
    "reference, ref, req #, requirement #, number, no, nr, #, absolute number, code, kennung, identifiant, "
    "vorgangsschlüssel",
    "title": "short name, title, summary, name, requirement name, requirement title, headline, heading, "
    "title 1, object heading, chapter name, titel, titre, titulo, título, zusammenfassung, résumé, resumen",
    "text": "requirement, requirements, requirement text, requirement description, requirement statement, "
    "functional requirement, business requirement, statement, text, object text, primary text, user story, "
    "i want to, i want, description, story, "
    "details, desc, txt, content, anforderung, beschreibung, exigence, requisito, "
    "descripción, descrição, descrizione, 要件, 需求",
    "type": "requirement type, req type, type, kind, typ, tipo",
    "category": "category, section, area, component, components, component s, module, subsystem, feature, "
    "theme, epic, parent summary, group, chapter, labels, kategorie, catégorie, categoría",
    "priority": "priority, moscow, moscow priority, prio, importance, priorität, priorité, prioridad, "
    "prioridade, priorità, prioriteit, 優先度, 优先级, must should could, must should could won t",
    "release": "release, target release, fix version, fix versions, fix version s, target version, "
    "milestone, phase, version",
    "notes": "notes, note, rationale, requirement rationale, justification, remarks, comments, "
    "begründung, bemerkung",
    "criteria": "acceptance criteria, acceptance criterion, acceptance, fit criterion, criteria, "
    "akzeptanzkriterien",
    "links": "relies on, depends on, dependencies, derived from, traces to, parent key, parent, parent id, "
    "parents, parent requirement, epic link, inward issue link blocks",
    "spec": "spec",
}
RANKS = {name: (field, rank) for field, names in NAMES.items() for rank, name in enumerate(names.split(", "))}
WRAPPED = re.compile(r"custom field \((.*)\)|reqif\.(.*)", re.IGNORECASE)
LONGEST_NAME = 60

MARKER = re.compile(r"(?:[-*•#+]|\d+[.)]) +")
CONTINUES = re.compile(r"\s|(?:when|then|and|but)\b", re.IGNORECASE)


@lru_cache(maxsize=4096)
def column_words(name: str) -> str:
    """Normalises a column's name.

    `Custom field (Requirement ID)`, `RequirementID` and `REQUIREMENT_ID` are one name.
    """
    if wrapped := WRAPPED.fullmatch(name):
        name = wrapped[1] or wrapped[2] or ""
    name = name.replace("MoSCoW", "moscow")
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def rank_of(name: str) -> tuple[str, int] | None:
    """Returns the field that a column of this name is likely to be, and the name's rank for it."""
    if len(name) > LONGEST_NAME:
        return None
    name = name.strip()
    moscow = RANKS["moscow"] if "moscow" in column_words(name).split() else None
    return RANKS.get(column_words(name)) or RANKS.get(column_words(name.partition("(")[0])) or moscow


def known_names(cells: Iterable[str]) -> int:
    return len({found[0] for cell in cells if (found := rank_of(cell))})


def best_names(names: Iterable[str]) -> dict[str, str]:
    """Returns, for each field, the likeliest of these names."""
    ranked = sorted(
        (found[1], at, found[0], name) for at, name in enumerate(names) if (found := rank_of(name))
    )
    return {field: name for _, _, field, name in reversed(ranked)}


def write_criteria(criteria: list[tuple[str, str]]) -> str:
    return "\n".join(f"{key}: " + text.replace("\n", "\n  ") for key, text in criteria)


def read_criteria(cell: str) -> list[tuple[str, str, str]]:
    """Splits a cell into criteria: each one's key if any, text and first line.

    In a list a marker or a key starts the next one. Otherwise each line does, unless it continues a scenario.
    """
    lines = [line for line in cell.split("\n") if line.strip()]
    is_list = bool(lines) and _split(lines[0])[1] != lines[0].strip()
    found: list[tuple[str, list[str], str]] = []
    for line in lines:
        key, text = _split(line)
        if is_list:
            goes_on = line[0].isspace() or text == line.strip()
        else:
            goes_on = bool(found and CONTINUES.match(line)) and not found[-1][1][-1].endswith(".")
        if found and goes_on:
            found[-1][1].append(line.strip())
        else:
            found.append((key, [text], line.strip()))
    return [(key, "\n".join(parts), first) for key, parts, first in found]


def _split(line: str) -> tuple[str, str]:
    text = line.strip()
    if marker := MARKER.match(text):
        text = text[marker.end() :]
    key, colon, rest = text.partition(": ")
    return (key, rest.strip()) if colon and is_key(key) else ("", text)

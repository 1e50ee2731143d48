"""Tells a heading or a caption that names one item from one that groups several."""

import re

from disco.items.keys import DIGIT
from discovery.tracking import cues
from discovery.tracking.dates import find_date
from discovery.tracking.labels import CRITERIA, is_detail, is_named
from discovery.tracking.lines import DESCRIBED, NOUNS
from discovery.tracking.places import ASIDES, Place, place_under
from discovery.tracking.tables import is_record
from discovery.tracking.topics import GENRE, STATEMENTS, Topic, section_of_key, topics_of
from discovery.tracking.tree import BOLD_LINE, OPENER, Node
from discovery.tracking.wording import keys_in

RANK_OF_USERS = re.compile(
    r"(?:primary|secondary|tertiary)(?: \w+)?|[^:]*\b(?:personas|audiences|details|types|roles|"
    r"segments|groups|access)",
    re.IGNORECASE,
)


def is_title(node: Node, parent: Node) -> bool:
    """Whether a heading names the document, and so says nothing of each part under it."""
    if not node.is_heading or parent.at >= 0:
        return False
    name, has_parts = node.words.name, any(each.is_heading for each in node.children)
    if GENRE.search(name):
        return has_parts or not topics_of(name)
    is_most = (node.end - node.at) * 2 > parent.end
    is_top = (
        (is_most or node.at == 0)
        if node.level == 1
        else node.at == 0 and node.end == parent.end and has_parts
    )
    return is_top and not topics_of(name)


def requirement_keys(name: str) -> list[str]:
    return (
        [key for key in keys_in(name) if section_of_key(key) == "requirement"] if DIGIT.search(name) else []
    )


def place_inside(node: Node, parent: Node, place: Place) -> Place:
    """The place under a heading, a caption or a list entry that groups others."""
    name = node.words.name
    is_caption = not (node.is_heading or node.words.is_bold)
    inside = place_under(name, place, is_caption=is_caption)
    if inside.topic is place.topic and is_caption and node is parent.children[0] and not node.is_entry:
        # It only leads in to its section's list.
        inside = inside if place.topic in (*STATEMENTS, Topic.SCOPE) and not name.endswith("scope") else place
    if not inside.section and (node.words.noun == "feature" or name.startswith("Epic ")):
        return Place(Topic.REQUIREMENTS, group=inside.group)
    if inside.is_sure and (
        inside.section == "persona" or (inside.section == "requirement" and not topics_of(name))
    ):
        entries = [each for each in node.children if each.is_entry]
        fitting = sum(
            cues.names_a_person(each.words.label or each.words.name)
            if inside.section == "persona"
            else bool(each.children) or cues.is_statement(each.block.text)
            for each in entries
        )
        return inside if fitting * 2 >= len(entries) else inside.unsure()
    return inside


def is_open_statement(node: Node, place: Place) -> bool:
    """Whether a caption is like "The page must show:"."""
    is_caption = node.level > BOLD_LINE and place.section == "requirement"
    return is_caption and bool(node.children and cues.ABILITY.search(node.words.name))


def item_named(node: Node, place: Place) -> tuple[str, bool] | None:
    """The section of the item that a heading names, and whether that is sure. None if it groups several."""
    words, section = node.words, place.section
    if place.topic in ASIDES or words.is_empty:
        return None
    if words.key and (found := place.of_key(words.key)):
        return found
    if words.is_story or (words.noun in NOUNS and words.noun != "feature"):
        named = NOUNS.get(words.noun, "requirement")
        return named, words.noun not in ("use case", "option") and place.topic is not Topic.OUT_OF_SCOPE
    if section == "question" and words.name.endswith(("?", "？")):
        return section, place.is_sure
    is_section = place_under(words.name, place).topic is not place.topic or topics_of(words.name)
    if (is_section and not (section == "persona" and ":" in words.name)) or words.is_detail:
        return None
    if any(
        each.is_heading and not (is_detail(each.words.name) or topics_of(each.words.name))
        for each in node.children
    ):
        return None
    body = [each for each in node.below() if each.block.text]
    if any(each.is_table and not is_record(each) for each in body):
        return None
    if not body:
        return (section, False) if section and words.is_bold else None
    details = [
        each.words.label or each.words.name for each in body if each.words.is_detail or each.is_heading
    ]
    if section in DESCRIBED:
        return _described(node, place, bool(details))
    return (
        _requirement(node, place, body, details)
        if section in ("requirement", "")
        else _other(node, place, body, details)
    )


def _is_prose(body: list[Node]) -> bool:
    return not any(each.is_entry or each.level <= OPENER for each in body)


def _requirement(node: Node, place: Place, body: list[Node], details: list[str]) -> tuple[str, bool] | None:
    if any(each.words.noun or section_of_key(each.words.key) == "requirement" for each in body):
        return None
    stories = sum(each.words.is_story for each in body)
    has_list = body[0].is_entry and not body[0].words.is_detail
    if sum(is_named(CRITERIA, label) for label in details) == 1 and stories <= 1 and not has_list:
        return "requirement", bool(place.section or stories)
    is_feature = place.section or node.words.noun or (place.topic is Topic.APPROACH and node.is_heading)
    is_one = _is_prose(body) and len(node.children) <= 2 and not stories
    is_one = is_one and not any(" shall " in each.block.text for each in body)
    return ("requirement", False) if is_one and is_feature else None


def _other(node: Node, place: Place, body: list[Node], details: list[str]) -> tuple[str, bool] | None:
    section = place.section
    if section == "criterion":
        is_scenario = cues.SCENARIO.match(node.words.name) or cues.GIVEN.match(body[0].block.text)
        is_one = sum(bool(cues.GIVEN.match(each.block.text)) for each in body) <= 1
        return (section, place.is_sure) if is_scenario and is_one else None
    if body[0].words.is_detail or (details and not body[0].is_entry):
        # The same label twice means two items.
        return (section, place.is_sure and section == "risk") if len(set(details)) == len(details) else None
    return (section, False) if _is_prose(body) and len(node.children) == 1 else None


def _described(node: Node, place: Place, has_details: bool) -> tuple[str, bool] | None:
    name, section = node.words.name, place.section
    has_list = not has_details and any(each.is_entry for each in node.children)
    if section == "persona":
        is_group = RANK_OF_USERS.fullmatch(name) or (
            has_list and name.lower().endswith("users") and _lists_people(node)
        )
        if (
            cues.ABOUT_USERS.search(name)
            or (is_group and not (has_details and name.lower().startswith(("primary", "secondary"))))
            or (node.level > BOLD_LINE and not node.words.is_bold)
        ):
            return None
        return section, place.is_sure and (has_details or cues.names_a_person(name))
    if section == "milestone":
        return section, place.is_sure and find_date(name) is not None
    if section == "decision" and has_list:
        return None
    return section, place.is_sure and has_details and section == "decision"


def _lists_people(node: Node) -> bool:
    return all(cues.names_a_person(each.words.label or each.words.name) for each in node.children)

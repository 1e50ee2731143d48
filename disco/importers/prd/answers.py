"""Finds the parts of a PRD that already say what a sign-off asks."""

import re
from collections import defaultdict
from collections.abc import Iterator

from disco.documents.blocks import Style
from disco.hooks import document_sections
from discovery.tracking.headed import is_title
from discovery.tracking.labels import is_named
from discovery.tracking.topics import Topic, hint_of, topics_of
from discovery.tracking.tree import Node

# By section: the topics that answer it, and those that do when the document has none of the former.
ANSWERS: dict[str, list[tuple[Topic, ...]]] = {
    "vision": [(Topic.VISION,), (Topic.SUMMARY,), (Topic.GOALS,)],
    "why": [(Topic.PROBLEM,), (Topic.BACKGROUND,)],
    "who": [(Topic.PERSONAS,)],
    "decided": [(Topic.DECISIONS, Topic.CONSTRAINTS), (Topic.APPROACH,)],
    "open": [(Topic.STILL_OPEN, Topic.QUESTIONS)],
    "boundary": [(Topic.SCOPE, Topic.OUT_OF_SCOPE)],
    "threat": [(Topic.SECURITY,)],
    "reliability": [(Topic.OPERATIONS,)],
    "brief": [(Topic.APPROACH,), (Topic.SUMMARY,)],
}
# Under these, "Overview" or "Goals" still speaks of the whole feature.
GENERAL = frozenset(
    {Topic.SUMMARY, Topic.VISION, Topic.PROBLEM, Topic.BACKGROUND, Topic.APPROACH, Topic.GOALS, Topic.SCOPE}
)
# These speak of the feature wherever they stand, as "Security" does under "Requirements".
ANYWHERE = frozenset(
    {Topic.SECURITY, Topic.OPERATIONS, Topic.OUT_OF_SCOPE, Topic.QUESTIONS, Topic.CONSTRAINTS}
)
PROPERTIES = (
    r"(?:\w+ )?(?:name|title|owner|authors?|version|status|date|updated|team|type|platforms?)|product|project"
)
ABOUT_THE_DOCUMENT = re.compile(
    r"(?i)\W*(?:this|the purpose of this) (?:\w+ ){0,2}(?:document|prd|brd|spec\w*|page)\b"
)


def answers_in(root: Node) -> dict[str, list[int]]:
    """By section, the positions of the headings whose sections answer it, or of the blocks that do."""
    parts = _parts(root)
    answers = {}
    for name, choices in ANSWERS.items():
        best, *others = ([node for topic in topics for node in parts[topic]] for topics in choices)
        found = (best, _under_own_heading(root, name), *others)
        answers[name] = list(_outermost(next(filter(None, found), [])))
    return answers


def _under_own_heading(root: Node, name: str) -> list[Node]:
    """Disco's templates and exports have headings that few other PRDs do, such as "Still open"."""
    heading = document_sections[name].heading
    if topics_of(heading):
        return []
    return [
        node
        for node in root.below()
        if node.is_heading and node.children and node.words.name.casefold() == heading.casefold()
    ]


def vision_in(root: Node) -> int:
    """The position of the paragraph that the author marked as the summary or the vision, or -1."""
    parts = _parts(root)
    for part in (*parts[Topic.VISION], *parts[Topic.SUMMARY]):
        for node in part.children if part.is_heading or part.words.is_caption else [part]:
            is_prose = node.block.style in (Style.PARAGRAPH, Style.QUOTE) and not node.words.is_empty
            is_fact = node is not part and is_named(PROPERTIES, node.words.label)
            if is_prose and not (
                is_fact or node.words.is_caption or ABOUT_THE_DOCUMENT.match(node.block.text)
            ):
                return node.at
    return -1


def _parts(root: Node) -> dict[Topic, list[Node]]:
    parts: dict[Topic, list[Node]] = defaultdict(list)

    def collect(parent: Node, is_general: bool) -> None:
        for node in parent.children:
            name = node.words.name if node.is_heading else "" if node.is_entry else node.words.label
            # As a label, "Description" is one of the page's properties.
            name = "" if name == "Description" and not node.is_heading else name
            is_top = is_title(node, parent)
            topics = () if is_top or not name else topics_of(name)
            if not topics and node.is_heading and not is_top and (hint := hint_of(name)) is Topic.PERSONAS:
                topics = (hint,)
            if (node.words.has_value and not node.is_heading) or any(
                not each.is_heading and not each.words.is_empty for each in node.below()
            ):
                for topic in topics:
                    if is_general or (topic in ANYWHERE and node.is_heading):
                        parts[topic].append(node)
            if node.is_heading:
                collect(node, is_general and bool(is_top or GENERAL.intersection(topics)))

    collect(root, True)
    return parts


def _outermost(nodes: list[Node]) -> Iterator[int]:
    end = 0
    for node in sorted(nodes, key=lambda node: node.at):
        if node.at >= end:
            yield from [node.at] if node.is_heading else range(node.at, node.end)
            end = node.end

"""Decides which blocks the author marked as items, and which only read like one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from disco.documents.blocks import Block, Style
from disco.hooks import document_sections
from disco.items.keys import MENTION, canonical
from discovery.tracking import cues, headed, lines, tables
from discovery.tracking.labels import field_named
from discovery.tracking.places import ASIDES, Place
from discovery.tracking.topics import Topic, section_of_key
from discovery.tracking.tree import BOLD_LINE, PARAGRAPH, Node, tree_of

WORDLESS = frozenset({Style.CODE, Style.PICTURE, Style.DIVIDER})
# A document with this many keyed requirements marks its requirements. Its other prose explains.
FORMAL = 10
NUMBERED = re.compile(r"\W*\d")


@dataclass(eq=False, slots=True)
class Mark:
    """Blocks that are, or may be, one item."""

    node: Node
    # After the last block that belongs to it.
    end: int
    section: str
    # False for an offer.
    is_sure: bool
    place: Place
    key: str | None = None
    # For a criterion: its requirement, or that requirement's key.
    covers: "Mark | str | None" = None


def offer_tracking(blocks: Sequence[Block]) -> dict[int, str]:
    return {mark.node.at: mark.section for mark in marks_of(tree_of(blocks))}


def marks_of(root: Node) -> list[Mark]:
    """In the document's order. No two share a block."""
    walk = _Walk()
    walk.under(root, Place(), None)
    marks = _without_twins(walk.marks)
    if not any(mark.is_sure and mark.section == "requirement" for mark in marks):
        _trust_numbered_features(root, marks)
    if sum(mark.is_sure and mark.section == "requirement" and bool(mark.key) for mark in marks) >= FORMAL:
        return [mark for mark in marks if mark.is_sure or mark.node.is_entry or not _explains(mark)]
    return marks


def _explains(mark: Mark) -> bool:
    return mark.section == "requirement" and not (mark.key or mark.node.words.is_story or mark.place.is_sure)


class _Walk:
    """Goes down the tree. `covered` is always the requirement that a criterion there would cover."""

    def __init__(self) -> None:
        self.marks: list[Mark] = []

    def under(self, parent: Node, place: Place, covered: Mark | str | None, start: int = 0) -> None:
        """Marks what lies under a block, from the position `start` on."""
        latest = covered
        for node in parent.children:
            count = len(self.marks)
            if node.at < start or node.block.style in WORDLESS:
                self.under(node, place, latest, start)
            elif self.marks and _describes(node, self.marks[-1]):
                self.marks[-1].end = node.end
            elif node.is_table:
                self._table(node, place, latest)
            elif node.level <= BOLD_LINE or (node.words.is_caption and not node.is_entry):
                self._heading(node, parent, place, latest)
            else:
                self._line(node, parent, place, latest)
            if len(self.marks) > count and (mark := self.marks[count]).node is node:
                if mark.section == "criterion":
                    self._join_steps()
                elif mark.section == "requirement":
                    # Criteria after a list of stories are not the last story's.
                    latest = covered if node.is_entry and node is not parent.children[0] else mark

    def _heading(self, node: Node, parent: Node, place: Place, covered: Mark | str | None) -> None:
        keys = headed.requirement_keys(node.words.name)
        if headed.is_title(node, parent):
            self.under(node, place, covered)
        elif keys and place.topic is Topic.CRITERIA:
            self.under(node, place, keys[0])
        elif found := headed.item_named(node, place):
            self._item(node, *found, place, covered)
        else:
            if headed.is_open_statement(node, place):
                self._add(node, "requirement", False, place, covered)
            self.under(node, headed.place_inside(node, parent, place), keys[0] if keys else covered)

    def _table(self, table: Node, place: Place, covered: Mark | str | None) -> None:
        for row, section, is_sure, key in tables.items_in(table, place):
            if section == "criterion" and section_of_key(key) == "requirement":
                self._add(row, section, is_sure, place, key).key = None
            else:
                self._add(row, section, is_sure, place, covered).key = key

    def _line(self, node: Node, parent: Node, place: Place, covered: Mark | str | None) -> None:
        key = node.words.key
        if node.words.is_empty or place.topic in ASIDES:
            self.under(node, place, covered)
        elif place.topic is Topic.CRITERIA and section_of_key(key) == "requirement":
            if not node.children:
                self._add(node, "criterion", place.is_sure, place, key).key = None
            self.under(node, place, key)
        elif (
            covered
            and not key
            and lines.is_criterion(node, is_nested=isinstance(covered, Mark) and covered.node is parent)
        ):
            self._item(node, "criterion", True, place, covered)
        elif not lines.is_group_name(node, place) and (found := lines.item_of(node, parent, place)):
            self._item(node, *found, place, covered)
        elif node.children:
            is_caption = node.is_entry or node.block.text.rstrip("*").endswith((":", "："))
            self.under(node, headed.place_inside(node, parent, place) if is_caption else place, covered)

    def _add(self, node: Node, section: str, is_sure: bool, place: Place, covered: Mark | str | None) -> Mark:
        # The Q1 of a milestone is a quarter.
        key = None if section == "milestone" and (node.words.key or "")[:1] == "Q" else node.words.key
        mark = Mark(
            node, node.at + 1, section, is_sure, place, key, covered if section == "criterion" else None
        )
        self.marks.append(mark)
        return mark

    def _item(
        self, node: Node, section: str, is_sure: bool, place: Place, covered: Mark | str | None
    ) -> None:
        """Marks an item with the blocks that describe it, and goes on with the items inside it."""
        mark = self._add(node, section, is_sure, place, covered)
        if not node.children:
            return
        inner = next((each for each in node.below() if lines.stands_alone(each, section)), None)
        if node.is_entry or (node.level >= PARAGRAPH and not node.words.is_caption):
            mark.end = node.end if not inner and lines.owns_list(node, section, is_sure) else mark.end
        elif is_sure or (node.is_heading and section != "milestone"):
            # Accepting the offer on a heading takes in its body too.
            mark.end = inner.at if inner else node.end
        if node.end == mark.end:
            return
        if node.is_entry and node.words.is_story:
            rest = Place(Topic.CRITERIA)
        elif node.children[0].block.style == Style.RUN or (
            section != "requirement" and node.children[0].is_table
        ):
            rest = place
        elif section == "milestone" and not is_sure:
            rest = replace(place, is_sure=False, group=node.words.name)
        elif mark.end > node.at + 1 or section in lines.DESCRIBED or (node.is_heading and inner):
            rest = Place(Topic.DETAILS)
        else:
            rest = place.unsure()
        self.under(node, rest, mark if section == "requirement" else covered, mark.end)

    def _join_steps(self) -> None:
        """Joins "When…" or "Then…" to the criterion that "Given…" opened on the line before."""
        if len(self.marks) < 2:
            return
        given, step = self.marks[-2:]
        is_next = given.is_sure and given.end == step.node.at and given.node.level == step.node.level
        if is_next and cues.STEP.match(step.node.block.text) and cues.GIVEN.match(given.node.block.text):
            given.end = self.marks.pop().end


def _describes(node: Node, mark: Mark) -> bool:
    """Whether it is like "Mitigation: …", straight after a risk and not indented under it."""
    if not (node.words.is_detail and mark.is_sure and mark.end == node.at and mark.node.level == node.level):
        return False
    field = field_named(document_sections[mark.section].kind, node.words.label)
    return (
        field not in ("", "title", "text") and mark.section != "requirement" and node.block.style != Style.RUN
    )


def same_key(key: str) -> str:
    """One spelling for FR1, FR-1 and FR-001."""
    return canonical(key).replace("-", "")


def _without_twins(marks: list[Mark]) -> list[Mark]:
    """A key that is listed in one place and spelled out in another is one item: the fuller one."""
    twins: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.key and not mark.covers:
            twins[mark.section, same_key(mark.key)].append(mark)
    dropped = {each for group in twins.values() if len(group) > 1 for each in _mentions(group)}
    for mark in marks:
        if isinstance(mark.covers, Mark) and mark.covers in dropped:
            mark.covers = mark.covers.key
    return [mark for mark in marks if mark not in dropped]


def _mentions(twins: list[Mark]) -> Iterator[Mark]:
    """Those that only list or repeat the fullest. The others are items whose key was used twice."""
    said = {}
    for mark in twins:
        nodes = [mark.node, *(each for each in mark.node.below() if each.at < mark.end)]
        text = MENTION.sub("", " ".join(each.block.text for each in nodes))
        said[mark] = set(re.findall(r"[^\W\d]{3,}", text.lower()))
    fullest = max(
        twins, key=lambda mark: (mark.place.section == mark.section, mark.node.is_heading, len(said[mark]))
    )
    for mark in twins:
        is_away = mark.place.section != mark.section and mark.place != fullest.place
        is_listed = mark.node.is_heading != fullest.node.is_heading
        repeats = len(said[mark] & said[fullest]) * 2 > len(said[mark])
        if mark is not fullest and (is_away or is_listed or repeats):
            yield mark


def _trust_numbered_features(root: Node, marks: list[Mark]) -> None:
    """A PRD with no heading for its requirements may number its features, and list what each can do."""
    offered = {mark.node: mark for mark in marks if mark.section == "requirement" and mark.node.is_entry}
    for heading in root.below():
        if heading.is_heading and NUMBERED.match(heading.block.text):
            listed = [
                offered[each]
                for each in heading.children
                if each in offered and (each.block.text[-1] == "." or cues.is_statement(each.block.text))
            ]
            able = sum(bool(cues.ABILITY.search(mark.node.words.name)) for mark in listed)
            if len(heading.children) == len(listed) <= 2 * able:
                for mark in listed:
                    mark.is_sure = mark.place.topic is Topic.UNKNOWN

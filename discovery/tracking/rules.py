"""Decides which blocks the author marked as items, and which only read like one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from disco.documents.blocks import Block, Style, cells_of
from disco.items.keys import MENTION, canonical
from discovery.tracking import cues
from discovery.tracking.dates import find_date
from discovery.tracking.labels import CRITERIA, is_detail, is_named
from discovery.tracking.places import ASIDES, EXPLAINING, Place, place_under
from discovery.tracking.tables import is_record, section_of_table, side_of
from discovery.tracking.topics import GENRE, SECTIONS, STATEMENTS, Topic, topic_of_key, topics_of
from discovery.tracking.tree import BOLD_LINE, OPENER, PARAGRAPH, Node, tree_of
from discovery.tracking.wording import keys_in, says_nothing, split_bold, split_key

# What "Story 2:" or "Risk 1:" opens.
NOUNS = {
    **dict.fromkeys(["story", "user story", "use case", "requirement", "feature"], "requirement"),
    **{
        noun: noun
        for noun in ("persona", "risk", "goal", "option", "question", "decision", "assumption", "metric")
    },
    "alternative": "option",
}
# For these, a name with a list under it is one item. For the others it is a group of them.
DESCRIBED = frozenset({"persona", "option", "term", "milestone", "decision"})
# As a label, these mark the rest of their line.
LABELS = frozenset(
    {"goal", "out_of_scope", "in_scope", "question", "assumption", "risk", "constraint", "metric"}
)
LONGEST_NAME = 6
NUMBERED = re.compile(r"\W*\d")
QUIET = Place(Topic.DETAILS)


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
    return marks


class _Walk:
    def __init__(self) -> None:
        self.marks: list[Mark] = []

    def under(self, parent: Node, place: Place, owner: Mark | str | None, start: int = 0) -> None:
        """`owner` is the requirement that criteria here would cover."""
        covered = owner
        for node in parent.children:
            if node.end <= start or (self.marks and node.at < self.marks[-1].end >= node.end):
                continue
            count = len(self.marks)
            if node.at < start:
                self.under(node, place, covered, start)
            elif node.is_table:
                self._table(node, place, covered)
            elif node.block.style in (Style.CODE, Style.PICTURE, Style.DIVIDER):
                self.under(node, place, covered)
            elif node.level <= BOLD_LINE or (node.words.is_caption and not node.is_entry):
                self._heading(node, parent, place, covered)
            else:
                self._line(node, parent, place, covered)
            self._take_steps(node)
            made = [mark for mark in self.marks[count : count + 1] if mark.node is node]
            if made and made[0].section == "requirement" and node.block.style != Style.RUN:
                # A list of stories has its criteria after it, and they are not the last story's.
                covered = owner if node.is_entry and node is not parent.children[0] else made[0]

    def _take_steps(self, node: Node) -> None:
        """Joins "When…" and "Then…" to the criterion that "Given…" opened on the line before."""
        if len(self.marks) > 1 and (last := self.marks[-1]).node is node and last.section == "criterion":
            before = self.marks[-2]
            if (
                before.end == node.at
                and cues.STEP.match(node.block.text)
                and cues.GIVEN.match(before.node.block.text)
                and before.node.level == node.level
                and last.is_sure
            ):
                before.end = self.marks.pop().end

    def _add(self, node: Node, section: str, is_sure: bool, place: Place, owner: Mark | str | None) -> Mark:
        covers = owner if section == "criterion" else None
        self.marks.append(mark := Mark(node, node.at + 1, section, is_sure, place, node.words.key, covers))
        return mark

    def _item(self, node: Node, section: str, is_sure: bool, place: Place, owner: Mark | str | None) -> None:
        """Marks an item with the blocks that describe it, and goes on with the items inside it."""
        mark = self._add(node, section, is_sure, place, owner)
        if not node.children:
            return
        inner = next((each for each in node.below() if _stands_alone(each, section)), None)
        if node.is_entry or (node.level >= PARAGRAPH and not node.words.is_caption):
            mark.end = node.end if not inner and _is_described(node, section, is_sure) else mark.end
        elif is_sure or node.is_heading:
            # Accepting the offer on a heading takes in its body too.
            mark.end = inner.at if inner else node.end
        if node.end > mark.end:
            is_list = node.is_entry and node.words.is_story
            rest = Place(Topic.CRITERIA) if is_list else place.unsure() if mark.end == node.at + 1 else QUIET
            rest = QUIET if section in DESCRIBED and not node.words.key and section != "milestone" else rest
            rest = place if node.children[0].block.style == Style.RUN and section != "requirement" else rest
            self.under(node, rest, mark if section == "requirement" else owner, mark.end)

    def _heading(self, node: Node, parent: Node, place: Place, owner: Mark | str | None) -> None:
        name = node.words.name
        if is_title(node, parent):
            self.under(node, place, owner)
        elif place.topic is Topic.CRITERIA and (keys := _requirement_keys(name)):
            self.under(node, place, keys[0])
        elif found := _named_by(node, place):
            self._item(node, *found, place, owner)
        else:
            inside = place_under(
                name, place, is_caption=node.level > BOLD_LINE or node.block.text.endswith(":")
            )
            if (
                node.level > BOLD_LINE
                and place.section == "requirement" == inside.section
                and node.children
                and not topics_of(name)
                and cues.ABILITY.search(name)
            ):
                self._add(node, "requirement", False, place, owner)
            if inside.topic is place.topic and node.words.noun == "feature" or name.startswith("Epic "):
                inside = inside if inside.section else Place(Topic.REQUIREMENTS, group=inside.group)
            if inside.is_sure and inside.group and not _lists_statements(node):
                inside = inside.unsure()
            self.under(node, inside, next(iter(_requirement_keys(name)), owner))

    def _table(self, table: Node, place: Place, owner: Mark | str | None) -> None:
        section, is_sure = section_of_table(table, place)
        for row in table.children if place.topic not in ASIDES else ():
            key, has_words = _row_key(row.block.text)
            by_key = SECTIONS.get(topic_of_key(key) or Topic.UNKNOWN)
            if not (has_words and (by_key or section)):
                continue
            if by_key == "requirement" and section == "criterion":
                self._add(row, section, is_sure, place, key)
                continue
            own = by_key or (side_of(row, table) if section == "in_scope" else section)
            is_marked = bool(by_key or is_sure or (key and place.is_sure))
            self._add(row, own, is_marked, place, owner).key = key

    def _line(self, node: Node, parent: Node, place: Place, owner: Mark | str | None) -> None:
        words = node.words
        by_key = SECTIONS.get(topic_of_key(words.key) or Topic.UNKNOWN)
        if words.is_empty or place.topic in ASIDES:
            self.under(node, place, owner)
        elif by_key == "requirement" and place.topic is Topic.CRITERIA:
            if not node.children:
                self._add(node, "criterion", place.is_sure, place, words.key).key = None
            self.under(node, place, words.key)
        elif words.key and (by_key or place.section):
            if _has_words(node.block.text) or node.children:
                self._item(node, by_key or place.section, bool(by_key) or place.is_sure, place, owner)
        elif words.is_story:
            self._item(node, "requirement", place.topic in STATEMENTS, place, owner)
        elif owner and cues.INLINE_CRITERIA.match(node.block.text):
            self._item(node, "criterion", True, place, owner)
        elif node.children and node.is_entry and _is_group_name(node, place):
            is_known = bool(topics_of(words.name))
            inside = place_under(words.label or words.name, place, is_caption=not (is_known or words.is_bold))
            self.under(node, inside, owner)
        elif found := _by_label(node, place) or (
            _entry(node, parent, place) if node.is_entry else _paragraph(node, parent, place)
        ):
            self._item(node, *found, place, owner)
        else:
            is_lead_in = node.block.text.rstrip("*").endswith((":", "："))
            self.under(
                node,
                place_under(words.name, place, is_caption=True)
                if is_lead_in and not place.is_sure
                else place,
                owner,
            )


def is_title(node: Node, parent: Node) -> bool:
    """Whether a heading names the document, and so says nothing of each part under it."""
    if not node.is_heading or parent.at >= 0:
        return False
    name = node.words.name
    if GENRE.search(name):
        return not topics_of(name) or any(each.is_heading for each in node.children)
    is_most = (node.end - node.at) * 2 > parent.end
    return not topics_of(name) and (
        node.level == 1
        and (is_most or node.at == 0)
        or is_most
        and node.end == parent.end
        and node.at == 0
        and any(each.is_heading for each in node.children)
    )


def _lists_statements(node: Node) -> bool:
    entries = [each.block.text for each in node.children if each.is_entry and not each.children]
    return sum(map(cues.is_statement, entries)) * 2 >= len(entries)


def _requirement_keys(name: str) -> list[str]:
    return [key for key in keys_in(name) if topic_of_key(key) in STATEMENTS] if MENTION.search(name) else []


@lru_cache(maxsize=16_384)
def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", MENTION.sub("", text)))


@lru_cache(maxsize=16_384)
def _row_key(row: str) -> tuple[str | None, bool]:
    """A row's key, and whether it says anything. One with only a bold first cell heads a group of rows."""
    cells = cells_of(row)
    filled = [cell for cell in cells if not says_nothing(cell) and _has_words(cell)]
    is_heading = len(cells) > 1 and filled == cells[:1] and cells[0].startswith("**") and not any(cells[1:])
    key = split_key(cells[0])[0] or (split_key(cells[1])[0] if cells[0].isdigit() and cells[1:] else None)
    return key, bool(filled) and not is_heading


def _is_detail(node: Node) -> bool:
    return bool(node.words.label) and is_detail(node.words.label)


def _is_described(node: Node, section: str, is_sure: bool) -> bool:
    """Whether the list under a line belongs to its item."""
    if any(each.is_table for each in node.children):
        return section == "requirement" and is_sure and node.block.text.endswith(":")
    if section in DESCRIBED or all(_is_detail(each) for each in node.children):
        return True
    return is_sure and (section in ("risk", "question", "metric") or node.block.text.endswith((":", "：")))


def _stands_alone(node: Node, section: str) -> bool:
    """Whether something inside an item is an item too, or opens a list of them."""
    words = node.words
    if node.block.style == Style.RUN:
        return True
    if node.block.style == Style.ROW:
        return bool(topic_of_key(_row_key(node.block.text)[0]))
    if words.key and (topic_of_key(words.key) or section == "requirement") and _has_words(node.block.text):
        return True
    if section != "requirement":
        return words.is_story and section != "persona"
    name = words.name if node.is_heading else words.label
    if (
        name
        and node.children
        and (is_named(CRITERIA, name) or any(each in SECTIONS for each in topics_of(name)))
    ):
        return not is_named("(?:user )?story|requirement|actors?|users?|personas?|goal", name)
    return bool(
        cues.INLINE_CRITERIA.match(node.block.text)
        or (node.is_entry and cues.cue_of(node.block.text) == "criterion")
    )


def _is_group_name(node: Node, place: Place) -> bool:
    """A list entry such as "Search", over the entries that belong to it."""
    words = node.words
    if place.section in DESCRIBED or not node.children[0].is_entry or cues.SCENARIO.match(words.name):
        return bool(words.is_caption and topics_of(words.name) and not is_detail(words.name))
    if is_named(CRITERIA, words.label):
        return True
    is_name = words.is_caption or (len(words.name.split()) <= LONGEST_NAME and not words.has_value)
    # "The list shows:" is a sentence, which the entries finish.
    is_name = is_name and (
        words.is_bold or not words.is_caption or bool(topics_of(words.name)) or len(words.name.split()) == 1
    )
    return is_name and not words.name.endswith(("?", ".")) and not _is_detail(node.children[0])


def _named_by(node: Node, place: Place) -> tuple[str, bool] | None:
    """The item that a heading names, if it does not group several."""
    words, section = node.words, place.section
    if place.topic in ASIDES:
        return None
    if words.key and (by_key := SECTIONS.get(topic_of_key(words.key) or Topic.UNKNOWN) or section):
        return by_key, place.is_sure or bool(topic_of_key(words.key))
    if words.is_story:
        return "requirement", True
    if words.noun in NOUNS and words.noun != "feature":
        return NOUNS[words.noun], words.noun not in ("use case", "option") or section == NOUNS[words.noun]
    if section == "question" and words.name.endswith(("?", "？")):
        return section, place.is_sure
    inside = place_under(words.name, place)
    if (
        inside.topic is not place.topic
        or (topics_of(words.name) and section != "persona")
        or _is_detail(node)
    ):
        return None
    body = [each for each in node.below() if each.block.text]
    if any(
        each.is_heading and not is_detail(each.words.name) and not topics_of(each.words.name) for each in body
    ):
        return None
    has_rows = any(each.is_table and not is_record(each) for each in body)
    details = [each.words.label or each.words.name for each in body if _is_detail(each) or each.is_heading]
    is_prose = bool(body) and not any(each.is_entry or each.level <= OPENER for each in body)
    if section in DESCRIBED:
        return None if has_rows else _described(node, place, bool(details))
    if has_rows or not body:
        return (section, False) if section and node.words.is_bold and not body else None
    if section in ("requirement", ""):
        checks = sum(is_named(CRITERIA, label) for label in details)
        stories = sum(each.words.is_story for each in body)
        if checks == 1 and stories <= 1 and (not body[0].is_entry or _is_detail(body[0])):
            return "requirement", bool(section or stories)
        is_one = is_prose and len(node.children) <= 2 and not stories
        is_feature = section or words.noun or (place.topic is Topic.APPROACH and node.is_heading)
        return ("requirement", False) if is_one and is_feature else None
    if section == "criterion":
        is_scenario = cues.SCENARIO.match(words.name) or cues.GIVEN.match(body[0].block.text)
        is_one = sum(bool(cues.GIVEN.match(each.block.text)) for each in body) <= 1
        return (section, place.is_sure) if is_scenario and is_one else None
    if _is_detail(body[0]) or (details and not body[0].is_entry):
        return (section, place.is_sure and section == "risk") if len(set(details)) == len(details) else None
    return (section, False) if is_prose and len(node.children) == 1 else None


def _described(node: Node, place: Place, has_details: bool) -> tuple[str, bool] | None:
    name = node.words.name
    if place.section != "persona":
        if place.section == "decision" and not has_details and any(each.is_entry for each in node.children):
            return None
        is_dated = place.section == "milestone" and find_date(name) is not None
        return place.section, place.is_sure and (is_dated or (has_details and place.section == "decision"))
    is_list = bool(node.children) and all(each.is_entry for each in node.children) and not has_details
    if cues.ABOUT_USERS.search(name) or (topics_of(name) and ":" not in name and not has_details):
        return None
    if is_list and re.fullmatch(r"(?i)primary|secondary|tertiary|.*\b(?:users|personas|audiences?)", name):
        return None
    return "persona", place.is_sure and (has_details or cues.names_a_person(name))


def _by_label(node: Node, place: Place) -> tuple[str, bool] | None:
    """For a line such as "Out of scope: payments" or "Risk 2: …"."""
    words = node.words
    if words.noun in NOUNS:
        return NOUNS[words.noun], place.is_sure and place.section == NOUNS[words.noun]
    if not (words.label and words.has_value) or (place.section and node.is_entry and not place.others):
        return None
    section = next((SECTIONS[topic] for topic in topics_of(words.label) if topic in SECTIONS), "")
    if section not in LABELS and not (section == "persona" and not node.is_entry):
        return None
    return section, section in ("out_of_scope", "question", "assumption", "risk") and not node.is_entry and (
        place.topic not in EXPLAINING
    )


def _entry(node: Node, parent: Node, place: Place) -> tuple[str, bool] | None:
    text, section = node.block.text, place.section
    if node.words.label and is_named("mitigations?|owner|status|priority|answer|a|notes?", node.words.label):
        return None
    if not section:
        cue = cues.cue_of(text)
        if place.topic in EXPLAINING:
            return (cue, False) if cue and cue != "question" else None
        is_plausible = (place.group or place.topic is not Topic.UNKNOWN) and not cues.DATUM.fullmatch(
            node.words.name
        )
        return (cue or "requirement", False) if cue or is_plausible else None
    if place.others or section in ("in_scope", "goal"):
        expected = [SECTIONS[topic] for topic in place.others]
        if (cue := cues.cue_of(text)) in (*expected, "out_of_scope"):
            return cue, False
        if "metric" in expected and cues.FIGURE.search(text):
            return "metric", False
    if section == "persona":
        return section, place.is_sure and cues.names_a_person(
            node.words.label or node.words.name
        ) and not _is_detail(node)
    if section == "milestone":
        return section, place.is_sure and find_date(text) is not None
    return section, place.is_sure and (
        section != "question" or "?" in text or "？" in text or not parent.is_entry
    )


def _paragraph(node: Node, parent: Node, place: Place) -> tuple[str, bool] | None:
    text, section = node.block.text, place.section
    has_list = any(each.block.style != Style.RUN for each in node.children)
    if (
        has_list
        and text.rstrip("*").endswith((":", "："))
        or parent.is_entry
        and node.block.style != Style.RUN
    ):
        return None
    cue = cues.cue_of(text)
    if section == "question" and text.rstrip("*_").endswith(("?", "？")):
        return section, place.is_sure
    if section == "persona":
        names = re.findall(r"\*\*([^*\n]+)\*\*", text)
        if len(names) == 1 and cues.names_a_person(names[0]):
            return section, place.is_sure and not node.words.label
    has_lead = bool(node.words.label or split_bold(text)[0]) and not _is_detail(node)
    if has_lead and (section or (place.topic is Topic.APPROACH and text.startswith("**"))):
        return section or "requirement", False
    if section == "question" and "?" in text:
        return section, False
    if node.words.name.lower().startswith(("this section", "the following", "note")):
        return None
    if cue and not (place.topic in EXPLAINING and cue in ("requirement", "question")):
        return (section if section and cue == "requirement" else cue), False
    is_alone = not any(
        each.is_entry or each.is_table or each.is_heading for each in (*node.children, parent.children[-1])
    )
    # What follows a list of questions or terms is a remark, such as the document's footer.
    is_alone = (
        is_alone
        and (parent.children[0].children == [] and not parent.children[0].is_entry)
        and section != "question"
    )
    if section and is_alone and not _is_detail(node) and node.block.style != Style.QUOTE:
        return section, False
    return None


def _without_twins(marks: list[Mark]) -> list[Mark]:
    """A key that is listed in one place and spelled out in another is one item: the fuller one."""
    twins: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.key and mark.section != "criterion":
            twins[mark.section, same_key(mark.key)].append(mark)
    dropped = {each for group in twins.values() if len(group) > 1 for each in _mentions(group)}
    for mark in marks if dropped else ():
        if isinstance(mark.covers, Mark) and mark.covers in dropped:
            mark.covers = mark.covers.key
    return [mark for mark in marks if mark not in dropped]


def same_key(key: str) -> str:
    """One spelling for FR1, FR-1 and FR-001."""
    return canonical(key).replace("-", "")


def _mentions(group: list[Mark]) -> Iterator[Mark]:
    def words(mark: Mark) -> set[str]:
        nodes = [mark.node, *(each for each in mark.node.below() if each.at < mark.end)]
        return set(
            re.findall(r"[^\W\d]{3,}", " ".join(MENTION.sub("", each.block.text) for each in nodes).lower())
        )

    said = {mark: words(mark) for mark in group}
    fullest = max(
        group, key=lambda mark: (mark.place.section == mark.section, mark.node.is_heading, len(said[mark]))
    )
    for mark in group:
        is_away = mark.place.section != mark.section and mark.place != fullest.place
        is_summary = mark.node.is_heading != fullest.node.is_heading
        if mark is not fullest and (
            is_away or is_summary or len(said[mark] & said[fullest]) * 2 > len(said[mark]) or not said[mark]
        ):
            yield mark


def _trust_numbered_features(root: Node, marks: list[Mark]) -> None:
    """A PRD with no heading for its requirements may number its features, and list what each can do."""
    by_node = {mark.node: mark for mark in marks if mark.section == "requirement"}
    for heading in root.below():
        if heading.is_heading and NUMBERED.match(heading.block.text):
            entries = [by_node.get(each) if each.is_entry else None for each in heading.children]
            listed = [mark for mark in entries if mark and mark.node.block.text.endswith(".")]
            able = sum(bool(cues.ABILITY.search(mark.node.words.name)) for mark in listed)
            for mark in listed if len(entries) == len(listed) <= 2 * able else ():
                mark.is_sure, mark.place = True, replace(mark.place, topic=Topic.REQUIREMENTS)

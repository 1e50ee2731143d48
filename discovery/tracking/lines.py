"""Says what a list entry, a paragraph or a sentence is: the name of a section, and whether that is sure."""

import re

from disco.documents.blocks import Style
from discovery.tracking import cues
from discovery.tracking.dates import find_date
from discovery.tracking.labels import CRITERIA, is_detail, is_named
from discovery.tracking.places import EXPLAINING, Place
from discovery.tracking.tables import row_key
from discovery.tracking.topics import SECTIONS, STATEMENTS, Topic, section_of_key, topics_of
from discovery.tracking.tree import Node
from discovery.tracking.wording import SENTENCE_END, split_bold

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
# A label that names one of these marks the rest of its line. One that names any other only suggests it.
MARKING = frozenset({"out_of_scope", "question", "assumption", "risk"})
SUGGESTING = frozenset({"goal", "in_scope", "constraint", "metric", "persona", "decision"})
REMARKS = "mitigations?|owner|status|priority|answer|a|notes?|examples?"
ABOUT_THE_TEXT = re.compile(
    r"this (?:section|document)|the following|(?:figure|table) \w?[\d-]", re.IGNORECASE
)
BARE_LINE = re.compile(r"\w[^.\n。]{8,150}[\w%]")
LONGEST_NAME = 6
# A section with more paragraphs than this is an essay, and not a list that lost its bullets.
MOST_PARAGRAPHS = 12


def item_of(node: Node, parent: Node, place: Place) -> tuple[str, bool] | None:
    words = node.words
    if words.key and (found := place.of_key(words.key)):
        if found[0] == "milestone":
            return found[0], found[1] and find_date(node.block.text) is not None
        return found if words.is_worded or node.children else None
    if words.is_story:
        is_later = place.topic is Topic.OUT_OF_SCOPE
        return place.section if is_later else "requirement", place.topic in STATEMENTS
    if words.noun in NOUNS:
        return NOUNS[words.noun], place.is_sure and place.section == NOUNS[words.noun]
    if words.label and is_named(REMARKS, words.label):
        return None
    return _by_label(node, place) or (
        _entry(node, place) if node.is_entry else _paragraph(node, parent, place)
    )


def _by_label(node: Node, place: Place) -> tuple[str, bool] | None:
    """For a line such as "Out of scope: payments"."""
    if not (node.words.label and node.words.has_value):
        return None
    if not (node.is_entry or place.section or place.group) and _names_the_proposal(node.words.label):
        return "option", False
    section = next((SECTIONS[topic] for topic in topics_of(node.words.label) if topic in SECTIONS), "")
    if section == place.section and section in MARKING:
        return section, place.is_sure
    if section == place.section or section not in MARKING | SUGGESTING:
        return None
    if section in MARKING and (
        not node.is_entry or place.others or place.topic in (Topic.SCOPE, Topic.UNKNOWN)
    ):
        is_of_the_feature = not (node.is_entry or place.group) and place.topic not in EXPLAINING
        return section, is_of_the_feature
    is_about_another = place.topic in (Topic.JOURNEY, Topic.DETAILS) or (
        node.is_entry and place.section and not place.others
    )
    return None if is_about_another else (section, False)


def _entry(node: Node, place: Place) -> tuple[str, bool] | None:
    text, section = node.block.text, place.section
    if not section:
        cue = cues.cue_of(text)
        if place.topic in EXPLAINING:
            is_meant = cue != "question" and (
                cue != "requirement" or place.topic not in (Topic.PROBLEM, Topic.BACKGROUND)
            )
            return (cue, False) if cue and is_meant else None
        is_plausible = place.is_under_heading and not cues.DATUM.fullmatch(node.words.name)
        return (cue or "requirement", False) if cue or is_plausible else None
    if place.others or section in ("in_scope", "goal"):
        expected = [SECTIONS[topic] for topic in place.others]
        if (cue := cues.cue_of(text)) in (*expected, "out_of_scope"):
            return cue, False
        if "metric" in expected and cues.FIGURE.search(text):
            return "metric", False
        if section == "question" and "assumption" in expected and "?" not in text:
            return "assumption", False
    if section == "persona" and node.words.is_detail:
        return None
    if section == "milestone":
        if cues.WHEN.search(text):
            return section, place.is_sure and find_date(text) is not None
        # Under a phase, the list says what is built in it.
        return ("requirement", False) if place.group and not node.block.depth else None
    return section, place.is_sure


def _paragraph(node: Node, parent: Node, place: Place) -> tuple[str, bool] | None:
    text, section, is_run = node.block.text, place.section, node.block.style == Style.RUN
    has_list = any(each.block.style != Style.RUN for each in node.children)
    if (has_list and text.rstrip("*").endswith((":", "："))) or (parent.is_entry and not is_run):
        return None
    if section == "question" and ("?" in text or "？" in text):
        return section, place.is_sure and text.rstrip("*_").endswith(("?", "？"))
    if (
        section == "persona"
        and len(names := re.findall(r"\*\*([^*\n]+)\*\*", text)) == 1
        and cues.names_a_person(names[0])
    ):
        return section, place.is_sure and not node.words.label
    has_lead = (node.words.label or (text[:1] in "*_" and split_bold(text)[0])) and not node.words.is_detail
    may_be_feature = place.topic in (Topic.APPROACH, Topic.UNKNOWN) and place.is_under_heading
    if has_lead and (section or (may_be_feature and cues.is_statement(text))):
        return section or "requirement", False
    if ABOUT_THE_TEXT.match(node.words.name):
        return None
    if place.topic is Topic.APPROACH and _is_the_proposal(node, parent):
        return "option", False
    if place.is_sure and section not in DESCRIBED and not has_list and _is_listed(node, parent, section):
        return section, True
    if (cue := cues.cue_of(text)) and not (place.topic in EXPLAINING and cue in ("requirement", "question")):
        return section if cue == "requirement" and section and section not in DESCRIBED else cue, False
    # Beside a list, a paragraph introduces it or is a remark on it.
    first, last = parent.children[0], parent.children[-1]
    is_beside_list = (
        has_list or first.is_entry or first.children or last.is_entry or last.is_table or last.is_heading
    )
    if section == "requirement" and node is not first and not has_list:
        is_beside_list = False
    is_item = section not in ("", "question") and not (is_beside_list or node.words.is_detail)
    is_item = is_item and (len(parent.children) <= MOST_PARAGRAPHS or (place.is_sure and len(text) < 200))
    return (section, False) if is_item and node.block.style != Style.QUOTE else None


def _names_the_proposal(name: str) -> bool:
    return topics_of(name)[:1] == (Topic.APPROACH,) and not is_named("how it works", name)


def _is_the_proposal(node: Node, parent: Node) -> bool:
    """Whether it is the first paragraph under a heading such as "Proposed solution"."""
    prose = (
        each
        for each in parent.children[:MOST_PARAGRAPHS]
        if each.block.style in (Style.PARAGRAPH, Style.QUOTE) and not each.block.text.endswith((":", "："))
    )
    return _names_the_proposal(parent.words.name) and node is next(prose, None)


def _is_listed(node: Node, parent: Node, section: str) -> bool:
    """Whether a paragraph is one "shall" sentence, or a line of a list that lost its bullets."""
    text = node.block.text
    if section == "requirement" and " shall " in text:
        return not SENTENCE_END.search(text)
    ends = (parent.children[0], node, parent.children[-1])
    is_bare = all(
        each.block.style == Style.PARAGRAPH and not each.children and BARE_LINE.fullmatch(each.block.text)
        for each in ends
    )
    return is_bare and section != "question" and not node.words.label


def is_group_name(node: Node, place: Place) -> bool:
    """Whether a list entry is like "Search", over the entries that belong to it."""
    words = node.words
    if not (node.is_entry and node.children) or words.key or words.is_story or words.noun in NOUNS:
        return False
    if is_named(CRITERIA, words.label) and not words.has_value:
        return True
    if place.section in DESCRIBED or not node.children[0].is_entry or cues.SCENARIO.match(words.name):
        return words.is_caption and bool(topics_of(words.name)) and not is_detail(words.name)
    if words.name.endswith(("?", ".")) or node.children[0].words.is_detail:
        return False
    if words.is_caption:
        # "The list shows:" is a sentence, which the entries finish.
        return words.is_bold or bool(topics_of(words.name)) or " " not in words.name
    return (
        len(words.name.split()) <= LONGEST_NAME
        and not words.has_value
        and not cues.ABILITY.search(words.name)
    )


def owns_list(node: Node, section: str, is_sure: bool) -> bool:
    """Whether the list or the table under a line belongs to its item."""
    is_open = node.block.text.endswith((":", "："))
    if any(each.is_table for each in node.children):
        return section == "requirement" and is_sure and (is_open or node.is_entry)
    if all(each.words.is_detail for each in node.children):
        return True
    return is_sure and (is_open or section in (*DESCRIBED, "risk", "question", "metric"))


def stands_alone(node: Node, section: str) -> bool:
    """Whether something inside an item of this section is an item too, or opens a list of them."""
    words, text = node.words, node.block.text
    if node.block.style == Style.RUN:
        return True
    if node.block.style == Style.ROW:
        return bool(section_of_key(row_key(text)))
    if words.key and (section_of_key(words.key) or section == "requirement") and words.is_worded:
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
    return is_criterion(node, is_nested=True)


def is_criterion(node: Node, *, is_nested: bool) -> bool:
    """Whether it is like "Acceptance: it opens", or a "Given…, when…" in a requirement's own list."""
    text = node.block.text
    return cues.opens_criteria(text) or (is_nested and node.is_entry and cues.cue_of(text) == "criterion")

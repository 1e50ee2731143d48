"""Says what a table's rows are, by its header and the heading above it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from disco.documents.blocks import cells_of
from disco.hooks import document_sections
from discovery.tracking.labels import KEY_COLUMN, METRIC, field_named, is_detail, is_named
from discovery.tracking.places import ASIDES, EXPLAINING, Place
from discovery.tracking.topics import SECTIONS, STATEMENTS, Topic, section_of_key, topics_of
from discovery.tracking.tree import Node
from discovery.tracking.wording import is_struck, is_worded, normal, says_nothing, split_key

# The column that says what each row is.
SUBJECTS = {
    "requirement": r"(?:\w+ ){0,2}requirements?(?: text| statement| description)?|(?:user )?stor(?:y|ies)",
    "metric": METRIC,
    "risk": "risks?(?: description)?",
    "question": "(?:open )?questions?",
    "persona": "personas?|user (?:type|class|group|segment)",
    "assumption": "assumptions?",
    "constraint": "constraints?",
    "milestone": "milestones?",
    "decision": "decisions?",
    "term": "terms?|acronym|abbreviation",
    "rule": "business rules?",
    "edge_case": "edge cases?",
    "out_of_scope": "non goals?",
    "criterion": "(?:acceptance )?criteri(?:a|on)",
    "goal": r"(?:\w+ )?(?:goal|objective)s?",
}
SIDE_COLUMN = "(?:in )?scope|in ?/ ?out|status|included|mvp|v1"
# Rows of data, of a comparison or of parts.
OTHER_COLUMNS = (
    "fields?|columns?|parameters?|propert(?:y|ies)|variables?|files?|competitors?|technology|layer|version|"
    "dependency|library|package|stakeholder|author|token|colou?r|tool|service|table|plan|tier"
)


def items_in(table: Node, place: Place) -> Iterator[tuple[Node, str, bool, str | None]]:
    """Yields each row that is an item, with its section, whether that is sure, and its key."""
    if place.topic in ASIDES:
        return
    section, is_sure = ("", False) if is_record(table) else _by_header(table.block.text, place)
    for row in table.children:
        key = row_key(row.block.text)
        if not _says_something(row.block.text):
            continue
        if section_of_key(key) and section != "criterion" and key and (found := place.of_key(key)):
            yield row, *found, key
        elif section:
            own = _side_of(row, table) if section == "in_scope" else section
            is_marked = is_sure or (key is not None and place.is_sure and section != "milestone")
            yield row, own, is_marked, None if section == "milestone" else key


@lru_cache(maxsize=16_384)
def row_key(row: str) -> str | None:
    first, *rest = cells_of(row)
    return split_key(rest[0] if first.isdigit() and rest else first)[0]


@lru_cache(maxsize=16_384)
def _says_something(row: str) -> bool:
    """A row with only a bold first cell heads a group of rows."""
    first, *rest = cells = cells_of(row)
    is_heading = rest and first.startswith("**") and not any(rest)
    return not (is_heading or is_struck(max(cells, key=len))) and any(
        is_worded(cell) and not says_nothing(cell) for cell in cells
    )


@lru_cache(maxsize=2048)
def _by_header(header: str, place: Place) -> tuple[str, bool]:
    labels = [label for label in cells_of(header) if not is_named(KEY_COLUMN, label)]
    if {Topic.SCOPE, Topic.OUT_OF_SCOPE} <= {topic for label in labels for topic in topics_of(label)}:
        # Each row holds a line of both sides, and can be tracked as only one.
        return "in_scope", False
    named = [name for label in labels for name, names in SUBJECTS.items() if is_named(names, label)]
    expected = [SECTIONS[topic] for topic in (place.topic, *place.others) if topic in SECTIONS]
    if both := [name for name in named if name in expected]:
        return "metric" if "metric" in both else both[0], True
    if named and any(is_named(SUBJECTS[named[0]], label) for label in labels[: 1 if expected else 2]):
        is_about_another = bool(place.section) or place.topic in EXPLAINING
        if place.topic is Topic.OUT_OF_SCOPE or (place.section and named[0] in ("goal", "criterion")):
            return place.section, False
        if place.topic in STATEMENTS and named[0] == "metric":
            return "requirement", False
        return "metric" if "metric" in named else named[0], not is_about_another and named[0] != "goal"
    if labels and is_named(OTHER_COLUMNS, labels[0]) and not place.is_sure:
        return "", False
    if place.section:
        kind = document_sections[place.section].kind
        return place.section, place.is_sure and any(field_named(kind, label) for label in labels[:1])
    is_plausible = place.topic not in EXPLAINING and place.is_under_heading
    return "requirement" if is_plausible and labels else "", False


def _side_of(row: Node, table: Node) -> str:
    """The side that a row of a scope table gives itself."""
    for label, cell in zip(cells_of(table.block.text), cells_of(row.block.text), strict=False):
        if is_named(SIDE_COLUMN, label) and (
            re.match(r"(?:out|no|excluded|later)\b", normal(cell)) or "❌" in cell
        ):
            return "out_of_scope"
    return "in_scope"


def is_record(table: Node) -> bool:
    """A table of two columns whose rows are the fields of one thing."""
    if len(cells_of(table.block.text)) != 2:
        return False
    return sum(is_detail(cells_of(row.block.text)[0]) for row in table.children) * 2 > max(
        len(table.children), 2
    )

"""How a passage names the tracked item that it shows, so that the item's words stay in the item's file.

    - {{SPEC-001/FR-3}}                                its text
    | {{MET-1 title}} | {{MET-1 target}} |             other fields
    {{SPEC-001/FR-3 priority ["P0", "must"]}}          the author's words for a value

In a folder's graph, a passage's text has these in place of its slots.
"""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from disco.documents.dates import with_launch_date
from disco.documents.layout import SLOT, Layout
from disco.items.graph import Graph, Node
from disco.items.state import SHOWS

_REFERENCE = (
    r"\{\{(?P<key>[A-Za-z][\w./-]{0,80})(?<![\W_])(?: (?P<field>[a-z_]+))?(?: (?P<words>\[[^{}]*\]))?\}\}"
)
# With the backslashes before it. An odd number of them makes it plain text.
REFERENCE = re.compile(rf"(?<!\\)(?P<slashes>\\*)(?=\{{\{{[\w./-]{{0,80}}\d){_REFERENCE}")
BEFORE_A_SLOT = re.compile(rf"(?<!\\)(\\+)(?={SLOT})")
# What would end a reference, a comment or a cell, or be taken for Markdown.
NOT_IN_JSON = re.compile(r"[{}|<>`]|-(?=-)")


@dataclass(frozen=True)
class Shown:
    layout: Layout
    # The keys that the references name. A block can show only one item.
    keys: list[str]


def as_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return NOT_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def with_references(graph: Graph, passage: Node) -> Node | None:
    """The passage as a folder has it, or None if the item that it shows is gone."""
    shown, slots = graph.targets(passage, SHOWS), [] if passage.withheld else passage.get("slots")
    if slots and not shown:
        return None
    text = with_launch_date(graph, passage) if passage.get("shows_launch") and not slots else passage.text
    text = REFERENCE.sub(lambda found: f"{found['slashes']}\\{found[0]}", text)
    if slots:
        first, *rest = BEFORE_A_SLOT.sub(r"\1\1", text).split(SLOT)
        text = first + "".join(
            _written(shown[0], slot) + after for slot, after in zip(slots, rest, strict=True)
        )
    return replace(passage, values={**passage.values, "text": text})


def _written(item: Node, slot: list[Any]) -> str:
    name, *spelled = slot
    parts = [item.ref, *([] if name == "text" else [name]), *([as_json(spelled)] if spelled else [])]
    return f"{{{{{' '.join(parts)}}}}}"


def read_references(text: str) -> Shown:
    """Turns references into slots. Raises ValueError for one whose words are no pair."""
    slots, keys = [], []

    def read(found: re.Match[str]) -> str:
        kept, is_plain = divmod(len(found["slashes"]), 2)
        if is_plain:
            return "\\" * kept + found[0].lstrip("\\")
        spelled = json.loads(found["words"] or "[]")
        if found["words"] and not (len(spelled) == 2 and isinstance(spelled[0], str)):
            raise ValueError(found[0])
        slots.append([found["field"] or "text", *spelled])
        keys.append(found["key"])
        return "\\" * kept + SLOT

    return Shown(Layout(REFERENCE.sub(read, text.replace(SLOT, "")), slots), list(dict.fromkeys(keys)))

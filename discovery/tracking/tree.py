"""Nests a document's flat blocks as a reader sees them: under headings, captions and list entries."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from disco.documents.blocks import LIST_STYLES, ROW_STYLES, Block, Style, cells_of, heading_of
from discovery.tracking.labels import KEY_COLUMN, is_detail, is_named, names_a_column
from discovery.tracking.topics import is_section_name
from discovery.tracking.wording import (
    ORDINAL,
    STORY,
    is_struck,
    is_worded,
    plain,
    says_nothing,
    split_key,
    split_label,
)

# How deep a block stands, after the six levels of headings.
BOLD_LINE, OPENER, DETAIL_CAPTION, PARAGRAPH, ENTRY, LEAF = 7, 8, 9, 10, 11, 99
HEADING_NUMBER = re.compile(r"^[^\w*_`\[\"“]*(?:\d+(?:\.\d+)*\\?[.)]?\s+)?")
ALL_BOLD = re.compile(r"(\*\*|__)[^*_\n]{1,120}\1(?: ?\([^()\n]{1,60}\))?:?")
LONGEST_CAPTION = 60


@dataclass(frozen=True)
class Words:
    """What a block's first line says of it."""

    # The line without its number and marks.
    name: str
    key: str | None
    # What stands before a colon, and whether anything follows it.
    label: str
    has_value: bool
    # The noun in "Story 2:" or "Risk 1:".
    noun: str
    is_story: bool
    is_bold: bool
    is_empty: bool
    is_worded: bool
    # It has a label such as "Priority", which describes the item before it.
    is_detail: bool

    @property
    def is_caption(self) -> bool:
        return self.is_bold or (bool(self.label) and not self.has_value)


@dataclass(eq=False, slots=True)
class Node:
    at: int
    block: Block
    words: Words
    level: int
    children: list["Node"] = field(default_factory=list)

    @property
    def is_heading(self) -> bool:
        return self.level < BOLD_LINE

    @property
    def is_entry(self) -> bool:
        return self.block.style in LIST_STYLES

    @property
    def is_table(self) -> bool:
        return self.block.style == Style.TABLE

    @property
    def end(self) -> int:
        return self.children[-1].end if self.children else self.at + 1

    def below(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            if child.children:
                yield from child.below()


@lru_cache(maxsize=16_384)
def read_words(text: str, is_heading: bool = False) -> Words:
    first, _, more = text[:1000].partition("\n")
    line = HEADING_NUMBER.sub("", first) if is_heading or not first[:1].isalnum() else first
    is_bold = not more and ALL_BOLD.fullmatch(line) is not None
    name = HEADING_NUMBER.sub("", plain(line)) if is_bold or is_heading else plain(line)
    label, value = split_label(line) or ("", "")
    if is_bold or (not label and name.endswith((":", "：")) and len(name) <= LONGEST_CAPTION):
        label, value = split_label(name) or (name.rstrip(":："), "")
    ordinal = ORDINAL.match(name)
    return Words(
        name.rstrip(":："),
        split_key(line)[0] or split_key(name)[0],
        label,
        bool(value or more),
        ordinal["noun"].lower() if ordinal else "",
        bool(STORY.match(" ".join(plain(text[:300] if not value else value + " " + more).split()))),
        is_bold,
        says_nothing(text) or is_struck(text),
        is_worded(text),
        bool(label) and is_detail(label),
    )


def tree_of(blocks: Sequence[Block]) -> Node:
    root = Node(-1, Block(Style.HEADING, ""), read_words(""), 0)
    path = [root]
    for at, block in enumerate(blocks):
        node = _node(at, block)
        if node.is_table and path[-1].is_entry and path[-1].words.key and not _lists_items(block):
            # A table has no depth to say that it was indented under the entry.
            node.level = path[-1].level + 1
        while path[-1].level >= node.level or (
            block.style != Style.ROW and path[-1].block.style in ROW_STYLES
        ):
            path.pop()
        above = path[-1]
        if node.level == PARAGRAPH and above.level == DETAIL_CAPTION and above.children:
            # A caption such as "Acceptance criteria:" is over when its list is.
            path = path[:-1] if above.children[-1].level > PARAGRAPH else path
        path[-1].children.append(node)
        path.append(node)
    return root


def _lists_items(header: Block) -> bool:
    return any(is_named(KEY_COLUMN, label) or names_a_column(label) for label in cells_of(header.text))


def _node(at: int, block: Block) -> Node:
    style = block.style
    if heading := heading_of(block):
        return Node(at, block, read_words(heading[1], True), heading[0])
    words = read_words("" if style in (Style.CODE, Style.PICTURE) else block.text)
    if style in (Style.RUN, Style.ROW):
        level = LEAF
    elif style == Style.DIVIDER:
        level = BOLD_LINE
    elif style in LIST_STYLES or style == Style.TABLE or block.depth:
        # Bullets after a numbered entry belong to it, even if they were not indented.
        level = ENTRY + 2 * block.depth + (style in LIST_STYLES and style != Style.NUMBER)
    elif words.key or words.noun or (words.is_story and not words.label):
        level = BOLD_LINE if words.is_bold and not words.is_story else OPENER
    elif words.is_detail and not words.has_value:
        level = DETAIL_CAPTION
    else:
        is_bare_name = words.name == block.text and words.name[:1].isupper() and words.name[-1] not in ".?!"
        level = BOLD_LINE if words.is_bold or (is_bare_name and is_section_name(words.name)) else PARAGRAPH
    return Node(at, block, words, level)

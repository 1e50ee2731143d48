"""Cuts and joins a document's blocks, so that each item is one block. No word changes or moves."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from disco.documents.blocks import (
    LIST_STYLES,
    Block,
    Style,
    cells_of,
    gap_between,
    numbers_of,
    write_markdown,
)
from discovery.tracking import cues
from discovery.tracking.labels import CRITERIA, field_named, is_detail, is_named, names_a_column
from discovery.tracking.rules import Mark, marks_of
from discovery.tracking.topics import topics_of
from discovery.tracking.tree import Node, read_words, tree_of
from discovery.tracking.wording import SENTENCE_END, marks_in

CLAUSE_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.? [A-Z\"“]")


def cut_and_marked(blocks: Sequence[Block]) -> tuple[list[Block], Node, list[Mark]]:
    """The blocks, cut where one holds several items; their tree; and the marks on them."""
    pairs = pairwise([*_with_headers(blocks), Block(Style.DIVIDER, "")])
    blocks = [piece for block, following in pairs for piece in _by_lines(block, following)]
    marks = marks_of(root := tree_of(blocks))
    cuts = {mark.node.at: pieces for mark in marks if len(pieces := _pieces(mark)) > 1}
    if not cuts:
        return blocks, root, marks
    blocks = [piece for at, block in enumerate(blocks) for piece in cuts.get(at, [block])]
    return blocks, (root := tree_of(blocks)), marks_of(root)


def joined(blocks: Sequence[Block], mark: Mark) -> Block:
    """The item's blocks as one."""
    first, *rest = blocks[mark.node.at : mark.end]
    if not rest:
        return first
    depth = 0 if first.style == Style.HEADING else first.depth
    inner = [replace(each, depth=max(each.depth - depth, 0)) if depth else each for each in (first, *rest)]
    return Block(Style.GROUP, write_markdown(inner).strip(), depth, line=first.line)


def with_numbers_kept(blocks: Sequence[Block], marks: Sequence[Mark]) -> list[Block]:
    """A group ends a numbered list, so it and the entry after it have to say their numbers."""
    kept, numbers = list(blocks), numbers_of(blocks)
    for mark in marks:
        if mark.is_sure and mark.end > mark.node.at + 1:
            for at in (mark.node.at, mark.end):
                if at < len(kept) and numbers[at] > 1:
                    kept[at] = replace(kept[at], start=numbers[at])
    return kept


def _with_headers(blocks: Sequence[Block]) -> Iterator[Block]:
    """Wikis export an empty header, with the real one in the first row."""
    for at, block in enumerate(blocks):
        if not _hides_header(blocks, at):
            yield replace(block, style=Style.TABLE) if at and _hides_header(blocks, at - 1) else block


def _hides_header(blocks: Sequence[Block], at: int) -> bool:
    if blocks[at].style != Style.TABLE or any(cells_of(blocks[at].text)):
        return False
    rows = [cells_of(each.text) for each in blocks[at + 1 : at + 3] if each.style == Style.ROW]
    return len(rows) == 2 and sum(map(names_a_column, rows[0])) > 1


def _by_lines(block: Block, following: Block) -> Iterator[Block]:
    """Cuts a paragraph before each line that opens an item or a list, and after a caption."""
    if "\n" not in block.text or block.style not in (Style.PARAGRAPH, *LIST_STYLES):
        yield block
        return
    lines = block.text.split("\n")
    is_entry = block.style in LIST_STYLES
    starts = [at for at in range(1, len(lines)) if _opens(lines[at - 1], lines[at], is_entry)]
    for start, end in pairwise([0, *starts, len(lines)]):
        text, depth = "\n".join(lines[start:end]), block.depth + is_entry
        if end == len(lines) and read_words(text).is_caption:
            # With no empty line before it, a caption is read into the entry above. It belongs with its list.
            depth = min(depth, following.depth)
        yield (
            Block(Style.PARAGRAPH, text, depth, line=block.line + start)
            if start
            else replace(block, text=text)
        )


def _opens(before: str, line: str, is_entry: bool) -> bool:
    above, words = read_words(before), read_words(line)
    if is_named(CRITERIA, words.label) and (not words.has_value or cues.INLINE_CRITERIA.match(line)):
        return True
    if words.is_caption and topics_of(words.name):
        return True
    if is_entry or before.count("**") % 2:
        return False
    if (
        words.key
        or words.noun
        or words.is_bold
        or (words.is_story and not (above.key or above.is_bold or words.label))
    ):
        return True
    if above.is_bold or (above.is_caption and topics_of(above.name)) or CLAUSE_NUMBER.match(line):
        return True
    return bool(words.label and topics_of(words.label) and not is_detail(words.label))


def _pieces(mark: Mark) -> list[Block]:
    block = mark.node.block
    if block.style not in (Style.PARAGRAPH, *LIST_STYLES) or mark.node.words.is_caption:
        return [block]
    text = block.text
    if mark.section == "requirement" and (inline := cues.INLINE_CRITERIA.search(text, 1)):
        return _runs(block, [inline.start()])
    if mark.is_sure or block.style != Style.PARAGRAPH or mark.node.words.is_story:
        return [block]
    lines = text.split("\n")
    if mark.section == "option" and any(
        field_named("candidate", read_words(line).label) for line in lines[1:]
    ):
        return [block]
    if len(lines) > 1 and not any(
        is_detail(read_words(line).label) or cues.STEP.match(line) for line in lines[1:]
    ):
        return [replace(block, text=line, line=block.line + at) for at, line in enumerate(lines)]
    if mark.node.words.label or text.startswith("**"):
        return [block]
    starts = [found.end() for found in SENTENCE_END.finditer(text) if found.end() < len(text)]
    sentences = [text[start:end].strip() for start, end in pairwise([0, *starts, len(text)])]
    is_item = [
        bool(cues.cue_of(each) or (mark.section == "persona" and re.search(r"\*\*", each)))
        for each in sentences
    ]
    if mark.place.section and sum(is_item) < 2:
        return [block]
    return _runs(block, [start for start, pair in zip(starts, pairwise(is_item), strict=True) if any(pair)])


def _runs(block: Block, starts: list[int]) -> list[Block]:
    """Cuts only where joining the runs gives the same text again."""
    text = block.text
    in_marks = {at for start, end, _ in marks_in(text) for at in range(start + 1, end)}
    safe = [
        at
        for at in starts
        if at not in in_marks
        and (before := text[max(at - 3, 0) : at]) == before.rstrip() + gap_between(before.rstrip(), text[at])
    ]
    first, *rest = (text[start:end].rstrip() for start, end in pairwise([0, *safe, len(text)]))
    return [replace(block, text=first), *(Block(Style.RUN, each, line=block.line) for each in rest)]

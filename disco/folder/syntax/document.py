"""A document's file: plain Markdown, with a comment wherever Markdown cannot say all of a block.

An offer is held. <!-- disco --> {{RISK-1}}          a comment ends a block, and a run follows it
## Problem <!-- disco says="INTAKE-1" -->            further texts of the block before it
<!-- disco begin style="group" --> … <!-- disco end -->   a block whose lines are kept as they are
"""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from disco.documents.blocks import (
    ROW_STYLES,
    WHOLE_STYLES,
    Block,
    Style,
    cells_of,
    read_markdown,
    row_of,
    write_markdown,
)
from disco.folder.attributes import PLACEHOLDER, Texts
from disco.folder.references import as_json

_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_TEXTS = rf"((?: +[a-z_]+={_STRING})*)"
TEXT = re.compile(rf"([a-z_]+)=({_STRING})")
COMMENT = re.compile(rf" ?(?<!\\)<!-- disco{_TEXTS} +--> ?")
BEGIN = re.compile(rf"<!-- disco begin{_TEXTS} +-->\s*")
END = "<!-- disco end -->"
# A person's own text that looks like one of these gets one more backslash.
LIKE_A_COMMENT = re.compile(r"(?<!\\)\\*<!-- disco")
ESCAPED = re.compile(r"\\(<!-- disco)")
SHAPE = ("style", "depth", "start")
ATTEMPTS = 4


@dataclass(frozen=True)
class Written:
    block: Block
    # All that it has besides. When it has been read, these may also correct the block's shape.
    texts: Texts = field(default_factory=dict)


def write_document(written: Sequence[Written]) -> str:
    """Writes the plainest file that reads back as these blocks."""
    as_is = {at for at, each in enumerate(written) if _needs_its_lines(each)}
    for _ in range(ATTEMPTS):
        read = list(read_document(text := _write(written, as_is)))
        if len(read) == len(written):
            corrected = [
                each
                if at in as_is
                else replace(each, texts=_shape(each.block, unlike=found.block) | each.texts)
                for at, (each, found) in enumerate(zip(written, read, strict=True))
            ]
            if corrected != list(written):
                read = list(read_document(text := _write(corrected, as_is)))
        ours, theirs = (
            [(replace(each.block, line=0), *each.texts.items()) for each in some] for some in (written, read)
        )
        if ours == theirs:
            return text
        same = SequenceMatcher(None, ours, theirs).get_matching_blocks()
        as_is |= set(range(len(written))) - {run.a + step for run in same for step in range(run.size)}
    return _write(written, range(len(written)))


def _needs_its_lines(each: Written) -> bool:
    block = each.block
    if PLACEHOLDER.fullmatch(block.text):
        return block.style in (*WHOLE_STYLES, Style.DIVIDER)
    if block.style == Style.CODE:
        return not block.text.startswith("```")
    # At the start of the file, it would be taken for a byte-order mark.
    return block.style == Style.GROUP or "\n\n" in block.text or block.text.startswith("\ufeff")


def _shape(block: Block, *, unlike: Block) -> Texts:
    return {
        name: str(getattr(block, name)) for name in SHAPE if getattr(block, name) != getattr(unlike, name)
    }


def _comment(texts: Texts, word: str = "") -> str:
    return " ".join(
        filter(None, ["<!-- disco", word, *(f"{k}={as_json(v)}" for k, v in texts.items()), "-->"])
    )


def _write(written: Sequence[Written], as_is: Collection[int]) -> str:
    parts: list[str] = []
    plain: list[Block] = []
    for at, each in enumerate(written):
        block = replace(each.block, text=LIKE_A_COMMENT.sub(r"\\\g<0>", each.block.text))
        if at in as_is:
            texts = _shape(block, unlike=Block(Style.PARAGRAPH, "")) | each.texts
            parts += [write_markdown(plain), f"{_comment(texts, 'begin')}\n{block.text}\n{END}\n"]
            plain = []
            continue
        goes_on = at + 1 < len(written) and written[at + 1].block.style == Style.RUN and at + 1 not in as_is
        is_blank = not block.text.strip("| ") and block.style != Style.DIVIDER
        needs_comment = each.texts or goes_on or is_blank
        plain.append(_commented(block, _comment(each.texts)) if needs_comment else block)
    return "\n".join(filter(None, [*parts, write_markdown(plain)]))


def _commented(block: Block, comment: str) -> Block:
    if block.style in ROW_STYLES:
        *cells, last = cells_of(block.text)
        return replace(block, text=row_of([*cells, f"{last} {comment}".strip()]))
    if block.style == Style.CODE:
        return replace(block, text=block.text.replace("\n", f" {comment}\n", 1))
    return replace(block, text=f"{block.text} {comment}".strip())


def read_document(text: str) -> Iterator[Written]:
    """Reads a file's blocks. The shape that a comment gives stays in their texts only if it is none."""
    lines, start, at = text.split("\n"), 0, 0
    ends = (number for number, line in enumerate(lines) if line.rstrip() == END)
    while at < len(lines):
        if (begin := BEGIN.fullmatch(lines[at])) and (end := next((n for n in ends if n > at), None)):
            yield from _plain(lines[start:at], start)
            block = Block(Style.PARAGRAPH, "\n".join(lines[at + 1 : end]), line=at + 2)
            yield _read(block, begin[1])
            start, at = end + 1, end
        at += 1
    yield from _plain(lines[start:], start)


def _plain(lines: Sequence[str], offset: int) -> Iterator[Written]:
    for block in read_markdown("\n".join(lines)):
        block = replace(block, line=block.line + offset)
        if block.style in ROW_STYLES:
            yield from _row(block)
        elif block.style == Style.CODE:
            opening, _, code = block.text.partition("\n")
            texts = "".join(COMMENT.findall(opening))
            yield _read(replace(block, text=f"{COMMENT.sub('', opening)}\n{code}"), texts)
        else:
            pieces = COMMENT.split(block.text)
            for number, (words, comment) in enumerate(zip(pieces[::2], [*pieces[1::2], None], strict=True)):
                if words.strip() or comment is not None or not number:
                    shape = Block(Style.RUN, "", line=block.line) if number else block
                    yield _read(replace(shape, text=words.strip()), comment or "")


def _row(block: Block) -> Iterator[Written]:
    comments = COMMENT.findall(block.text)
    first, *rest = cells = [COMMENT.sub("", cell).strip() for cell in cells_of(block.text)]
    # Markdown has no table without a header, so an empty one stands in.
    if comments or any(cells) or block.style == Style.ROW:
        text = first if PLACEHOLDER.fullmatch(first) and not any(rest) else row_of(cells)
        yield _read(replace(block, text=text), "".join(comments))


def _read(block: Block, comment: str) -> Written:
    texts = {name: json.loads(value) for name, value in TEXT.findall(comment)}
    block = replace(block, text=ESCAPED.sub(r"\1", block.text))
    if texts.get("style") in Style.values:
        block = replace(block, style=texts.pop("style"))
    for name in ("depth", "start"):
        if re.fullmatch("[0-9]{1,9}", texts.get(name, "")):
            block = replace(block, **{name: int(texts.pop(name))})  # type: ignore[arg-type]
    return Written(block, texts)

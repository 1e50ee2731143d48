"""Compares and merges texts by their words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

# A word, a mark, or one character of a script that puts no spaces between words; with the space before it.
TOKEN = re.compile(r"(\s*)([\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:['’]\w+)?|\S)")


class Word(NamedTuple):
    space: str
    text: str


class Hunk(NamedTuple):
    """The old words from `start` up to `end` become the new ones from `new_start` up to `new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


def words_of(text: str) -> list[Word]:
    return list(map(Word._make, TOKEN.findall(text)))


def hunks(old: Sequence[object], new: Sequence[object]) -> Iterator[Hunk]:
    # As numbers, since the library would otherwise take two words with one hash for the same.
    numbers: dict[object, int] = {}
    one, other = ([numbers.setdefault(each, len(numbers)) for each in side] for side in (old, new))
    at = new_at = 0
    for same in LCSseq.editops(one, other).as_matching_blocks():
        if (same.a, same.b) != (at, new_at):
            yield Hunk(at, same.a, new_at, same.b)
        at, new_at = same.a + same.size, same.b + same.size


def changes_between(old: str, new: str) -> list[tuple[int, int, str]]:
    """Each stretch of `old` that differs, by its start and end, and what `new` has in its place."""
    before, after = (re.findall(r"\s+|[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|\S", text) for text in (old, new))
    starts = [0]
    for token in before:
        starts.append(starts[-1] + len(token))
    found: list[tuple[int, int, str]] = []
    for hunk in hunks(before, after):
        start, end, words = (
            starts[hunk.start],
            starts[hunk.end],
            "".join(after[hunk.new_start : hunk.new_end]),
        )
        if found and (between := old[found[-1][1] : start]).isspace():
            # Two changes with only a space between them read better as one.
            first, _, earlier = found.pop()
            start, words = first, earlier + between + words
        found.append((start, end, words))
    return found


@dataclass(frozen=True)
class Versions:
    """One block: as the editor last saw it, as it is stored now, and as the editor has it. None if absent."""

    base: str | None
    theirs: str | None
    mine: str | None


@dataclass(frozen=True)
class Merged:
    text: str | None
    # Where both sides replaced the same words, `text` has theirs, and this is the block with mine.
    clash: str | None = None


def merge_text(base: str, theirs: str, mine: str) -> Merged:
    return merge([Versions(base, theirs, mine)])[0]


def merge(blocks: Sequence[Versions]) -> list[Merged]:
    """Merges the blocks that one save touches, given in the document's order.

    They are compared as one stream, in which the start of a block is a word. So a split or a join moves no
    words, and takes along whatever a colleague did to them meanwhile.
    """
    if all(block.theirs == block.base for block in blocks):
        return [Merged(block.mine) for block in blocks]
    base, mine = (_stream([getattr(block, side) for block in blocks]) for side in ("base", "mine"))
    theirs = _stream([None if block.base is None else block.theirs or "" for block in blocks])
    their_side, my_side = (
        _Side(base, theirs, _hunks_by_block(base, theirs)),
        _Side(base, mine, _hunks(base, mine)),
    )
    kept, other = (
        _texts(_combined(base, their_side, my_side, prefer), len(blocks)) for prefer in (False, True)
    )
    return [
        Merged(text, with_mine if with_mine != text else None)
        for text, with_mine in zip(kept, other, strict=True)
    ]


def _stream(texts: Sequence[str | None]) -> list[Word]:
    stream = []
    for number, text in enumerate(texts):
        if text is not None:
            # With a space before the first word, in case it ends up after another.
            stream += [Word("", f"\0{number}"), *words_of(" " + text)]
    return stream


def _is_start(word: Word) -> bool:
    return word.text[0] == "\0"


def _hunks(old: Sequence[Word], new: Sequence[Word]) -> list[Hunk]:
    return list(hunks([word.text for word in old], [word.text for word in new]))


def _hunks_by_block(old: Sequence[Word], new: Sequence[Word]) -> list[Hunk]:
    starts, new_starts = ([*(at for at, w in enumerate(s) if _is_start(w)), len(s)] for s in (old, new))
    return [
        Hunk(start + hunk.start, start + hunk.end, new_start + hunk.new_start, new_start + hunk.new_end)
        for start, end, new_start, new_end in zip(
            starts, starts[1:], new_starts, new_starts[1:], strict=False
        )
        for hunk in _hunks(old[start:end], new[new_start:new_end])
    ]


class _Side:
    """What one side did to the base, by the position of the base's words."""

    def __init__(self, base: Sequence[Word], words: Sequence[Word], changes: Sequence[Hunk]) -> None:
        self.inserted: dict[int, list[Word]] = defaultdict(list)
        # The words that it kept, with the space that each now has before it.
        self.kept: dict[int, Word] = {}
        # For each word that it replaced, where the replacement stands.
        self.replaced: dict[int, int] = {}
        at = new_at = 0
        for hunk in [*changes, Hunk(len(base), len(base), len(words), len(words))]:
            self.kept.update(zip(range(at, hunk.start), words[new_at : hunk.new_start], strict=True))
            new = words[hunk.new_start : hunk.new_end]
            self.inserted[hunk.start] += new
            if not all(map(_is_start, new)):
                gone = (old for old in range(hunk.start, hunk.end) if not _is_start(base[old]))
                self.replaced.update(dict.fromkeys(gone, hunk.start))
            at, new_at = hunk.end, hunk.new_end


def _combined(base: Sequence[Word], theirs: _Side, mine: _Side, prefer_mine: bool) -> Iterator[Word]:
    both = theirs.replaced.keys() & mine.replaced.keys()
    their_clashes, my_clashes = ({side.replaced[at] for at in both} for side in (theirs, mine))
    for at in range(len(base) + 1):
        their_words, my_words = theirs.inserted.get(at, []), mine.inserted.get(at, [])
        is_same = [word.text for word in their_words] == [
            word.text for word in my_words if not _is_start(word)
        ]
        if is_same or (prefer_mine and at in their_clashes):
            their_words = []
        elif not prefer_mine and at in my_clashes:
            my_words = list(filter(_is_start, my_words))
        yield from their_words
        if their_words and my_words and not my_words[0].space and my_words[0].text.isalnum():
            yield Word(" ", "")
        yield from my_words
        if at in theirs.kept and at in mine.kept:
            yield theirs.kept[at] if mine.kept[at] == base[at] else mine.kept[at]


def _texts(stream: Iterator[Word], count: int) -> list[str | None]:
    parts: dict[int, list[str]] = {}
    # Words before any start are a colleague's, in the first block, which this save removes.
    current = 0
    for word in stream:
        if word.text and _is_start(word):
            parts.setdefault(current := int(word.text[1:]), [])
        else:
            parts.setdefault(current, []).append(word.space + word.text)
    return ["".join(parts[number]).strip() if number in parts else None for number in range(count)]

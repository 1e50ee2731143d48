"""A reading: the items found in a document of any format, as plain values, and how a reader builds one."""

import hashlib
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import PurePath
from typing import Any

from disco.documents.blocks import Block
from disco.documents.layout import Span
from disco.hooks import item_kinds
from disco.importers.downloads.stamps import Stamp
from disco.items.graph import Node
from disco.items.keys import canonical
from disco.items.kinds import name_of
from disco.items.state import CITES, COVERS, SERVES

# What a reader drops between words: a line's end with its indent and quotation marks, and a pipe's escape.
GAP = re.compile(r"((?:\s[\s>]*|<br ?/?>|\\(?=\|))+)")
# Longer words are all but their whole passage.
LONGEST_SOUGHT = 10_000


@dataclass(eq=False)
class Found:
    """An item that a reader found."""

    kind: str
    values: dict[str, Any]
    # The item's own passage, word for word, and the line on which it starts.
    quote: str
    line: int
    # Unique in its reading, and the same in the document's next version.
    anchor: str = ""
    # The key that the document gives it.
    key: str | None = None
    # A parent comes before its children.
    parent: "Found | None" = None
    # Each a link type and a target: a set that keeps its order.
    links: dict[tuple[str, "Found"], None] = field(default_factory=dict)
    # The items whose words it repeats, so that it is classified with them.
    copied_from: list["Found"] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.line + self.quote.count("\n")

    @property
    def is_fixed(self) -> bool:
        """Whether every feature has this item already, so that an import fills it in."""
        return self.parent is None and item_kinds[self.kind].tree.is_fixed(None)

    @property
    def label(self) -> str:
        return name_of(Node(0, self.kind, "", "", self.values))

    def link(self, link_type: str, target: "Found") -> None:
        if target is not self:
            self.links[link_type, target] = None


@dataclass(eq=False)
class FoundBlock:
    """One block of the document that was read, in its own words."""

    block: Block
    # The item that it is tracked as, and where that item's fields stand in its text.
    item: Found | None = None
    spans: Sequence[Span] = ()
    # For a passage: the name of the section as which the margin offers to track it.
    offer: str = ""
    # The spec whose document it belongs in, if not the feature's.
    spec: Found | None = None
    # For a passage: its date is the launch date.
    shows_launch: bool = False


@dataclass(frozen=True)
class Unmapped:
    """A stretch of the document that became no item."""

    section: str
    line: int
    # False where other passages of the section were mapped.
    whole: bool
    # Said in place of the line, such as "page 3".
    place: str = ""
    # How each of its paragraphs or rows begins.
    openings: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.section} ({'' if self.whole else 'in part, from '}{self.place or f'line {self.line}'})"


@dataclass(frozen=True)
class SourcePart:
    """The page or the file from which a reading's text comes, from this line on."""

    line: int
    name: str
    has_lines: bool = False
    # The file's path in its folder or zip.
    path: str = ""


@dataclass
class Reading:
    """All that was read from one file."""

    format: str
    media_type: str
    file_name: str
    # The document as text, in which every quote stands.
    text: str
    # Empty where the document names no subject.
    title: str = ""
    items: list[Found] = field(default_factory=list)
    # Empty for a format that holds only items, such as a spreadsheet.
    blocks: list[FoundBlock] = field(default_factory=list)
    # By the name of a section such as "why": the blocks that say it. A heading stands for its section.
    answers: dict[str, list[FoundBlock]] = field(default_factory=dict)
    # The name of the person who owns the feature, as the document gives it.
    owner: str = ""
    # The pictures that came with it, by the address that its blocks give them.
    pictures: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    unmapped: list[Unmapped] = field(default_factory=list)
    source_parts: list[SourcePart] = field(default_factory=list)
    # Every project has an adr folder or a spec.md, so such a name does not mark an earlier version.
    has_stock_name: bool = False
    # For a document that was downloaded from Disco: its stamp, and the words that are not its author's.
    stamp: Stamp | None = None
    added_by_disco: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        """What to call a feature made from it."""
        return (
            self.title or " ".join(re.split(r"[\s_-]+", PurePath(self.file_name).stem)).strip() or "Imported"
        )

    def place(self, line: int) -> str:
        """Names the page, file or line where a person finds this line of the text."""
        at = bisect_right(self.source_parts, line, key=lambda part: part.line)
        if not at:
            return f"line {line}"
        part = self.source_parts[at - 1]
        return f"{part.name}, line {line - part.line + 1}".removeprefix(", ") if part.has_lines else part.name

    def file_and_line(self, line: int) -> tuple[str, int | None]:
        """The file of a folder that holds this line of the text, and the line there if it has lines."""
        at = bisect_right(self.source_parts, line, key=lambda part: part.line)
        if not at:
            return "", line if self.file_name.lower().endswith((".md", ".txt")) else None
        part = self.source_parts[at - 1]
        return part.path, line - part.line + 1 if part.has_lines else None

    def of(self, kind: str, **having: Any) -> Iterator[Found]:
        for found in self.items:
            if found.kind == kind and all(found.values.get(name) == value for name, value in having.items()):
                yield found


class Collector:
    """Builds a reading: gives each item its anchor and quote, and checks keys and links."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.lines = reading.text.split("\n")
        # The lines that went into some item.
        self.used: set[int] = set()
        self._keyed: dict[str, Found] = {}
        self._anchors: Counter[str] = Counter()
        self._references: list[tuple[Found, str, int]] = []
        self._span = (0, 0)
        self._passage = _Passage("")

    def warn(self, line: int, message: str) -> None:
        self.reading.warnings.append(f"Line {line}: {message}")

    def keyed(self, key: str | None) -> Found | None:
        return self._keyed.get(canonical(key)) if key else None

    def use(self, line: int, end: int) -> None:
        self.used.update(range(line, end + 1))

    def add(
        self,
        kind: str,
        values: dict[str, Any],
        line: int,
        end: int,
        *,
        key: str | None = None,
        parent: Found | None = None,
        words: str = "",
        identity: str = "",
    ) -> Found:
        """Adds an item.

        `words` narrows the quote within the lines. `identity` stands in for the text in the anchor.
        """
        if earlier := self.keyed(key):
            self.warn(
                line, f"{key} is used on line {earlier.line} too. Both are kept; this one gets a new key."
            )
            key = None
        self.use(line, end)
        found = Found(
            kind, {name: value for name, value in values.items() if value != ""}, "", line, parent=parent
        )
        found.quote, found.line = self._quote(line, end, words)
        if key:
            found.key, found.anchor = key, f"{kind}:{canonical(key)}"
            self._keyed[canonical(key)] = found
        else:
            found.anchor = self._anchor(kind, identity or values.get("title") or values.get("text", ""))
        self.reading.items.append(found)
        return found

    def refer(self, found: Found, keys: Iterable[str], line: int) -> None:
        """Notes that the document ties these together. The keys may be defined further down."""
        self._references += ((found, key, line) for key in keys)

    def link_references(self) -> None:
        prefixes = {re.sub(r"\d.*", "", key) for key in self._keyed}
        for found, key, line in self._references:
            if other := self.keyed(key):
                _link(found, other)
            elif re.sub(r"\d.*", "", key) in prefixes:
                self.warn(line, f"{key} is named here, but the document does not define it.")

    def _anchor(self, kind: str, identity: str) -> str:
        words = " ".join(re.findall(r"\w+", identity.casefold()))
        anchor = f"{kind}:~{hashlib.sha256(words.encode()).hexdigest()[:12]}"
        self._anchors[anchor] += 1
        return anchor if self._anchors[anchor] == 1 else f"{anchor}-{self._anchors[anchor]}"

    def _quote(self, line: int, end: int, words: str) -> tuple[str, int]:
        if self._span != (line, end):
            self._span, self._passage = (line, end), _Passage("\n".join(self.lines[line - 1 : end]))
        quote, below = self._passage.find(words)
        return quote, line + below


class _Passage:
    """Finds words in some lines, though those wrap them or escape their pipes."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Going on from the last match keeps a paragraph of many statements linear.
        self._searched_to = self._start = self._lines_above = 0

    @cached_property
    def _squeezed(self) -> tuple[str, list[int], list[int]]:
        """The text without its gaps; and where each piece starts, in that and in the text."""
        pieces = GAP.split(self.text)
        starts = list(accumulate(map(len, pieces), initial=0))
        return "".join(pieces[::2]), list(accumulate(map(len, pieces[::2]), initial=0)), starts[::2]

    def find(self, words: str) -> tuple[str, int]:
        """Returns the words as they stand here, or else the whole text, and the number of lines above."""
        if len(words) > LONGEST_SOUGHT or not (wanted := GAP.sub("", words)):
            return self.text.strip(), 0
        squeezed = self._squeezed[0]
        if (at := squeezed.find(wanted, self._searched_to)) < 0:
            if (at := squeezed.find(wanted)) < 0:
                return self.text.strip(), 0
            self._start = self._lines_above = 0
        start, end = self._in_text(at), self._in_text(at + len(wanted) - 1) + 1
        self._lines_above += self.text.count("\n", self._start, start)
        self._searched_to, self._start = at, start
        return self.text[start:end], self._lines_above

    def _in_text(self, at: int) -> int:
        _, squeezed_starts, starts = self._squeezed
        piece = bisect_right(squeezed_starts, at) - 1
        return starts[piece] + at - squeezed_starts[piece]


def _link(one: Found, other: Found) -> None:
    """Links two items.

    The kinds decide the link's type and direction, so "FR-1: AC-1" and "AC-1 (FR-1)" are one link.
    """
    for source, target in ((one, other), (other, one)):
        for link_type in (COVERS, SERVES):
            if target.kind in item_kinds[source.kind].links.get(link_type, ()):
                source.link(link_type, target)
                return
    if (one.kind, other.kind) == ("rule", "requirement"):
        other.link(CITES, one)
    else:
        one.link(CITES, other)

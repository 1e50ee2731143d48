"""The checklist in the document's margin: all that the sign-offs still need, as one reader sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from django.utils.text import Truncator

from disco.common.markdown import plain_line
from disco.documents.blocks import LIST_STYLES, Style
from disco.documents.kinds import PASSAGE
from disco.documents.outline import Entry, Outline, heading_for, outline_of
from disco.hooks import document_sections, item_kinds
from disco.items.display.rows import Reader, Row
from disco.items.graph import Graph, Node, once_per_graph
from disco.items.kinds import name_of
from disco.signoff.kinds import Gap
from disco.signoff.status import Signoff, Signoffs
from discovery.answers import pointed_at
from discovery.checks import says_something
from discovery.gates.needs import ALTERNATIVE, GATES, KEYS_NAMED, Need, needs_of
from discovery.intake import assess
from discovery.progress import Progress
from discovery.tracking.guesses import guesses_in
from discovery.writing import DO_NOTHING

NAME_LENGTH = 70
MOST_PARAGRAPHS = 30
REWRITE = {"Write it": "only=text"}
PROSE = (Style.PARAGRAPH, Style.RUN, *LIST_STYLES)


@dataclass(frozen=True)
class Text:
    """A block that could meet a need."""

    id: str
    words: str
    is_heading: bool = False

    @classmethod
    def of(cls, entry: Entry) -> "Text":
        words = _short(plain_line(entry.block.text[: NAME_LENGTH * 3], inline=True))
        return cls(entry.id, words, entry.block.style == Style.HEADING)


@dataclass(frozen=True)
class Line:
    words: str
    need: Need
    # The item whose fields it asks for, or the answer that can point at a heading.
    row: Row | None = None
    may_write: bool = False
    may_do_nothing: bool = False
    choices: tuple[Row, ...] = ()
    # The text that the reader may use for it, and the one that seems to say it.
    texts: Sequence[Text] = ()
    guess: Text | None = None
    # What the answer points at, and why it may be too thin.
    where: str = ""
    challenge: str = ""

    @property
    def has_several_ways(self) -> bool:
        has_forms = bool(self.row and self.row.may_edit and len(self.need.forms) > 1)
        return bool(self.texts or self.choices or self.may_do_nothing or has_forms)


@dataclass
class Checklist:
    reader: Reader
    signoffs: Signoffs
    progress: Progress

    @cached_property
    def gates(self) -> list[Signoff]:
        """The sign-offs that the next request would cover."""
        ladder = self.signoffs.ladder if self.progress.is_active else ()
        return [gate for gate in ladder if gate.needs_signature and not gate.stands and not gate.open]

    @cached_property
    def _refusals(self) -> list[Gap]:
        return list(dict.fromkeys(gap for gate in self.gates for gap in gate.own_refusals))

    @cached_property
    def _needs(self) -> list[Need]:
        """Those of the gates, and what a risk trigger asks of gates that have passed."""
        asked, refusals = {gate.kind.name for gate in self.gates}, set(self._refusals)
        # From the whole graph, as withholding changes nothing that a gate needs.
        return [
            need
            for name in (GATES if asked else ())
            for need in needs_of(self.signoffs.graph, name)
            if name in asked or refusals.intersection(need.gaps)
        ]

    @cached_property
    def open(self) -> list[Line]:
        return [line for need in self._needs if need.gaps for line in self._lines(need)]

    @cached_property
    def optional(self) -> list[Line]:
        offered = (need for need in self._needs if need.message and need.is_optional)
        return [line for need in offered for line in self._lines(need)]

    @cached_property
    def met(self) -> list[Line]:
        return [self._line(need.name, need) for need in self._needs if not need.message]

    @property
    def thin(self) -> list[Line]:
        return [line for line in self.met if line.challenge]

    @property
    def guessed(self) -> list[Line]:
        return [line for line in self.open if line.guess]

    @cached_property
    def other_gaps(self) -> list[Gap]:
        """What stands in the way besides, such as stale items."""
        listed = {gap for need in self._needs for gap in need.gaps}
        return [gap for gap in self._refusals if gap not in listed]

    @cached_property
    def _outline(self) -> Outline:
        return outline_of(self.reader.graph, None)

    @cached_property
    def _to_point_at(self) -> list[Text]:
        """The headings with words under them, and the first paragraphs, as a short document may have none."""
        paragraphs = (
            each for each in self._outline if each.block.style == Style.PARAGRAPH and each.block.text
        )
        headings = (each for each in self._outline if self._heads_words(each))
        return list(map(Text.of, (*headings, *islice(paragraphs, MOST_PARAGRAPHS))))

    @cached_property
    def _to_track(self) -> list[Text]:
        return list(map(Text.of, islice(filter(_is_untracked, self._outline), MOST_PARAGRAPHS)))

    def _heads_words(self, entry: Entry) -> bool:
        under = (each.block for each in self._outline.under(entry) if each.block.style != Style.HEADING)
        return bool(entry.block.text) and any(says_something(block.text) for block in under)

    def _guess(self, need: Need) -> Text | None:
        places = _guesses(self.reader.graph).get(need.use_as, [])
        if need.answer:
            usual = heading_for(document_sections[need.section], self._outline.blocks)
            places = places if usual is None else [usual, *places]
        for entry in (self._outline.entries[at] for at in places):
            if not need.answer:
                fits = _is_untracked(entry) and not (entry.passage and entry.passage.values["is_dismissed"])
            elif entry.block.style == Style.HEADING:
                fits = self._heads_words(entry)
            else:
                fits = entry.item is None or entry.item.kind in ("risk", "candidate")
            if fits:
                return Text.of(entry)
        return None

    def _lines(self, need: Need) -> Iterator[Line]:
        if not need.lacking:
            yield self._line(need.message.removesuffix("."), need)
            return
        named = need.lacking if len(need.lacking) <= KEYS_NAMED else need.lacking[: KEYS_NAMED - 1]
        for row in map(self._row, named):
            name = row.node.ref if row.node.withheld else f"“{_short(name_of(row.node).removesuffix('.'))}”"
            yield Line(need.message.removesuffix(".").format(name), need, row)
        if rest := len(need.lacking) - len(named):
            yield Line(f"And {rest} more {item_kinds[named[0].kind].plural.lower()}", need)

    def _line(self, words: str, need: Need) -> Line:
        graph, row = self.reader.graph, self._row(need.answer) if need.answer else None
        targets = pointed_at(graph, row.node, self._outline) if row and not row.node.text else []
        challenges = assess(graph, row.node).challenges if row and row.node.kind == "intake" else ()
        # Words of the answer's own, such as "n/a", come before any that the document gives it.
        has_own_words = bool(row and row.node.text)
        may_write = bool(need.section and need.message) and self.reader.may_edit(PASSAGE)
        may_use = row.may_edit and not has_own_words if row else may_write and bool(need.use_as)
        guess = self._guess(need) if may_use and need.message else None
        texts = (self._to_point_at if row else self._to_track) if may_use else []
        return Line(
            words,
            replace(need, forms=REWRITE) if has_own_words and need.message else need,
            row,
            may_write=may_write and not has_own_words,
            may_do_nothing=may_write
            and need.use_as == ALTERNATIVE
            and not graph.of("candidate", title=DO_NOTHING),
            choices=tuple(each for each in map(self._row, need.choices) if each.may_edit and need.message),
            texts=[guess, *texts] if guess and guess not in texts else texts,
            guess=guess,
            where=Text.of(targets[0]).words if targets else "",
            challenge=challenges[0] if challenges else "",
        )

    def _row(self, node: Node) -> Row:
        return self.reader.row(self.reader.graph[node.id])


@once_per_graph
def _guesses(graph: Graph) -> dict[str, list[int]]:
    return guesses_in(outline_of(graph, None).blocks)


def _is_untracked(entry: Entry) -> bool:
    return bool(entry.block.text and entry.passage and not entry.item and entry.block.style in PROSE)


def _short(words: str) -> str:
    return Truncator(words).chars(NAME_LENGTH)

"""The checklist in the document's margin: what the next gate still needs, as one reader sees it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from django.utils.text import Truncator

from disco.common.markdown import plain_line
from disco.documents.blocks import Style
from disco.documents.kinds import PASSAGE
from disco.documents.outline import heading_for, outline_of
from disco.hooks import document_sections, item_kinds
from disco.items.display.rows import Reader, Row
from disco.items.graph import Node
from disco.items.kinds import name_of
from disco.signoff.kinds import Gap
from disco.signoff.status import Signoff, Signoffs
from discovery.answers import pointed_at
from discovery.gates import names
from discovery.gates.needs import KEYS_NAMED, Need, needs_of
from discovery.intake import assess
from discovery.progress import Progress

NAME_LENGTH = 70
MOST_PARAGRAPHS = 30


@dataclass(frozen=True)
class Line:
    words: str
    need: Need
    # The item whose fields it asks for, or the answer that can point at a heading.
    row: Row | None = None
    may_write: bool = False
    may_point: bool = False
    choices: tuple[Row, ...] = ()
    # What the answer points at, and why it may be too thin.
    where: str = ""
    challenge: str = ""
    # The heading to offer first.
    likely: str = ""


@dataclass
class Checklist:
    reader: Reader
    signoffs: Signoffs
    progress: Progress

    @cached_property
    def gate(self) -> Signoff | None:
        """The gate to work towards. While signers have one, that is the one after it."""
        current = self.progress.gate
        if current is None or not current.open:
            return current
        later = self.signoffs.ladder[self.signoffs.ladder.index(current) + 1 :]
        return next((gate for gate in later if gate.needs_signature and not gate.stands), None)

    @property
    def title(self) -> str:
        assert self.gate
        name = names.SHORT[self.gate.kind.name].lower()
        return f"Before the {name} can {'be signed' if self.gate.needs_signature else 'go ahead'}"

    @cached_property
    def _needs(self) -> list[Need]:
        # From the whole graph, as withholding changes nothing that a gate needs.
        return needs_of(self.signoffs.graph, self.gate.kind.name) if self.gate else []

    @cached_property
    def open(self) -> list[Line]:
        return [line for need in self._needs if need.message for line in self._lines(need)]

    @cached_property
    def met(self) -> list[Line]:
        return [self._line(need.name, need) for need in self._needs if not need.message]

    @property
    def thin(self) -> list[Line]:
        return [line for line in self.met if line.challenge]

    @cached_property
    def other_gaps(self) -> list[Gap]:
        """What stands in the way besides, such as stale items."""
        listed = {gap for need in self._needs for gap in need.gaps}
        return [gap for gap in self.gate.own_refusals if gap not in listed] if self.gate else []

    @cached_property
    def headings(self) -> list[tuple[str, str]]:
        """The id and the words of each heading that has something under it to point at."""
        outline = outline_of(self.reader.graph, None)
        return [
            (entry.id, _short(plain_line(entry.block.text, inline=True)))
            for entry in outline
            if entry.block.text
            and any(each.block.text and each.block.style != Style.HEADING for each in outline.under(entry))
        ]

    @cached_property
    def paragraphs(self) -> list[tuple[str, str]]:
        """The same for the first paragraphs, as a short document may have no heading."""
        outline = outline_of(self.reader.graph, None)
        found = (entry for entry in outline if entry.block.style == Style.PARAGRAPH and entry.block.text)
        return [
            (entry.id, _short(plain_line(entry.block.text[: NAME_LENGTH * 3], inline=True)))
            for entry in islice(found, MOST_PARAGRAPHS)
        ]

    def _likely_heading(self, need: Need) -> str:
        outline = outline_of(self.reader.graph, None)
        at = heading_for(document_sections[need.section], outline.blocks) if need.answer else None
        return "" if at is None else outline.entries[at].id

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
        targets = pointed_at(graph, row.node, outline_of(graph, None)) if row and not row.node.text else []
        challenges = assess(graph, row.node).challenges if row and row.node.kind == "intake" else ()
        return Line(
            words,
            need,
            row,
            may_write=bool(need.section and need.message) and self.reader.may_edit(PASSAGE),
            may_point=bool(row and row.may_edit and not row.node.text and (self.headings or self.paragraphs)),
            choices=tuple(each for each in map(self._row, need.choices) if each.may_edit and need.message),
            where=_short(plain_line(targets[0].block.text, inline=True)) if targets else "",
            challenge=challenges[0] if challenges else "",
            likely=targets[0].id if targets else self._likely_heading(need),
        )

    def _row(self, node: Node) -> Row:
        return self.reader.row(self.reader.graph[node.id])


def _short(words: str) -> str:
    return Truncator(words).chars(NAME_LENGTH)

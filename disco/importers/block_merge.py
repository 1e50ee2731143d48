"""Merges a file's blocks into a document: their words, their styles and their order.

What each block is tracked as comes after this, in `tracking.py`.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from disco.documents.blocks import ROW_STYLES, Block, Style
from disco.documents.layout import SLOT
from disco.documents.outline import Entry, section_end
from disco.importers.earlier import EarlierBlock, Status
from disco.importers.merge import (
    Answer,
    Base,
    Decisions,
    MergedWords,
    Outcome,
    Resolution,
    merge_fields,
    merge_words,
    spread,
)
from disco.importers.pairing import PROSE, Unit, in_order, pair_blocks, words_in
from disco.importers.reading import FoundBlock
from disco.importers.regrouping import regrouped
from disco.importers.steps import BlockStep, DocumentPlan
from disco.items.keys import canonical

# A file that was never imported is a version of the document if this share of its blocks stand there.
SHARED = 0.5
# A block is taken to have been split into this many at most.
MOST_PIECES = 20


def kind_of(found: FoundBlock) -> str:
    """What the file marks a block as. The vision is told apart from the goals, which are of its kind."""
    return "" if found.item is None else "vision" if found.item.is_fixed else found.item.kind


def unit_of(found: FoundBlock) -> Unit:
    return Unit(
        found.block, kind_of(found), canonical(found.item.key) if found.item and found.item.key else ""
    )


def as_stored(block: Block) -> Block:
    return Block(str(block.style), block.text.replace(SLOT, "").strip(), block.depth, block.start)


class BlockMerge:
    """`entries` are the document's stored blocks, and `earlier` is what the file said last time."""

    def __init__(
        self,
        entries: Sequence[Entry],
        earlier: Sequence[EarlierBlock],
        source: int | None,
        decisions: Decisions,
    ) -> None:
        self.earlier, self.source, self.decisions = list(earlier), source, decisions
        self.ours = [BlockStep(entry.id, entry.block, entry=entry) for entry in entries]
        self.entries = {entry.id: entry for entry in entries}
        self.positions = {entry.id: at for at, entry in enumerate(entries)}
        # The ids of the stored blocks that the file has or had.
        self.known: set[str] = set()

    def fill(self, plan: DocumentPlan, blocks: Sequence[FoundBlock]) -> None:
        is_first = not self.earlier
        pairs = self._pair(blocks)
        cut, self.earlier = regrouped(blocks, self.earlier, pairs, self.entries)
        found = [each for group in cut.values() for each in group]
        if self._add_own_blocks(found) or found != list(blocks):
            pairs = self._pair(found)
        self.known = {each.id for each in self.earlier if each.status != Status.OWN}
        self.known |= {self.earlier[other].id for other in pairs.values()}
        steps = [
            self._step(each, self.earlier[pairs[at]] if at in pairs else None)
            for at, each in enumerate(found)
        ]
        placed = {at: other for at, other in pairs.items() if self.earlier[other].has_place}
        for at in placed.keys() - dict(in_order(placed.items())).keys():
            steps[at].is_moved = steps[at].entry is not None
        plan.dropped = list(self._dropped(steps, pairs))
        if is_first and found:
            self._drop_empty_template()
        by_found = dict(zip(found, steps, strict=True))
        plan.read = {each: by_found[group[0]] if group else None for each, group in cut.items()}
        plan.steps = self._ordered(steps)

    def _pair(self, found: Sequence[FoundBlock]) -> dict[int, int]:
        old = [each.unit for each in self.earlier]
        if all(each.status == Status.OWN for each in self.earlier):
            # With no earlier version, the document's own order tells which blocks are neighbours.
            old = [Unit(each.block) for each in self.earlier]
        return pair_blocks(list(map(unit_of, found)), old) if old else {}

    def _add_own_blocks(self, found: Sequence[FoundBlock]) -> bool:
        """Lets what was written in Disco be recognised too, as it is in an export that comes back."""
        known = {each.id for each in self.earlier}
        own = [entry for entry in self.entries.values() if entry.id not in known and entry.block.text]
        if self.earlier:
            own = [entry for entry in own if entry.nodes[-1].provenance.source in (None, self.source)]
        else:
            said = {entry.block.text for entry in own}
            prose = [each.block.text for each in found if each.block.style != Style.HEADING]
            own = own if prose and sum(text in said for text in prose) >= SHARED * len(prose) else []
        # A block that was removed and typed again, or taken out of a group, is still the file's.
        gone = [at for at, each in enumerate(self.earlier) if each.id not in self.entries]
        back = pair_blocks(
            [Unit(self.earlier[at].block) for at in gone],
            [Unit(entry.block, has_place=False) for entry in own],
        )
        for at, other in back.items():
            self.earlier[gone[at]] = replace(self.earlier[gone[at]], id=own[other].id)
        used = set(back.values())
        self.earlier += (
            EarlierBlock(entry.id, entry.block, status=Status.OWN)
            for at, entry in enumerate(own)
            if at not in used
        )
        return bool(own)

    def _step(self, found: FoundBlock, earlier: EarlierBlock | None) -> BlockStep:
        theirs = as_stored(found.block)
        if earlier and earlier.id in self.positions:
            step = self.ours[self.positions[earlier.id]]
            step.found, step.earlier = found, earlier
            self._merge(step, earlier, theirs)
            return step
        step = BlockStep(str(uuid.uuid4()), theirs, found, earlier=earlier, outcome=Outcome.NEW)
        if earlier and earlier.has_place:
            # Someone removed it. Only if the file has changed it since is that put to them again.
            if earlier.block.text != theirs.text or earlier.status == Status.IN_CONFLICT:
                step.question = self.decisions.ask(
                    f"{earlier.id} {theirs.text}", "", theirs.text, Answer.TAKE
                )
            if not (step.question and step.question.is_accepted):
                step.id, step.outcome = earlier.id, Outcome.ARCHIVED
        return step

    def _merge(self, step: BlockStep, earlier: EarlierBlock, theirs: Block) -> None:
        ours = step.block
        base: Base[object] = Base({} if earlier.status == Status.OWN else _fields(earlier.block))
        resolved = merge_fields(base, _fields(theirs), _fields(ours))
        is_open = earlier.status == Status.IN_CONFLICT
        is_disputed = resolved["text"] is Resolution.CONFLICT
        pieces = [
            step,
            *(self._split_from(step, earlier) if base.fields and (is_open or is_disputed) else ()),
        ]
        texts = [each.block.text for each in pieces]
        if is_disputed:
            merged = merge_words(earlier.block.text if base.fields else "", theirs.text, texts)
        else:
            merged = MergedWords([theirs.text] if resolved["text"] is Resolution.TAKE else texts)
        if is_open and merged.taken is None and " ".join(merged.kept) != theirs.text:
            merged = MergedWords(merged.kept, spread(theirs.text, merged.kept))
        texts = merged.kept
        if merged.taken is not None:
            step.question = self.decisions.ask(step.id, " ".join(texts), " ".join(merged.taken), Answer.TAKE)
            texts = merged.taken if step.question.is_accepted else texts
        for piece, text in zip(pieces, texts, strict=False):
            piece.block, piece.is_removed = replace(piece.block, text=text), not text and piece is not step
        # A row's text makes no sense as a paragraph, nor the other way round.
        is_other_form = any(
            (theirs.style in styles) != (ours.style in styles) for styles in (ROW_STYLES, [Style.GROUP])
        )
        takes_style = resolved["style"] is Resolution.TAKE
        if (
            texts[0] != ours.text and (takes_style or texts[0] == theirs.text)
            if is_other_form
            else takes_style
        ):
            step.block = replace(theirs, text=texts[0])
        is_as_theirs = step.block.text == theirs.text
        step.outcome = (
            Outcome.CHANGED if step.block != ours else Outcome.UNCHANGED if is_as_theirs else Outcome.EDITED
        )

    def _split_from(self, step: BlockStep, earlier: EarlierBlock) -> list[BlockStep]:
        """The blocks after this one that hold the rest of its words, as a tracked sentence does."""
        lost = set(words_in(earlier.block.text)) - set(words_in(step.block.text))

        def is_piece(each: BlockStep) -> bool:
            words = set(words_in(each.block.text))
            is_rest = each.block.style == Style.RUN or len(words & lost) * 2 > len(words)
            return each.id not in self.known and each.block.style in PROSE and is_rest

        at = self.positions[step.id] + 1
        return list(takewhile(is_piece, self.ours[at : at + MOST_PIECES]))

    def _dropped(
        self, steps: Sequence[BlockStep], pairs: dict[int, int]
    ) -> Iterator[tuple[EarlierBlock, BlockStep | None]]:
        now = {other: steps[at] for at, other in pairs.items()}
        above = None
        for other, earlier in enumerate(self.earlier):
            above = now.get(other, above)
            if other in now or earlier.status == Status.OWN:
                continue
            if earlier.id not in self.positions:
                yield earlier, None
                continue
            step = self.ours[self.positions[earlier.id]]
            yield earlier, step
            step.earlier = earlier
            if earlier.status != Status.KEPT and _was_joined_to(above, step):
                step.is_removed = True
            elif earlier.status != Status.KEPT:
                step.question = self.decisions.ask(step.id, step.block.text, "", Answer.REMOVE)
                step.is_removed = step.question.is_accepted

    def _drop_empty_template(self) -> None:
        hinted = [step for step in self.ours if step.entry and step.entry.nodes[-1].values["hint"]]
        if any(step.block.text for step in hinted):
            return
        for step in hinted:
            step.is_removed = True
        blocks = [step.block for step in self.ours]
        for at in reversed(range(len(blocks)) if hinted else ()):
            if blocks[at].style == Style.HEADING and not self.ours[at].found:
                under = self.ours[at + 1 : section_end(blocks, at)]
                self.ours[at].is_removed = all(each.is_removed or not each.block.text for each in under)
                for each in under:
                    each.is_removed |= self.ours[at].is_removed

    def _ordered(self, steps: Sequence[BlockStep]) -> list[BlockStep]:
        """Disco's order, with what is new or has moved after the block that the file has before it."""
        # Each of the file's blocks leads those after it that the file does not have.
        following: dict[BlockStep | None, list[BlockStep]] = defaultdict(list)
        leader: BlockStep | None = None
        stays = None
        for step in self.ours:
            if step.found:
                leader, stays = step, stays if step.is_moved else step
                continue
            leader = stays if step.block.style == Style.HEADING else leader
            step.is_moved = leader is not None and leader.is_moved
            following[leader].append(step)
        added: dict[BlockStep | None, list[BlockStep]] = defaultdict(list)
        anchor = None
        for step in steps:
            if step.entry and not step.is_moved:
                anchor = step
            else:
                added[anchor] += [step, *following.pop(step, ())]
        fixed = [step for step in self.ours if step.found and not step.is_moved]
        if not fixed:
            return [*following[None], *added[None]]
        return [
            each
            for step in (None, *fixed)
            for each in (*([step] if step else ()), *_woven(following[step], added[step]))
        ]


def _fields(block: Block) -> dict[str, object]:
    return {"text": block.text, "style": (block.style, block.depth, block.start)}


def _woven(own: list[BlockStep], added: list[BlockStep]) -> list[BlockStep]:
    """The file's new blocks come first, unless that would cut through a line, a list entry or a table."""
    if not (own and added):
        return own + added
    new = added[0].block

    def goes_on(step: BlockStep) -> bool:
        style = step.block.style
        is_beneath = style != Style.HEADING and step.block.depth > (
            0 if new.style == Style.HEADING else new.depth
        )
        # A new heading would otherwise take these blocks out of their section.
        stays_above = style != Style.HEADING and new.style == Style.HEADING
        is_row = style == Style.ROW and new.style != Style.ROW
        return new.style != Style.RUN and (style == Style.RUN or is_row or is_beneath or stays_above)

    count = len(list(takewhile(goes_on, own)))
    return [*own[:count], *added, *own[count:]]


def _was_joined_to(above: BlockStep | None, step: BlockStep) -> bool:
    """Whether a passage's words have only become part of the block above it."""
    if not (above and above.entry and step.entry) or step.entry.item:
        return False
    words, before, after = (
        f" {' '.join(words_in(each.text))} " for each in (step.block, above.entry.block, above.block)
    )
    return bool(words.strip()) and words in after and words not in before

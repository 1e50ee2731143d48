"""Decides which item each of a file's blocks shows, once their words are merged.

The file says what is tracked, unless a person has said otherwise, in Disco or in the preview.
"""

import re
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from disco import hooks
from disco.documents.blocks import ROW_STYLES, Block, Style
from disco.documents.layout import Layout, Span, follow_edit, lay_out
from disco.documents.outline import header_above
from disco.documents.sections import section_of
from disco.documents.services.tracking import UNTRACKABLE, section_to_track
from disco.hooks import item_kinds
from disco.importers.block_merge import as_stored, kind_of
from disco.importers.existing import ExistingItem, ExistingItems
from disco.importers.merge import Decisions, Outcome
from disco.importers.pairing import alike, only_words, words_in
from disco.importers.reading import Found, FoundBlock, Reading
from disco.importers.regrouping import parts_of
from disco.importers.steps import BlockStep, DocumentPlan
from disco.items.graph import Node
from disco.items.kinds import ItemKind
from disco.items.state import Values, strictest

LIST_MARKER = re.compile(r"^\s*(?:\d+[.)]|[-*+] \[[ xX]\]) ", re.MULTILINE)


@dataclass
class Shown:
    """What a block says of its item."""

    step: BlockStep
    # The fields whose words were merged with the block's. The others are merged one by one.
    merged: dict[str, Any] = field(default_factory=dict)
    # The values that the block gives, where those are not the reader's.
    theirs: dict[str, Any] = field(default_factory=dict)
    # The item was stored before it had this block.
    is_placed: bool = False


class Tracking:
    """`pairs` has the stored items that were recognised without their blocks. This adds the others."""

    def __init__(
        self,
        reading: Reading,
        existing: ExistingItems,
        pairs: dict[Found, ExistingItem],
        decisions: Decisions,
    ) -> None:
        self.existing, self.pairs, self.decisions = existing, pairs, decisions
        self.positions = {found: str(at) for at, found in enumerate(reading.blocks) if not found.spec}
        self.shown: dict[Found, Shown] = {}
        # Items that are not in the reading, as it is a person who tracked their blocks.
        self.added: list[Found] = []
        self._blocks: list[Block] = []

    def decide(self, plan: DocumentPlan) -> None:
        self._blocks = [step.block for step in plan.steps]
        for at, step in enumerate(plan.steps):
            if step.entry and not step.is_removed and (step.found or step.block != step.entry.block):
                self._stored(step, at)
            elif step.found and not step.entry:
                self._new(step, step.found)
        if plan.spec is None:
            self._place_other_items(plan.steps)
        plan.steps = [each for step in self._without_old_places(plan.steps) for each in _ungrouped(step)]

    def _new(self, step: BlockStep, found: FoundBlock) -> None:
        item, earlier = found.item, step.earlier
        if item and earlier and earlier.item and earlier.kind == kind_of(found):
            self.pairs[item] = self.existing.items[earlier.item]
        stored = self.pairs.get(item) if item else None
        if stored and stored.state.archived and not earlier:
            step.outcome = Outcome.ARCHIVED
        if not step.is_stored:
            if item:
                self._show(step, item)
        elif (choice := self.decisions.tracking.get(self.positions.get(found, ""))) is not None and (
            stored is None or (item and item.is_fixed)
        ):
            if choice and step.block.style not in UNTRACKABLE:
                step.track_as = section_to_track(choice, None).name
            step.is_dismissed = not choice
        elif item and self._is_free(item, step):
            shown = self._show(step, item)
            if stored and earlier:
                # Its block comes back, in the file's words.
                defaults = item_kinds[item.kind].defaults
                shown.merged = {
                    span.field: item.values.get(span.field, defaults[span.field]) for span in found.spans
                }
            elif stored and (stored.state.values["text"] or not item.is_fixed):
                self._place(shown, item, stored)
            step.layout = _layout(item_kinds[item.kind], step.block, found.spans, item.values | shown.merged)

    def _is_free(self, item: Found, step: BlockStep) -> bool:
        """A block cannot show an item whose spec is archived, nor a vision that the feature has already."""
        stored = self.pairs.get(item)
        if not (item.is_fixed and stored):
            parent = self.pairs.get(item.parent) if item.parent else None
            return not (parent and parent.state.archived)
        if self.existing.earlier.documents or step.entry or not self.existing.base_of(stored):
            return not stored.state.values["text"]
        # An earlier release may have taken the vision from another paragraph.
        return any(alike([step.block.text], [stored.state.provenance.quote]))

    def _show(self, step: BlockStep, item: Found) -> Shown:
        step.item = item
        self.shown[item] = Shown(step)
        return self.shown[item]

    def _place(self, shown: Shown, item: Found, stored: ExistingItem) -> None:
        """Gives a stored item its block.

        Where neither side has changed it, it stays just as an earlier release read it, which may be signed.
        """
        state, shown.is_placed = stored.state, True
        shown.step.classification = strictest([shown.step.classification or "", state.classification])
        if _is_as_quoted(item, shown.step.block, state.provenance.quote) and not stored.edited & {
            "title",
            "text",
        }:
            words = {name: state.values[name] for name in ("title", "text")}
            shown.merged = words | {name: state.values[name] for name in item.values.keys() - stored.edited}

    def _stored(self, step: BlockStep, at: int) -> None:
        assert step.entry is not None
        node, found = step.entry.item, step.found or FoundBlock(step.block)
        item, ours = found.item, _kind_of(node)
        is_as_imported = step.earlier is not None and ours == step.earlier.kind and ours != "vision"
        if item and node and kind_of(found) == ours:
            self.pairs[item] = self.existing.items[node.id]
        elif (
            item
            and is_as_imported
            and not step.entry.nodes[-1].values["is_dismissed"]
            and self._is_free(item, step)
        ):
            if not item.is_fixed:
                self.pairs.pop(item, None)
            step.classification = strictest([step.classification or "", step.entry.classification])
            node = None
        elif node:
            item, found = Found(node.kind, {}, "", found.block.line), FoundBlock(step.block)
            self.pairs[item] = self.existing.items[node.id]
            self.added.append(item)
        else:
            return
        shown = self._show(step, item)
        if node is None or step.block != step.entry.block or _means_otherwise(found, step):
            self._reword(shown, item, found, node, at)
        else:
            shown.merged = {span.field: node.values[span.field] for span in step.entry.spans}
        if not item.quote:
            item.values = dict(shown.merged)

    def _reword(self, shown: Shown, item: Found, found: FoundBlock, node: Node | None, at: int) -> None:
        step, kind = shown.step, item_kinds[item.kind]
        assert step.entry is not None
        before = step.entry.spans if node else ()
        cleared = {span.field: kind.defaults[span.field] for span in before}
        is_as_theirs = found.item is not None and step.block.text == found.block.text
        for spans in self._possible_spans(step, found, node, at):
            laid = lay_out(kind, step.block.text, spans, in_row=step.block.style in ROW_STYLES)[1]
            values = (
                item.values if is_as_theirs else {name: v for name, v in laid.items() if v not in ("", None)}
            )
            if _is_whole(kind, {**(node.values if node else item.values), **cleared, **values}):
                step.layout = _layout(kind, step.block, spans, values)
                shown.merged = {name: values.get(name, empty) for name, empty in cleared.items()}
                shown.theirs = dict(values)
                return
        # The merge left the item no words.
        step.block, step.outcome = step.entry.block, Outcome.EDITED
        shown.merged = {name: node.values[name] for name in cleared} if node else {}

    def _possible_spans(
        self, step: BlockStep, found: FoundBlock, node: Node | None, at: int
    ) -> Iterator[Sequence[Span]]:
        assert step.entry is not None
        assert step.item is not None
        kind, text = item_kinds[step.item.kind], step.block.text
        sides = [(found.block.text, found.spans)] if found.item else []
        for was, spans in (*sides, *([(step.entry.block.text, step.entry.spans)] if node else ())):
            if followed := follow_edit(kind, was, spans, text):
                yield followed
        yield self._read(node, at) if node else [Span(found.spans[0].field, 0, len(text))]

    def _read(self, node: Node, at: int) -> list[Span]:
        block, section = self._blocks[at], section_of(node)
        if section is None:
            return [Span("text", 0, len(block.text))]
        spans = hooks.read_fields.run(section, block, header_above(self._blocks, at))[0]
        return [span for span in spans if span.field in node.values]

    def _place_other_items(self, steps: Sequence[BlockStep]) -> None:
        """Finds the blocks of items that an earlier release made of what is now prose, or of another kind."""
        graph, source = self.existing.graph, self.existing.source
        if graph is None or source is None or self.existing.earlier.documents:
            return
        # The vision is paired with every reading, even where no block shows it.
        paired = {stored.id for item, stored in self.pairs.items() if item in self.shown or not item.is_fixed}
        sourced = (node for node in graph if node.provenance.source == source and node.id not in paired)
        nodes = [node for node in sourced if node.kind == "intent" or gets_a_block(node)]
        free = [
            at
            for at, step in enumerate(steps)
            if step.outcome is Outcome.NEW and (step.item not in self.pairs)
            if step.block.style not in (*UNTRACKABLE, Style.HEADING)
        ]
        for at, other in alike(
            [steps[at].block.text for at in free], [node.provenance.quote for node in nodes]
        ):
            step, node = steps[free[at]], nodes[other]
            kind, spans = item_kinds[node.kind], self._read(node, free[at])
            laid = lay_out(kind, step.block.text, spans, in_row=step.block.style in ROW_STYLES)[1]
            values = {name: value for name, value in laid.items() if value not in ("", None)}
            if step.item:
                del self.shown[step.item]
            item = Found(node.kind, values, "", step.found.block.line if step.found else 0)
            self.pairs[item], step.track_as = self.existing.items[node.id], ""
            self.added.append(item)
            self._place(shown := self._show(step, item), item, self.pairs[item])
            step.layout = _layout(kind, step.block, spans, values | shown.merged)

    def _without_old_places(self, steps: Sequence[BlockStep]) -> Sequence[BlockStep]:
        """An item that the file now gives a block leaves the one that it had."""
        placed = {self.pairs[item].id for item, shown in self.shown.items() if shown.is_placed}
        for step in steps:
            if step.entry and step.entry.item and step.entry.item.id in placed and not step.found:
                step.is_removed, step.question = True, None
        return steps


def gets_a_block(node: Node) -> bool:
    """Of the items that every feature has, the answers point at their text instead."""
    return bool(section_of(node)) and node.kind != "spec" and not _is_fixed(node)


def _kind_of(node: Node | None) -> str:
    return "" if node is None else "vision" if _is_fixed(node) else node.kind


def _is_fixed(node: Node) -> bool:
    return item_kinds[node.kind].tree.is_fixed(node.parent)


def _means_otherwise(found: FoundBlock, step: BlockStep) -> bool:
    """The same words can: "P1" is a rank lower once the file has a "P0"."""
    ours = {span.field: span.value for span in step.entry.spans} if step.entry else {}
    return found.block.text == step.block.text and any(
        span.value and ours.get(span.field) not in (None, span.value) for span in found.spans
    )


def _is_as_quoted(item: Found, block: Block, quote: str) -> bool:
    """Whether the block still has all of the quote, and adds nothing to its item's words."""
    said = (word for name in ("title", "text") for word in words_in(item.values.get(name, "")))
    quoted = only_words(LIST_MARKER.sub("", quote))
    return set(words_in(quote)).issuperset(said) and quoted in only_words(LIST_MARKER.sub("", block.text))


def _is_whole(kind: ItemKind, values: Values) -> bool:
    prompts = {"title": kind.title, "text": kind.text}
    has_required = all(values.get(name) for name, prompt in prompts.items() if prompt and prompt.required)
    return has_required and any(values.get(name) for name in prompts)


def _layout(kind: ItemKind, block: Block, spans: Sequence[Span], values: Values) -> Layout:
    """A layout that gives the block's very text for an item with these values."""
    in_row = block.style in ROW_STYLES
    layout, laid = lay_out(kind, block.text, spans, in_row=in_row)
    text, filled = layout.fill(kind, laid, in_row=in_row)
    actual = {**kind.defaults, **values}
    slots = [
        slot
        if laid[span.field] == actual[span.field]
        else [span.field, text[span.start : span.end], actual[span.field]]
        for slot, span in zip(layout.slots, filled, strict=True)
    ]
    return Layout(layout.text, slots)


def _ungrouped(step: BlockStep) -> Iterator[BlockStep]:
    """Only an item holds several blocks together."""
    yield step
    if step.outcome is Outcome.NEW and step.block.style == Style.GROUP and not (step.item or step.track_as):
        first, *rest = parts_of(replace(step.block, line=step.found.block.line if step.found else 0))
        step.block = as_stored(first)
        for part in rest:
            yield replace(
                step, id=str(uuid.uuid4()), block=as_stored(part), found=FoundBlock(part), question=None
            )

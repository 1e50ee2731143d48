"""Writes the documents of an import's plan, once its items are stored."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from disco.accounts.actors import Actor
from disco.documents.blocks import heading_of
from disco.documents.outline import block_id
from disco.documents.services.draft import DocumentDraft, DraftBlock
from disco.documents.services.tracking import track
from disco.hooks import document_sections
from disco.importers.block_merge import as_stored, unit_of
from disco.importers.earlier import EarlierBlock, Status
from disco.importers.pairing import only_words
from disco.importers.reading import Found
from disco.importers.steps import BlockStep, DocumentPlan, Plan
from disco.items.changes import Change, Quote, Update
from disco.items.graph import Node
from disco.items.loading import load_graph
from disco.items.models import Space
from disco.items.state import SAID_IN, Standing
from discovery.answers import answer_named, point_at, words_of

LONGEST_QUOTE = 200


class DocumentWriter:
    """`ids` has the stored item of each one that was found."""

    def __init__(self, actor: Actor, space: Space, plan: Plan, source: int, ids: Mapping[Found, int]) -> None:
        self.actor, self.space, self.plan, self.source, self.ids = actor, space, plan, source, ids
        # By section, the ids of the blocks that the file has for its answer.
        self.answers: dict[str, list[str]] = {}

    def changes(self) -> list[Change]:
        changes: list[Change] = []
        graph = load_graph(self.space)
        for document in self.plan.documents:
            draft = DocumentDraft(self.actor, self.space, self._spec(document), graph)
            planned = {step.id for step in document.steps}
            for block in draft.blocks:
                if block.passage and block.id not in planned:
                    # It came back with an item that the file has restored, and given another place.
                    draft.remove(block, keep_item=True)
            # What has only a worked-out place is left out, and so finds one among the file's headings.
            # But a toolkit's design notes belong after the spec's requirements.
            is_first_prose = document.spec is not None and not any(step.entry for step in document.steps)
            steps = (step for step in document.steps if step.entry or step.is_stored)
            draft.blocks = [
                *(draft.blocks if is_first_prose else ()),
                *(self._block(draft, step) for step in steps),
            ]
            changes += [*draft.changes, *draft.passage_changes()]
            if document.spec is None:
                changes += [*self._point_answers(draft, document), *self._named_by_headings(draft, document)]
        return changes

    def track_as_chosen(self) -> None:
        """Tracks what the person chose to in the preview, as the document's page would."""
        for document in self.plan.documents:
            chosen = defaultdict(list)
            for step in document.steps:
                chosen[step.track_as].append(step.id)
            # In the sections' order, in which a requirement is there before its criteria.
            for section in document_sections:
                if section.name in chosen:
                    track(self.actor, self.space, self._spec(document), chosen[section.name], section.name)

    def version(self) -> dict[int | None, list[EarlierBlock]]:
        """The blocks as the file has them, for the next import to compare with."""
        return {self._spec(document): list(self._as_read(document)) for document in self.plan.documents}

    def _spec(self, document: DocumentPlan) -> int | None:
        return self.ids[document.spec] if document.spec else None

    def _block(self, draft: DocumentDraft, step: BlockStep) -> DraftBlock:
        block = draft.by_id[step.id] if step.entry else draft.new(step.block, step.id)
        before = step.entry.item if step.entry else None
        if step.is_removed:
            draft.remove(block, keep_item=before is not None and before.id in self._kept)
            return block
        if step.entry is None or step.block != step.entry.block:
            block.block = step.block
            is_as_read = step.found is not None and step.block.text == step.found.block.text
            block.quote = self._quote(step) if not step.item and (is_as_read or not step.entry) else None
        if step.item and step.layout:
            block.item, block.layout = self.ids[step.item], step.layout
            if before and before.id != block.item:
                draft.drop_item(before)
        if step.is_dismissed:
            block.values["is_dismissed"] = True
        if (
            step.found
            and step.found.shows_launch
            and not (block.passage and block.passage.get("shows_launch"))
        ):
            block.values["shows_launch"] = True
        block.needs_rank |= step.is_moved
        block.classification = step.classification
        return block

    @cached_property
    def _kept(self) -> set[int]:
        """The items that blocks will show."""
        return {
            self.ids[step.item] for step in self.plan.blocks if step.item and step.is_stored and step.found
        }

    @cached_property
    def _lines(self) -> list[str]:
        return self.plan.reading.text.split("\n")

    def _quote(self, step: BlockStep) -> Quote | None:
        """Ties a passage to its source, so that classifying the source classifies it."""
        line = step.found.block.line if step.found else 0
        words = self._lines[line - 1].strip()[:LONGEST_QUOTE] if 0 < line <= len(self._lines) else ""
        return Quote(self.source, words, line) if words else None

    def _named_by_headings(self, draft: DocumentDraft, document: DocumentPlan) -> Iterator[Update]:
        """A requirement's category repeats a heading above it, and so is classified with that."""
        headings: dict[int, BlockStep] = {}
        for step in (each for each in document.steps if each.is_stored):
            category = only_words(self.plan.steps[step.item].values.get("category", "")) if step.item else ""
            above = (each for each in headings.values() if category in only_words(each.block.text))
            if (
                step.item
                and category
                and (originals := [draft.passages[draft.by_id[each.id]] for each in above])
            ):
                yield Update(self.ids[step.item], derived_from=originals)
            if heading := heading_of(step.block):
                headings = {level: each for level, each in headings.items() if level < heading[0]}
                headings[heading[0]] = step

    def _point_answers(self, draft: DocumentDraft, document: DocumentPlan) -> Iterator[Change]:
        """Points each answer at the file's words, unless someone has written it or pointed it elsewhere."""
        graph, earlier = draft.graph, self.plan.existing.earlier.answers
        removed = {step.id for step in document.steps if step.is_removed}
        for name, blocks in self.plan.reading.answers.items():
            steps = [step for each in blocks if (step := document.read.get(each)) and step.is_stored]
            self.answers[name] = ids = sorted(step.id for step in steps)
            answer = answer_named(graph, name)
            if answer is None or not steps:
                continue
            current = sorted({block_id(node) for node in graph.targets(answer, SAID_IN)} - removed)
            is_ours = current == sorted(set(earlier.get(name, ())) - removed) and not answer.text
            if self._is_only_a_copy(answer):
                yield Update(answer.id, values={"text": ""})
            elif current == ids or not (is_ours or not words_of(graph, answer)):
                continue
            yield point_at(graph, answer, [draft.passages[draft.by_id[step.id]] for step in steps])

    def _is_only_a_copy(self, answer: Node) -> bool:
        """Whether an earlier release copied the file's words into it, and nobody edited or signed them."""
        existing = self.plan.existing
        stored = existing.items.get(answer.id)
        is_copy = stored is not None and existing.base_of(stored).get("text") == answer.text
        return is_copy and answer.kind != "intent" and answer.standing != Standing.RATIFIED

    def _as_read(self, document: DocumentPlan) -> Iterator[EarlierBlock]:
        for found, step in document.read.items():
            unit = unit_of(found)
            item = self.ids.get(found.item) if step and found.item and step.item is found.item else None
            is_open = step is not None and step.question is not None and step.question.answer is None
            status = Status.IN_CONFLICT if is_open else Status.IN_FILE
            yield EarlierBlock(
                step.id if step else "", as_stored(found.block), unit.kind, unit.key, item, status
            )
        for earlier, step in document.dropped:
            # One that is gone is remembered for its item, which comes back if the file brings it back.
            if earlier.item or (step and not step.is_removed):
                is_open = step is not None and step.question is not None and step.question.answer is None
                yield replace(earlier, status=Status.DROPPED if is_open else Status.KEPT)

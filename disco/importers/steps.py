"""An import's plan: a step for each item and each block, which says what is to be written."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from disco.documents.blocks import Block
from disco.documents.layout import Layout
from disco.documents.outline import Entry
from disco.hooks import item_kinds
from disco.importers.earlier import EarlierBlock
from disco.importers.existing import ExistingItem, ExistingItems
from disco.importers.merge import Answer, Difference, Outcome, Question
from disco.importers.reading import Found, FoundBlock, Reading
from disco.items.state import Origin


@dataclass(eq=False)
class Step:
    """What the import does with one item."""

    found: Found
    stored: ExistingItem | None
    outcome: Outcome = Outcome.UNCHANGED
    # The document's key, where the item can have it.
    key: str | None = None
    # What is to be written.
    values: dict[str, Any] = field(default_factory=dict)
    link: list[tuple[str, Found]] = field(default_factory=list)
    unlink: list[tuple[str, ExistingItem]] = field(default_factory=list)
    classification: str | None = None
    # By field, where both sides changed it.
    conflicts: dict[str, Question] = field(default_factory=dict)
    # What the next version of the file is to be compared with.
    base: dict[str, Any] = field(default_factory=dict)
    # The file marks it, but its block is tracked otherwise in Disco, or not at all.
    is_left_out: bool = False

    @property
    def final_values(self) -> dict[str, Any]:
        before = self.stored.state.values if self.stored else item_kinds[self.found.kind].defaults
        return {**before, **self.values}

    @property
    def differences(self) -> list[Difference]:
        """What is written; or, where nothing is, what the file says otherwise."""
        if self.stored is None or self.outcome not in (Outcome.CHANGED, Outcome.EDITED):
            return []
        kind, stored = item_kinds[self.found.kind], self.stored.state.values
        return [
            Difference(kind.field_label(name), kind.show(name, stored[name], {}), kind.show(name, value, {}))
            for name, value in (self.values if self.outcome is Outcome.CHANGED else self.found.values).items()
            if value != stored[name]
        ]

    @property
    def takes_quote(self) -> bool:
        """Whether its quote is renewed.

        That would take away a person's confirmation, so a confirmed item gets one only if it changes. Nor
        are a person's own words put down to the file.
        """
        if not (self.stored and self.found.quote) or self.outcome in (Outcome.EDITED, Outcome.ARCHIVED):
            return False
        provenance, said, final = self.stored.state.provenance, self.found.values, self.final_values
        if self.values:
            return all(final[name] == said[name] for name in ("title", "text") if name in said)
        return provenance.origin == Origin.SOURCED and provenance.quote != self.found.quote


@dataclass(eq=False)
class BlockStep:
    """What the import does with one block. One that the file does not have, it mostly leaves alone."""

    id: str
    # As it is to be stored.
    block: Block
    found: FoundBlock | None = None
    entry: Entry | None = None
    earlier: EarlierBlock | None = None
    outcome: Outcome = Outcome.UNCHANGED
    # The item that it is to show, and how. With no layout, a stored block shows its item as before.
    item: Found | None = None
    layout: Layout | None = None
    question: Question | None = None
    is_moved: bool = False
    is_removed: bool = False
    # What the person said in the preview: a section to track it as, or that it is to stay text.
    track_as: str = ""
    is_dismissed: bool = False
    classification: str | None = None

    @property
    def is_dropped(self) -> bool:
        return self.question is not None and self.question.offers is Answer.REMOVE

    @property
    def is_stored(self) -> bool:
        """Whether the document has it after the import."""
        return not self.is_removed and self.outcome is not Outcome.ARCHIVED


@dataclass
class DocumentPlan:
    # None for the feature's document.
    spec: Found | None
    # In the order in which the document will have them.
    steps: list[BlockStep] = field(default_factory=list)
    # Each of the file's blocks, and its step. One that is part of a group in Disco has none.
    read: dict[FoundBlock, BlockStep | None] = field(default_factory=dict)
    # What earlier versions had and this one lacks, with its step if the document still has it.
    dropped: list[tuple[EarlierBlock, BlockStep | None]] = field(default_factory=list)


@dataclass
class Plan:
    reading: Reading
    existing: ExistingItems
    steps: dict[Found, Step] = field(default_factory=dict)
    documents: list[DocumentPlan] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The references of what the earlier version had, this one lacks, and Disco keeps.
    absent: list[str] = field(default_factory=list)

    @property
    def source(self) -> ExistingItem | None:
        """The source item that holds the document's earlier version."""
        return self.existing.items[self.existing.source] if self.existing.source else None

    @property
    def shown(self) -> list[Step]:
        return [step for step in self.steps.values() if step.found.values and not step.is_left_out]

    @property
    def blocks(self) -> Iterator[BlockStep]:
        return (step for document in self.documents for step in document.steps)

    @property
    def passages(self) -> list[BlockStep]:
        """The file's blocks that are not tracked."""
        return [step for step in self.blocks if step.found and not step.item]

    @property
    def counts(self) -> Counter[Outcome]:
        return Counter([*(step.outcome for step in self.shown), *(step.outcome for step in self.passages)])

    @property
    def questions(self) -> list[Question]:
        fields = (question for step in self.steps.values() for question in step.conflicts.values())
        return [*fields, *(step.question for step in self.blocks if step.question)]

    @property
    def writes(self) -> bool:
        counts = self.counts
        return bool(counts[Outcome.NEW] or counts[Outcome.CHANGED]) or any(b.is_removed for b in self.blocks)

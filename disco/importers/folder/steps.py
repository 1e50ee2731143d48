"""The plan of a folder's import, and the stored items that it is made against."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from disco.folder.attributes import Texts
from disco.folder.names import OF_CONTEXT
from disco.folder.reader import FolderReading
from disco.folder.writer import exportable, facts_of, has_history
from disco.importers.merge import Outcome
from disco.importers.models import FolderImport
from disco.items.graph import Graph, Node
from disco.items.kinds import is_passage
from disco.items.loading import load_graph, nodes_of
from disco.items.models import Revision, Space
from disco.items.services.numbering import refs_taken
from disco.items.spaces import context_of
from disco.signoff.loading import load_signoffs


@dataclass(eq=False)
class Step:
    """What the import does with one item."""

    # As the folder has it, after `as_importable`.
    node: Node
    stored: Node | None
    outcome: Outcome = Outcome.UNCHANGED
    # Its key and its address in the feature.
    key: str = ""
    address: str = ""
    # What the folder says and what Disco holds, both with the feature's addresses.
    theirs: Texts = field(default_factory=dict)
    ours: Texts = field(default_factory=dict)
    # The names of the texts to write, and of those that changed on both sides.
    taken: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    last_import: "LastImport | None" = None
    # Of a passage whose text is written: that text with its slots, and the address of the item that it shows.
    layout: dict[str, Any] = field(default_factory=dict)
    shows: str = ""
    # Of one that is new or moved.
    rank: str = ""

    @property
    def is_skipped(self) -> bool:
        return self.outcome in (Outcome.ARCHIVED, Outcome.WITHHELD)

    @property
    def writes(self) -> bool:
        return bool(self.taken or self.rank) or self.outcome is Outcome.NEW


@dataclass
class Plan:
    reading: FolderReading
    # By the id in the folder's graph, parents first.
    steps: dict[int, Step]
    warnings: list[str]
    # The ids of the feature's live items, by address.
    stored_ids: dict[str, int]
    is_new: bool
    # What an earlier folder had and this one lacks. They stay as they are.
    absent: list[str] = field(default_factory=list)
    # The lists whose order is taken from the folder, and how many of them were rearranged there.
    orders: list[list[Step]] = field(default_factory=list)
    rearranged: int = 0
    # Passages that were deleted from a document's file.
    removed: list[Node] = field(default_factory=list)
    # By id, for stored passages that had no rank.
    ranks: dict[int, str] = field(default_factory=dict)

    @property
    def shown(self) -> list[Step]:
        """The steps in the folder's order, without the fixed items that it leaves out."""
        return [self.steps[node.id] for node in self.reading.graph if node.line]

    @property
    def counts(self) -> Counter[Outcome]:
        return Counter(step.outcome for step in self.shown)

    @property
    def writes(self) -> bool:
        return bool(self.rearranged or self.removed) or any(step.writes for step in self.steps.values())


@dataclass(frozen=True)
class LastImport:
    """What the last import read of one item. `FolderImport.items` stores these."""

    address: str
    # A digest of each text.
    digests: Texts
    # Names the copy of the export that it came from, where that is known.
    copy: str = ""

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "LastImport":
        return cls(data["address"], data["said"], data.get("copy", ""))

    def to_json(self) -> dict[str, Any]:
        return {"address": self.address, "said": self.digests, "copy": self.copy}


@dataclass
class ExistingItems:
    """What a feature has already, and what was last imported into it."""

    graph: Graph = field(default_factory=lambda: Graph([]))
    # So that an import does not bring them back.
    archived: list[Node] = field(default_factory=list)
    # Every address that has ever been used, in its canonical form.
    taken: set[str] = field(default_factory=set)
    last_imports: dict[int, LastImport] = field(default_factory=dict)
    # Specs whose status comes from their sign-offs.
    under_review: set[int] = field(default_factory=set)
    # The feature is being started from this folder, so nothing in it is anybody's work yet.
    is_new: bool = True

    @cached_property
    def facts(self) -> dict[int, Texts]:
        return {node.id: facts_of(self.graph, node) for node in (*self.graph, *self.archived)}


def load_existing_items(space: Space, *, is_new: bool = False) -> ExistingItems:
    signoffs, context = load_signoffs(space), context_of(space.workspace_id)
    archived = Revision.objects.current().filter(item__archived=True)
    remembered = FolderImport.objects.filter(space=space).values_list("items", flat=True).first() or {}
    graph = exportable(signoffs)
    return ExistingItems(
        graph=graph,
        archived=[
            # The place of an archived item is hidden with it.
            *(node for node in signoffs.graph if is_passage(node) and node.id not in graph),
            *nodes_of(archived.filter(item__space=space)),
            *(replace(node, shared=True) for node in nodes_of(archived.filter(item__space=context))),
        ],
        taken={*refs_taken(space), *(OF_CONTEXT + ref for ref in refs_taken(context))},
        last_imports={
            int(item_id): LastImport.from_json(last_import) for item_id, last_import in remembered.items()
        },
        under_review={spec.id for spec in signoffs.graph.of("spec") if has_history(signoffs, spec)},
        is_new=is_new,
    )


def existing_context_items(workspace_id: int) -> ExistingItems:
    """Returns what a new feature would find: the workspace's context."""
    context = context_of(workspace_id)
    graph = load_graph(context)
    return ExistingItems(
        graph.with_nodes(replace(node, shared=True) for node in graph),
        taken={OF_CONTEXT + ref for ref in refs_taken(context)},
    )

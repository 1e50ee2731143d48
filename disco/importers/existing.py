"""What a feature holds before an import."""

from dataclasses import dataclass, field, replace
from typing import Any

from disco.documents.kinds import PASSAGE_KINDS
from disco.hooks import item_kinds
from disco.importers.earlier import EarlierVersion, load_earlier_version
from disco.items.graph import Graph
from disco.items.kinds import read_state
from disco.items.loading import load_graph
from disco.items.models import Revision, Space
from disco.items.services.numbering import refs_taken
from disco.items.state import LINK_TYPES, State, Values
from discovery.dates import with_target_date

LinkPair = tuple[str, int]


@dataclass
class ExistingItem:
    """A stored item, with what document imports have written to it."""

    id: int
    revision: int
    state: State
    # The fields and links that an import set, and so may take back.
    imported: dict[str, Any] = field(default_factory=dict)
    imported_links: set[LinkPair] = field(default_factory=set)
    # The fields that anything but a document's import has changed.
    edited: set[str] = field(default_factory=set)

    @property
    def links(self) -> set[LinkPair]:
        return _pairs(self.state)

    def record_import(self, before: State | None) -> None:
        values = self.state.values
        earlier = before.values if before else item_kinds[self.state.kind].defaults
        self.imported |= {name: value for name, value in values.items() if earlier[name] != value}
        had = _pairs(before) if before else set()
        self.imported_links = (self.imported_links | (self.links - had)) - (had - self.links)


@dataclass
class ExistingItems:
    """A feature's items. Archived ones are included, so that an import does not bring them back."""

    items: dict[int, ExistingItem] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)
    # Passages are only here. None for a feature that the import would start.
    graph: Graph | None = None
    # The source item that holds the file's earlier version, and what that version said.
    source: int | None = None
    earlier: EarlierVersion = field(default_factory=EarlierVersion)

    def base_of(self, stored: ExistingItem) -> Values:
        """The values that the file's earlier version gave an item."""
        if stored.id in self.earlier.items:
            return self.earlier.items[stored.id]
        # Earlier releases kept no record, but wrote nothing other than the file's own values.
        return stored.imported if self.source and stored.state.provenance.source == self.source else {}


def load_existing_items(space: Space, source: int | None = None) -> ExistingItems:
    items: dict[int, ExistingItem] = {}
    revisions = Revision.objects.filter(item__space=space).exclude(item__kind__in=PASSAGE_KINDS)
    rows = revisions.order_by("item_id", "number").values_list("item_id", "number", "state", "action")
    for item_id, number, data, action in rows.iterator():
        state = read_state(data)
        before = items[item_id].state if item_id in items else None
        stored = items.setdefault(item_id, ExistingItem(item_id, number, state))
        stored.revision, stored.state = number, state
        if action == Revision.Action.DOCUMENT_IMPORT:
            stored.record_import(before)
        elif before:
            stored.edited.update(name for name, value in state.values.items() if before.values[name] != value)
    graph = load_graph(space)
    for details in graph.of("feature"):
        items[details.id].state = replace(items[details.id].state, values=with_target_date(graph, details))
    return ExistingItems(items, refs_taken(space), graph, source, load_earlier_version(source))


def _pairs(state: State) -> set[LinkPair]:
    written = (name for name in state.links if not LINK_TYPES[name].derived)
    return {(name, target) for name in written for target in state.links[name]}

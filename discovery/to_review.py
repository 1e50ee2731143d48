"""What waits for a person's second look in one feature, in the order that its pages read."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from disco.documents.kinds import passage_kind
from disco.documents.outline import outline_of
from disco.documents.suggestions import ShownSuggestion, suggestions_in
from disco.hooks import item_kinds, panels
from disco.items.display.drawer import Suggested, open_suggestions
from disco.items.display.rows import Reader, Row
from disco.items.graph import Graph, Node, once_per_graph
from disco.items.kinds import is_only_a_place, name_of
from disco.items.permissions import awaits_confirmation
from discovery.panels import Menu, page_of_item


def unconfirmed(graph: Graph) -> list[Node]:
    """The items that await confirmation, except stale ones, which are listed as stale."""
    waiting = (node for node in graph.own if awaits_confirmation(node) and not is_only_a_place(node))
    return [node for node in waiting if not (node.is_stale or node.withheld)]


@once_per_graph
def count_to_review(graph: Graph) -> int:
    return len(unconfirmed(graph)) + len(graph.stale) + sum(node.suggestions for node in graph.own)


@dataclass
class Batch:
    """Items that one button settles. It names each at the revision that is shown."""

    label: str
    rows: list[Row]

    @property
    def to_confirm(self) -> list[str]:
        return [row.seen for row in self.rows if row.may_edit]

    @property
    def to_reject(self) -> list[str]:
        return [row.seen for row in self.rows if row.may_edit and row.can_be_rejected]

    @property
    def attests(self) -> int:
        """How many coverage checks confirming the batch would attest."""
        return sum(row.may_edit and row.node.kind == "coverage" for row in self.rows)

    @property
    def groups(self) -> list[tuple[str, list[tuple[Row, bool]]]]:
        """Runs of one kind in one place, each row with whether it stands inside the row of its parent."""
        listed = {row.node.id for row in self.rows}
        groups: list[tuple[str, list[tuple[Row, bool]]]] = []
        for row in self.rows:
            parent, is_nested = row.reader.graph.get(row.node.parent), row.node.parent in listed
            heading = row.kind.plural + (f" in {parent.ref} {name_of(parent)}" if parent else "")
            if not groups or (not is_nested and groups[-1][0] != heading):
                groups.append((heading, []))
            groups[-1][1].append((row, is_nested))
        return groups


class ToReview:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.graph = reader, reader.graph
        in_order = sorted(panels, key=lambda panel: panel.menu is not Menu.REGISTERS)
        self._pages = {panel.name: place for place, panel in enumerate(in_order)}
        self._kinds = {kind.name: place for place, kind in enumerate(item_kinds)}

    @cached_property
    def everything(self) -> Batch:
        return Batch("", [self.reader.row(node) for node in sorted(unconfirmed(self.graph), key=self._place)])

    @cached_property
    def stages(self) -> list[Batch]:
        return [Batch(label, list(rows)) for label, rows in groupby(self.everything.rows, self._stage)]

    @cached_property
    def suggestions(self) -> list[Suggested]:
        waiting = open_suggestions(self.reader, self.graph.own)
        return sorted(waiting, key=lambda found: self._place(found.row.node))

    @cached_property
    def in_documents(self) -> list[tuple[Node, str, ShownSuggestion]]:
        """Suggested edits, each with the item that stands for its document, and where it shows there."""
        found = []
        for node in self.graph.of("feature", "spec"):
            if node.suggestions:
                spec = node.id if node.kind == "spec" else None
                page = self.reader.space.page_url(passage_kind(spec).page_of(node.ref, spec))
                shown = suggestions_in(self.reader, outline_of(self.graph, spec))
                found += [(node, f"{page}#block-{each.at}", each) for each in shown if not each.on_item]
        return found

    @property
    def to_decide(self) -> list[str]:
        return [found.seen for found in self.suggestions if found.row.may_edit]

    def _place(self, node: Node) -> tuple[int, list[tuple[int, int, int]]]:
        path = []
        above: Node | None = node
        while above:
            path.append((self._kinds[above.kind], above.order, above.id))
            above = self.graph.get(above.parent)
        return self._pages.get(page_of_item(self.graph, node.id), -1), path[::-1]

    def _stage(self, row: Row) -> str:
        panel = panels.get(page_of_item(self.graph, row.node.id))
        return "Overview" if panel is None else panel.label

"""What lists, histories and notices need to know of passages. `disco.documents` has the rest."""

from disco.hooks import item_kinds
from disco.items.graph import Graph
from disco.items.models import Revision
from disco.items.state import SHOWS


def passage_kinds() -> list[str]:
    return [kind.name for kind in item_kinds if kind.display.is_passage]


def shown_before(passage_id: int) -> list[int]:
    """The items that a passage has ever shown, the latest first."""
    revisions = Revision.objects.filter(item=passage_id, state__links__has_key=SHOWS).order_by("-number")
    return list(dict.fromkeys(ids[0] for ids in revisions.values_list(f"state__links__{SHOWS}", flat=True)))


def items_of_block(graph: Graph, item_id: int) -> list[int]:
    """An item with all others of its block: the passage, and each item that this shows or has shown."""
    node = graph[item_id]
    passages = [node] if item_kinds[node.kind].display.is_passage else graph.sources(node, SHOWS)
    others = (pk for passage in passages for pk in (passage.id, *shown_before(passage.id)))
    return list(dict.fromkeys([item_id, *others]))

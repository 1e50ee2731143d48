"""Finds the document in which an item has its block."""

from disco.documents.kinds import passage_kind
from disco.documents.outline import outline_of
from disco.items.keys import scope_of
from disco.items.loading import load_graph
from disco.items.models import Item, Space


def page_showing(item: Item) -> str:
    """The page of that document, or "". What a spec owns is found in the spec's."""
    if item.space.kind != Space.Kind.FEATURE:
        return ""
    graph = load_graph(item.space)
    scope = graph.find(scope_of(item.ref))
    spec = scope.id if scope and scope.kind == "spec" else None
    is_shown = item.pk == spec or item.pk in outline_of(graph, spec).by_item
    return passage_kind(spec).page_of(item.ref, spec) if is_shown else ""

"""Finds the document in which an item has its block."""

from disco.documents.kinds import passage_kind
from disco.documents.outline import outline_of
from disco.items.graph import Graph
from disco.items.keys import scope_of
from disco.items.loading import load_graph
from disco.items.models import Comment, Item, Space


def page_showing(item: Item) -> str:
    """The page of that document, or "". What a spec owns is found in the spec's."""
    if item.space.kind != Space.Kind.FEATURE:
        return ""
    graph = load_graph(item.space)
    spec = _spec_of(graph, item)
    is_shown = item.pk == spec or item.pk in outline_of(graph, spec).by_item
    return passage_kind(spec).page_of(item.ref, spec) if is_shown else ""


def page_of_comment(comment: Comment) -> str:
    """The page of the document that a comment was made in. A spec's item can be in the feature's too."""
    item, graph = comment.item, load_graph(comment.item.space)
    spec = _spec_of(graph, item)
    if spec and comment.block not in outline_of(graph, spec).positions:
        spec = None if comment.block in outline_of(graph, None).positions else spec
    return passage_kind(spec).page_of(item.ref, spec)


def _spec_of(graph: Graph, item: Item) -> int | None:
    scope = graph.find(scope_of(item.ref))
    return scope.id if scope and scope.kind == "spec" else None

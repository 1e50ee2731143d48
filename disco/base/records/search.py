from collections.abc import Sequence
from functools import reduce
from operator import or_

from django.contrib.postgres.search import SearchQuery, SearchRank
from django.db.models import Case, F, Q, Value, When

from disco.base.accounts.actors import Actor
from disco.base.accounts.models import Workspace
from disco.base.records.graph import Node
from disco.base.records.keys import canonical
from disco.base.records.kinds import name_of
from disco.base.records.loading import nodes_of
from disco.base.records.models import FormerKey, Item, ItemQuerySet, Revision, Space

MOST_RESULTS = 100
MOST_WORDS = 40
Hit = tuple[Space, Node]


def search(actor: Actor, workspace: Workspace, text: str) -> list[Hit]:
    """By key first, then by words in any form, then by any stretch of characters."""
    if not (text := _typed(text)):
        return []
    key, words = canonical(text), SearchQuery(text, search_type="websearch", config="english")
    moved = FormerKey.objects.filter(_has_key(key)).values("item")
    by_key = _has_key(key) | Q(pk__in=moved)
    found = _reach(actor, workspace).filter(by_key | Q(search_vector=words) | Q(search_text__icontains=text))
    rank = Case(When(by_key, then=Value(10.0)), default=SearchRank(F("search_vector"), words))
    return _hits(found.annotate(rank=rank), MOST_RESULTS)


def similar(actor: Actor, workspace: Workspace, text: str, *, among: Q, most: int) -> list[Hit]:
    """Items that share any of the text's words, those that share most first."""
    words = [SearchQuery(word, config="english") for word in _typed(text).split()[:MOST_WORDS]]
    if not words:
        return []
    query = reduce(or_, words)
    found = _reach(actor, workspace).filter(among, search_vector=query)
    return _hits(found.annotate(rank=SearchRank(F("search_vector"), query)), most)


def matching(nodes: Sequence[Node], text: str) -> list[Node]:
    """Of these items, those with the key or all of the words; the one with the key first."""
    key, words = canonical(text), text.casefold().split()
    keyed = [node for node in nodes if key in (canonical(node.key), canonical(node.ref))]
    worded = [
        node
        for node in nodes
        if all(w in f"{node.ref} {name_of(node)} {node.text}".casefold() for w in words)
    ]
    return list(dict.fromkeys([*keyed, *worded]))


def _typed(text: str) -> str:
    return " ".join(text.replace("\x00", "").split())[:500]


def _has_key(key: str) -> Q:
    return Q(canonical_ref=key) | Q(canonical_ref__endswith=f"/{key}")


def _reach(actor: Actor, workspace: Workspace) -> ItemQuerySet:
    return Item.objects.visible_to(actor).live().filter(space__workspace=workspace)


def _hits(ranked: ItemQuerySet, most: int) -> list[Hit]:
    homes = dict(ranked.order_by("-rank", "pk").values_list("pk", "space_id")[:most])
    nodes = {node.id: node for node in nodes_of(Revision.objects.current().filter(item_id__in=homes))}
    spaces = Space.objects.select_related("workspace").in_bulk(set(homes.values()))
    return [(spaces[space_id], nodes[item_id]) for item_id, space_id in homes.items()]

"""Builds graphs from the database, in a fixed number of queries.

Pages read revisions, not the item tables, so what a person sees is what a signature covers.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet

from disco.base.accounts.actors import Actor
from disco.base.accounts.models import Membership
from disco.base.errors import Invalid
from disco.base.records.graph import Edge, Graph, Mark, Node
from disco.base.records.kinds import read_state
from disco.base.records.models import Comment, FormerKey, Grant, Item, Revision, Space, StaleMark, Suggestion
from disco.base.records.state import State
from disco.base.records.vocabulary import CLASSIFIED, Classification
from disco.base.records.withholding import withhold

REVISION_COLUMNS = ("item_id", "number", "state", "digest", "item__order", "item__classification")


def load_graph(space: Space) -> Graph:
    """Everything, classified items too: for rules. What people see goes through `for_reader`."""
    return load_graphs([space])[space.pk]


def for_reader(graph: Graph, actor: Actor, space: Space) -> Graph:
    return graph if actor.reads_classified(space.workspace_id) else withhold(graph)


def load_graphs(spaces: Sequence[Space]) -> dict[int, Graph]:
    """The graphs of spaces of one workspace. A feature's graph includes the workspace's context."""
    if not spaces:
        return {}
    workspace_id = spaces[0].workspace_id
    in_reach = Q(pk__in=[space.pk for space in spaces]) | Q(kind=Space.Kind.CONTEXT)
    kinds = dict(Space.objects.filter(in_reach, workspace_id=workspace_id).values_list("pk", "kind"))
    extras = _Extras(kinds)
    rows: dict[int, list[Any]] = defaultdict(list)
    revisions = Revision.objects.current().filter(item__space_id__in=kinds, item__archived=False)
    for space_id, *row in revisions.values_list("item__space_id", *REVISION_COLUMNS):
        rows[space_id].append(row)
    context = [row for pk, kind in kinds.items() if kind == Space.Kind.CONTEXT for row in rows[pk]]
    people = _people_by_space(spaces)
    former = list(FormerKey.objects.filter(item__space_id__in=kinds).values_list("canonical_ref", "item_id"))
    graphs = {}
    for space in spaces:
        nodes, edges = _read(rows[space.pk], extras)
        if not space.is_context:
            nodes += _read(context, extras, shared=True)[0]
        graphs[space.pk] = Graph(nodes, edges, people=people[space.pk], former_keys=former)
    return graphs


def load_revisions(space: Space, revisions: Mapping[int, int]) -> Graph:
    """The items as they were at these revision numbers, with today's classification."""
    by_number: dict[int, list[int]] = defaultdict(list)
    for item_id, number in revisions.items():
        by_number[number].append(item_id)
    which = Q(pk=None)
    for number, ids in by_number.items():
        which |= Q(number=number, item_id__in=ids)
    rows = Revision.objects.filter(which, item__space__workspace_id=space.workspace_id)
    nodes, edges = _read(rows.values_list(*REVISION_COLUMNS), _Extras(()))
    return Graph(_still_covered(nodes), edges, people=people_of(space.workspace_id))


def _still_covered(nodes: list[Node]) -> list[Node]:
    last = last_classified(node.id for node in nodes if not node.is_classified)
    current = dict(Revision.objects.current().filter(item_id__in=last).values_list("item_id", "digest"))
    return [
        replace(node, classification=Classification.SENSITIVE.value)
        if node.revision <= last.get(node.id, 0) and node.digest != current[node.id]
        else node
        for node in nodes
    ]


def nodes_of(revisions: QuerySet[Revision]) -> list[Node]:
    """Loose items, such as search results or the archive."""
    return _read(revisions.values_list(*REVISION_COLUMNS), _Extras(()))[0]


def archived_nodes(actor: Actor, space: Space) -> list[Node]:
    """What was archived for its own sake, newest first; what went along with it comes back with it."""
    items = Item.objects.visible_to(actor).filter(space=space, archived=True)
    revisions = Revision.objects.current().filter(item__in=items).order_by("-pk")
    own = [found.pk for found in revisions if found.state["archived_with"] == found.item_id]
    return nodes_of(revisions.filter(pk__in=own))


def state_at(item: Item, number: int) -> State:
    revision = Revision.objects.filter(item=item, number=number).first()
    if revision is None:
        raise Invalid(f"{item.ref} has no revision {number}.")
    return read_state(revision.state)


def people_of(workspace_id: int) -> dict[int, str]:
    return dict(Membership.objects.filter(workspace_id=workspace_id).values_list("user_id", "user__name"))


def _people_by_space(spaces: Sequence[Space]) -> dict[int, dict[int, str]]:
    """Those who can open each, and so can own or sign something in it."""
    everyone = people_of(spaces[0].workspace_id)
    people = {space.pk: {} if space.is_private else everyone for space in spaces}
    grants = Grant.objects.filter(space__in=[space.pk for space in spaces if space.is_private])
    for space_id, user_id, name in grants.values_list("space", "membership__user", "membership__user__name"):
        people[space_id][user_id] = name
    return people


class _Extras:
    """What hangs on items without being part of a revision."""

    def __init__(self, space_ids: Collection[int]) -> None:
        here = Q(item__space_id__in=space_ids)
        self.marks: dict[int, list[Mark]] = defaultdict(list)
        unsettled = StaleMark.objects.filter(here, settled_at=None).order_by("pk")
        for item_id, *mark in unsettled.values_list("item_id", "pk", "cause__item_id", "reason", "tag"):
            self.marks[item_id].append(Mark(*mark))  # type: ignore[arg-type]
        self.comments = _count_by_item(
            Comment.objects.filter(here, resolved_at=None, thread__resolved_at=None)
        )
        self.suggestions = _count_by_item(Suggestion.objects.filter(here, status=Suggestion.Status.OPEN))


def _count_by_item(rows: QuerySet[Any]) -> dict[int, int]:
    return dict(rows.order_by().values_list("item_id").annotate(Count("pk")))


def _read(rows: Iterable[Any], extras: _Extras, *, shared: bool = False) -> tuple[list[Node], list[Edge]]:
    nodes: list[Node] = []
    edges: list[Edge] = []
    for item_id, number, data, digest, order, classification in rows:
        state = read_state(data)
        edges += (Edge(item_id, name, target) for name, ids in state.links.items() for target in ids)
        nodes.append(
            Node(
                id=item_id,
                kind=state.kind,
                key=state.key,
                ref=state.ref,
                values=state.values,
                parent=state.parent,
                order=order,
                standing=state.standing,
                classification=classification,
                provenance=state.provenance,
                revision=number,
                digest=digest,
                marks=tuple(extras.marks.get(item_id, ())),
                comments=extras.comments.get(item_id, 0),
                suggestions=extras.suggestions.get(item_id, 0),
                shared=shared,
            )
        )
    return nodes, edges


def last_classified(item_ids: Iterable[int]) -> dict[int, int]:
    """By item, its last classified revision. A text may have been redacted before it was lowered, so that
    revision and the earlier ones stay classified."""
    rows = Revision.objects.filter(item_id__in=list(item_ids), state__classification__in=list(CLASSIFIED))
    return dict(rows.values_list("item_id").annotate(Max("number")))


def covered_until(spaces: Sequence[Space]) -> dict[int, datetime]:
    """By item, up to when words that quote it are withheld: for good, or until it was redacted."""
    classified = Revision.objects.filter(item__space__in=spaces, state__classification__in=list(CLASSIFIED))
    rows = Revision.objects.filter(item__in=classified.values("item")).order_by("number")
    histories = defaultdict(list)
    for row in rows.values_list("item_id", "digest", "created_at", "state__classification", named=True):
        histories[row.item_id].append(row)
    until = {}
    for item_id, history in histories.items():
        last = max(at for at, row in enumerate(history) if row.state__classification in CLASSIFIED)
        for old, new in pairwise(history[: last + 2]):
            if old.digest != history[-1].digest:
                until[item_id] = new.created_at
        if last == len(history) - 1:
            until[item_id] = datetime.max.replace(tzinfo=UTC)
    return until


def classifyings() -> QuerySet[Revision]:
    """The revisions at which an item became sensitive or regulated."""
    classified = Revision.objects.filter(state__classification__in=list(CLASSIFIED))
    was_already = classified.filter(item=OuterRef("item"), number=OuterRef("number") - 1)
    return classified.exclude(Exists(was_already))

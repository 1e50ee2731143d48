"""Reads the revisions that a request pinned, checked against the digests in the log."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from disco.common.digests import digest, salted_digest
from disco.common.errors import Refused
from disco.hooks import item_kinds
from disco.items.graph import Graph, Node
from disco.items.loading import load_revisions
from disco.items.models import Revision, Space
from disco.signoff.chain import Json
from disco.signoff.kinds import Frozen, freeze
from disco.signoff.ledger import Review, Round
from disco.signoff.models import SignoffRequest

ALTERED = "The stored revisions of this sign-off do not match the digest in the log."

# Revision numbers by item id.
Snapshot = Mapping[int, int]


def is_versioned(node: Node) -> bool:
    versioned = item_kinds[node.kind].is_versioned
    return not node.shared and (versioned(node) if callable(versioned) else versioned)


def snapshot_of(graph: Graph) -> dict[int, int]:
    """Also has what goes on now but may come to be signed, such as a detail."""
    return {n.id: n.revision for n in graph if not n.shared and item_kinds[n.kind].is_versioned is not False}


def digest_of(snapshot: Snapshot) -> str:
    return digest(sorted(map(list, snapshot.items())))


def load_snapshot(space: Space, review: Review) -> dict[int, int]:
    stored = SignoffRequest.objects.filter(space=space, uid=review.uid).values_list("snapshot", flat=True)
    try:
        snapshot = {int(item_id): number for item_id, number in stored.get().items()}
        if digest_of(snapshot) == review.snapshot:
            return snapshot
    except (SignoffRequest.DoesNotExist, AttributeError, TypeError, ValueError) as error:
        raise Refused(ALTERED) from error
    raise Refused(ALTERED)


def graph_at(space: Space, snapshot: Snapshot, today: Graph) -> Graph:
    """The items at these revisions, with all that goes on after a sign-off as it is today."""
    going_on = {node.id: node.revision for node in today if not (node.id in snapshot or is_versioned(node))}
    past = load_revisions(space, {**snapshot, **going_on})
    details = (
        node for node in past if callable(item_kinds[node.kind].is_versioned) and not is_versioned(node)
    )
    now = ((node, today.get(node.id)) for node in details)
    if moved_on := {
        old.id for old, new in now if new is None or not (new.revision == old.revision or is_versioned(new))
    }:
        return graph_at(space, {pk: number for pk, number in snapshot.items() if pk not in moved_on}, today)
    nodes = (node for node in past if _has_its_parents(past, node))
    return Graph(
        (
            replace(today[node.id], marks=()) if node.id in going_on else _with_everyday_values(node, today)
            for node in nodes
        ),
        past.edges,
        people=today.people,
        left_out=today.left_out,
        former_keys=today.former_keys,
    )


def _has_its_parents(graph: Graph, node: Node) -> bool:
    return node.parent is None or (node.parent in graph and _has_its_parents(graph, graph[node.parent]))


def _with_everyday_values(node: Node, today: Graph) -> Node:
    if (now := today.get(node.id)) is None:
        return node
    kind = item_kinds[node.kind]
    everyday = {name: now.values[name] for name in kind.unsigned if name not in kind.pinned}
    return replace(node, values={**node.values, **everyday}, shared=now.shared)


def overlaid(graph: Graph, others: Iterable[Graph]) -> Graph:
    """The graph with these graphs' items, and the links among them, in place of its own."""
    nodes, edges = {node.id: node for node in graph}, set(graph.edges)
    for other in others:
        nodes |= {node.id: node for node in other}
        edges = {edge for edge in edges if not (edge.source in other and edge.target in other)}
        edges.update(other.edges)
    return Graph(
        nodes.values(),
        sorted(edges),
        people=graph.people,
        left_out=graph.left_out,
        former_keys=graph.former_keys,
    )


def load_frozen(space: Space, asked: Round) -> tuple[Graph, Frozen]:
    """The revisions that a request froze, checked against the digest in the log."""
    try:
        request = SignoffRequest.objects.get(space=space, uid=asked.uid)
        graph = load_revisions(space, request.revision_numbers)
        frozen = freeze(graph, (graph.get(item_id) for item_id in asked.items), request.facts)
    except (SignoffRequest.DoesNotExist, AttributeError, TypeError, ValueError) as error:
        raise Refused(ALTERED) from error
    if frozen.digest != asked.digest:
        raise Refused(ALTERED)
    return graph, frozen


def load_signed_content(frozen: Frozen) -> dict[int, Json]:
    """By item, the salt and the fields that give its digest. Refuses a revision that borrows a digest."""
    digests = [node.digest for node in frozen.nodes]
    rows = Revision.objects.filter(item_id__in=frozen.revisions, digest__in=digests).order_by("-number")
    # The digest was computed at the first revision that has it, from the fields that existed then.
    first = {row[0]: row[1:] for row in rows.values_list("digest", "item__salt", "state__values")}
    content = {}
    for node in frozen.nodes:
        kind, (salt, values) = item_kinds[node.kind], first[node.digest]
        fields = kind.signed_content(values)
        is_as_shown = kind.signed_content({**kind.defaults, **values}) == kind.signed_content(node.values)
        if not is_as_shown or salted_digest(salt, fields) != node.digest:
            raise Refused(ALTERED)
        content[node.id] = {"salt": salt, "fields": fields}
    return content

"""Reads logs, boards and signed revisions from the database."""

from collections import defaultdict
from collections.abc import Sequence

from disco.base.errors import Refused
from disco.base.records.graph import Graph
from disco.base.records.loading import load_graphs, load_revisions
from disco.base.records.models import Item, Space
from disco.base.records.vocabulary import CLASSIFIED
from disco.base.signoff.board import Board
from disco.base.signoff.chain import Entry
from disco.base.signoff.frozen import Frozen, freeze
from disco.base.signoff.keystore import trusted_keys
from disco.base.signoff.ledger import Ledger, Round
from disco.base.signoff.models import LogEntry, SignoffRequest
from disco.base.signoff.tips import read_tip


def load_board(space: Space) -> Board:
    return load_boards([space])[space.pk]


def load_boards(spaces: Sequence[Space]) -> dict[int, Board]:
    graphs, ledgers = load_graphs(spaces), load_ledgers(spaces)
    return {space.pk: Board(graphs[space.pk], ledgers[space.pk]) for space in spaces}


def load_ledgers(spaces: Sequence[Space]) -> dict[int, Ledger]:
    # Tips first: one read after the entries could be newer than they are, and raise a false alarm.
    tips = {space.pk: read_tip(str(space.uid)) for space in spaces}
    entries: dict[int, list[Entry]] = defaultdict(list)
    for row in LogEntry.objects.filter(space__in=spaces):
        entries[row.space_id].append(row.as_entry())
    classified = Item.objects.filter(space__in=spaces, classification__in=CLASSIFIED)
    classified_ids, keys = frozenset(classified.values_list("pk", flat=True)), trusted_keys()
    return {
        space.pk: Ledger(str(space.uid), entries[space.pk], keys, tips[space.pk], classified_ids)
        for space in spaces
    }


def load_frozen(space: Space, asked: Round) -> tuple[Graph, Frozen]:
    """The revisions that a request froze, checked against the digest in the log."""
    request = SignoffRequest.objects.get(space=space, uid=asked.uid)
    graph = load_revisions(space, request.revision_numbers)
    frozen = freeze(graph, (graph.get(item_id) for item_id in asked.items), request.facts)
    if frozen.digest != asked.digest:
        raise Refused("The stored revisions of this sign-off do not match the digest in the log.")
    return graph, frozen


def load_signed_graph(space: Space, board: Board) -> Graph:
    """Only what has been signed, each item at the revision of its latest sign-off."""
    passed = [signoff.passed for signoff in board.all if signoff.passed]
    revisions: dict[int, int] = {}
    for asked in passed:
        for item_id, number in load_frozen(space, asked)[1].revisions.items():
            revisions[item_id] = max(number, revisions.get(item_id, 0))
    return load_revisions(space, revisions)

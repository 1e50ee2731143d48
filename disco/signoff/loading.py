"""Reads logs, sign-offs and signed revisions from the database."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from disco.common.digests import salted_digest
from disco.common.errors import Refused
from disco.hooks import item_kinds, signoff_kinds
from disco.items.graph import Graph
from disco.items.loading import load_graphs, load_revisions
from disco.items.models import Revision, Space
from disco.items.past import withheld_until
from disco.signoff.chain import Entry, Json
from disco.signoff.keystore import trusted_keys
from disco.signoff.kinds import Frozen, freeze
from disco.signoff.ledger import Ledger, Round
from disco.signoff.models import LogEntry, SignoffRequest
from disco.signoff.status import Signoffs
from disco.signoff.tips import read_tip

ALTERED = "The stored revisions of this sign-off do not match the digest in the log."

_wordings: dict[str, str] = {}


def load_signoffs(space: Space) -> Signoffs:
    return load_signoffs_by_space([space])[space.pk]


def load_signoffs_by_space(spaces: Sequence[Space]) -> dict[int, Signoffs]:
    graphs, ledgers = load_graphs(spaces), load_ledgers(spaces)
    return {
        space.pk: Signoffs(graphs[space.pk], ledgers[space.pk], partial(_signed_wording, space))
        for space in spaces
    }


def _signed_wording(space: Space, asked: Round) -> str | None:
    """Reads the revisions once in each process, as the round's digest stands for them."""
    if asked.digest not in _wordings and (wording := signoff_kinds[asked.kind].wording):
        try:
            graph, _ = load_frozen(space, asked)
        except Refused:
            return None
        _wordings[asked.digest] = wording(graph, set(asked.items))
    return _wordings.get(asked.digest)


def load_ledgers(spaces: Sequence[Space]) -> dict[int, Ledger]:
    # Tips first: one read after the entries could be newer than they are, and raise a false alarm.
    tips = {space.pk: read_tip(str(space.uid)) for space in spaces}
    entries: dict[int, list[Entry]] = defaultdict(list)
    for row in LogEntry.objects.filter(space__in=spaces):
        entries[row.space_id].append(row.as_entry())
    keys = trusted_keys()
    return {
        space.pk: Ledger(str(space.uid), entries[space.pk], keys, tips[space.pk], withheld_until)
        for space in spaces
    }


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


def load_signed_graph(space: Space, signoffs: Signoffs) -> Graph:
    """Only what has been signed, each item at the revision of its latest sign-off."""
    passed = [
        signoff.passed
        for signoff in signoffs.all
        if signoff.passed and (signoff.stands or not signoff.kind.automatic)
    ]
    revisions: dict[int, int] = {}
    for asked in passed:
        for item_id, number in load_frozen(space, asked)[1].revisions.items():
            revisions[item_id] = max(number, revisions.get(item_id, 0))
    return load_revisions(space, revisions)

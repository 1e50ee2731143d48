"""A feature's signed version, and how the working copy differs from it."""

from dataclasses import dataclass, replace
from functools import cached_property

from disco.common.errors import Invalid
from disco.items.graph import Graph, downstream
from disco.items.loading import load_revisions
from disco.items.models import Space
from disco.signoff.keystore import trusted_keys
from disco.signoff.ledger import Ledger, Round
from disco.signoff.loading import load_frozen, load_signoffs
from disco.signoff.status import Signoff, Signoffs


def signed_version(signoffs: Signoffs) -> Signoffs:
    """The signed version in force. That is the working copy while nothing signed has been edited."""
    if not pending_change(signoffs):
        return signoffs
    key = (signed_version, len(signoffs.ledger.entries))
    if key not in signoffs.graph.derived:
        space = Space.objects.get(items=signoffs.graph.own[0].id)
        signoffs.graph.derived[key] = _graph_signed_in(space, signoffs, signoffs)
    return Signoffs(signoffs.graph.derived[key], signoffs.ledger, signoffs.signed_wording)


def version_number(signoffs: Signoffs) -> int:
    """The log entry with which the signed version came into force, or 0."""
    return max((asked.signatures[-1].entry for asked in _rounds(signoffs)), default=0)


def load_version(space: Space, number: int) -> Signoffs:
    """The signed version that came into force with this log entry, under today's classification."""
    today = load_signoffs(space)
    entries = [entry for entry in today.ledger.entries if entry.number <= number]
    then = Signoffs(today.graph, Ledger(str(space.uid), entries, trusted_keys()), today.signed_wording)
    if not number or version_number(then) != number:
        raise Invalid(f"This feature has no signed version {number}.")
    return Signoffs(_graph_signed_in(space, then, today), then.ledger, today.signed_wording)


def is_in_force(signoffs: Signoffs, signoff: Signoff) -> bool:
    """Whether it holds for the signed version, whatever has been edited since."""
    subject = signoff.subject.id if signoff.subject else None
    return signoff.stands or bool(
        signoff.passed and signed_version(signoffs).get(signoff.kind.name, subject).stands
    )


def covered(signoffs: Signoffs) -> frozenset[int]:
    """The ids of the items that a signature covers just as this graph has them."""
    return frozenset(pk for each in signoffs.all if each.passed and each.stands for pk in each.passed.items)


@dataclass
class PendingChange:
    working: Signoffs

    @cached_property
    def signoffs(self) -> list[Signoff]:
        return [each for each in _versioned(self.working) if each.passed and not each.stands]

    def __bool__(self) -> bool:
        return bool(self.signoffs)

    @cached_property
    def changed(self) -> frozenset[int]:
        """The ids of the items that were added, removed or edited."""
        before, after = (
            {(node.id, node.digest) for node in each.graph}
            for each in (signed_version(self.working), self.working)
        )
        return frozenset(pk for pk, _ in before ^ after)

    @cached_property
    def touched(self) -> frozenset[int]:
        """The ids of the items that nobody should start on: the changed, what rests on them, the stale."""
        resting = downstream(signed_version(self.working).graph.edges, self.changed) if self else {}
        return self.changed | {*resting, *(node.id for node in self.working.graph.stale)}


def pending_change(signoffs: Signoffs) -> PendingChange:
    return PendingChange(signoffs)


def _versioned(signoffs: Signoffs) -> list[Signoff]:
    return [each for each in signoffs.all if each.kind.subject_kind in ("", None, "spec")]


def _rounds(signoffs: Signoffs) -> list[Round]:
    passed = (each.passed for each in _versioned(signoffs) if each.passed)
    return sorted(passed, key=lambda asked: asked.signatures[-1].entry)


def _graph_signed_in(space: Space, then: Signoffs, today: Signoffs) -> Graph:
    """What these rounds signed, with what none of them would cover as it is today."""
    added = {node.id for each in _versioned(then) if each.passed for node in each.frozen.nodes}
    revisions = {node.id: node.revision for node in today.graph if node.id not in added}
    for asked in _rounds(then):
        for node in load_frozen(space, asked)[1].nodes:
            now = today.graph.get(node.id)
            revisions[node.id] = (now if now and now.digest == node.digest else node).revision
    graph = load_revisions(space, revisions)
    return graph.with_nodes(
        replace(node, shared=node.id in today.graph and today.graph[node.id].shared)
        for node in graph
        if node.parent is None or node.parent in graph
    )

"""What describes a gate or a review, its verdicts, and the frozen set of revisions that it covers.

Apps register their own kinds. This app knows none of them by name.
"""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from django.db import models

from disco.common.digests import digest
from disco.hooks import signoff_kinds
from disco.items.changes import Change
from disco.items.graph import Graph, Node
from disco.items.models import Space
from disco.items.state import MENTIONS
from disco.signoff.chain import Json
from disco.signoff.ledger import APPROVE


@dataclass(frozen=True)
class Frozen:
    nodes: tuple[Node, ...]
    # Links among the nodes, as (source reference, type, target reference).
    links: tuple[tuple[str, str, str], ...]
    # What is signed besides items, such as why a risk trigger fired.
    facts: tuple[str, ...] = ()
    # The ids of items whose joining the set later is no change to what was signed without them.
    optional: frozenset[int] = frozenset()

    def without(self, ids: Set[int]) -> "Frozen":
        if not ids:
            return self
        nodes = tuple(node for node in self.nodes if node.id not in ids)
        refs = {node.ref for node in nodes}
        return Frozen(nodes, tuple(link for link in self.links if {link[0], link[2]} <= refs), self.facts)

    @property
    def manifest(self) -> Json:
        return {
            "items": {node.ref: node.digest for node in self.nodes},
            "links": [list(link) for link in self.links],
            "facts": list(self.facts),
        }

    @cached_property
    def digest(self) -> str:
        return digest(self.manifest)

    @property
    def revisions(self) -> dict[int, int]:
        return {node.id: node.revision for node in self.nodes}


def freeze(graph: Graph, nodes: Iterable[Node | None], facts: Iterable[str] = ()) -> Frozen:
    members = {node.id: node for node in nodes if node}
    links = (
        (node.ref, edge.type, members[edge.target].ref)
        for node in members.values()
        for edge in graph.outgoing(node)
        # A mention is part of the text, which the item's own digest covers.
        if edge.target in members and edge.type != MENTIONS
    )
    return Frozen(tuple(members.values()), tuple(sorted(links)), tuple(sorted(facts)))


class Reversibility(models.TextChoices):
    REVERSIBLE = "reversible", "Reversible"
    COSTLY = "costly_to_reverse", "Costly to reverse"
    ONE_WAY = "one_way_door", "One-way door"


@dataclass(frozen=True)
class Gap:
    """Something that is missing, and where to fix it. The message names items by key alone."""

    message: str
    page: str = ""
    item: int | None = None
    # Set when the gap is another sign-off, which has to pass first.
    signoff: str = ""
    subject: int | None = None


@dataclass(frozen=True)
class Card:
    """What the person who asks for a sign-off tells those who decide."""

    summary: str = ""
    decisions: str = ""
    recommendation: str = ""
    reversibility: str = Reversibility.REVERSIBLE.value


@dataclass(frozen=True)
class Decision:
    verdict: str
    rationale: str
    # The constraint, or the new direction.
    statement: str = ""
    items: tuple[int, ...] = ()


@dataclass(frozen=True)
class Effect:
    changes: Sequence[Change] = ()
    # Each item that the verdict changes, with what happens to it. Signing adds those that go stale.
    impact: Sequence[tuple[Node, str]] = ()
    # What happens besides, in sentences.
    notes: Sequence[str] = ()
    voids: Sequence[str] = ()
    # The items that get the verdict's statement as a comment.
    comments_on: Sequence[int] = ()
    # What becomes of other sign-offs, in sentences. Signing finds these out.
    setbacks: Sequence[str] = ()

    @property
    def token(self) -> str:
        """Names the impact that a person confirmed."""
        return digest([[[node.id, what] for node, what in self.impact], [*self.voids], [*self.setbacks]])


@dataclass(frozen=True)
class VerdictKind:
    name: str
    label: str
    # The words that the record attributes to the signer.
    meaning: str
    effect: Callable[[Space, Graph, "SignoffKind", Decision], Effect] | None = None
    # Labels of the further fields that this verdict asks for.
    asks_statement: str = ""
    asks_items: str = ""
    pickable: Callable[[Graph, Frozen], Sequence[Node]] = lambda graph, frozen: ()


APPROVAL = VerdictKind(APPROVE, "Approve", "I approve this content as it stands.")


@dataclass(frozen=True)
class SignoffKind:
    name: str
    # Such as "Vision sign-off (G0)".
    label: str
    # What is being signed, in a few words.
    covers: str
    default_seats: tuple[str, ...]
    freeze: Callable[[Graph, Node | None], Frozen]
    refusals: Callable[[Graph, Node | None], list[Gap]]
    verdicts: tuple[VerdictKind, ...]
    card: Callable[[Graph, Node | None], Card]
    # Worth knowing before signing, but no reason to refuse.
    cautions: Callable[[Graph, Node | None], list[Gap]] = lambda graph, subject: []
    after: str = ""
    # It passes by itself for as long as its frozen set is empty.
    automatic: bool = False
    # Set when there is one sign-off for each item of this kind, rather than one for the space.
    subject_kind: str = ""
    # Its facts, such as test results, are those of the moment of asking. Later ones lapse nothing.
    keeps_facts: bool = False
    # For one that signs words, however they are stored: a digest of what these of a graph's items say. Once
    # it has passed, it stands while that stays the same.
    wording: Callable[[Graph, Set[int]], str] | None = None
    # Shown on its page and its card, with `signoff`, `reader` and, on a card, `card` in the context.
    template: str = ""
    on_pass: Callable[[Graph], Sequence[Change]] = lambda graph: ()

    def verdict(self, name: str) -> VerdictKind | None:
        return next((verdict for verdict in self.verdicts if verdict.name == name), None)


def with_later_ones(name: str) -> list[str]:
    names = [name]
    for kind in signoff_kinds:
        if kind.after in names:
            names.append(kind.name)
    return names

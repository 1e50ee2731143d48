"""What describes a gate or a review, its verdicts, and the frozen set of revisions that it covers.

Apps register their own kinds. This app knows none of them by name.
"""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.utils.text import get_text_list

from disco.common.digests import digest
from disco.hooks import signoff_kinds
from disco.items.changes import Change
from disco.items.graph import Graph, Node
from disco.items.models import Space
from disco.items.state import MENTIONS
from disco.signoff.chain import Json
from disco.signoff.ledger import APPROVE, Round

# The page of a feature on which its sign-offs are asked for.
PAGE = "sign-offs"


@dataclass(frozen=True)
class Frozen:
    nodes: tuple[Node, ...]
    # Links among the nodes, as (source reference, type, target reference).
    links: tuple[tuple[str, str, str], ...]
    # What is signed besides items, such as why a risk trigger fired.
    facts: tuple[str, ...] = ()
    # The ids of items whose joining the set later is no change to what was signed without them.
    optional: frozenset[int] = frozenset()
    # The ids of items outside the set that its facts speak of.
    about: frozenset[int] = frozenset()

    def without(self, ids: Set[int]) -> "Frozen":
        if not ids:
            return self
        nodes = tuple(node for node in self.nodes if node.id not in ids)
        refs = {node.ref for node in nodes}
        links = tuple(link for link in self.links if {link[0], link[2]} <= refs)
        return Frozen(nodes, links, self.facts, about=self.about)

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


def union(sets: Iterable[Frozen]) -> Frozen:
    found = list(sets)
    return Frozen(
        tuple({node.id: node for each in found for node in each.nodes}.values()),
        tuple(sorted({link for each in found for link in each.links})),
        tuple(sorted({fact for each in found for fact in each.facts})),
    )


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
    # The label of a button that closes the gap, and the address that it posts to.
    fix: tuple[str, str] | None = None


@dataclass(frozen=True)
class Card:
    """What a request tells those who decide about one sign-off."""

    summary: str = ""
    decisions: str = ""
    recommendation: str = ""
    reversibility: str = Reversibility.REVERSIBLE.value


@dataclass(frozen=True)
class Decision:
    verdict: str
    rationale: str = ""
    # The constraint, the new direction, or what should change.
    statement: str = ""
    items: tuple[int, ...] = ()
    # The ids of the questions that the signer knowingly leaves open.
    left_open: tuple[int, ...] = ()
    # The signer has checked what the request asks them to attest.
    attests: bool = False


@dataclass(frozen=True)
class Effect:
    changes: Sequence[Change] = ()
    # Each item that the verdict changes, with what happens to it. Signing adds those that go stale.
    impact: Sequence[tuple[Node, str]] = ()
    # What happens besides, in sentences.
    notes: Sequence[str] = ()
    voids: Sequence[str] = ()
    # What becomes of other sign-offs, in sentences. Signing finds these out.
    setbacks: Sequence[str] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.impact or self.notes or self.voids or self.setbacks)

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


def _request_changes(space: Space, graph: Graph, kind: "SignoffKind", decision: Decision) -> Effect:
    return Effect()


APPROVAL = VerdictKind(APPROVE, "Approve", "I approve this content as it stands.")
REQUEST_CHANGES = VerdictKind(
    "request_changes",
    "Request changes",
    "I do not approve until these changes are made.",
    _request_changes,
    asks_statement="What should change",
)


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
    # It is asked for by itself and pins no version of the feature, so its request lapses with an edit.
    stands_alone: bool = False
    # It is about the signed version and not the working copy, as test results are.
    judges_the_build: bool = False
    # It is offered only along with the sign-off of this name, unless someone asks for it.
    goes_with: str = ""
    # Its facts, such as test results, are those of the moment of asking. Later ones change nothing.
    keeps_facts: bool = False
    # What a request freezes, where working that out is too costly for `freeze`.
    freeze_on_asking: Callable[[Graph, Node], Frozen] | None = None
    # The role that attests its facts by approving.
    attested_by: str = ""
    # For one that signs words, however they are stored: a digest of what these of a graph's items say. Once
    # it has passed, it stands while that stays the same.
    wording: Callable[[Graph, Set[int]], str] | None = None
    # Shown to its signers. In the context, `signoff` and `reader` are on the content that was pinned, and
    # `asked` is the round.
    template: str = ""
    on_pass: Callable[[Space, Graph, Round], Sequence[Change]] = lambda space, graph, passed: ()

    @property
    def short_label(self) -> str:
        """Such as "Vision"."""
        return self.label.partition(" (")[0].removesuffix(" sign-off")

    def verdict(self, name: str) -> VerdictKind | None:
        return next((verdict for verdict in self.verdicts if verdict.name == name), None)


def with_later_ones(name: str) -> list[str]:
    names = [name]
    for kind in signoff_kinds:
        if kind.after in names:
            names.append(kind.name)
    return names


def label_for(parts: Sequence[tuple[SignoffKind, str]]) -> str:
    """Names the sign-offs of one request together. Each comes with the key of its subject, or ""."""
    names: dict[str, list[str]] = {}
    for kind, ref in parts:
        names.setdefault(ref and f" of {ref}", []).append(kind.short_label if parts[1:] else kind.label)
    return ", with ".join(f"{get_text_list([*labels], 'and')}{of}" for of, labels in names.items())

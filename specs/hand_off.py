"""What a spec's hand-off holds: the signed version, or for a draft the working copy."""

from dataclasses import dataclass
from functools import cached_property

from disco.common.errors import Refused
from disco.hooks import item_kinds
from disco.items.graph import Graph, Node
from disco.items.state import COVERS, SHOWS, TESTED_BY
from disco.items.withholding import withhold
from disco.signoff.changes import pending_change
from disco.signoff.status import Signoffs
from discovery.models import OpenQuestion
from specs.contents import parts
from specs.progress import SpecState
from specs.releases import is_tested_later, later_items, this_release
from specs.reviews.names import READINESS
from specs.uncovered import Uncovered, open_findings


@dataclass
class HandOff:
    # The spec in the version that is handed off.
    state: SpecState
    # The sign-offs of the working copy. Only keys and links are read from it, unless this is a draft.
    today: Signoffs
    is_draft: bool = False
    includes_classified: bool = False

    @property
    def version(self) -> int | None:
        return None if self.is_draft else self.state.signoffs.version_number

    @cached_property
    def has_approved_plan(self) -> bool:
        return not self.is_draft and self.state.has_approved_plan

    @cached_property
    def graph(self) -> Graph:
        """Fit to print, and without other specs, later requirements and a plan that nobody has approved."""
        graph, spec = this_release(self.state.signoffs.graph), self.state.spec
        gone = {node for other in graph.of("spec") if other.id != spec.id for node in graph.subtree(other)}
        if not (self.has_approved_plan or self.is_draft):
            gone.update(graph.children(spec, "task"))
        gone.update(self._left_untested)
        # A waiver quotes the words that it is about.
        later = {node.key for node in self.later}
        gone.update(node for node in graph.children(spec, "waiver") if _subject_of(node) in later)
        graph = graph.with_nodes(node for node in graph if node not in gone)
        return graph if self.includes_classified else withhold(graph)

    @cached_property
    def _left_untested(self) -> list[Node]:
        """The states and branches whose every test was left for later. They describe what was cut."""
        graph = this_release(self.state.signoffs.graph)
        own = parts(graph, self.state.spec, "state_row", "branch")
        return [node for node in own if is_tested_later(graph, node) and not graph.targets(node, TESTED_BY)]

    @property
    def spec(self) -> Node:
        return self.graph[self.state.spec.id]

    @cached_property
    def later(self) -> list[Node]:
        """The spec's items that were moved to a later release. Print only their keys."""
        later = (*later_items(self.state.signoffs.graph), *self._left_untested)
        return [node for node in later if node.parent == self.state.spec.id]

    def is_unsigned(self, node: Node) -> bool:
        """Whether it needs a label of its own. A draft has one for all of it."""
        return not self.is_draft and node.id not in self.state.signoffs.covered

    @cached_property
    def undecided(self) -> list[Node]:
        """The questions with no answer, including those that were left for the signers or deferred."""
        whole = self.state.signoffs.graph
        questions = self.graph.of("question")
        return [node for node in questions if whole[node.id].get("status") != OpenQuestion.Status.RESOLVED]

    @cached_property
    def uncovered(self) -> list[Uncovered]:
        findings = open_findings(self.state.signoffs.graph, self.state.spec)
        items = (self.graph[found.item.id] for found in findings if not self._is_linked_since(found.item))
        return [Uncovered(item) for item in items if not item.withheld]

    def _is_linked_since(self, item: Node) -> bool:
        """Such a link is no signed content, so it counts at once if both of its ends are as they were."""
        version, today = this_release(self.state.signoffs.graph), self.today.accepted

        def is_unchanged(node: Node) -> bool:
            return (
                node.id in version and node.id in today and version[node.id].digest == today[node.id].digest
            )

        covering = (node for node in today.sources(item, COVERS) if node.kind == "requirement")
        return is_unchanged(item) and any(map(is_unchanged, covering))

    @cached_property
    def _touched(self) -> frozenset[int]:
        return frozenset() if self.is_draft else pending_change(self.today).touched

    @cached_property
    def pending(self) -> list[Node]:
        """The items and passages that a pending change touches, as they were signed."""
        touched = (self.graph[pk] for pk in self._touched if pk in self.graph)
        shown = {each for node in touched for each in self._standing_for(self.graph, node)}
        return [node for node in self.graph if node in shown]

    @cached_property
    def pending_additions(self) -> list[Node]:
        """What that change adds to the spec or the feature. It is not signed, so print only its keys."""
        today, version = self.today.graph, this_release(self.state.signoffs.graph)
        new = (today[pk] for pk in self._touched if pk in today and pk not in version)
        shown = {each for node in new for each in self._standing_for(today, node)}
        others = {spec.id for spec in today.of("spec")} - {self.state.spec.id}
        return [
            node
            for node in this_release(today)
            if node in shown and node.id not in version and others.isdisjoint((node.id, node.parent))
        ]

    @staticmethod
    def _standing_for(graph: Graph, node: Node) -> list[Node]:
        """The item that a passage shows, or else the node itself. Nobody builds from a record."""
        if item_kinds[node.kind].display.is_passage:
            return graph.targets(node, SHOWS) if node.values.get("slots") else [node]
        return [] if item_kinds[node.kind].access.is_record else [node]

    @property
    def pending_keys(self) -> list[str]:
        return [node.ref for node in (*self.pending, *self.pending_additions)] if self._touched else []


def _subject_of(waiver: Node) -> str:
    return waiver.get("subject").partition(":")[0]


def hand_off_of(state: SpecState, *, is_draft: bool = False, includes_classified: bool = False) -> HandOff:
    """Takes a spec of the working copy. Refuses one that cannot be handed off, unless a draft will do."""
    if is_draft:
        return HandOff(state, state.signoffs, True, includes_classified)
    signed = state.signed
    if (gaps := state.hand_off_gaps) or signed is None:
        why = " ".join(gap.message for gap in gaps[:3])
        raise Refused(f"{state.spec.key} cannot be handed off yet. {why} A draft is available.")
    return HandOff(signed, state.signoffs, False, includes_classified)


def signed_hand_off(state: SpecState) -> HandOff | None:
    """What a builder was given for a spec that is signed as ready, even if its hand-off is on hold now."""
    signed = state.signed
    return HandOff(signed, state.signoffs) if signed and signed.signoff(READINESS).stands else None

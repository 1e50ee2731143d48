"""Which tasks a coding agent may start now: those of the signed plan that nothing holds up."""

from dataclasses import dataclass
from functools import cached_property

from disco.items.graph import Graph, Node
from disco.items.state import COVERS
from disco.signoff.changes import pending_change
from disco.signoff.status import Signoffs
from specs.contents import covering_within
from specs.models import Task
from specs.progress import SpecState
from specs.readiness.text import keys
from specs.releases import this_release
from specs.reviews import names
from specs.tasks.board import unfinished_before

COVERING_KINDS = ("criterion", "test_row", "failure_test")


def needed_for(graph: Graph, task: Node) -> list[Node]:
    """What a task covers, with the criteria and tests below that and the requirements above it."""
    below = graph.targets(task, COVERS)
    above = [each for node in below for each in graph.targets(node, COVERS)]
    above += [each for node in above for each in graph.targets(node, COVERS)]
    for kind in COVERING_KINDS:
        below += [each for node in below for each in covering_within(graph, node, kind)]
    found = {*above, *below}
    return [node for node in graph.children(graph[task.parent or 0]) if node in found]


@dataclass
class Queue:
    """One spec's tasks. `signoffs` is the working copy's, and every task here is the signed version's."""

    signoffs: Signoffs
    spec: Node

    @cached_property
    def tasks(self) -> list[Node]:
        """Those of its approved plan that are in this release, in the plan's order."""
        version = self.signoffs.version
        if self.spec.id not in version.graph or not version.get(names.PLAN, self.spec.id).stands:
            return []
        return this_release(version.graph).children(self.spec, "task")

    @cached_property
    def why_held(self) -> str:
        """Why none of its tasks may start, or ""."""
        state = SpecState(self.signoffs, self.spec)
        if gaps := state.hand_off_gaps:
            return f"{self.spec.ref} cannot be handed off now. {gaps[0].message}"
        if not (state.signed and state.signed.has_approved_plan):
            return f"{self.spec.ref} has no approved plan that is up to date."
        if self.signoffs.version.get(names.DONE, self.spec.id).stands:
            return f"{self.spec.ref} is signed as done."
        return ""

    @cached_property
    def _touched(self) -> frozenset[int]:
        return pending_change(self.signoffs).touched

    def why_not_free(self, task: Node, person: int | None) -> str:
        """Why this person's agent may not start the task, or "". It names items by key alone."""
        signed, working = self.signoffs.version.graph, self.signoffs.graph
        if task.is_classified:
            return f"{task.ref} is {task.classification}, so no token may read it."
        if (state := Task.State(task.get("state"))) != Task.State.TO_DO:
            return f"{task.ref} is {'under way' if state == Task.State.DOING else state.label.lower()}."
        if task.get("owner") not in (None, person):
            return f"{task.ref} is assigned to {working.people.get(task.get('owner'), 'a former member')}."
        if self.why_held:
            return self.why_held
        # A criterion or a test that a change adds is only in the working copy.
        needed = (
            node.id
            for graph in (this_release(signed), this_release(working))
            if task.id in graph
            for node in needed_for(graph, graph[task.id])
        )
        if not self._touched.isdisjoint([task.id, *needed]):
            return f"{task.ref} is stale or touched by a pending change, which people have to settle first."
        if withheld := [node for node in signed.targets(task, COVERS) if node.is_classified]:
            return f"{task.ref} covers {keys(withheld)}, which no token may read."
        if earlier := unfinished_before(signed, task):
            return f"{task.ref} waits until {keys(earlier)} {'is' if len(earlier) == 1 else 'are'} done."
        return ""

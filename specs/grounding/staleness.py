"""What a new snapshot does to the workspace's specs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from disco.accounts.actors import Actor
from disco.common.errors import Refused
from disco.items.changes import Change, MarkStale
from disco.items.graph import Node
from disco.items.models import Space
from disco.items.services import apply_changes
from disco.items.spaces import context_of, lock_spaces
from disco.signoff.loading import load_signoffs_by_space
from disco.signoff.snapshots import load_frozen
from disco.signoff.status import Signoffs
from specs.code.citations import citations_of
from specs.code.model import Code
from specs.grounding.drift import Drift
from specs.grounding.loading import code_at, pin_of
from specs.grounding.models import Repository, Snapshot
from specs.grounding.pins import is_at, is_held, pinning
from specs.reviews.names import DONE, PLAN


@dataclass
class Outcome:
    pinned: int = 0
    held: int = 0
    stale: int = 0

    def __str__(self) -> str:
        sentences = (
            (self.pinned, "spec is now pinned to it", "specs are now pinned to it"),
            (
                self.held,
                "spec keeps the code it was reviewed on",
                "specs keep the code they were reviewed on",
            ),
            (self.stale, "item was marked stale", "items were marked stale"),
        )
        return " ".join(f"{count} {one if count == 1 else more}." for count, one, more in sentences if count)


def locked_specs(actor: Actor, workspace_id: int) -> Iterator[tuple[Space, Signoffs, Node]]:
    """Every spec of the workspace, private ones too, locked so that none is made or signed meanwhile."""
    spaces = lock_spaces(actor, [context_of(workspace_id).pk], with_dependants=True)
    with_specs = Space.objects.filter(workspace_id=workspace_id, items__kind="spec").distinct()
    for space_id, signoffs in load_signoffs_by_space(list(with_specs.filter(pk__in=spaces))).items():
        yield from ((spaces[space_id], signoffs, spec) for spec in signoffs.graph.of("spec"))


def follow(actor: Actor, snapshot: Snapshot, previous: Snapshot | None, code: Code) -> Outcome:
    workspace_id = snapshot.repository.workspace_id
    specs = list(locked_specs(actor, workspace_id))
    is_the_only_code = Repository.objects.filter(workspace_id=workspace_id).count() == 1
    update = _SnapshotUpdate(snapshot, previous, code)
    in_sight, visible = set(Space.objects.visible_to(actor)), Outcome()
    for space, signoffs, spec in specs:
        update.outcome = visible if space in in_sight else Outcome()
        pin = pin_of(signoffs.graph, spec)
        if pin and pin.get("repository") == snapshot.repository.name:
            update.mark_drift(space, signoffs, spec, pin)
            update.move_pin(space, signoffs, spec, pin)
        elif not pin and is_the_only_code:
            update.move_pin(space, signoffs, spec, None)
    if changes := update.changes:
        apply_changes(actor.as_system_everywhere(), changes)
    return visible


@dataclass
class _SnapshotUpdate:
    snapshot: Snapshot
    before: Snapshot | None
    code: Code
    # Where the spec at hand is counted.
    outcome: Outcome = field(default_factory=Outcome)
    pins: list[Change] = field(default_factory=list)
    stale: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    @property
    def changes(self) -> list[Change]:
        marks = (MarkStale(items, reason, tag=self.snapshot.tag) for reason, items in self.stale.items())
        return [*self.pins, *marks]

    def move_pin(self, space: Space, signoffs: Signoffs, spec: Node, pin: Node | None) -> None:
        if pin and is_at(pin, self.snapshot):
            return
        if is_held(signoffs, spec):
            self.outcome.held += 1
        else:
            self.outcome.pinned += 1
            self.pins.append(pinning(space, spec.id, pin.id if pin else None, self.snapshot))

    def mark_drift(self, space: Space, signoffs: Signoffs, spec: Node, pin: Node) -> None:
        if self.before is None or (previous := code_at(self.before.digest)) is None:
            return
        pinned = code_at(pin.get("snapshot")) or previous
        planned = _planned_files(space, signoffs, spec)
        drift = Drift(previous, self.code, pinned, planned, _is_built(signoffs, spec, self.before))
        for node, what in drift.of_spec(signoffs.graph, spec):
            self.outcome.stale += 1
            self.stale[f"{self.snapshot.preamble}{what}."].append(node.id)


def _is_built(signoffs: Signoffs, spec: Node, before: Snapshot) -> bool:
    """Done is often signed before the work is merged, so the first snapshot after it may still bring that."""
    done = signoffs.get(DONE, spec.id)
    return bool(done.passed and done.stands and done.passed.signatures[-1].at < before.created_at)


def _planned_files(space: Space, signoffs: Signoffs, spec: Node) -> frozenset[str]:
    """As the plan was approved: a task that was added or edited since excuses nothing."""
    if not (approval := signoffs.get(PLAN, spec.id).passed):
        return frozenset()
    try:
        tasks = load_frozen(space, approval)[1].nodes
    except Refused:
        # One damaged approval must not keep new code from the whole workspace.
        return frozenset()
    return frozenset(citation.path for task in tasks for citation in citations_of(task))

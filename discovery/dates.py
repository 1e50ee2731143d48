"""A feature's dates and their history. Each is stored once, on a milestone, whose revisions are its past."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from disco.items.graph import Graph, Node
from disco.items.models import Revision
from disco.items.past import last_withheld
from disco.items.state import Values
from discovery.models import Milestone

# The title of the milestone that Disco adds for a target date.
LAUNCH = "Launch"
# Those of a milestone's fields that no signature covers.
DATE_FIELDS = ("date", "release", "reason", "is_reached")
# A date that is retyped in a document is saved at each pause. Saves this close together are one move.
TYPING_PAUSE = timedelta(minutes=2)


@dataclass(frozen=True)
class Move:
    """One change of a milestone's date."""

    by: str
    at: datetime
    # None where the date is first set, and where it is cleared.
    old: date | None
    new: date | None
    reason: str = ""

    @property
    def days(self) -> int:
        return (self.new - self.old).days if self.old and self.new else 0

    @property
    def lacks_reason(self) -> bool:
        return self.old is not None and not self.reason


def _parsed(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def date_of(milestone: Node) -> date | None:
    return _parsed(milestone.get("date"))


def milestones_by_date(graph: Graph) -> list[Node]:
    """Those with no date come last."""
    return sorted(graph.of("milestone"), key=lambda node: date_of(node) or date.max)


def launch_of(graph: Graph) -> Node | None:
    return graph.first("milestone", release=Milestone.Release.THIS)


def launch_date(graph: Graph) -> date | None:
    return date_of(launch) if (launch := launch_of(graph)) else None


def has_shipped(graph: Graph) -> bool:
    launch = launch_of(graph)
    return bool(graph.first("feature", is_reference=True) or (launch and launch.get("is_reached")))


def is_only_the_launch_date(milestone: Node) -> bool:
    """Whether it says no more than a document's byline does, and so needs no place in the text."""
    return (milestone.title, milestone.text, milestone.get("release")) == (LAUNCH, "", Milestone.Release.THIS)


def with_target_date(graph: Graph, node: Node) -> Values:
    """An item's values for programs and files. The feature's have the launch date as `target_date`."""
    if node.kind != "feature" or node.get("target_date") or not (day := launch_date(graph)):
        return node.values
    return {**node.values, "target_date": day.isoformat()}


def with_dates_of(today: Graph, signed: Graph) -> Graph:
    """A signed graph with today's dates, which no signature covers. It gets the launch, if it lacks that."""
    dated = {}
    for node in signed.of("milestone"):
        # One that is archived keeps its date, but is the launch no longer.
        now = today[node.id].values if node.id in today else {**node.values, "release": ""}
        if moved := {name: now[name] for name in DATE_FIELDS if now[name] != node.get(name)}:
            dated[node.id] = replace(node, values={**node.values, **moved})
    if (launch := launch_of(today)) and launch.id not in signed:
        dated[launch.id] = replace(launch, values={**launch.values, "title": LAUNCH, "text": ""})
    return signed.with_nodes(({node.id: node for node in signed} | dated).values()) if dated else signed


def date_history(milestones: Iterable[Node], *, reads_classified: bool = False) -> dict[int, list[Move]]:
    """Each milestone's moves by its id, oldest first, in a few queries. A withheld one has none."""
    nodes = {node.id: node for node in milestones}
    history: dict[int, list[Move]] = {pk: [] for pk in nodes}
    shown = [pk for pk, node in nodes.items() if not node.withheld]
    withheld = {} if reads_classified else last_withheld(shown)
    typed: set[int] = set()
    for revision in Revision.objects.filter(item__in=shown).order_by("number"):
        pk, values = revision.item_id, revision.state["values"]
        moves, day, reason = history[pk], _parsed(values.get("date")), values.get("reason", "")
        if reason and revision.number <= withheld.get(pk, 0):
            reason = "Withheld"
        if day == (moves[-1].new if moves else None):
            if moves:
                moves[-1] = replace(moves[-1], reason=reason)
            continue
        is_typed = revision.action == Revision.Action.TYPING
        if is_typed and pk in typed and _goes_on(moves[-1], revision):
            moves.pop()
        typed.discard(pk)
        if day != (moves[-1].new if moves else None):
            old = next((move.new for move in reversed(moves) if move.new), None)
            moves.append(Move(revision.author_name, revision.created_at, old, day, reason))
            typed.update([pk] * is_typed)
    return history


def _goes_on(move: Move, revision: Revision) -> bool:
    return (
        move.by == revision.author_name and not move.reason and revision.created_at - move.at < TYPING_PAUSE
    )


def date_at(moves: Sequence[Move], moment: datetime) -> date | None:
    return next((move.new for move in reversed(moves) if move.at <= moment), None)

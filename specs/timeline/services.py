"""Moves dates, and moves requirements between releases."""

from collections.abc import Sequence
from datetime import date

from django.db import transaction
from django.utils import timezone

from disco.accounts.actors import Actor
from disco.common.errors import Invalid, Refused
from disco.items.changes import Applied, Update, Written
from disco.items.graph import Graph, Node
from disco.items.loading import load_graph
from disco.items.models import Item
from disco.items.services import apply_changes
from disco.items.spaces import lock_space
from discovery.dates import date_of, launch_of, milestones_by_date
from discovery.models import Milestone
from discovery.tracking.releases import says_now
from specs.models import Requirement
from specs.releases import later_releases


def in_graph(graph: Graph, item: Item) -> Node:
    if item.pk not in graph:
        raise Refused(f"{item.ref} has been archived.")
    return graph[item.pk]


def dates_after(graph: Graph, milestone: Node) -> list[Node]:
    """The other milestones on its day or after it."""
    day = date_of(milestone)
    others = (node for node in milestones_by_date(graph) if node is not milestone)
    return [node for node in others if day and (date_of(node) or date.min) >= day and node.get("date")]


@transaction.atomic
def move_date(
    actor: Actor, item: Item, to: date, *, was: date | None, reason: str = "", with_later: bool = False
) -> list[Node]:
    """Moves a milestone from the date that the person saw, and returns the milestones that moved.

    With `with_later`, the dates after it move by as many days.
    """
    graph = load_graph(lock_space(actor, item.space_id))
    milestone = in_graph(graph, item)
    if date_of(milestone) != was:
        raise Refused("Someone has changed this date meanwhile. Check it, and send this again.")
    if to == was:
        raise Invalid("That is its date already.", field="date")
    if was and not reason:
        raise Invalid("Say why the date moves.", field="reason")
    dates = {milestone: to}
    try:
        for node in dates_after(graph, milestone) if was and with_later else ():
            dates[node] = date.fromisoformat(node.get("date")) + (to - (was or to))
    except OverflowError as error:
        raise Invalid("That is too far away.", field="date") from error
    moves = [Update(node.id, values={"date": day, "reason": reason}) for node, day in dates.items()]
    apply_changes(actor, moves)
    # A move drops a reason that it leaves unchanged, which here was given once more.
    if again := [
        Update(node.id, values={"reason": reason}) for node in dates if node.get("reason") == reason
    ]:
        apply_changes(actor, again)
    return list(dates)


@transaction.atomic
def mark_reached(actor: Actor, item: Item, *, is_reached: bool, on_its_day: bool = False) -> None:
    """Its date moves to today, unless it was reached on a day that has passed."""
    milestone, today = in_graph(load_graph(lock_space(actor, item.space_id)), item), timezone.localdate()
    if milestone.kind != "milestone" or not (day := date_of(milestone)):
        raise Invalid("Only a milestone with a date can be reached.")
    values: dict[str, object] = {"is_reached": is_reached}
    if is_reached and not milestone.get("is_reached") and (day > today or (day < today and not on_its_day)):
        values |= {"date": today, "reason": "Reached early." if day > today else "Reached late."}
    apply_changes(actor, [Update(milestone.id, values=values)])


@transaction.atomic
def explain_move(actor: Actor, item: Item, reason: str, *, to: date | None) -> None:
    """Gives the reason for a move that was made without one, as in the document."""
    graph = load_graph(lock_space(actor, item.space_id))
    if date_of(in_graph(graph, item)) != to:
        raise Refused("This date has moved again. Check it, and send your reason again.")
    apply_changes(actor, [Update(item.pk, values={"reason": reason})])


def later_names(graph: Graph) -> list[str]:
    """The later releases: those with a milestone by date, then those that only requirements name."""
    dated = (node for node in milestones_by_date(graph) if node.get("release") == Milestone.Release.LATER)
    names: dict[str, str] = {}
    for name in (*(node.title for node in dated if not node.withheld), *filter(None, later_releases(graph))):
        names.setdefault(name.casefold(), name)
    return list(names.values())


@transaction.atomic
def postpone(actor: Actor, item: Item, release: str) -> Applied:
    """Leaves a requirement for the later release of this name, which may be a new one, or none."""
    graph = load_graph(lock_space(actor, item.space_id))
    is_launch = (launch := launch_of(graph)) and launch.title.casefold() == release.casefold()
    if is_launch or (release and says_now(release)):
        raise Invalid(f"“{release}” is this release. Name a later one, such as v2.", field="name")
    name = next((known for known in later_names(graph) if known.casefold() == release.casefold()), release)
    return apply_changes(actor, [Update(item.pk, values={"is_later": True, "release": name})])


def bring_in(actor: Actor, item: Item) -> Applied:
    return apply_changes(actor, [Update(item.pk, values={"is_later": False})])


def follow_renamed_release(actor: Actor, written: Sequence[Written]) -> None:
    """Requirements name their release, so they follow its milestone's title."""
    for each in written:
        if each.after.kind != "milestone" or each.before is None or not each.changed("title"):
            continue
        if each.after.values["release"] == Milestone.Release.LATER:
            named = Requirement.objects.filter(
                space=each.space, archived=False, is_later=True, release__iexact=each.before.values["title"]
            )
            values = {"release": each.after.values["title"]}
            if renamed := [Update(found.pk, values=values) for found in named]:
                apply_changes(actor.as_system(), renamed)

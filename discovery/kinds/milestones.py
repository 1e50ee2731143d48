"""The kind for milestones and releases, and the rules that keep each date in one place."""

from collections.abc import Iterator, Sequence

from django.db.models import Q
from django.utils import timezone

from disco.items.changes import Change, Create, Update, Written
from disco.items.graph import Node
from disco.items.kinds import Access, Action, Display, Editor, ItemKind, OnChange, Prompt
from disco.items.state import Values
from discovery.dates import DATE_FIELDS, LAUNCH
from discovery.models import Milestone

THIS = Milestone.Release.THIS


def _actions(milestone: Node) -> Sequence[Action]:
    move = Action("Move the date" if milestone.get("date") else "Set the date", "milestone-move")
    if not milestone.get("date"):
        return (move,)
    if milestone.get("is_reached"):
        return move, Action("Not reached after all", "milestone-unreach", has_form=False)
    verb = "Launched" if milestone.get("release") else "Reached"
    today = Action(f"{verb} today", "milestone-reach", has_form=False)
    if milestone.get("date") >= timezone.localdate().isoformat():
        return move, today
    return move, Action(f"{verb} on its day", "milestone-on-time", has_form=False), today


def _after_a_move(old: Values | None, new: Values) -> Values:
    """The last move's reason is not this one's, and a day to come has not been reached."""
    implied: dict[str, object] = {}
    if old and old["date"] != new["date"] and old["reason"] == new["reason"]:
        implied["reason"] = ""
    if new["is_reached"] and (new["date"] or "") > timezone.localdate().isoformat():
        implied["is_reached"] = False
    return implied


def _keep_one_launch(written: Written) -> Iterator[Change]:
    is_back = written.before is not None and written.before.archived and not written.after.archived
    if written.after.values["release"] == THIS and (written.changed("release") or is_back):
        launches = Milestone.objects.filter(space=written.space, release=THIS, archived=False)
        if written.before is None:
            # Of several that one change set adds, the last stays.
            launches = launches.filter(pk__lt=written.id)
        yield from (Update(other.pk, values={"release": ""}) for other in launches.exclude(pk=written.id))


def pass_on_target_date(feature: Written) -> Iterator[Change]:
    """Gives a target date to the launch. With none, a milestone on that day becomes it, or else a new one."""
    if not (day := feature.after.values["target_date"]):
        return
    values = {"date": day, "release": THIS}
    others = Milestone.objects.filter(space=feature.space, archived=False)
    if launch := others.filter(Q(release=THIS)).first() or others.filter(Q(date=day)).order_by("pk").last():
        yield Update(launch.pk, values=values)
    else:
        yield Create(feature.space, "milestone", {"title": LAUNCH, **values})
    yield Update(feature.id, values={"target_date": None}, note="The date is kept on the timeline")


MILESTONE = ItemKind(
    name="milestone",
    label="Milestone",
    plural="Milestones",
    prefix="MILE",
    page="timeline",
    model=Milestone,
    title=Prompt("Milestone", "Pilot in two studios", required=True),
    text=Prompt("Notes"),
    unsigned=DATE_FIELDS,
    is_versioned=False,
    access=Access(shown_when_withheld=("release",)),
    editor=Editor(hidden=("reason",), if_empty=("date",), exclusive={"release": THIS}),
    display=Display(about="What happens on the way to launch, and when.", actions=_actions),
    on_change=OnChange(implies=_after_a_move, consequences=_keep_one_launch),
)

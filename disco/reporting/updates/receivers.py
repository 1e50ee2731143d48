"""Tells a feature's followers when its launch date moves, whether or not anybody posts."""

from collections.abc import Sequence
from datetime import date

from disco.accounts.actors import Actor
from disco.items.changes import Written
from disco.items.models import Revision
from disco.items.state import CLASSIFIED, Standing
from disco.notifications.models import Kind
from disco.notifications.services import Event, notify
from disco.reporting.updates.services import followers_of
from disco.signoff.loading import load_ledgers
from discovery.models import Milestone


def on_items_saved(actor: Actor, written: Sequence[Written]) -> None:
    for item in filter(_gives_the_launch_a_date, written):
        # A date that is retyped is saved as empty on the way.
        revisions = Revision.objects.filter(item=item.id).order_by("-number")
        days = [*filter(None, revisions.values_list("state__values__date", flat=True))][:2]
        if len(set(days)) == 2:
            space = item.space
            followers = {user.pk for user in followers_of(space, load_ledgers([space])[space.pk])}
            lines = [f"{date.fromisoformat(day):%-d %b %Y}" for day in reversed(days)]
            notify(Event(Kind.MOVED, space, actor.name, [item.id], lines=lines), followers - {actor.user_id})


def _gives_the_launch_a_date(item: Written) -> bool:
    before, after = item.before, item.after
    if before is None or after.kind != "milestone" or after.standing == Standing.PROPOSED:
        return False
    if before.classification in CLASSIFIED or after.classification in CLASSIFIED:
        return False
    is_ahead = after.values["release"] == Milestone.Release.THIS and not after.values["is_reached"]
    return is_ahead and bool(after.values["date"]) and item.changed("date")

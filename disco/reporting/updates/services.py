"""Posting and removing updates, and following a feature."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from disco.accounts.actors import Actor
from disco.accounts.models import User
from disco.accounts.roles import PRODUCT
from disco.accounts.timezones import zone_of
from disco.common.errors import Invalid
from disco.items.models import Space
from disco.items.spaces import lock_space, touch
from disco.notifications.models import Kind, Notice, Post
from disco.notifications.schedule import DIGEST_AT
from disco.notifications.services import Event, notify, withdraw
from disco.reporting.status import load_status
from disco.reporting.updates.draft import Draft
from disco.reporting.updates.models import Follow, Update
from disco.reporting.updates.reading import Secrets
from disco.reporting.updates.since import Since
from disco.signoff.ledger import Ledger

WEEK = timedelta(7)


class Following(StrEnum):
    NO = "no"
    POSTED = "posted"
    WEEKLY = "weekly"


@transaction.atomic
def post_update(
    actor: Actor,
    space: Space,
    lines: Sequence[str],
    *,
    since: datetime,
    drafted_at: datetime,
    own_state: str = "",
    own_reason: str = "",
) -> Update:
    space = _lock_to_post(actor, space)
    secrets, drafted_at = Secrets(space), min(drafted_at, timezone.now())
    if secrets.were_open_at(drafted_at):
        raise Invalid("Something was classified since this was drafted. Draft it again.")
    status, since = load_status(space), min(since, drafted_at)
    matching = list(filter(secrets.are_in, lines))
    by_rules = Draft(status, Since(since, "")).lines if matching else []
    typed = {"text": [line for line in matching if line not in by_rules], "own_reason": [own_reason]}
    for field, texts in typed.items():
        if repeating := next(filter(secrets.are_in, texts), None):
            raise Invalid(
                f"Reword this, as it repeats something classified: “{repeating[:120]}”", field=field
            )
    update = space.updates.create(
        by=actor.name,
        since=since,
        drafted_at=drafted_at,
        lines=list(lines),
        coincidences=matching,
        state=status.health.state,
        own_state=own_state,
        own_reason=own_reason,
    )
    people = {user.pk for user in followers_of(space, status.signoffs.ledger)} - {actor.user_id}
    notify(
        Event(Kind.UPDATE, space, actor.name, lines=[update.headline], update=update.pk),
        people,
    )
    # The stored dashboard shows the owner's view.
    touch(space, None)
    return update


@transaction.atomic
def remove_update(actor: Actor, update: Update) -> None:
    """What has been mailed or posted to a channel stays there."""
    space = _lock_to_post(actor, update.space)
    withdraw(Notice.objects.filter(space=space, update=update.pk))
    Post.objects.filter(space=space, update=update.pk).exclude(status=Post.Status.SENT).delete()
    Update.objects.filter(pk=update.pk).delete()
    touch(space, None)


def _lock_to_post(actor: Actor, space: Space) -> Space:
    space = lock_space(actor, space.pk)
    actor.require_person(to="post or remove an update")
    actor.refreshed().require(PRODUCT, space.workspace_id, to="post or remove an update")
    return space


def followers_of(space: Space, ledger: Ledger) -> list[User]:
    """Those who chose to follow it, and its signers unless they chose not to, as far as they can open it."""
    signers = {each.person: True for asked in ledger.in_force.values() for each in asked.signatures}
    chosen = dict(Follow.objects.filter(space=space).values_list("user", "is_following"))
    people = [pk for pk, follows in (signers | chosen).items() if follows]
    members = space.members().filter(user__in=people, user__is_active=True)
    return [member.user for member in members.select_related("user").order_by("user__name")]


def following_of(user: User, space: Space, followers: Sequence[User]) -> Following:
    if Follow.objects.filter(space=space, user=user).exclude(weekly_due_at=None).exists():
        return Following.WEEKLY
    return Following.POSTED if user in followers else Following.NO


@transaction.atomic
def follow(user: User, space: Space, how: Following) -> None:
    """The caller has found a space that the user may see."""
    rows = Follow.objects.select_for_update()
    choice = rows.get_or_create(space=space, user=user, defaults={"is_following": True})[0]
    choice.is_following = how is not Following.NO
    if how is not Following.WEEKLY:
        choice.weekly_due_at = choice.weekly_since = None
    elif choice.weekly_due_at is None:
        choice.weekly_due_at = next_monday(user, timezone.now())
        choice.weekly_since = choice.weekly_due_at - WEEK
    choice.save()


def next_monday(user: User, after: datetime) -> datetime:
    """At the hour of the person's daily digest, so that it is in that."""
    local = after.astimezone(ZoneInfo(zone_of(user)))
    monday = datetime.combine(local.date() - timedelta(local.weekday()), DIGEST_AT, local.tzinfo)
    return monday if monday > local else monday + WEEK

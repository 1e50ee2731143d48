"""Writes notices and posts, in the transaction of the change that they tell of. Nothing is sent here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from disco.accounts.actors import Actor, Channel
from disco.accounts.models import User
from disco.items.models import Comment, Space
from disco.items.spaces import context_of
from disco.notifications.models import Kind, Message, Notice, NoticeQuerySet, Post, Webhook
from disco.notifications.schedule import mail_schedule
from disco.signoff.chain import Json
from disco.signoff.models import SignoffRequest

# What a workspace's channel can be told. Replies, comments, suggestions and receipts are for one person.
FOR_WEBHOOKS = (
    Kind.SIGNATURE,
    Kind.VERDICT,
    Kind.OBJECTION,
    Kind.UPDATE,
    Kind.MENTION,
    Kind.ASSIGNMENT,
    Kind.STALE,
    Kind.PAUSE,
)
# These are news to a channel even if no person is notified.
FOR_EVERYONE = (Kind.VERDICT, Kind.UPDATE)
# These come in bursts, so they wait a little for the rest before they are sent.
BATCH_DELAYS = dict.fromkeys((Kind.ASSIGNMENT, Kind.STALE, Kind.SUGGESTION, Kind.MOVED), timedelta(minutes=1))
# For this long, more of the same joins a message that nobody has read or been sent.
JOINABLE = timedelta(minutes=10)


@dataclass(frozen=True)
class Event:
    kind: Kind
    space: Space
    by: str
    items: Sequence[int] = ()
    comment: Comment | None = None
    request: SignoffRequest | None = None
    lines: Sequence[str] = ()
    tip: Json | None = None
    update: int | None = None

    @property
    def soonest(self) -> datetime:
        return timezone.now() + BATCH_DELAYS.get(self.kind, timedelta())


def as_recipient(user: User) -> Actor:
    return Actor(user, Channel.JOB)


def notify(event: Event, user_ids: Iterable[int | None]) -> None:
    """Notifies those of these people who can open the space, and the workspace's webhooks."""
    members = event.space.members().filter(user__in=[pk for pk in user_ids if pk], user__is_active=True)
    people = [member.user for member in members.select_related("user").order_by("user")]
    for user in people:
        _notify(event, user)
    if (people or event.kind in FOR_EVERYONE) and Space.objects.open_to_all().filter(pk=event.space.pk):
        _post(event, [user.name for user in people])


def notify_of_items(kind: Kind, by: str, concerned: Mapping[int, Mapping[int, Space]]) -> None:
    """Takes each person's items with their spaces, and gives each person one notice for all of them."""
    spaces = {space.pk: space for items in concerned.values() for space in items.values()}
    open_to_all = set(Space.objects.open_to_all().filter(pk__in=spaces).values_list("pk", flat=True))
    shared: dict[int, dict[int, Space]] = defaultdict(dict)
    names: dict[int, list[str]] = defaultdict(list)
    for user in User.objects.filter(pk__in=concerned, is_active=True).order_by("pk"):
        reachable = Space.objects.visible_to(as_recipient(user)).filter(pk__in=spaces)
        for workspace, items in _by_workspace(concerned[user.pk], {space.pk for space in reachable}).items():
            _notify(_about(kind, by, items), user)
            if public := {pk: space for pk, space in items.items() if space.pk in open_to_all}:
                shared[workspace] |= public
                names[workspace].append(user.name)
    for workspace, items in shared.items():
        _post(_about(kind, by, items), names[workspace])


def _by_workspace(items: Mapping[int, Space], reachable: set[int]) -> dict[int, dict[int, Space]]:
    found: dict[int, dict[int, Space]] = defaultdict(dict)
    for pk, space in items.items():
        if space.pk in reachable:
            found[space.workspace_id][pk] = space
    return found


def _about(kind: Kind, by: str, items: Mapping[int, Space]) -> Event:
    first, *others = set(items.values())
    event = Event(kind, first, by, items=sorted(items))
    return replace(event, space=context_of(first.workspace_id)) if others else event


def _notify(event: Event, user: User) -> None:
    own = Notice.objects.filter(recipient=user)
    if event.kind is Kind.VERDICT:
        own = own.filter(request=event.request)
    # A receipt is to keep, and is no news to the signer.
    read_at = timezone.now() if event.kind is Kind.RECEIPT else None
    if not _join(event, own if read_at else own.unread()):
        schedule = mail_schedule(user, event.soonest)
        Notice.objects.create(recipient=user, read_at=read_at, **_columns(event), **schedule)


def withdraw(notices: NoticeQuerySet) -> None:
    """Takes back notices that are no longer news."""
    notices.unread().filter(attempts=0).delete()
    # One that may have been mailed stays, as the mail links to it.
    notices.filter(status=Message.Status.WAITING).update(status=Message.Status.NOT_WANTED, failure="")
    notices.unread().update(read_at=timezone.now())


def _post(event: Event, people: Sequence[str]) -> None:
    webhooks = Webhook.objects.filter(workspace_id=event.space.workspace_id, kinds__contains=[event.kind])
    for webhook in webhooks.in_use():
        if earlier := _join(event, webhook.posts.all()):
            webhook.posts.filter(pk=earlier.pk).update(people=_union(earlier.people, people))
        else:
            Post.objects.create(webhook=webhook, people=list(people), due_at=event.soonest, **_columns(event))


def _columns(event: Event) -> dict[str, Any]:
    return {**vars(event), "items": list(event.items), "lines": list(event.lines)}


def _join(event: Event, messages: QuerySet[Any]) -> Any:
    """Adds the event to a message of the same kind that has not left yet, and returns that."""
    if event.comment or event.update or event.kind in (Kind.OBJECTION, Kind.PASSED):
        return None
    alike = messages.filter(kind=event.kind, space=event.space, by=event.by, attempts=0, comment=None)
    if event.kind is Kind.SIGNATURE:
        alike = alike.filter(request=event.request)
    # A row that a sender is claiming is passed over, so that no save ever waits for one.
    recent = alike.filter(created_at__gt=timezone.now() - JOINABLE).select_for_update(skip_locked=True)
    earlier: Message | None = recent.order_by("pk").last()
    if earlier and event.kind is Kind.MOVED:
        # Its lines are the old date and the new. One that is back where it was is no news.
        earlier.lines = [earlier.lines[0], event.lines[1]]
        if earlier.lines[0] == earlier.lines[1]:
            earlier.delete()
        else:
            earlier.save(update_fields=["lines"])
    elif earlier:
        earlier.items = _union(earlier.items, event.items)
        is_replaced = event.kind is Kind.PAUSE
        earlier.lines = _union([] if is_replaced else earlier.lines, event.lines)
        earlier.request, earlier.tip = event.request, event.tip
        earlier.save(update_fields=["items", "lines", "request", "tip"])
    return earlier


def _union(earlier: Iterable[Any], later: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys([*earlier, *later]))

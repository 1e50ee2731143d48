"""Records who has a space open, what they are editing, and how far they have read its news.

Unsent drafts stay in the browser (static/js/drafts.js). The server only says whose they are.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from disco.accounts.models import User, Workspace
from disco.items.models import Space
from disco.presence.models import Presence, Visit

# News stays while a person follows it up, and counts as read once they have been away this long.
VISIT_TIMEOUT = timedelta(minutes=30)

# Most polls only read. A page that has nothing new to say writes this often.
RENEWED_AFTER = timedelta(seconds=20)
# Longer than the minute to which browsers slow the timers of a hidden tab.
GONE_AFTER = timedelta(seconds=75)
CARET = re.compile(r"[\w-]{1,64} [0-9]{1,7}", re.ASCII)


@dataclass(frozen=True)
class Colleague:
    name: str
    places: list[str]
    editing: list[int]


def record_presence(
    space: Space, user: User, *, tab: str, place: str, editing: Sequence[int]
) -> list[Colleague]:
    """Records that this page is open, and returns who else is here."""
    now, here = timezone.now(), Presence.objects.filter(space=space)
    present = list(here.filter(heard_at__gt=now - GONE_AFTER).select_related("user").order_by("user", "pk"))
    own = next((found for found in present if (found.user_id, found.tab) == (user.pk, tab)), None)
    if own is None:
        here.filter(heard_at__lte=now - GONE_AFTER).delete()
        get_or_create_visit(space, user)
    if (
        own is None
        or (own.place, own.editing) != (place, list(editing))
        or now - own.heard_at > RENEWED_AFTER
    ):
        Presence.objects.bulk_create(
            [Presence(space=space, user=user, tab=tab, place=place, editing=list(editing), heard_at=now)],
            update_conflicts=True,
            unique_fields=["space", "user", "tab"],
            update_fields=["place", "editing", "heard_at"],
        )
    return _by_person([found for found in present if found.user_id != user.pk])


def exchange_carets(space: Space, user: User, *, tab: str, caret: str) -> list[dict[str, object]]:
    """Records where this page's caret is, and returns those of colleagues."""
    caret = caret if CARET.fullmatch(caret) else ""
    pages = Presence.objects.filter(space=space, heard_at__gt=timezone.now() - GONE_AFTER)
    found = pages.values_list("pk", "user", "user__name", "tab", "caret", named=True)
    for page in found:
        if (page.user, page.tab) == (user.pk, tab) and page.caret != caret:
            Presence.objects.filter(pk=page.pk).update(caret=caret)
    others = (page for page in found if page.user != user.pk and page.caret)
    return [{"user": page.user, "name": page.user__name, "caret": page.caret} for page in others]


def leave(space: Space, user: User, tab: str) -> None:
    Presence.objects.filter(space=space, user=user, tab=tab).delete()


def remove_those_without_access(spaces: Collection[Space], people: Collection[int]) -> None:
    """Removes the presence of those who have lost access, whose pages can no longer report leaving."""
    pages = Presence.objects.filter(user__in=people, heard_at__gt=timezone.now() - GONE_AFTER)
    for space in Space.objects.filter(pk__in=pages.filter(space__in=spaces).values("space")):
        pages.filter(space=space).exclude(user__in=space.members().values("user")).delete()


def _by_person(pages: Sequence[Presence]) -> list[Colleague]:
    by_user: dict[User, list[Presence]] = defaultdict(list)
    for page in pages:
        by_user[page.user].append(page)
    return [
        Colleague(
            user.name,
            places=sorted({page.place for page in own if page.place}),
            editing=sorted({item_id for page in own for item_id in page.editing}),
        )
        for user, own in by_user.items()
    ]


def get_or_create_visit(space: Space, user: User) -> Visit:
    """The person's visit to the space. A first one starts now, so that nothing earlier is news."""
    if visit := Visit.objects.filter(space=space, user=user).first():
        return visit
    at, entry = space.changed_at, space.log.count()
    start = {"since": at, "since_entry": entry, "shown": at, "shown_entry": entry}
    return Visit.objects.get_or_create(
        space=space, user=user, defaults={**start, "looked_at": timezone.now()}
    )[0]


def record_visit(space: Space, user: User, *, entries: int) -> Visit:
    """Records that the news is being shown, with this many entries in the log."""
    visit, now = get_or_create_visit(space, user), timezone.now()
    fields = ["looked_at", "shown", "shown_entry"]
    if now - visit.looked_at > VISIT_TIMEOUT:
        visit.since, visit.since_entry = visit.shown, visit.shown_entry
        fields += ["since", "since_entry"]
    visit.looked_at, visit.shown, visit.shown_entry = now, space.changed_at, entries
    visit.save(update_fields=fields)
    return visit


def catch_up(space: Space, user: User) -> None:
    """Marks the news as read, as far as it has been shown."""
    Visit.objects.filter(space=space, user=user).update(since=F("shown"), since_entry=F("shown_entry"))


def changed_unseen(workspace: Workspace, user: User) -> set[int]:
    """The ids of the spaces that someone else has changed since the person looked."""
    visits = Visit.objects.filter(user=user, space__workspace=workspace, space__changed_at__gt=F("shown"))
    return set(visits.exclude(space__changed_by=user.name).values_list("space_id", flat=True))


def draft_owner(user: User) -> str:
    """The key under which the browser stores this user's drafts.

    It is not the bare id, which another installation at the same address gives to someone else.
    """
    return salted_hmac("drafts", f"{user.pk} {user.date_joined.timestamp()}", algorithm="sha256").hexdigest()[
        :20
    ]

"""What a message says, worked out from today's items for whoever is about to read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Left
from django.urls import reverse
from django.utils.text import Truncator, get_text_list

from disco.common.markdown import unescaped
from disco.hooks import item_kinds, read_updates
from disco.items.kinds import own_words
from disco.items.models import Item, Space
from disco.items.past import last_withheld
from disco.items.state import CLASSIFIED, Classification
from disco.notifications.models import Kind, Message, Post
from disco.signoff.kinds import PAGE

MOST_ITEMS = 5
LONGEST_NAME = 100
LONGEST_QUOTE = 400
ICONS = {
    Kind.SIGNATURE: "signature",
    Kind.VERDICT: "badge-check",
    Kind.PASSED: "shield-check",
    Kind.UPDATE: "flag",
    Kind.WEEKLY: "flag",
    Kind.MOVED: "flag",
    Kind.OBJECTION: "triangle-alert",
    Kind.MENTION: "message-square",
    Kind.REPLY: "message-square",
    Kind.COMMENT: "message-square",
    Kind.SUGGESTION: "pen-line",
    Kind.ASSIGNMENT: "user-check",
    Kind.STALE: "triangle-alert",
    Kind.PAUSE: "pause",
    Kind.BET: "chart-line",
    Kind.RECEIPT: "scroll-text",
    Kind.TEST: "bell",
}
ACTS = {
    Kind.SIGNATURE: "Review and sign",
    Kind.OBJECTION: "Read it",
    Kind.UPDATE: "Open the updates",
    Kind.WEEKLY: "Open the updates",
    Kind.MOVED: "See the timeline",
    Kind.MENTION: "Reply",
    Kind.REPLY: "Reply",
    Kind.COMMENT: "Reply",
    Kind.SUGGESTION: "Review it",
    Kind.STALE: "See what changed",
    Kind.BET: "Answer",
    Kind.RECEIPT: "See what you signed",
}


class Named(NamedTuple):
    # Empty for a passage, which goes by its words.
    ref: str
    name: str
    url: str
    where: str
    is_withheld: bool
    kind: str


class UpdateText(NamedTuple):
    lines: Sequence[str]
    path: str


@dataclass(frozen=True)
class RenderedMessage:
    message: Message
    headline: str
    where: str
    # Where it leads, without the server's address.
    path: str
    items: Sequence[Named]
    more_items: int
    quote: str
    # What is listed under the headline.
    lines: Sequence[str]

    @property
    def is_for_followers(self) -> bool:
        return self.message.update is not None or self.message.kind == Kind.MOVED

    @property
    def icon(self) -> str:
        return ICONS[Kind(self.message.kind)]

    @property
    def act(self) -> str:
        return ACTS.get(Kind(self.message.kind), "Open")


def render_messages(messages: Sequence[Message], spaces: QuerySet[Space]) -> list[RenderedMessage]:
    """Renders the messages, naming only items of `spaces`. Classified items are placeholders for everyone."""
    ids = {pk for message in messages for pk in message.items}
    rows = Item.objects.filter(pk__in=ids, space__in=spaces).annotate(start=Left("text", 2 * LONGEST_NAME))
    item_url = reverse("item", args=[0]).replace("/0/", "/{}/")
    named = {}
    found = rows.values_list(
        "pk", "ref", "kind", "title", "start", "classification", "space__name", "archived", "revision"
    )
    last = last_withheld(pk for pk, *_, archived, _ in found if archived)
    for pk, ref, kind, title, start, level, where, archived, revision in found:
        if level not in CLASSIFIED and revision <= last.get(pk, 0):
            level = Classification.SENSITIVE.value
        if item_kinds[kind].display.is_passage:
            ref, start = "", "Text that was removed" if archived else own_words(start)
        else:
            start = unescaped(start)
        name = f"Withheld ({level})" if level in CLASSIFIED else _short(title or start, LONGEST_NAME)
        named[pk] = Named(ref, name, item_url.format(pk), where, level in CLASSIFIED, kind)
    wanted = {message.update for message in messages if message.update}
    updates = {pk: text for read in read_updates if wanted for pk, text in read(wanted, spaces).items()}
    return [_render(message, named, updates.get(message.update or 0)) for message in messages]


def _render(message: Message, named: Mapping[int, Named], update: UpdateText | None) -> RenderedMessage:
    items = [named[pk] for pk in message.items if pk in named]
    if message.kind == Kind.SUGGESTION or (message.comment and message.comment.block):
        # The feature's own item stands for its document there.
        items = [item._replace(ref="") if item.kind == "feature" else item for item in items]
    places = list(dict.fromkeys(item.where for item in items)) or [message.space.name]
    comment = message.comment
    is_quotable = comment and items and not comment.item.is_classified
    return RenderedMessage(
        message,
        _short(_headline(message, items), LONGEST_QUOTE),
        places[0] if len(places) == 1 else f"{len(places)} features",
        update.path if update else _path(message, items),
        items[:MOST_ITEMS],
        len(items[MOST_ITEMS:]),
        _short(comment.text, LONGEST_QUOTE) if comment and is_quotable and not comment.is_withheld else "",
        update.lines if update else _lines(message),
    )


def _headline(message: Message, items: Sequence[Named]) -> str:
    by, summary = message.by, "; ".join(message.lines)
    if earlier := _earlier_verdicts(message):
        summary = f"{message.lines[-1]}, and {len(earlier)} more"
    whom = get_text_list([*message.people], "and") if isinstance(message, Post) else "you"
    what = items[0].ref if len(items) == 1 else f"{len(items) or 'some'} items"
    is_in_text = bool(items) and not any(item.ref for item in items)
    what = "the document" if is_in_text else what
    whose = whom if isinstance(message, Post) else "yours"
    theirs = f"your {what}" if whose == "yours" and len(items) == 1 else f"{what} of {whose}"
    is_dated = items and not items[0].is_withheld
    dates = f" from {' to '.join(message.lines)}" if is_dated else ""
    return {
        Kind.SIGNATURE: f"{by} asks {whom} to sign {summary}",
        Kind.VERDICT: f"{by} signed {summary}",
        Kind.PASSED: f"Your request has passed and is in force: {''.join(message.lines[:1])}",
        Kind.UPDATE: f"{by} posted an update: {summary}",
        Kind.WEEKLY: f"Your weekly update: {summary}",
        Kind.MOVED: f"{by} moved the launch date{dates}",
        Kind.OBJECTION: f"{by} {summary}",
        Kind.MENTION: f"{by} mentioned {whom} {'in' if is_in_text else 'on'} {what}",
        Kind.REPLY: f"{by} replied on {what}",
        Kind.COMMENT: f"{by} commented on {what}",
        Kind.SUGGESTION: f"{by} suggested a change to {what}",
        Kind.ASSIGNMENT: f"{by} assigned {what} to {whom}",
        Kind.STALE: f"A change by {by} made {theirs} stale",
        Kind.PAUSE: f"The agents have paused: {summary}",
        Kind.BET: f"Did it work? The date of {what} has come",
        Kind.RECEIPT: f"You signed {summary}",
        Kind.TEST: f"{by} sent a test from Disco. This webhook works.",
    }[Kind(message.kind)]


def _earlier_verdicts(message: Message) -> Sequence[str]:
    """The verdicts to list under the headline, which names only the last."""
    return message.lines[:-1] if message.kind in (Kind.VERDICT, Kind.RECEIPT) else []


def _lines(message: Message) -> Sequence[str]:
    if message.update:
        return ["It has been removed."]
    return message.lines[1:] if message.kind == Kind.PASSED else _earlier_verdicts(message)


def _path(message: Message, items: Sequence[Named]) -> str:
    space = message.space
    if message.request:
        return message.request.get_absolute_url()
    if message.kind == Kind.BET:
        return space.page_url("metrics") + "".join(f"#item-{pk}" for pk in message.items[:1])
    if message.kind == Kind.MOVED:
        return space.page_url("timeline")
    if message.kind == Kind.OBJECTION:
        return space.page_url(PAGE)
    if message.kind == Kind.PAUSE and space.kind == Space.Kind.FEATURE:
        return space.page_url("agents")
    if message.kind == Kind.STALE and len(items) > 1 and not space.is_context:
        return space.page_url("stale")
    if message.kind == Kind.SUGGESTION:
        return space.page_url("stale")
    if message.comment and items:
        return message.comment.get_absolute_url()
    if items:
        return items[0].url + ("?details" if message.kind == Kind.STALE else "")
    return space.workspace.get_absolute_url() if space.is_context else space.get_absolute_url()


def _short(text: str, length: int) -> str:
    return Truncator(" ".join(text.split())).chars(length)

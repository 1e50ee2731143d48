"""What other people and agents have done in a space since a person last looked."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import reduce
from operator import or_
from urllib.parse import urlencode

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet, Subquery

from disco.accounts.actors import Channel
from disco.common.text import counted, word_diff
from disco.items.display.drawer import Difference, state_differences, withheld_revisions
from disco.items.display.rows import Reader
from disco.items.graph import Node
from disco.items.kinds import own_words, read_state
from disco.items.loading import nodes_of
from disco.items.models import Comment, Item, Revision, Suggestion
from disco.items.passages import passage_kinds
from disco.items.state import SLOT
from disco.presence.models import Visit
from disco.signoff.display.log import LogLine, log_lines
from disco.signoff.ledger import Ledger

MOST_ITEMS = 30
MOST_BLOCKS = 8
# Standing and provenance are left out: one signature ratifies dozens of items, and is news only once.
CONTENT = ("values", "links", "parent", "classification", "archived_with")


@dataclass(frozen=True)
class ItemNews:
    node: Node
    # Each an action and who did it, as in ("2 comments", ["Ana"]).
    actions: list[tuple[str, list[str]]]
    at: datetime
    differences: list[Difference]
    # For a document, which `node` then stands for: where to see all that has changed in it.
    history_url: str = ""


@dataclass(frozen=True)
class News:
    log: list[LogLine]
    # Newest first.
    items: list[ItemNews]
    left_out: int

    def __len__(self) -> int:
        return len(self.log) + len(self.items) + self.left_out


@dataclass
class _Activity:
    times: list[datetime] = field(default_factory=list)
    # The first revision that is news, and who wrote it and the later ones.
    first: int = 0
    editors: list[str] = field(default_factory=list)
    # By noun, the author of each.
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def actions(self, edit: str) -> list[tuple[str, list[str]]]:
        remarks = [(counted(len(names), noun), sorted(set(names))) for noun, names in self.remarks.items()]
        return [(edit, sorted(set(self.editors))), *remarks] if self.editors else remarks


def news_for(reader: Reader, ledger: Ledger, visit: Visit) -> News:
    log = [
        line
        for line in log_lines(reader.actor, reader.space, ledger)
        if line.entry.number > visit.since_entry and line.entry.body["actor"]["id"] != visit.user_id
    ]
    activity = _activity(reader, visit)
    documents = _documents(reader, visit, activity)
    newest = sorted(activity, key=lambda item_id: max(activity[item_id].times), reverse=True)[:MOST_ITEMS]
    items = _described(reader, {item_id: activity[item_id] for item_id in newest}) if newest else []
    in_order = sorted([*documents, *items], key=lambda each: each.at, reverse=True)
    return News(log, in_order, len(activity) - len(newest))


def _activity(reader: Reader, visit: Visit) -> dict[int, _Activity]:
    readable = Item.objects.visible_to(reader.actor).filter(space=reader.space)
    recent, own = Q(item__in=readable, created_at__gt=visit.since), Q(author=visit.user_id)
    found: dict[int, _Activity] = defaultdict(_Activity)
    edits = _edits(Revision.objects.filter(recent).exclude(own, channel=Channel.BROWSER))
    for item_id, first, at, names in edits.values_list("item").annotate(
        Min("number"), Max("created_at"), names=ArrayAgg("author_name", distinct=True)
    ):
        found[item_id] = _Activity([at], first, names)
    remarks = {
        "comment": Comment.objects.filter(recent).exclude(own).values_list("item"),
        "suggestion": Suggestion.objects.filter(recent, status=Suggestion.Status.OPEN)
        .exclude(own, agent="")
        .values_list("item"),
    }
    for noun, rows in remarks.items():
        for item_id, at, names in rows.order_by().annotate(Max("created_at"), names=ArrayAgg("author__name")):
            found[item_id].times.append(at)
            found[item_id].remarks[noun] = names
    return found


def _documents(reader: Reader, visit: Visit, activity: dict[int, _Activity]) -> list[ItemNews]:
    """Takes the passages out of `activity`, and gives one line for each document instead."""
    passages = Item.objects.filter(pk__in=activity, kind__in=passage_kinds()).order_by("passage__rank")
    if not activity or not (feature := reader.graph.first("feature")):
        return []
    earlier = Revision.objects.filter(item=OuterRef("pk"), created_at__lte=visit.since).order_by("-number")
    rows = passages.annotate(
        before=Subquery(earlier.values("state")[:1]), was=Subquery(earlier.values("number")[:1])
    )
    covered = withheld_revisions(reader, activity)
    folded: dict[int, _Activity] = defaultdict(_Activity)
    changes: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for pk, spec, uid, text, archived, before, was in rows.values_list(
        "pk", "parent", "passage__uid", "text", "archived", "before", "was"
    ):
        its, document = activity.pop(pk), spec or feature.id
        old = before["values"]["text"] if before and not before["archived_with"] else ""
        new = "" if archived else text
        is_reworded = bool(its.editors) and _is_reworded(uid, old, new)
        if is_reworded:
            folded[document].editors += its.editors
            if pk not in covered or (was or 0) > covered[pk]:
                changes[document].append((old, new))
        if is_reworded or its.remarks:
            folded[document].times += its.times
        for noun, names in its.remarks.items():
            folded[document].remarks[noun] += names
    return [
        ItemNews(
            node,
            its.actions("edited"),
            max(its.times),
            _words(changes[pk]),
            _history(reader, visit, node),
        )
        for pk, its in folded.items()
        if (node := reader.graph.get(pk))
    ]


def _is_reworded(uid: str, old: str, new: str) -> bool:
    """Not if it only got a place or another one, or if its words went into a tracked item or came back."""
    if old == new or (old and new and (SLOT in old) != (SLOT in new)):
        return False
    # These are the blocks that were there before their place was stored.
    is_placed = not old and uid.startswith(("section-", "item-"))
    return not is_placed and any(text and (SLOT not in text or own_words(text)) for text in (old, new))


def _words(changes: list[tuple[str, str]]) -> list[Difference]:
    return [
        Difference(
            "Changed" if old and new else "Added" if new else "Removed",
            word_diff(own_words(old), own_words(new)),
        )
        for old, new in changes[:MOST_BLOCKS]
    ]


def _history(reader: Reader, visit: Visit, document: Node) -> str:
    query = {"spec": document.key} if document.kind == "spec" else {}
    return f"{reader.space.page_url('history')}?{urlencode({**query, 'from': visit.since.isoformat()})}"


def _edits(revisions: QuerySet[Revision]) -> QuerySet[Revision]:
    same = {f"state__{name}": OuterRef(f"state__{name}") for name in CONTENT}
    unchanged = Revision.objects.filter(item=OuterRef("item"), number=OuterRef("number") - 1, **same)
    # A gate also moves each intent's lifecycle on, which is no edit by its signer.
    return revisions.exclude(Exists(unchanged)).exclude(action=Revision.Action.RATIFICATION)


def _described(reader: Reader, activity: dict[int, _Activity]) -> list[ItemNews]:
    current = Revision.objects.current().filter(item_id__in=activity)
    nodes = {node.id: node for node in nodes_of(current)}
    now = {item_id: read_state(state) for item_id, state in current.values_list("item_id", "state")}
    earlier = reduce(or_, (Q(item=item_id, number=its.first - 1) for item_id, its in activity.items()))
    rows = Revision.objects.filter(earlier).values_list("item_id", "state")
    before = {item_id: read_state(state) for item_id, state in rows}
    covered = withheld_revisions(reader, activity)
    described = []
    for item_id, its in activity.items():
        if nodes[item_id].revision <= covered.get(item_id, 0):
            continue
        old, new = before.get(item_id), now[item_id]
        action = (
            "archived" if new.archived else "added" if not old else "restored" if old.archived else "changed"
        )
        is_open = action == "changed" and its.first - 1 > covered.get(item_id, 0)
        described.append(
            ItemNews(
                nodes[item_id],
                actions=its.actions(action),
                at=max(its.times),
                differences=state_differences(old, new, reader.graph) if old and is_open else [],
            )
        )
    return described

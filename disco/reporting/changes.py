"""What has changed in a feature since some moment, in a line each: its scope, dates and decisions."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

from django.db.models import Max
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.text import get_text_list

from disco.common.markdown import plain_line
from disco.common.text import word_diff
from disco.hooks import signoff_kinds
from disco.items.graph import Graph, Node
from disco.items.loading import load_as_of
from disco.items.models import Item, Revision
from disco.items.state import CITES
from disco.items.withholding import withhold
from disco.reporting.health import SENT_BACK
from disco.reporting.status import Status
from disco.reporting.words import item_words, short
from disco.signoff.changes import pending_change
from disco.signoff.kinds import REQUEST_CHANGES
from disco.signoff.ledger import PASSED
from discovery.dates import date_at, date_of, milestones_by_date
from discovery.gates import names
from discovery.models import Candidate, Decision, OpenQuestion
from specs.timeline.display import days_in_words

SCOPING = ("requirement", "scope", "metric")
# The status in which each kind is settled, and the word for that.
SETTLED = {
    "candidate": (Candidate.Status.CHOSEN, "Chosen"),
    "decision": (Decision.Status.ACCEPTED, "Decided"),
    "question": (OpenQuestion.Status.RESOLVED, "Answered"),
}
# With nothing signed, what counts as lately.
LATELY = timedelta(14)
LONGEST_DIFFERENCE = 200
SIDES = {"in": "Added to the scope", "out": "Ruled out", "constraint": "New constraint"}

# A change in words, and with the old words struck out if it is a rewording.
Said = tuple[str, SafeString | None]


class Topic(Enum):
    """In the order in which a stakeholder wants them."""

    VERDICT = auto()
    DATE = auto()
    SCOPE = auto()
    DECISION = auto()
    SIGNATURE = auto()


@dataclass(frozen=True)
class Change:
    topic: Topic
    text: str
    at: datetime
    # With the old words struck out, where it is a rewording.
    marked: SafeString | None = None
    # It is with the signers.
    is_pending: bool = False


def baseline(status: Status) -> tuple[datetime, str]:
    """The moment that a dashboard compares with, and the words for it."""
    for gate in reversed(names.LIFECYCLE_AFTER):
        if asked := status.first_signed.get(gate):
            # The log gives whole seconds.
            label = f"since the {signoff_kinds[gate].short_label.lower()} was signed"
            return asked.asked_at + timedelta(seconds=1), label
    return timezone.now() - LATELY, "in the last two weeks"


def changes_since(status: Status, moment: datetime) -> list[Change]:
    """A change to signed text is left out until it is sent to the signers."""
    found = [*_in_the_log(status, moment), *_in_the_dates(status, moment), *_in_the_items(status, moment)]
    return sorted(found, key=lambda each: (not each.is_pending, each.topic.value, -each.at.timestamp()))


def _in_the_log(status: Status, moment: datetime) -> Iterator[Change]:
    if status.set_aside and status.set_aside[1] > moment:
        name, at = status.set_aside
        yield Change(Topic.VERDICT, f"{name} {status.progress.stage.lower()} it", at)
    signoffs, first = status.signoffs, set(status.first_signed.values())
    for review in signoffs.ledger.reviews.values():
        if not review.signatures or (last := review.signatures[-1]).at <= moment:
            continue
        # A request for changes is over once they are made. Until then, the health gives it.
        if (asked := review.sent_back_at) and asked.outcome in SENT_BACK.keys() - {REQUEST_CHANGES.name}:
            words = status.quote(asked, last.statement or last.rationale)
            text = f"{last.name} {SENT_BACK[asked.outcome][1]}" + f": “{words}”" * bool(words)
            yield Change(Topic.VERDICT, text, last.at)
        elif review.outcome == PASSED and not review.first.voided:
            gates = [
                f"the {signoff_kinds[each.kind].short_label.lower()}"
                for each in review.rounds
                if each in first
            ]
            is_again = any(signoffs.ledger.history(*each.key)[0] is not each for each in review.rounds)
            if gates:
                who = get_text_list([*dict.fromkeys(each.name for each in review.signatures)], "and")
                yield Change(Topic.SIGNATURE, f"{who} signed {get_text_list([*gates], 'and')}", last.at)
            elif is_again and (reason := status.quote(review.first, review.first.texts.get("message", ""))):
                yield Change(Topic.SIGNATURE, f"Change approved: {reason}", last.at)


def _in_the_dates(status: Status, moment: datetime) -> Iterator[Change]:
    """Dates that moved together, as far and for one reason, share a line."""
    together: dict[tuple[int | None, str], list[tuple[Node, datetime]]] = {}
    for node in (each for each in milestones_by_date(status.graph) if not each.withheld):
        moves = status.history.moves.get(node.id, [])
        if recent := [move for move in moves if move.at > moment and move.old]:
            was, now = date_at(moves, moment) or recent[0].old, date_of(node)
            reason = next((f": {short(move.reason)}" for move in reversed(recent) if move.reason), "")
            if was != now:
                days = (now - was).days if was and now else None
                together.setdefault((days, reason), []).append((node, recent[-1].at))
    for (days, reason), moved in together.items():
        which = get_text_list([item_words(node, 40) for node, _ in moved], "and")
        day = date_of(moved[0][0]) if len(moved) == 1 else None
        what = "lost its date" if days is None else f"moved {days_in_words(days)}"
        yield Change(
            Topic.DATE, f"{which} {what}{f', to {status.day(day)}' if day else ''}{reason}", moved[-1][1]
        )


def _in_the_items(status: Status, moment: datetime) -> Iterator[Change]:
    items = Item.objects.filter(space=status.space, kind__in=(*SCOPING, *SETTLED))
    edits = Revision.objects.filter(item__in=items, created_at__gt=moment)
    edits = edits.exclude(action=Revision.Action.RATIFICATION)
    if not (edited := dict(edits.values_list("item").annotate(Max("created_at")))):
        return
    change = pending_change(status.signoffs)
    is_sent = bool(change) and not change.is_unsent
    now = withhold(status.signoffs.accepted) if is_sent else status.graph
    then = withhold(load_as_of(status.space, items.filter(pk__in=edited), moment))
    for pk, at in edited.items():
        old, new = (_counted(graph, pk) for graph in (then, now))
        # A decision on a question says it better, and may have overturned its answer.
        is_decided = (
            new and new.kind == "question" and any(n.kind == "decision" for n in now.sources(new, CITES))
        )
        if is_decided or any(node and node.withheld for node in (old, new)):
            continue
        if said := _what_happened(old, new):
            topic = Topic.DECISION if new and new.kind in SETTLED else Topic.SCOPE
            yield Change(topic, said[0], at, said[1], is_sent and pk in change.changed)


def _counted(graph: Graph, pk: int) -> Node | None:
    node = graph.get(pk)
    return None if node is None or node.is_proposal else node


def _became(old: Node | None, new: Node, name: str, value: object) -> bool:
    return new.get_if_any(name) == value and not (old and old.get(name) == value)


def _what_was_decided(old: Node | None, new: Node) -> Said | None:
    settled, verb = SETTLED[new.kind]
    answer = f" {short(new.get('answer'))}" if new.kind == "question" else ""
    return (f"{verb}: {item_words(new)}{answer}", None) if _became(old, new, "status", settled) else None


def _what_happened(old: Node | None, new: Node | None) -> Said | None:
    if new is None:
        is_cut = old and old.kind in SCOPING and old.get_if_any("side") != "out"
        return (f"Dropped: {item_words(old)}", None) if old and is_cut else None
    if new.kind in SETTLED:
        return _what_was_decided(old, new)
    words = item_words(new)
    if _became(old, new, "is_later", True):
        return f"Moved to {new.get('release') or 'a later release'}: {words}", None
    if old and _became(old, new, "is_later", False):
        return f"Brought into this release: {words}", None
    if new.kind == "scope" and _became(old, new, "side", new.get("side")):
        return f"{SIDES[new.get('side')]}: {words}", None
    if old is None:
        return f"{'New measure' if new.kind == 'metric' else 'Added'}: {words}", None
    if new.kind == "metric" and old.get("target") != new.get("target"):
        return _reworded(f"{words}: {old.get('target')}", f"{words}: {new.get('target')}")
    before, after = (plain_line(node.text or node.title) for node in (old, new))
    return _reworded(before, after) if before != after else None


def _reworded(before: str, after: str) -> Said:
    if len(before) + len(after) > 2 * LONGEST_DIFFERENCE:
        return f"Reworded: {short(after)}", None
    return f"Changed: “{after}” (was “{before}”)", word_diff(before, after)

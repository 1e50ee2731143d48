"""Where an update starts: at a date, a sign-off, a person's last look or the last update."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.utils import timezone
from django.utils.text import get_text_list

from disco.accounts.models import User
from disco.common.errors import Invalid
from disco.hooks import signoff_kinds
from disco.items.models import Revision
from disco.presence.services import record_visit
from disco.reporting.changes import baseline
from disco.reporting.status import Status
from disco.signoff.ledger import PASSED, Review, Round
from discovery.gates import names
from discovery.tracking.dates import date_in
from specs.reviews.names import DONE, PLAN, READINESS

FIRST_YEAR = 1970
SPEC_PARTS = {READINESS: "the spec", PLAN: "the plan for", DONE: "the finished work on"}


@dataclass(frozen=True)
class Since:
    moment: datetime
    # Such as "since 3 Feb".
    words: str
    # The sign-off at which it starts, which is no news then.
    review: Review | None = None


def since_named(status: Status, name: str) -> Since:
    """Takes a date, a sign-off's name or gate, a spec's key or a request's id. "" is the last update."""
    if not (name := name.strip()):
        return since_the_last_update(status)
    for review in passed_reviews(status):
        if name.casefold() in _names_of(status, review):
            return _since_review(status, review)
    if any(name.casefold() in _names_of_gate(gate) for gate in names.LIFECYCLE_AFTER):
        raise Invalid(f"The sign-off “{name}” has not passed. Give a date, or one that has.", field="since")
    if not (day := date_in(name[:80])):
        raise Invalid(
            f"“{name[:80]}” is neither a clear date nor a sign-off that has passed. Give a date such as "
            f"{status.today}; or vision, scope, brief or a signed spec’s key.",
            field="since",
        )
    return since_the_day(status, date.fromisoformat(day))


def since_the_day(status: Status, day: date) -> Since:
    if not date(FIRST_YEAR, 1, 1) <= day <= status.today:
        raise Invalid(f"Give a date between {FIRST_YEAR} and today, and not {day}.", field="since")
    return Since(timezone.make_aware(datetime.combine(day, time())), f"since {status.day(day)}")


def since_the_last_update(status: Status) -> Since:
    if last := status.space.updates.posted().first():
        return Since(last.drafted_at, f"since the update of {status.day(last.posted_at)}")
    gates = (gate for gate in reversed(names.LIFECYCLE_AFTER) if gate in status.first_signed)
    gate = next(gates, None)
    return _since_review(status, status.first_signed[gate].review) if gate else Since(*baseline(status))


def since_the_last_look(status: Status, user: User) -> Since:
    """Counts as a look, as the Overview's news does."""
    visit = record_visit(status.space, user, entries=len(status.signoffs.ledger.entries))
    return Since(visit.since, "since you last looked")


def passed_reviews(status: Status) -> list[Review]:
    """Oldest first."""
    reviews = status.signoffs.ledger.reviews.values()
    return [each for each in reviews if each.outcome == PASSED and not all(r.voided for r in each.rounds)]


def review_words(status: Status, review: Review) -> str:
    """Such as "the vision and the scope were signed"."""
    parts = list(dict.fromkeys(_what(status, each) for each in review.rounds))
    ledger = status.signoffs.ledger
    earlier = (each for each in ledger.history(*review.first.key) if each.review.entry < review.entry)
    if any(each.outcome == PASSED and not each.voided for each in earlier):
        return f"a change to {get_text_list([*parts], 'and')} was signed"
    return f"{get_text_list([*parts], 'and')} {'were' if parts[1:] else 'was'} signed"


def _what(status: Status, asked: Round) -> str:
    label = signoff_kinds[asked.kind].short_label
    spec = status.graph.get(asked.subject)
    if spec is None:
        return f"the {label.lower()}"
    part = SPEC_PARTS.get(asked.kind, f"the {label} of")
    return f"{part} “{status.words_of(spec)}”"


def _names_of_gate(gate: str) -> set[str]:
    return {gate.casefold(), signoff_kinds[gate].short_label.casefold()}


def _names_of(status: Status, review: Review) -> Iterator[str]:
    yield review.uid
    for asked in (each for each in review.rounds if not each.voided):
        subject = status.graph.get(asked.subject)
        yield from [subject.ref.casefold()] if subject else _names_of_gate(asked.kind)


def _since_review(status: Status, review: Review) -> Since:
    words = f"since {review_words(status, review)} on {status.day(review.signatures[-1].at)}"
    return Since(_pinned_at(status, review), words, review)


def _pinned_at(status: Status, review: Review) -> datetime:
    """The log gives whole seconds. Of the edits in that second, the snapshot tells which came first."""
    asked_at = review.first.asked_at
    rows = status.space.signoff_requests.filter(uid=review.uid).values_list("snapshot", flat=True)
    if not (snapshot := rows.first()):
        return asked_at + timedelta(seconds=1)
    in_that_second = Revision.objects.filter(
        item__space=status.space, created_at__range=(asked_at, asked_at + timedelta(seconds=1))
    )
    edits = in_that_second.values_list("item", "number", "created_at")
    return max((at for pk, number, at in edits if number <= snapshot.get(str(pk), 0)), default=asked_at)

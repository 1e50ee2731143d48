"""A sign-off's requests as one reader sees them, and the log as sentences."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from django.urls import reverse

from disco.accounts.actors import Actor
from disco.accounts.roles import Role
from disco.hooks import signoff_kinds
from disco.items.display.rows import Reader, Row
from disco.items.graph import Graph, Node
from disco.items.kinds import is_only_a_place, without_passages
from disco.items.loading import for_reader
from disco.items.models import Space
from disco.items.withholding import PLACEHOLDER
from disco.signoff.chain import Entry, Event
from disco.signoff.display.changes import Comparison, compare
from disco.signoff.kinds import Frozen, Reversibility
from disco.signoff.ledger import APPROVE, PASSED, Ledger, Round, Signature
from disco.signoff.loading import load_frozen
from disco.signoff.status import Signoff, Signoffs

OUTCOMES = {PASSED: "Signed", "withdrawn": "Withdrawn", "lapsed": "Lapsed", "voided": "Voided"}

ACTS = {
    Event.REQUESTED: "Asked for {}.",
    Event.REASSIGNED: "Reassigned the request for {}.",
    Event.WITHDRAWN: "Withdrew the request for {}.",
    Event.LAPSED: "Closed the request for {}, which had lapsed.",
}


@dataclass(frozen=True)
class Seat:
    role: str
    signature: Signature | None
    verdict: str
    named: str
    # Why nobody can sign it as things stand.
    obstacle: str = ""

    @property
    def approved(self) -> bool:
        return self.signature is not None and self.signature.verdict == APPROVE


def as_read_by(actor: Actor, space: Space, ledger: Ledger, asked: Round) -> Round:
    if actor.reads_classified(space.workspace_id) or not ledger.is_classified(asked):
        return asked
    signatures = [replace(found, rationale=PLACEHOLDER, statement="") for found in asked.signatures]
    return replace(asked, texts=dict.fromkeys(asked.texts, PLACEHOLDER), signatures=signatures)


def empty_seat_message(space: Space) -> str:
    if space.is_private:
        return "Nobody with access to this private feature holds this role. Name someone under Sharing."
    return "Nobody holds this role yet. An Admin can give it in Settings."


def verdict_label(kind: str, name: str) -> str:
    verdict = signoff_kinds[kind].verdict(name)
    return verdict.label if verdict else name


def by_kind(reader: Reader, nodes: Iterable[Node]) -> list[tuple[str, list[Row]]]:
    """The items in reading order, under the names of their kinds."""
    groups: dict[str, list[Row]] = defaultdict(list)
    for node in without_passages(nodes):
        row = reader.row(reader.graph[node.id])
        is_vision = row.is_fixed and row.kind.display.fixed_page
        groups["Vision" if is_vision else row.group or row.kind.plural].append(row)
    return list(groups.items())


@dataclass
class RequestCard:
    actor: Actor
    space: Space
    signoffs: Signoffs
    signoff: Signoff
    whole: Round

    @cached_property
    def asked(self) -> Round:
        return as_read_by(self.actor, self.space, self.signoffs.ledger, self.whole)

    @property
    def url(self) -> str:
        return reverse("signoff-request", args=[self.whole.uid])

    @property
    def is_open(self) -> bool:
        return self.signoff.open is self.whole

    @property
    def is_current(self) -> bool:
        still_stands = self.whole is self.signoff.passed and self.signoff.stands
        return still_stands or self.whole.digest == self.signoff.frozen.digest

    @property
    def outcome(self) -> str:
        asked = self.whole
        if not asked.outcome:
            return "Awaiting signatures" if self.is_open else "Lapsed"
        if asked.outcome == PASSED and asked.voided:
            return "Signed, later voided"
        return OUTCOMES.get(asked.outcome) or verdict_label(asked.kind, asked.outcome)

    @property
    def tone(self) -> str:
        if self.whole.outcome == PASSED and not self.whole.voided:
            return "good"
        return "info" if self.is_open else ""

    @property
    def reversibility(self) -> Reversibility:
        return Reversibility(self.whole.reversibility)

    @property
    def seats(self) -> list[Seat]:
        signed = {found.seat: found for found in self.asked.signatures}
        return [
            Seat(
                role=str(Role(seat).label),
                signature=signed.get(seat),
                verdict=verdict_label(self.whole.kind, signed[seat].verdict) if seat in signed else "",
                named=self.signoffs.graph.people_with_access.get(self.whole.named.get(seat, 0), ""),
                obstacle=self._obstacle(seat) if self.is_open and seat not in signed else "",
            )
            for seat in self.whole.seats
        ]

    def _obstacle(self, seat: str) -> str:
        holders = [user for user, roles in self._roles.items() if seat in roles]
        if not holders:
            return empty_seat_message(self.space)
        if seat in self.whole.named and self.whole.named[seat] not in holders:
            return "The person who was named can no longer sign here. Reassign the request."
        return ""

    @cached_property
    def _roles(self) -> dict[int, list[str]]:
        return dict(self.space.members().values_list("user", "roles"))

    @cached_property
    def _frozen(self) -> tuple[Graph, Frozen]:
        return load_frozen(self.space, self.whole)

    @cached_property
    def reader(self) -> Reader:
        """The frozen revisions, with today's items around them so that keys and sources resolve."""
        frozen, current = self._frozen[0], self.signoffs.graph
        nodes = [*(node for node in current if node.id not in frozen), *frozen]
        graph = Graph(
            nodes,
            frozen.edges,
            people=current.people,
            left_out=current.left_out,
            former_keys=current.former_keys,
        )
        # While the content is the same, its provenance and standing are shown as they are now.
        return Reader(
            self.actor, self.space, current if self.is_current else graph, read_only=not self.is_open
        )

    @property
    def frozen(self) -> Frozen:
        return self._frozen[1]

    @property
    def assumed(self) -> list[Row]:
        nodes = (self.reader.graph[node.id] for node in self.frozen.nodes)
        return [self.reader.row(node) for node in nodes if node.is_assumed and not is_only_a_place(node)]

    @cached_property
    def earlier(self) -> Round | None:
        """The last request before this one that the reader signed, or else the last that passed."""
        before = self.signoff.history[: self.signoff.history.index(self.whole)][::-1]
        own = (asked for asked in before if asked.signed_by(self.actor.user_id))
        return next(own, None) or next((asked for asked in before if asked.outcome == PASSED), None)

    @property
    def earlier_is_own(self) -> bool:
        return self.earlier is not None and self.earlier.signed_by(self.actor.user_id)

    @property
    def since_earlier(self) -> Comparison | None:
        if self.earlier is None:
            return None
        graph, frozen = load_frozen(self.space, self.earlier)
        old_shown = for_reader(graph, self.actor, self.space)
        return compare(frozen, self._frozen[1], old_shown=old_shown, new_shown=self.reader.graph)

    @property
    def since_then(self) -> Comparison:
        """What has changed between this request and now."""
        old_shown, new_shown = (
            for_reader(g, self.actor, self.space) for g in (self._frozen[0], self.signoffs.graph)
        )
        return compare(self._frozen[1], self.signoff.frozen, old_shown=old_shown, new_shown=new_shown)


@dataclass(frozen=True)
class LogLine:
    entry: Entry
    at: datetime
    what: str
    request: str = ""
    rationale: str = ""
    is_signature: bool = False


def log_lines(actor: Actor, space: Space, ledger: Ledger) -> list[LogLine]:
    """Returns the log as sentences, newest first. A broken log gives none, as it cannot be trusted."""
    if ledger.is_broken:
        return []
    rounds = {uid: as_read_by(actor, space, ledger, asked) for uid, asked in ledger.rounds.items()}
    return [_line(entry, rounds.get(entry.data.get("request", ""))) for entry in reversed(ledger.entries)]


def _line(entry: Entry, asked: Round | None) -> LogLine:
    at = datetime.fromisoformat(entry.body["at"])
    if asked is None or asked.kind not in signoff_kinds:
        return LogLine(entry, at, entry.data.get("what", "An entry that does not count."))
    label = signoff_kinds[asked.kind].label
    if entry.event != Event.VERDICT:
        return LogLine(entry, at, ACTS.get(Event(entry.event), "{}").format(label), asked.uid)
    signed = next((found for found in asked.signatures if found.entry == entry.number), None)
    if signed is None:
        return LogLine(entry, at, f"A verdict on {label} that does not count.", asked.uid)
    what = f"{verdict_label(asked.kind, signed.verdict)}: {label}, as {Role(signed.seat).label}."
    return LogLine(entry, at, what, asked.uid, signed.rationale, is_signature=True)

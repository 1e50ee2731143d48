"""What a log says about its sign-offs. A request or a verdict counts only if a trusted key signed it."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from disco.signoff.chain import Entry, Event, Json, Keyring, first_break, tip_mismatch

APPROVE = "approve"
PASSED = "passed"


@dataclass(frozen=True)
class Signature:
    seat: str
    verdict: str
    meaning: str
    person: int
    name: str
    at: datetime
    rationale: str
    statement: str
    # The ids of the items that the verdict named or made.
    items: tuple[int, ...]
    entry: int
    key: str


@dataclass
class Round:
    """One request, from being asked to being closed."""

    uid: str
    kind: str
    subject: int | None
    digest: str
    items: tuple[int, ...]
    seats: tuple[str, ...]
    distinct_people: bool
    # User ids by seat, where the request names a person.
    named: dict[str, int]
    reversibility: str
    asked_by: str
    asker: int | None
    asked_at: datetime
    texts: dict[str, str]
    facts: tuple[str, ...] = ()
    signatures: list[Signature] = field(default_factory=list)
    # Empty while open; then "passed", "withdrawn", "lapsed", "voided" or the verdict that closed it.
    outcome: str = ""
    voided: bool = False

    @property
    def awaited(self) -> list[str]:
        taken = {signature.seat for signature in self.signatures}
        return [] if self.outcome else [seat for seat in self.seats if seat not in taken]

    @property
    def was_sent_back(self) -> bool:
        return any(signature.verdict != APPROVE for signature in self.signatures)

    def signed_by(self, person: int | None) -> bool:
        return any(signature.person == person for signature in self.signatures)

    @property
    def all_items(self) -> set[int]:
        """Every item that the round's texts may speak of."""
        return {*self.items, *(item for signature in self.signatures for item in signature.items)}


class Ledger:
    def __init__(
        self,
        log: str,
        entries: Sequence[Entry],
        keys: Keyring,
        tip: Json | None = None,
        withheld_until: Callable[[Set[int]], Mapping[int, datetime]] = lambda items: {},
    ) -> None:
        self._find_withheld = withheld_until
        self.entries = list(entries)
        self.rounds: dict[str, Round] = {}
        damage = first_break(entries, log, keys) or ("" if tip is None else tip_mismatch(tip, entries))
        self.alarms = [damage] if damage else []
        self.is_broken = bool(damage)
        # Nothing in a broken log counts: what was lost may have voided any of what is left.
        for entry in () if damage else entries:
            if entry.event == Event.NOTED:
                continue
            if entry.is_signed(keys):
                self._read(entry)
            else:
                what = {Event.VERDICT.value: "a verdict", Event.REQUESTED.value: "a request"}
                claim = what.get(entry.event, "a change to a request")
                self.alarms.append(f"Entry {entry.number} is {claim} that no trusted key signed.")

    def history(self, kind: str, subject: int | None = None) -> list[Round]:
        return [found for found in self.rounds.values() if (found.kind, found.subject) == (kind, subject)]

    def is_classified(self, asked: Round) -> bool:
        """A round's free texts may repeat its items, so they are withheld along with them."""
        until = self._withheld_until
        return any(asked.asked_at <= until[item] for item in asked.all_items if item in until)

    @cached_property
    def _withheld_until(self) -> Mapping[int, datetime]:
        return self._find_withheld({item for asked in self.rounds.values() for item in asked.all_items})

    def _read(self, entry: Entry) -> None:
        if entry.event == Event.REQUESTED:
            self.rounds.setdefault(entry.data["request"], _open_round(entry))
            return
        current = self.rounds.get(entry.data.get("request", ""))
        if entry.event == Event.VERDICT:
            if current and entry.data["seat"] in current.awaited and entry.data["digest"] == current.digest:
                self._count(entry, current)
        elif current and not current.outcome:
            if entry.event == Event.REASSIGNED:
                current.named = entry.data["named"]
            elif entry.event in (Event.WITHDRAWN, Event.LAPSED):
                current.outcome = entry.event

    def _count(self, entry: Entry, current: Round) -> None:
        current.signatures.append(_signature(entry))
        if entry.data["verdict"] != APPROVE:
            current.outcome = entry.data["verdict"]
        elif not current.awaited:
            current.outcome = PASSED
        for other in self.rounds.values():
            same_subject = current.subject in (None, other.subject)
            if other is not current and other.kind in entry.data["voids"] and same_subject:
                other.voided = True
                other.outcome = other.outcome or "voided"


def _open_round(entry: Entry) -> Round:
    data = entry.data
    return Round(
        uid=data["request"],
        kind=data["signoff"],
        subject=data["subject"],
        digest=data["digest"],
        items=tuple(data["items"]),
        seats=tuple(data["seats"]),
        distinct_people=data["distinct_people"],
        named=data["named"],
        reversibility=data["reversibility"],
        asked_by=entry.body["actor"]["name"],
        asker=entry.body["actor"]["id"],
        asked_at=datetime.fromisoformat(entry.body["at"]),
        texts={name: entry.text(name) for name in entry.texts},
        facts=tuple(data.get("facts", ())),
    )


def _signature(entry: Entry) -> Signature:
    return Signature(
        seat=entry.data["seat"],
        verdict=entry.data["verdict"],
        meaning=entry.data["meaning"],
        person=entry.body["actor"]["id"],
        name=entry.body["actor"]["name"],
        at=datetime.fromisoformat(entry.body["at"]),
        rationale=entry.text("rationale"),
        statement=entry.text("statement"),
        items=tuple(entry.data["items"]),
        entry=entry.number,
        key=entry.key,
    )

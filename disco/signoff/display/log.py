"""The log as sentences."""

from dataclasses import dataclass
from datetime import datetime

from disco.accounts.actors import Actor
from disco.accounts.roles import Role
from disco.hooks import signoff_kinds
from disco.items.models import Space
from disco.signoff.chain import Entry, Event
from disco.signoff.display.cards import as_read_by, objection_as_read_by, verdict_label
from disco.signoff.ledger import Ledger, Objection, Round

ACTS = {
    Event.REQUESTED: "Asked for {}.",
    Event.REASSIGNED: "Reassigned the request for {}.",
    Event.WITHDRAWN: "Withdrew the request for {}.",
    Event.LAPSED: "Closed the request for {}, which had lapsed.",
}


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
    lines = []
    for entry in reversed(ledger.entries):
        if objection := ledger.objections.get(entry.data.get("objection", entry.number)):
            lines.append(_objection_line(entry, objection_as_read_by(actor, space, ledger, objection)))
        else:
            lines.append(_line(entry, rounds.get(entry.data.get("request", ""))))
    return lines


def _objection_line(entry: Entry, objection: Objection) -> LogLine:
    at, pauses = datetime.fromisoformat(entry.body["at"]), objection.pauses_the_build
    if entry.number == objection.entry:
        return LogLine(
            entry, at, "Paused the build." if pauses else "Raised an objection.", "", objection.text
        )
    what = "Resumed the build." if pauses else f"Settled {objection.by}’s objection."
    return LogLine(entry, at, what, "", objection.answer)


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
    words = "\n\n".join(filter(None, [signed.statement, signed.rationale]))
    return LogLine(entry, at, what, asked.uid, words, is_signature=True)

"""Checks an exported log with nothing but the file, and whatever the reader knows from elsewhere."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from disco.common.digests import digest, salted_digest
from disco.common.errors import Invalid
from disco.signoff.chain import TIP_FIELDS, Entry, Event, Json, Keyring, keyring, tip_is_signed, tip_mismatch
from disco.signoff.ledger import Ledger, Round

FORMAT = "disco-log"
# In format 1, each request was for one sign-off.
FORMAT_VERSION = 2
MALFORMED = (AttributeError, IndexError, KeyError, OverflowError, RecursionError, TypeError, ValueError)
DOCUMENT_FIELDS = ("format", "version", "entries", "tip", "keys")
ENTRY_FIELDS = ("body", "hash", "key", "signature", "texts")


@dataclass
class Report:
    name: str = ""
    entries: int = 0
    withheld: int = 0
    fingerprints: list[str] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    # The ids of the rounds that are in force.
    in_force: list[str] = field(default_factory=list)
    is_paused: bool = False
    problems: list[str] = field(default_factory=list)
    unproven: list[str] = field(default_factory=list)


def verify(document: Any, *, known_keys: Keyring | None = None, receipt: Json | None = None) -> Report:
    """Checks an exported log, and reports its problems. Raises `Invalid` for what is not a log at all."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Invalid("is not a log exported by Disco")
    if document.get("version") not in (1, FORMAT_VERSION):
        raise Invalid(f"has format version {document.get('version')!r}, which this Disco does not know")
    report = Report()
    try:
        _check(document, known_keys, receipt, report)
    except MALFORMED as error:
        report.problems.append(f"The log was altered: a part is missing or malformed ({error!r}).")
    if not known_keys:
        report.unproven.append(
            "That the keys are this installation's: someone could have rebuilt the log with their own. "
            "Compare the fingerprints, or pass --key."
        )
    if not receipt:
        report.unproven.append(
            "That nothing was cut from the end, or rebuilt by a holder of the key. Pass --tip with a receipt."
        )
    return report


def _check(document: Json, known_keys: Keyring | None, receipt: Json | None, report: Report) -> None:
    own_keys = keyring(document["keys"])
    keys = known_keys or own_keys
    tip = document["tip"]
    entries = [
        Entry(raw["body"], raw["hash"], raw["key"], raw["signature"], raw["texts"])
        for raw in document["entries"]
    ]
    ledger = Ledger(tip["log"], entries, keys, tip)
    report.name, report.entries, report.rounds = str(tip["name"]), len(entries), list(ledger.rounds.values())
    report.fingerprints = sorted({str(tip["key"]), *(str(entry.key) for entry in entries if entry.key)})
    report.in_force, report.is_paused = [each.uid for each in ledger.in_force.values()], bool(ledger.pause)
    report.problems += ledger.alarms
    if ledger.is_broken:
        return
    report.problems += (
        f"{place} holds “{name}”, which no signature covers." for place, name in _added(document)
    )
    if not tip_is_signed(tip, keys):
        report.problems.append("The tip is not signed by a trusted key.")
    if tip["number"] < len(entries):
        report.problems.append(f"Entries after number {tip['number']} were added after the tip was signed.")
    for entry, raw in zip(entries, document["entries"], strict=True):
        report.withheld += sum(not entry.texts.get(name) for name in entry.body["texts"])
        if entry.event == Event.REQUESTED and entry.is_signed(keys):
            _check_content(entry, raw["frozen"], report)
        if entry.event == Event.NOTED and entry.signature and not entry.is_signed(keys):
            report.problems.append(f"Entry {entry.number} is not signed by a trusted key.")
    if receipt:
        report.problems += _against_receipt(receipt, tip["log"], entries, keys)


def _added(document: Json) -> Iterator[tuple[str, str]]:
    """The fields that the format does not have. A reader of the file would take them as signed."""

    def beyond(place: str, found: Json | None, known: Iterable[str]) -> Iterator[tuple[str, str]]:
        return ((place, name[:80]) for name in sorted((found or {}).keys() - set(known)))

    yield from beyond("The log", document, DOCUMENT_FIELDS)
    yield from beyond("The tip", document["tip"], TIP_FIELDS)
    for number, raw in enumerate(document["entries"], 1):
        place, body = f"Entry {number}", raw["body"]
        yield from beyond(place, raw, (*ENTRY_FIELDS, *["frozen"] * (body["event"] == Event.REQUESTED)))
        yield from beyond(place, raw["texts"], body["texts"])
        if body["event"] == Event.NOTED and raw["key"] and not raw["signature"]:
            yield place, "key"
        for text in raw["texts"].values():
            yield from beyond(place, text, ("salt", "text"))
        if frozen := raw.get("frozen"):
            yield from beyond(place, frozen, ("manifest", "content"))
            for item in frozen["content"].values():
                yield from beyond(place, item, ("salt", "fields"))


def _check_content(entry: Entry, frozen: Json, report: Report) -> None:
    manifest, content = frozen["manifest"], frozen["content"]
    if digest(manifest) != entry.data["digest"] or content.keys() != manifest["items"].keys():
        report.problems.append(f"Entry {entry.number} was edited: its items are not those that were frozen.")
        return
    for ref, item in content.items():
        if item is None:
            report.withheld += 1
        elif salted_digest(item["salt"], item["fields"]) != manifest["items"][ref]:
            report.problems.append(f"Entry {entry.number} was edited: {ref} is not what was frozen.")


def _against_receipt(receipt: Json, log: str, entries: list[Entry], keys: Keyring) -> list[str]:
    if receipt["log"] != log:
        return ["The receipt is for another log."]
    if not tip_is_signed(receipt, keys):
        return ["The receipt is not signed by any key that this log uses or that you gave."]
    mismatch = tip_mismatch(receipt, entries)
    return [mismatch] if mismatch else []

"""A log as one JSON document that `disco verify` checks offline."""

from disco.common.errors import Refused
from disco.items.models import Space
from disco.signoff.chain import GENESIS, Entry, Event, Json, make_tip
from disco.signoff.keystore import signing_key, trusted_keys
from disco.signoff.ledger import Ledger, Round
from disco.signoff.loading import load_ledgers
from disco.signoff.snapshots import load_frozen, load_signed_content
from disco.signoff.verify_export import FORMAT, FORMAT_VERSION


def export_log(space: Space, *, include_classified: bool = False) -> Json:
    ledger = load_ledgers([space])[space.pk]
    tip = signed_tip(space, ledger)
    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "entries": [_export_entry(space, ledger, entry, not include_classified) for entry in ledger.entries],
        "tip": tip,
        "keys": list(trusted_keys().values()),
    }


def signed_tip(space: Space, ledger: Ledger) -> Json:
    """Signs the log's tip. Whoever keeps it as a receipt can later prove that the log was cut or rebuilt."""
    key = signing_key()
    if key is None:
        raise Refused("This process has no signing key, so it cannot vouch for the log.")
    if ledger.is_broken:
        # A fresh signature on a damaged log would pass it off as whole.
        raise Refused(f"The log of {space.name} cannot be trusted. {ledger.alarms[0]}")
    last = ledger.entries[-1].hash if ledger.entries else GENESIS
    return make_tip(key, log=str(space.uid), name=space.name, number=len(ledger.entries), entry_hash=last)


def _export_entry(space: Space, ledger: Ledger, entry: Entry, withholds: bool) -> Json:
    exported = dict(vars(entry))
    asked = ledger.rounds.get(str(entry.data.get("request")))
    about = asked or ledger.objections.get(entry.data.get("objection", entry.number))
    if about and withholds and ledger.is_classified(about):
        exported["texts"] = dict.fromkeys(entry.texts)
    if asked and entry.event == Event.REQUESTED:
        exported["frozen"] = _export_frozen(space, asked, withholds)
    return exported


def _export_frozen(space: Space, asked: Round, withholds: bool) -> Json:
    """The signed content itself, so that a reader sees what the digest stands for."""
    frozen = load_frozen(space, asked)[1]
    signed = load_signed_content(frozen)
    # By the revision, which stays classified where its item was redacted and then lowered.
    content = {
        node.ref: None if withholds and node.is_classified else signed[node.id] for node in frozen.nodes
    }
    return {"manifest": frozen.manifest, "content": content}

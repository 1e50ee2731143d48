"""Who a claim is put down to after a write."""

from dataclasses import replace

from disco.base.records.changes import Create, Quote, Update
from disco.base.records.door.bench import Bench, Draft
from disco.base.records.kinds import ItemKind, item_kinds
from disco.base.records.state import CLAIMED_PROVENANCE, Provenance, Values
from disco.base.records.vocabulary import Origin


def provenance_of_new(bench: Bench, change: Create, values: Values) -> Provenance:
    if change.quote:
        provenance = _sourced(bench, Provenance(), change.quote)
    elif not change.assumed:
        provenance = _authored(bench, item_kinds[change.kind], Provenance(), values)
    else:
        provenance = Provenance(by="" if bench.actor.is_model else bench.actor.name)
    return _as_declared(bench, provenance, change)


def _as_declared(bench: Bench, provenance: Provenance, change: Create | Update) -> Provenance:
    if change.claims is not None:
        provenance = replace(provenance, claims=change.claims)
    if change.assumed:
        basis = f"{bench.actor.label}: {change.assumed}" if bench.actor.is_model else change.assumed
        return replace(provenance, origin=Origin.ASSUMED.value, basis=basis)
    return provenance


def provenance_after_edit(bench: Bench, draft: Draft, change: Update, old: Values) -> Provenance:
    return _as_declared(bench, _after_edit(bench, draft, change, old), change)


def _after_edit(bench: Bench, draft: Draft, change: Update, old: Values) -> Provenance:
    current, kind, new = draft.after.provenance, draft.kind, draft.after.values
    if change.quote:
        return _sourced(bench, current, change.quote)
    if current.origin == Origin.VALIDATED and not kind.stays_validated(old, new):
        return _authored(bench, kind, current, new)
    is_rewording = change.wording_only and bench.actor.is_person and not kind.attested
    # What a verdict or a consequence notes on an item does not make the claim the signer's own.
    is_bookkeeping = bench.actor.has_mandate and (old["title"], old["text"]) == (new["title"], new["text"])
    if kind.signed_content(old) == kind.signed_content(new) or is_rewording or is_bookkeeping:
        return current
    return _authored(bench, kind, current, new)


def _sourced(bench: Bench, current: Provenance, quote: Quote) -> Provenance:
    return Provenance(
        origin=Origin.SOURCED.value,
        source=bench.id_of(quote.source),
        quote=quote.text,
        line=quote.line,
        anchor=quote.anchor or current.anchor,
        basis=bench.actor.label if bench.actor.is_model else "",
    )


def _authored(bench: Bench, kind: ItemKind, current: Provenance, values: Values) -> Provenance:
    actor = bench.actor
    current = replace(
        current, claims={name: text for name, text in current.claims.items() if name != CLAIMED_PROVENANCE}
    )
    if actor.is_model:
        return replace(current, origin=Origin.ASSUMED.value, by="", basis=actor.label, evidence="")
    if kind.attested and values["text"]:
        actor.require_person(to="attest")
    return replace(current, origin=Origin.STATED.value, by=actor.name, evidence="")

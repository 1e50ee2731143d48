"""Who a claim is put down to after a write."""

from dataclasses import replace

from disco.base.records.changes import Create, Quote, Update
from disco.base.records.door.bench import Bench, Draft
from disco.base.records.kinds import ItemKind, item_kinds
from disco.base.records.state import Provenance, Values
from disco.base.records.vocabulary import Origin


def provenance_of_new(bench: Bench, change: Create, values: Values) -> Provenance:
    if change.quote:
        provenance = _sourced(bench, Provenance(), change.quote)
    elif not change.assumed:
        return _authored(bench, item_kinds[change.kind], Provenance(), values)
    else:
        provenance = Provenance(by=bench.actor.name)
    if change.assumed:
        return replace(provenance, origin=Origin.ASSUMED.value, basis=change.assumed)
    return provenance


def provenance_after_edit(bench: Bench, draft: Draft, change: Update) -> Provenance:
    current = draft.after.provenance
    if change.quote:
        return _sourced(bench, current, change.quote)
    is_rewording = change.wording_only and bench.actor.is_person and not draft.kind.attested
    if not draft.content_changed or is_rewording:
        return current
    return _authored(bench, draft.kind, current, draft.after.values)


def _sourced(bench: Bench, current: Provenance, quote: Quote) -> Provenance:
    return Provenance(
        origin=Origin.SOURCED.value,
        source=bench.id_of(quote.source),
        quote=quote.text,
        line=quote.line,
        anchor=quote.anchor or current.anchor,
    )


def _authored(bench: Bench, kind: ItemKind, current: Provenance, values: Values) -> Provenance:
    actor = bench.actor
    if actor.is_model:
        return replace(current, origin=Origin.ASSUMED.value, by="", basis=actor.label, evidence="")
    if kind.attested and values["text"]:
        actor.require_person(to="attest")
    return replace(current, origin=Origin.STATED.value, by=actor.name, evidence="")

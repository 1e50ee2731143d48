from django.db import transaction

from disco.base.accounts.actors import Actor
from disco.base.errors import Invalid
from disco.base.records.changes import Create
from disco.base.records.door import apply
from disco.base.records.loading import load_graph
from disco.base.records.models import Space
from disco.base.records.spaces import lock_space
from disco.base.records.vocabulary import SERVES


@transaction.atomic
def start_spec(actor: Actor, space: Space, backlog_entry: int) -> int:
    """The id of the entry's spec, which is made unless it has one, so that a double click makes one."""
    graph = load_graph(lock_space(actor, space.pk))
    entry = graph.get(backlog_entry)
    if entry is None or entry.kind != "backlog":
        raise Invalid("A spec starts from a backlog entry.")
    if existing := [node for node in graph.sources(entry, SERVES) if node.kind == "spec"]:
        return existing[0].id
    values = {"title": entry.title, "text": entry.text, "priority": entry.get("priority")}
    spec = Create(space, "spec", values, links={SERVES: [entry.id]}, classification=entry.classification)
    if entry.is_assumed:
        # Copying a model's words does not make them a person's.
        spec.assumed = entry.provenance.basis or f"Copied from {entry.ref}"
    return apply(actor, [spec]).ids[spec]

"""Finds where a document goes: the feature, and the source item that holds its earlier version."""

from dataclasses import dataclass

from django.db.models import Q

from disco.base.accounts.models import Workspace
from disco.base.records.models import Item, Space, StoredFile
from disco.exchange.imports.holdings import Holdings, load_holdings
from disco.exchange.imports.planning import Plan, make_plan
from disco.exchange.imports.reading import Reading

# The share of a document's passages that an earlier version of it must have too.
SHARED = 0.5


@dataclass(frozen=True)
class Target:
    # None for a feature that the import would start.
    space: Space | None = None
    source: int | None = None
    has_same_text: bool = False

    def plan(self, reading: Reading) -> Plan:
        return make_plan(reading, load_holdings(self.space) if self.space else Holdings(), self.source)


def find_target(
    workspace: Workspace, reading: Reading, *, into: Space | None = None, name: str = ""
) -> Target:
    """With a name, only a feature of that name can be meant; any other name starts a new one."""
    sources = Item.objects.filter(kind="source", space__workspace=workspace).select_related(
        "space__workspace"
    )
    if into or name:
        sources = sources.filter(space=into) if into else sources.filter(space__name__iexact=name)
    sources = sources.order_by("archived", "-pk")
    if same := sources.filter(sourcedocument__file__text=reading.text).first():
        return Target(same.space, same.pk, has_same_text=True)
    same_file = Q(sourcedocument__file__name=reading.file_name)
    same_title = Q(space__name__iexact=reading.name)
    likely = sources if into or name else sources.filter(same_file | same_title)
    earlier = next((source for source in likely if _shares_passages(reading, source.pk)), None)
    if earlier is None and (into or name or reading.title):
        # Many files are called prd.md, so the file's name counts only with the feature's.
        earlier = sources.filter(same_file if into or name else same_file & same_title).first()
    return Target(earlier.space, earlier.pk) if earlier else Target(into)


def _shares_passages(reading: Reading, source: int) -> bool:
    earlier = StoredFile.objects.values_list("text", flat=True).get(sources=source)
    known, lines = {line.strip() for line in earlier.split("\n")}, reading.text.split("\n")
    passages = {lines[found.line - 1].strip() for found in reading.items if found.quote}
    return bool(passages) and len(passages & known) >= SHARED * len(passages)

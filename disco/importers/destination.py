"""Finds where a document goes: the feature, and the source item that holds its earlier version."""

from dataclasses import dataclass

from django.db.models import Q

from disco.accounts.actors import Actor
from disco.accounts.models import Workspace
from disco.importers.plan import ExistingItems, Plan, load_existing_items, make_plan
from disco.importers.reading import Found, Reading
from disco.importers.tables.reader import TableReading
from disco.importers.tables.records import passage
from disco.importers.tables.reimport import plan_reimport
from disco.items.models import Item, Space, StoredFile
from disco.items.state import Origin
from discovery.tracking.wording import plain

# The share of a document's passages that an earlier version of it must have too.
SHARED = 0.5


@dataclass(frozen=True)
class Target:
    # None for a feature that the import would start.
    space: Space | None = None
    source: int | None = None
    has_same_text: bool = False
    # The file is an export of this very feature, come back with edits. It becomes no source document.
    is_reimport: bool = False

    def plan(self, reading: Reading) -> Plan:
        if self.is_reimport and self.space and isinstance(reading, TableReading):
            return plan_reimport(reading, load_existing_items(self.space))
        return make_plan(
            reading, load_existing_items(self.space) if self.space else ExistingItems(), self.source
        )


def find_target(
    actor: Actor, workspace: Workspace, reading: Reading, *, into: Space | None = None, name: str = ""
) -> Target:
    """Finds the feature and source that a document belongs to.

    With a name, only a feature of that name can be meant; any other name starts a new one.
    """
    features = workspace.spaces.visible_to(actor).features()
    if isinstance(reading, TableReading) and reading.origin:
        home = features.filter(slug=reading.origin).first()
        if home and into in (None, home) and name.casefold() in ("", home.name.casefold()):
            return Target(home, is_reimport=True)
    sources = Item.objects.filter(kind="source", space__in=features).select_related("space__workspace")
    if into or name:
        sources = sources.filter(space=into) if into else sources.filter(space__name__iexact=name)
    sources = sources.order_by("archived", "-pk")
    if same := sources.filter(sourcedocument__file__text=reading.text).first():
        return Target(same.space, same.pk, has_same_text=True)
    same_file = Q(sourcedocument__file__name=reading.file_name)
    same_title = Q(space__name__iexact=reading.name)
    likely = sources if into or name else sources.filter(same_file | same_title)
    earlier = next((source for source in likely if _shares_passages(reading, source)), None)
    if earlier is None and not reading.has_stock_name and (into or name or reading.title):
        # Many files are called prd.md, so the file's name counts only with the feature's.
        earlier = sources.filter(same_file if into or name else same_file & same_title).first()
    return Target(earlier.space, earlier.pk) if earlier else Target(into)


def _identifying_line(found: Found, lines: list[str]) -> str:
    """Returns the line that best identifies an item.

    A decision's passage is its whole file, which may open as any other does, with front matter.
    """
    if found.kind != "decision":
        return lines[found.line - 1]
    own = lines[found.line - 1 : found.end]
    title = found.values.get("title")
    return next((line for line in own if title and title in plain(line[:1000])), max(own, key=len))


def _shares_passages(reading: Reading, source: Item) -> bool:
    earlier = StoredFile.objects.values_list("text", flat=True).get(sources=source.pk)
    known, lines = {line.strip() for line in earlier.split("\n")}, reading.text.split("\n")
    passages = {_identifying_line(found, lines).strip() for found in reading.items if found.quote}
    if reading.format in ("csv", "xlsx", "xls", "ods", "jira", "reqif"):
        # Every row of a new export may differ in some date, so only the requirements' words count.
        known = {passage([cell]) for line in known for cell in line.split(" | ")}
        passages = {passage([f.values["text"]]) for f in reading.items if "text" in f.values} or passages
        passages = {text.partition(" | ")[0] for text in passages}
    if reading.has_stock_name:
        # A folder of records may have grown to many times its size.
        held = Item.objects.filter(space=source.space, origin=Origin.SOURCED).count() or len(passages)
        return len(passages & known) > SHARED * min(len(passages), held)
    return bool(passages) and len(passages & known) >= SHARED * len(passages)

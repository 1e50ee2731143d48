"""Finds where a document goes: the feature, and the source item that holds its earlier version."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise

from django.db.models import Q, QuerySet

from disco.accounts.actors import Actor
from disco.accounts.models import Workspace
from disco.documents.blocks import Style
from disco.importers.downloads.original import Original, original_of
from disco.importers.downloads.plan import plan_edits
from disco.importers.existing import ExistingItems, load_existing_items
from disco.importers.merge import Decisions
from disco.importers.pairing import only_words, words_in
from disco.importers.plan import make_plan
from disco.importers.reading import Found, Reading
from disco.importers.steps import Plan
from disco.importers.stored_pictures import use_addresses
from disco.importers.tables.reader import TableReading
from disco.importers.tables.records import passage
from disco.importers.tables.reimport import plan_reimport
from disco.items.models import Item, Space, StoredFile
from disco.items.state import Origin
from discovery.tracking.wording import plain

# The share of a document's passages that an earlier version of it must have too.
SHARED = 0.5
# Where the title is the same, the share of its pairs of words.
SHARED_PHRASES = 0.25
# Where neither the title nor the file's name is, the share of its passages. Templates have some in common.
NEARLY_ALL = 0.8
SOUGHT_LINES = 5
NO_ORIGINAL = (
    "The version that this file was downloaded from is no longer at hand, as when text has been classified "
    "or signed since. So more than its edits may show as changes."
)


@dataclass(frozen=True)
class Target:
    # None for a feature that the import would start.
    space: Space | None = None
    source: int | None = None
    has_same_text: bool = False
    # The file is an export of this very feature, come back with edits. It becomes no source document.
    is_reimport: bool = False
    # If it is the feature's document, that document as it was downloaded.
    original: Original | None = None

    def plan(self, reading: Reading, decisions: Decisions | None = None) -> Plan:
        existing = load_existing_items(self.space, self.source) if self.space else ExistingItems()
        if self.original:
            return plan_edits(self.original, reading, existing, decisions or Decisions())
        if self.is_reimport and isinstance(reading, TableReading):
            return plan_reimport(reading, existing, decisions or Decisions())
        use_addresses(reading, existing.earlier.pictures)
        return make_plan(reading, existing, decisions or Decisions())


def find_target(
    actor: Actor, workspace: Workspace, reading: Reading, *, into: Space | None = None, name: str = ""
) -> Target:
    """Finds the feature and source that a document belongs to.

    With a name, only a feature of that name can be meant; any other name starts a new one.
    """
    features = workspace.spaces.visible_to(actor).features()
    origin = reading.origin if isinstance(reading, TableReading) else reading.stamp and reading.stamp.feature
    home = features.filter(slug=origin).first() if origin else None
    if home and into in (None, home) and name.casefold() in ("", home.name.casefold()):
        original = original_of(home, reading)
        if original or not reading.stamp:
            return Target(home, is_reimport=True, original=original)
        reading.warnings.append(NO_ORIGINAL)
    sources = Item.objects.filter(kind="source", space__in=features).select_related("space__workspace")
    if into or name:
        sources = sources.filter(space=into) if into else sources.filter(space__name__iexact=name)
    sources = sources.order_by("archived", "-pk")
    if same := sources.filter(sourcedocument__file__text=reading.text).first():
        return Target(same.space, same.pk, has_same_text=True)
    earlier = next(_earlier_versions(reading, sources, is_named=bool(into or name)), None)
    return Target(earlier.space, earlier.pk) if earlier else Target(into)


def _earlier_versions(reading: Reading, sources: QuerySet[Item], *, is_named: bool) -> Iterator[Item]:
    """Yields the sources that the file may be a new version of, the likeliest first."""
    same_file = Q(sourcedocument__file__name=reading.file_name)
    same_title = Q(space__name__iexact=reading.name) | Q(last_import__title__iexact=reading.name)
    likely = sources if is_named else sources.filter(same_file | same_title)
    yield from (source for source in likely if _shares_passages(reading, source, SHARED))
    if reading.has_stock_name:
        # Such files have the same name and headings in every project, so only their items' words count.
        words = " ".join(found.values.get(name, "") for found in reading.items for name in ("title", "text"))
        yield from (
            source for source in sources.filter(same_file) if _has_phrases(words, _text_of(source), SHARED)
        )
        return
    if is_named or reading.title:
        # Many files are called prd.md, so the file's name counts only with the feature's.
        yield from sources.filter(same_file if is_named else same_file & same_title)
    if reading.blocks:
        renamed = (sources if is_named else sources.filter(same_title)) if reading.title else ()
        yield from (source for source in renamed if _is_reworded(reading, _text_of(source)))
        sought = Q(pk=None)
        for line in nlargest(SOUGHT_LINES, _prose_lines(reading), key=len):
            sought |= Q(sourcedocument__file__text__contains=line[:200])
        yield from (
            source for source in sources.filter(sought) if _shares_passages(reading, source, NEARLY_ALL)
        )


def _text_of(source: Item) -> str:
    return StoredFile.objects.values_list("text", flat=True).get(sources=source.pk)


def _prose_lines(reading: Reading) -> set[str]:
    """The first line of each block that says something of its own."""
    lines, stock = reading.text.split("\n"), (Style.HEADING, Style.TABLE, Style.DIVIDER, Style.CODE)
    blocks = (each.block for each in reading.blocks if each.block.style not in stock)
    return {lines[block.line - 1].strip() for block in blocks if 0 < block.line <= len(lines)} - {""}


def _is_reworded(reading: Reading, earlier: str) -> bool:
    """Whether it has the earlier text's title, and many of its phrases or most of its headings."""
    if only_words(reading.title) not in only_words(earlier[:1000]):
        return False
    if _has_phrases(reading.text, earlier, SHARED_PHRASES):
        return True
    headings = {only_words(each.block.text) for each in reading.blocks if each.block.style == Style.HEADING}
    return len(headings.intersection(map(only_words, earlier.split("\n")))) > SHARED * len(headings)


def _has_phrases(text: str, earlier: str, share: float) -> bool:
    phrases = set(pairwise(words_in(text)))
    return len(phrases & set(pairwise(words_in(earlier)))) > share * len(phrases)


def _identifying_line(found: Found, lines: list[str]) -> str:
    """Returns the line that best identifies an item.

    A decision's passage is its whole file, which may open as any other does, with front matter.
    """
    if found.kind != "decision":
        return lines[found.line - 1]
    own = lines[found.line - 1 : found.end]
    title = found.values.get("title")
    return next((line for line in own if title and title in plain(line[:1000])), max(own, key=len))


def _shares_passages(reading: Reading, source: Item, share: float) -> bool:
    known, lines = {line.strip() for line in _text_of(source).split("\n")}, reading.text.split("\n")
    passages = {_identifying_line(found, lines).strip() for found in reading.items if found.quote}
    passages |= _prose_lines(reading)
    if reading.format in ("csv", "xlsx", "xls", "ods", "jira", "reqif"):
        # Every row of a new export may differ in some date, so only the requirements' words count.
        known = {passage([cell]) for line in known for cell in line.split(" | ")}
        passages = {passage([f.values["text"]]) for f in reading.items if "text" in f.values} or passages
        passages = {text.partition(" | ")[0] for text in passages}
    # Converters, and releases, space a table's cells differently.
    known, passages = ({"".join(line.split()) for line in side} for side in (known, passages))
    if reading.has_stock_name:
        # A folder of records may have grown to many times its size.
        held = Item.objects.filter(space=source.space, origin=Origin.SOURCED).count() or len(passages)
        return len(passages & known) > share * min(len(passages), held)
    return bool(passages) and len(passages & known) >= share * len(passages)

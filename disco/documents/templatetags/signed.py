"""What a sign-off covers and what has changed since, with its passages drawn as a document."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import Any

from django import template
from django.template import Context
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from disco.common.markdown import unescaped
from disco.common.text import word_diff
from disco.documents.blocks import ROW_STYLES, WHOLE_STYLES, Block, Style, cells_of
from disco.documents.diagrams import embedded_diagram
from disco.documents.html import Marked, Sources, content_of, draw
from disco.documents.layout import SLOT
from disco.documents.outline import Entry, Outline, outline_of
from disco.documents.signing import without_idle_headings
from disco.hooks import item_kinds
from disco.items.display.rows import Reader, Row
from disco.items.graph import Graph, Node
from disco.items.kinds import is_passage, own_words
from disco.items.state import SAID_IN, SHOWS
from disco.items.withholding import PLACEHOLDER
from disco.signoff.display.cards import by_kind
from disco.signoff.display.changes import Comparison, ItemChange
from disco.signoff.kinds import Frozen

register = template.Library()
# A diagram has an address only while it is in the document, and a signed one may be gone.
SOURCES = Sources(diagrams=embedded_diagram)


@register.inclusion_tag("signoff/artifacts.html", takes_context=True)
def frozen_content(context: Context, reader: Reader, frozen: Frozen) -> dict[Any, Any]:
    """The frozen passages as documents, then the items that stand in none of those."""
    graph, ids, documents = reader.graph, frozen.revisions.keys(), []
    drawn: set[int] = set()
    today = Reader(reader.actor, reader.space).graph
    for spec in sorted({node.parent or 0 for node in frozen.nodes if is_passage(node)}, reverse=True):
        unsigned = set() if spec else _unsigned(today, ids)
        entries = without_idle_headings(
            _with_todays(outline_of(graph, spec or None), today, unsigned, ids), lambda entry: True
        )
        marked = [
            _as_todays(entry) if entry in unsigned else _marked(reader, entry, ids, is_first=not drawn)
            for entry in entries
        ]
        documents.append((graph[spec].ref if spec else "The feature’s document", draw(marked, SOURCES)))
        drawn.update(node.id for entry in entries for node in entry.nodes)
    rest = (node for node in frozen.nodes if node.id not in drawn and not _only_points(reader, node))
    return {**context.flatten(), "documents": documents, "artifacts": by_kind(reader, rest)}


def _is_frozen(entry: Entry, frozen: Container[int]) -> bool:
    return any(node.id in frozen for node in entry.nodes)


def _unsigned(today: Graph, frozen: Container[int]) -> set[Entry]:
    """The tracked blocks that a frozen answer points at, and that go on after a sign-off, such as questions.

    Without them, a section of open questions would read as if nothing were open.
    """
    outline = outline_of(today, None)
    answers = (node for node in today if node.id in frozen and not node.text)
    targets = filter(
        None, (outline.by_item.get(n.id) for each in answers for n in today.targets(each, SAID_IN))
    )
    pointed_at = (entry for target in targets for entry in (target, *outline.under(target)))
    return {entry for entry in pointed_at if entry.item and not _is_frozen(entry, frozen)}


def _with_todays(signed: Outline, today: Graph, unsigned: set[Entry], frozen: Container[int]) -> list[Entry]:
    """The frozen blocks, with each unsigned one after the last of them that stands above it today."""
    entries = [entry for entry in signed if not entry.nodes or _is_frozen(entry, frozen)]
    following: dict[str, list[Entry]] = {name: [] for name in ("", *(entry.id for entry in entries))}
    above = ""
    for entry in outline_of(today, None) if unsigned else ():
        if entry in unsigned:
            following[above].append(entry)
        elif entry.id in following:
            above = entry.id
    return [*following[""], *(each for entry in entries for each in (entry, *following[entry.id]))]


def _as_todays(entry: Entry) -> Marked:
    assert entry.item is not None
    status = item_kinds[entry.item.kind].show("status", entry.item.get_if_any("status"), {})
    note = format_html(
        '<span class="signed-note unsigned">{} today. Not signed.</span>', status or "As it is"
    )
    return Marked(
        entry.block, before=_key(entry), after=note, content=[PLACEHOLDER] if entry.is_withheld else None
    )


def _key(entry: Entry) -> str:
    """The key of its item, unless the author has begun the block with it."""
    if entry.item is None or re.match(rf"\W*{re.escape(entry.item.key)}\b", entry.block.text):
        return ""
    return format_html('<span class="key">{}</span> ', entry.item.key)


def _only_points(reader: Reader, node: Node) -> bool:
    """Whether all that it has to show is in the passages that it points at."""
    row = reader.row(reader.graph[node.id])
    has_more = (
        row.node.text or row.details or row.chips or row.links or node.title not in ("", reader.space.name)
    )
    return bool(reader.graph.targets(row.node, SAID_IN)) and not has_more and not row.node.withheld


def _marked(reader: Reader, entry: Entry, frozen: Container[int], *, is_first: bool) -> Marked:
    anchors = [node.id for node in entry.nodes if is_first]
    attributes = format_html(' id="item-{}"', anchors[0]) if anchors else ""
    if entry.is_withheld:
        return Marked(entry.block, attributes, content=[PLACEHOLDER])
    notes = format_html_join("", '<span class="signed-note">{}</span>', zip(_notes(reader, entry, frozen)))
    return Marked(entry.block, attributes, before=_key(entry), after=notes)


def _notes(reader: Reader, entry: Entry, frozen: Container[int]) -> Iterator[str]:
    """What is signed with a block besides its words."""
    pointing = reader.graph.sources(entry.passage, SAID_IN) if entry.passage else []
    for row in map(reader.row, filter(None, [*pointing, entry.item])):
        if row.is_fixed and row.node.id in frozen:
            yield f"Signed as: {'Vision' if row.kind.display.fixed_page else row.heading or row.kind.label}"
    if any(node.is_assumed for node in entry.nodes):
        yield "Assumed: no person has confirmed this."
    if entry.item and entry.item.id in frozen:
        yield from _other_fields(reader.row(entry.item), {span.field for span in entry.spans})


def _other_fields(row: Row, shown: Container[str]) -> Iterator[str]:
    node = row.node
    if "title" not in shown and node.title not in ("", row.reader.space.name):
        yield node.title
    if "text" not in shown and node.text:
        yield unescaped(node.text)
    if labels := [label for label in (row.group, *(chip.label for chip in row.chips)) if label]:
        yield " · ".join(labels)
    yield from (
        f"{each.label}: {row.kind.as_typed(node.values)[each.name]}"
        for each in row.details
        if each.name not in shown
    )
    yield from (f"{label}: {', '.join(each.key for each in linked)}" for label, linked in row.links)


@register.simple_tag
def changed_text(comparison: Comparison) -> SafeString:
    """The passages that differ, in the document's order and each under its heading."""
    listed = {change.node.id for change in comparison.items}
    changes = sorted(comparison.passages, key=lambda each: (each.node.parent or 0, each.node.get("rank")))
    marked: list[Marked] = []
    last = None
    for change in changes:
        graph = comparison.old_shown if change.what == "Removed" else comparison.new_shown
        node = change.node
        shows_a_listed_item = listed & {item.id for item in graph.targets(node, SHOWS)}
        if change.what != "Changed" and shows_a_listed_item and not own_words(node.text):
            continue
        heading = _heading_above(graph, node)
        if heading and heading.id != last and heading.passage is not node and not heading.is_withheld:
            marked.append(Marked(heading.block, ' data-context=""'))
        last = heading and heading.id
        marked.append(_changed(change, _block(graph, node), comparison.old_shown))
    return draw(marked, Sources())


def _heading_above(graph: Graph, passage: Node) -> Entry | None:
    if passage.parent and passage.parent not in graph:
        return None
    outline = outline_of(graph, passage.parent)
    entry = outline.by_item.get(passage.id)
    above = range(outline.positions[entry.id], -1, -1) if entry else ()
    return next((outline.entries[at] for at in above if outline.blocks[at].style == Style.HEADING), None)


def _block(graph: Graph, passage: Node) -> Block:
    """As it reads. A signed version lacks the items that another sign-off covers."""
    is_there = passage.parent is None or passage.parent in graph
    entry = outline_of(graph, passage.parent).by_item.get(passage.id) if is_there else None
    values = passage.values
    block = entry.block if entry else Block(values["style"], passage.text.replace(SLOT, "…"), values["depth"])
    if passage.withheld or (entry and entry.is_withheld):
        return Block(Style.PARAGRAPH, PLACEHOLDER)
    # On its own, as the block before it in this list is seldom the one before it in the document.
    if block.style in ROW_STYLES:
        return Block(Style.PARAGRAPH, " · ".join(cells_of(block.text)))
    return replace(block, style=Style.PARAGRAPH) if block.style == Style.RUN else block


def _changed(change: ItemChange, block: Block, old_shown: Graph) -> Marked:
    what, content = change.what, "".join(content_of(block, Sources()))
    if what == "Changed":
        before = old_shown[change.node.id]
        if before.withheld or change.node.withheld or before.text != change.node.text:
            content = word_diff(_block(old_shown, before).text, block.text)
            block = replace(block, style=Style.PARAGRAPH) if block.style in WHOLE_STYLES else block
        else:
            what = "Moved" if before.get("rank") != change.node.get("rank") else "Restyled"
    tone = {"Added": "good", "Removed": "bad"}.get(what, "warn")
    chip = format_html(' <span class="chip {}">{}</span>', tone, what)
    return Marked(block, format_html(' data-change="{}"', what.lower()), after=chip, content=[content])

"""Which blocks of a document a signature covers.

A passage's rank and style are among its signed values, so freezing passages covers their order too.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from disco.documents.blocks import Block, Style
from disco.documents.kinds import PASSAGE, SPEC_PASSAGE
from disco.documents.outline import Entry, Outline, digest_of_place, heading_for, outline_of
from disco.hooks import document_sections
from disco.items.graph import Graph, Node, once_per_graph
from disco.signoff.kinds import Frozen, freeze

# Gives the feature's document, or that of the spec with this id.
Outlines = Callable[[int | None], Outline]

BELOW_ALL_HEADINGS = 7


@once_per_graph
def stored_outline(graph: Graph, spec: int | None, /) -> Outline:
    """A document without the blocks whose place is only worked out."""
    has_passages = graph.children(graph[spec], SPEC_PASSAGE.name) if spec else graph.of(PASSAGE.name)
    return Outline(
        spec, [entry for entry in outline_of(graph, spec) if entry.passage] if has_passages else []
    )


@once_per_graph
def _written_outline(graph: Graph, spec: int | None, /) -> Outline:
    """Also without the blocks that Disco placed, for as long as nobody has changed or moved them."""
    written, heading = [], ""
    for entry in stored_outline(graph, spec):
        heading = entry.block.text if entry.block.style == Style.HEADING else heading
        implied = entry.passage and entry.passage.get("implied")
        if not (entry.passage and implied and implied == digest_of_place(entry.passage.values, heading)):
            written.append(entry)
    return Outline(spec, written)


def has_words(entry: Entry) -> bool:
    return bool(entry.block.text) or entry.is_withheld or entry.block.style == Style.DIVIDER


def freeze_with_documents(graph: Graph, pick: Callable[[Outlines], Iterable[Node | None]]) -> Frozen:
    """Freezes what `pick` takes from the documents and the graph.

    Typing a new block stores the place of every item that had none. That changes nothing that anyone signed,
    so those places are optional: a signature covers them only if they were stored when it was asked for.
    """
    frozen = freeze(graph, pick(partial(stored_outline, graph)))
    written = {node.id for node in pick(partial(_written_outline, graph)) if node}
    return replace(frozen, optional=frozenset(frozen.revisions.keys() - written))


def signed_blocks(entries: Sequence[Entry], covers: Callable[[Node], bool]) -> list[Entry]:
    """The blocks with words, less those that show an item for which `covers` is false."""
    return without_idle_headings(
        entries, lambda entry: has_words(entry) and (entry.item is None or covers(entry.item))
    )


def without_idle_headings(entries: Sequence[Entry], keeps: Callable[[Entry], bool]) -> list[Entry]:
    """The blocks to keep. A stock heading, such as "Open questions", says nothing if none is under it."""
    kept = []
    # A heading of a lower level than this has something under it.
    filled = 0
    for entry in reversed(entries):
        is_heading = entry.block.style == Style.HEADING
        level = entry.block.depth if is_heading else BELOW_ALL_HEADINGS
        is_idle = is_heading and not entry.item and level >= filled and _is_stock(entry.block)
        if not is_idle and keeps(entry):
            kept.append(entry)
            filled = level
        else:
            filled = min(filled, level)
    return kept[::-1]


def _is_stock(heading: Block) -> bool:
    return any(heading_for(section, [heading]) is not None for section in document_sections)

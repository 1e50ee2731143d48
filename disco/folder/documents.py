"""The files of the feature's document and of each spec's, both ways."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from disco.common.errors import Invalid
from disco.documents.blocks import DEEPEST, Block
from disco.documents.kinds import PASSAGE, SPEC_PASSAGE
from disco.documents.outline import passages_of
from disco.folder.attributes import (
    CLASSIFICATION,
    ID,
    LINK,
    PROVENANCE,
    SAYS,
    as_text,
    usual_texts,
)
from disco.folder.manifest import Manifest, fingerprint
from disco.folder.references import REFERENCE
from disco.folder.syntax.document import SHAPE, Written, read_document, write_document
from disco.folder.syntax.state import Entry, ReadState, WriteState
from disco.folder.syntax.text import Line
from disco.items.graph import Graph, Node
from disco.items.state import CITES

DOCUMENT = "document.md"
# A spec's stands beside its plan.
DOCUMENT_FILE = re.compile(r"(?:(specs/[^/]+)/)?document\.md")
# What a comment in the file can say.
COMMENTED = (ID, "title", "hint", "is_dismissed", "shows_launch", SAYS, CITES, PROVENANCE, CLASSIFICATION)


def documents_in(graph: Graph) -> dict[str, list[Node]]:
    """By path, the passages of each document that has any, in order."""
    found = {DOCUMENT: passages_of(graph, None)}
    specs = sorted(graph.of("spec"), key=lambda spec: spec.key)
    found |= {f"specs/{spec.key}/{DOCUMENT}": passages_of(graph, spec.id) for spec in specs}
    return {path: passages for path, passages in found.items() if passages}


def document_text(passages: Sequence[Node], state: WriteState) -> str:
    def written(node: Node) -> Written:
        # A placeholder has no words to be known by.
        own, usual = state.start(node, None).texts, usual_texts(node.kind)
        own |= {ID: node.key * node.withheld, CITES: own.get(LINK + CITES, "")}
        further = {name: own[name] for name in COMMENTED if own.get(name, "") not in ("", usual.get(name))}
        if node.withheld:
            del further[CLASSIFICATION]
        return Written(Block(node.get("style"), own["text"], node.get("depth"), node.get("start")), further)

    return write_document([written(node) for node in passages])


def read_passages(
    state: ReadState, path: str, text: str, spec: Entry | None, manifest: Manifest | None
) -> None:
    entries = list(_entries(state, text, spec))
    if manifest:
        _give_exported_keys(entries, manifest, path)


def _entries(state: ReadState, text: str, spec: Entry | None) -> Iterator[Entry]:
    kind = SPEC_PASSAGE if spec else PASSAGE
    has_escapes = "\\<!-- disco" in text
    for each in read_document(text):
        block = each.block
        place = f"{state.file}: line {block.line}"
        if unknown := [name for name in each.texts if name not in COMMENTED]:
            what = "is not valid" if unknown[0] in SHAPE else "is nothing that a block has"
            raise Invalid(f"{place}: {unknown[0]}=“{each.texts[unknown[0]][:60]}” {what}.")
        if block.depth > DEEPEST:
            raise Invalid(f"{place}: a block’s depth is limited to {DEEPEST}.")
        if "<!-- disco" in block.text and not has_escapes:
            # It may have said that the block is classified.
            raise Invalid(f'{place}: this comment is damaged. Write it as in <!-- disco hint="Why now?" -->.')
        shape = {name: as_text(kind, name, getattr(block, name), {}) for name in SHAPE}
        entry = state.add(
            kind.name, {"text": block.text, **shape, **each.texts}, [Line(block.line, "")], spec
        )
        entry.texts[LINK + CITES] = entry.texts.pop(CITES, "")
        # A reference is nobody's words.
        entry.passage = [] if REFERENCE.search(block.text) else [block.text]
        yield entry


def _give_exported_keys(entries: Sequence[Entry], manifest: Manifest, path: str) -> None:
    """The file names no keys, so a block whose words are as they were exported gets that passage's key."""
    named = {entry.texts.get(ID) for entry in entries}
    exported = [
        (key, digests.get("text", ""))
        for name in manifest.documents.get(path, ())
        if (digests := manifest.items.get(name)) is not None and (key := name.rpartition("/")[2]) not in named
    ]
    keyless = [entry for entry in entries if ID not in entry.texts]
    before, after = [digest for _, digest in exported], [fingerprint(each.texts["text"]) for each in keyless]
    # Of several with the same words, those that still have their neighbours come first.
    runs = SequenceMatcher(None, before, after).get_matching_blocks()
    pairs = {run.b + step: run.a + step for run in runs for step in range(run.size)}
    left: dict[str, list[int]] = {}
    for at in sorted(set(range(len(before))) - set(pairs.values()), reverse=True):
        left.setdefault(before[at], []).append(at)
    for at, entry in enumerate(keyless):
        if at in pairs or left.get(after[at]):
            entry.texts[ID] = exported[pairs[at] if at in pairs else left[after[at]].pop()][0]

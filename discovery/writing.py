"""Opens the place in a feature's document to write what a gate needs, or points at text that says it."""

from collections.abc import Sequence

from django.db import transaction
from django.http import Http404

from disco.accounts.actors import Actor
from disco.common.errors import Invalid, Refused
from disco.documents.blocks import Block, Style
from disco.documents.layout import escaped
from disco.documents.outline import SECTION_LEVEL, heading_for, section_end
from disco.documents.sections import Section
from disco.documents.services.draft import DocumentDraft, DraftBlock
from disco.documents.signing import stored_outline
from disco.hooks import document_sections, item_kinds
from disco.items import permissions
from disco.items.graph import Node
from disco.items.loading import load_graph
from disco.items.models import Space
from disco.items.services import apply_changes
from discovery.answers import answer_named, blocks_saying, point_at, pointed_at


@transaction.atomic
def open_place(actor: Actor, space: Space, name: str) -> str:
    """Returns the id of an empty block in that section. It adds the block and the heading if need be."""
    draft = _draft(actor, space)
    draft.require_editor()
    section = document_sections.get(name)
    if section is None or section.in_spec:
        raise Invalid("The document has no such section.")
    answer = answer_named(draft.graph, name)
    heading = _heading_of(draft, section, answer) or _add_heading(draft, section)
    at = draft.blocks.index(heading)
    end = section_end([each.block for each in draft.blocks], at, deepest=6)
    block = next((each for each in draft.blocks[at + 1 : end] if _is_empty(each)), None)
    if block is None:
        block = draft.new(Block(section.style, ""))
        block.values["hint"] = section.hint
        draft.place([(block, draft.blocks[end - 1])])
    save_pointing(draft, [(answer, [heading])] if answer else [])
    return block.id


@transaction.atomic
def point(actor: Actor, space: Space, name: str, block_id: str) -> None:
    """Points an answer at a block, which stands for its whole section if it is a heading."""
    draft = _draft(actor, space)
    if (answer := answer_named(draft.graph, name)) is None:
        raise Invalid("That cannot point at text.")
    permissions.check_editor(actor, space, item_kinds[answer.kind])
    if (block := draft.by_id.get(block_id)) is None:
        raise Refused("That text is no longer in the document.")
    save_pointing(draft, [(answer, [block])])
    graph = load_graph(draft.space)
    if not blocks_saying(graph, graph[answer.id], stored_outline(graph, None)):
        raise Refused("Nothing there can be signed as the answer. Choose other text, or write it.")


def save_pointing(draft: DocumentDraft, pairs: Sequence[tuple[Node, Sequence[DraftBlock]]]) -> None:
    """Saves the draft, with each answer pointing at its blocks."""
    for block in (block for _, blocks in pairs for block in blocks):
        # One whose place was only worked out has no passage to point at yet.
        block.needs_rank |= block.passage is None
    changes = draft.passage_changes()
    pointers = [
        point_at(draft.graph, answer, [draft.passages[each] for each in blocks]) for answer, blocks in pairs
    ]
    if changes or pointers:
        apply_changes(draft.actor, [*changes, *pointers])


def _draft(actor: Actor, space: Space) -> DocumentDraft:
    if space.kind != Space.Kind.FEATURE:
        raise Http404
    return DocumentDraft(actor, space, None)


def _is_empty(each: DraftBlock) -> bool:
    is_withheld = each.entry is not None and each.entry.is_withheld
    return not (each.block.text or each.item or is_withheld or each.block.style == Style.DIVIDER)


def _heading_of(draft: DocumentDraft, section: Section, answer: Node | None) -> DraftBlock | None:
    for entry in pointed_at(draft.graph, answer, draft.outline) if answer else ():
        if entry.block.style == Style.HEADING:
            return draft.by_id[entry.id]
    at = heading_for(section, draft.outline.blocks)
    return None if at is None else draft.blocks[at]


def _add_heading(draft: DocumentDraft, section: Section) -> DraftBlock:
    """Adds it at the end, or before the last sections if all of those usually come later."""
    headings = [each for each in draft.blocks if each.block.style == Style.HEADING]
    # Deeper than the document's sections, it would become part of the last one.
    level = 1 if any(each.block.depth == 1 for each in headings[1:]) else SECTION_LEVEL
    sections = [each for each in document_sections if not each.in_spec]
    later, at = sections[sections.index(section) + 1 :], len(draft.blocks)
    for each in reversed([each for each in headings if each.block.depth <= level]):
        if all(heading_for(other, [each.block]) is None for other in later):
            break
        at = draft.blocks.index(each)
    heading = draft.new(Block(Style.HEADING, escaped(section.heading), level))
    draft.place([(heading, draft.blocks[at - 1] if at else None)])
    return heading

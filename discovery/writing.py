"""Opens the place in a feature's document to write what a gate needs, or uses text that says it."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.http import Http404

from disco.accounts.actors import Actor
from disco.common.errors import Invalid, Refused
from disco.documents.blocks import Block, Style
from disco.documents.layout import escaped
from disco.documents.outline import SECTION_LEVEL, heading_for, outline_of, section_end
from disco.documents.sections import Section
from disco.documents.services import tracking
from disco.documents.services.draft import DocumentDraft, DraftBlock
from disco.documents.signing import stored_outline
from disco.hooks import document_sections, item_kinds
from disco.items import permissions
from disco.items.changes import Create, Update
from disco.items.graph import Node
from disco.items.loading import load_graph
from disco.items.models import Space
from disco.items.services import apply_changes
from discovery.answers import answer_named, blocks_saying, point_at, pointed_at
from discovery.checks import is_answered
from discovery.gates.needs import ALTERNATIVE, PROPOSAL
from discovery.models import Candidate

DO_NOTHING = "The alternative is to do nothing"
# What text can be tracked as to meet a need: the section, and the values that the item then gets.
TRACKED_AS: Mapping[str, tuple[str, Mapping[str, str]]] = {
    PROPOSAL: ("option", {"status": Candidate.Status.CHOSEN}),
    ALTERNATIVE: ("option", {"status": Candidate.Status.SET_ASIDE}),
    **{name: (name, {}) for name in ("in_scope", "out_of_scope", "metric")},
}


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
def use_text(actor: Actor, space: Space, blocks: Mapping[str, str]) -> None:
    """Uses each block as what it is named for: it is tracked as that, or that answer points at it."""
    if not blocks:
        raise Invalid("Choose the text to use.")
    # Tracking comes first, since it changes the passage that an answer would rest on.
    for name in sorted(blocks, key=lambda name: name not in TRACKED_AS):
        (_track if name in TRACKED_AS else _point)(actor, space, name, blocks[name])


@transaction.atomic
def weigh_doing_nothing(actor: Actor, space: Space) -> None:
    """Adds doing nothing as an option that was set aside, unless it is among the options."""
    draft = _draft(actor, space)
    draft.require_editor()
    if not draft.graph.of("candidate", title=DO_NOTHING):
        values = {"title": DO_NOTHING, "status": Candidate.Status.SET_ASIDE}
        apply_changes(actor, [Create(space, "candidate", values)])


def _track(actor: Actor, space: Space, name: str, block_id: str) -> None:
    section, values = TRACKED_AS[name]
    if (entry := _draft(actor, space).outline.get(block_id)) and entry.item:
        raise Refused(f"That text is already tracked as {entry.item.ref}. Choose other text, or write it.")
    tracking.track(actor, space, None, [block_id], section)
    entry = outline_of(load_graph(space), None).get(block_id)
    if values and entry and entry.item:
        apply_changes(actor, [Update(entry.item.id, values=dict(values))])


def _point(actor: Actor, space: Space, name: str, block_id: str) -> None:
    """Points an answer at a block, which stands for its whole section if it is a heading."""
    draft = _draft(actor, space)
    if (answer := answer_named(draft.graph, name)) is None:
        raise Invalid("That cannot point at text.")
    permissions.check_editor(actor, space, item_kinds[answer.kind])
    if (block := draft.by_id.get(block_id)) is None:
        raise Refused("That text is no longer in the document.")
    save_pointing(draft, [(answer, [block])])
    graph = load_graph(draft.space)
    answer = graph[answer.id]
    if not (blocks_saying(graph, answer, stored_outline(graph, None)) and is_answered(graph, answer)):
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

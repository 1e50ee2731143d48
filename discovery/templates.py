"""The headings and hints with which a new feature's or spec's document starts.

A template is Markdown. A paragraph or list entry that is all in [square brackets] becomes an empty block
with that hint.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from django.db import transaction

from disco.accounts.actors import Actor
from disco.accounts.roles import ADMINS, PRODUCT
from disco.common.errors import Invalid
from disco.documents.blocks import LIST_STYLES, Block, Style, read_markdown, write_markdown
from disco.documents.outline import SECTION_LEVEL, heading_for, section_end
from disco.documents.services.draft import DocumentDraft, DraftBlock
from disco.hooks import document_sections
from disco.items.graph import Node
from disco.items.models import Space
from disco.items.validation import clean_text
from discovery.answers import answer_named
from discovery.models import DocumentTemplate
from discovery.writing import save_pointing

Kind = DocumentTemplate.Kind
EDITORS = PRODUCT | ADMINS
HINT = re.compile(r"\[([^\[\]]+)\]")
LONGEST_HINT = 300
LONGEST_TEMPLATE = 20_000


def default_template(kind: str) -> str:
    sections = (
        each for each in document_sections if each.in_template and each.in_spec == (kind == Kind.SPEC)
    )
    return write_markdown(
        block
        for each in sections
        for block in (Block(Style.HEADING, each.heading, SECTION_LEVEL), Block(each.style, f"[{each.hint}]"))
    ).strip()


def template_of(workspace_id: int, kind: str) -> str:
    own = DocumentTemplate.objects.filter(workspace=workspace_id, kind=kind).first()
    return own.text if own else default_template(kind)


def set_template(actor: Actor, workspace_id: int, kind: str, text: str) -> None:
    """Stores a template. An empty one gives a blank page."""
    actor.require(EDITORS, workspace_id, to="change the templates")
    if len(text := clean_text(text, "The template", field=kind)) > LONGEST_TEMPLATE:
        raise Invalid(f"A template can have up to {LONGEST_TEMPLATE:,} characters.", field=kind)
    if long := next((hint for hint in map(_hint_in, read_markdown(text)) if len(hint) > LONGEST_HINT), ""):
        raise Invalid(f"The hint “{long[:40]}…” is over {LONGEST_HINT} characters.", field=kind)
    if text == default_template(kind):
        DocumentTemplate.objects.filter(workspace=workspace_id, kind=kind).delete()
    else:
        DocumentTemplate.objects.update_or_create(
            workspace_id=workspace_id, kind=kind, defaults={"text": text}
        )


@transaction.atomic
def apply_template(actor: Actor, space: Space, spec: int | None = None) -> None:
    """Adds the template to a document that has no passage yet, less the sections that items fill already."""
    draft = DocumentDraft(actor, space, spec)
    draft.require_editor()
    if any(entry.passage for entry in draft.outline):
        return
    filled = [each for each in document_sections if heading_for(each, draft.outline.blocks) is not None]
    is_filled = False
    for block in read_markdown(template_of(space.workspace_id, Kind.SPEC if spec else Kind.FEATURE)):
        hint = _hint_in(block)
        if block.style == Style.HEADING:
            is_filled = any(heading_for(section, [block]) is not None for section in filled)
        if not (is_filled and (hint or block.style == Style.HEADING)):
            draft.append(replace(block, text="") if hint else block).values["hint"] = hint
    save_pointing(draft, [] if spec else list(_headings_of_answers(draft)))


def _hint_in(block: Block) -> str:
    found = block.style in (Style.PARAGRAPH, *LIST_STYLES) and HINT.fullmatch(block.text)
    return " ".join(found[1].split()) if found else ""


def _headings_of_answers(draft: DocumentDraft) -> Iterator[tuple[Node, list[DraftBlock]]]:
    """The template's own words would pass for an answer, so only a section with none is pointed at."""
    blocks = [each.block for each in draft.blocks]
    for section in document_sections:
        answer, at = answer_named(draft.graph, section.name), heading_for(section, blocks)
        if answer and at is not None:
            under = draft.blocks[at + 1 : section_end(blocks, at)]
            if not any(
                each.block.text and not each.item and each.block.style != Style.HEADING for each in under
            ):
                yield answer, [draft.blocks[at]]

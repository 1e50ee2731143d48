"""Adds whole stretches of Markdown to a document, as a template or the demo does."""

from collections.abc import Mapping

from django.db import transaction

from disco.accounts.actors import Actor
from disco.documents.blocks import read_markdown
from disco.documents.services.draft import DocumentDraft
from disco.items.models import Space


@transaction.atomic
def append_markdown(actor: Actor, space: Space, spec: int | None, markdown: str) -> Mapping[str, str]:
    """Adds passages at the end, and returns the id of each new block by its text."""
    draft = DocumentDraft(actor, space, spec)
    draft.require_editor()
    added = [draft.append(block) for block in read_markdown(markdown)]
    draft.save()
    return {each.block.text: each.id for each in added}

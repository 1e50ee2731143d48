"""Comments on a document's blocks."""

from django.db import transaction

from disco.accounts.actors import Actor
from disco.common.errors import NotAllowed, Refused
from disco.documents.outline import outline_of
from disco.items.loading import load_graph
from disco.items.models import Comment, Item
from disco.items.services.comments import Anchor, add_comment
from disco.items.spaces import lock_space
from disco.items.state import secrecy
from disco.items.validation import clean_text

LONGEST_QUOTE = 1000


@transaction.atomic
def comment_on_block(actor: Actor, document: Item, anchor: Anchor, text: str) -> Comment:
    """Puts the comment on the block's most classified item, so that its quote is as classified as the block.

    A heading that Disco has only worked out has no item, so the document's own takes the comment.
    """
    space = lock_space(actor, document.space_id)
    outline = outline_of(load_graph(space), document.pk if document.kind == "spec" else None)
    if (entry := outline.get(anchor.block)) is None:
        raise Refused(
            "That text is no longer in the document. Select other words, and your comment goes there."
        )
    node = max(entry.nodes, key=lambda each: secrecy(each.classification), default=None)
    if node and node.is_classified and not actor.reads_classified(space.workspace_id):
        raise NotAllowed("That block is withheld from you.")
    item = Item.objects.select_related("space").get(pk=node.id) if node else document
    quote = clean_text(anchor.quote[:LONGEST_QUOTE], "The quote")
    return add_comment(actor, item, text, anchor=anchor._replace(quote=quote))

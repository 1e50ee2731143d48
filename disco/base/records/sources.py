"""Source documents: the originals that imported items quote."""

from disco.base.accounts.actors import Actor
from disco.base.accounts.roles import PRODUCT
from disco.base.records.kinds import ItemKind, Prompt
from disco.base.records.models import Revision, SourceDocument, Space
from disco.base.records.vocabulary import CLASSIFIED

SOURCE = ItemKind(
    name="source",
    label="Source document",
    plural="Source documents",
    prefix="SRC",
    page="sources",
    model=SourceDocument,
    title=Prompt("Name", required=True),
    text=Prompt("Notes"),
    editors=PRODUCT,
    managed=("file",),
    row_template="records/rows/source.html",
)


def passages_withheld_from(actor: Actor, space: Space) -> list[str]:
    """The quotes of classified items, old revisions and archived items included."""
    if actor.reads_classified(space.workspace_id):
        return []
    revisions = Revision.objects.filter(item__space=space, item__classification__in=CLASSIFIED)
    return [quote for quote in set(revisions.values_list("state__provenance__quote", flat=True)) if quote]


def classified_sources(space: Space) -> list[int]:
    """Archived ones included, since their quotes live on in other items."""
    sources = space.items.filter(kind=SOURCE.name, classification__in=CLASSIFIED)
    return list(sources.values_list("pk", flat=True))

"""The two kinds of passage: a feature's, and a spec's, which engineers edit too."""

from dataclasses import replace

from disco.accounts.roles import PRODUCT_AND_ENGINEERS
from disco.documents.models import Passage
from disco.items.keys import scope_of
from disco.items.kinds import ANY_KIND, Access, Display, Editor, ItemKind, OnChange, Prompt, Tree
from disco.items.state import SHOWS

PLACING = ("uid", "rank", "style", "depth", "start")

PASSAGE = ItemKind(
    name="passage",
    label="Passage",
    plural="Passages",
    prefix="TEXT",
    page="document",
    model=Passage,
    text=Prompt("Text"),
    hidden_links={SHOWS: ANY_KIND},
    unsigned=("uid", "hint", "is_dismissed", "implied", "shows_launch", "typed_date"),
    access=Access(is_imported=True, shown_when_withheld=PLACING),
    editor=Editor(
        hidden=(*PLACING, "slots", "hint", "is_dismissed", "implied", "shows_launch", "typed_date")
    ),
    display=Display(is_passage=True),
    on_change=OnChange(follows_mentions=False),
)

SPEC_PASSAGE = replace(
    PASSAGE,
    name="spec_passage",
    page=lambda ref: f"specs/{scope_of(ref)}",
    tree=Tree(parents=("spec",), needs_parent=True, scoped=True),
    access=replace(PASSAGE.access, editors=PRODUCT_AND_ENGINEERS),
)

PASSAGE_KINDS = (PASSAGE.name, SPEC_PASSAGE.name)


def passage_kind(spec: int | None) -> ItemKind:
    return SPEC_PASSAGE if spec else PASSAGE

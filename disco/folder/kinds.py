from disco.accounts.roles import PRODUCT_AND_ENGINEERS
from disco.folder.models import FolderNote
from disco.items.kinds import Access, Display, Editor, ItemKind, Prompt, Tree

NOTE = ItemKind(
    name="folder_note",
    is_versioned=False,
    label="Note",
    plural="Notes from the Markdown folder",
    prefix="NOTE",
    page="evidence",
    model=FolderNote,
    title=Prompt("Heading", "Key cross-references"),
    text=Prompt("Text", "Quiet hours decide whether an offer can expire overnight."),
    tree=Tree(parents=("area", "decision")),
    access=Access(editors=PRODUCT_AND_ENGINEERS, is_imported=True),
    editor=Editor(if_filled=("path",)),
    display=Display(
        about="What an imported folder held that Disco has no other place for. It is exported again."
    ),
)

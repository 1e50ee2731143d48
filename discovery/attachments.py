"""Documents that a feature starts with. They are kept as sources, and no item is made from them."""

from collections.abc import Callable, Sequence
from typing import Protocol

from disco.base.accounts.actors import Actor
from disco.base.accounts.roles import PRODUCT
from disco.base.errors import Invalid
from disco.base.records.changes import Create
from disco.base.records.door import apply
from disco.base.records.files import store_file
from disco.base.records.models import Space

# Each file's name and content.
Files = Sequence[tuple[str, bytes]]


class Document(Protocol):
    @property
    def media_type(self) -> str: ...
    @property
    def text(self) -> str: ...


# The importer adds its own in `ready()`, so that the same files are taken and refused here as there.
readers: list[Callable[[str, bytes], Document]] = []


def read_document(name: str, content: bytes) -> Document:
    (read,) = readers
    return read(name, content)


def attach(actor: Actor, space: Space, files: Files) -> None:
    actor.require(PRODUCT, space.workspace_id, to="attach a document")
    for name, content in files:
        try:
            document = read_document(name, content)
        except Invalid as refusal:
            raise Invalid(str(refusal), field="documents") from refusal
        stored = store_file(space.workspace_id, name, content, document.media_type, text=document.text)
        # It takes a mandate to set a source's file.
        apply(actor.with_mandate(), [Create(space, "source", {"title": stored.name, "file": stored.pk})])

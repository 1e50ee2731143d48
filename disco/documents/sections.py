"""The parts of a document that hold items. Apps register theirs with `hooks.document_sections`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from disco.documents.blocks import Style
from disco.hooks import document_sections
from disco.items.changes import Create
from disco.items.graph import Graph, Node
from disco.items.models import Space


@dataclass(frozen=True)
class Section:
    """One sort of item: the heading that it goes under, and whether a block can be tracked as one."""

    name: str
    heading: str
    kind: str
    # The values that its items have, such as a scope line's side.
    having: Mapping[str, Any] = field(default_factory=dict)
    # Narrows its items further.
    holds: Callable[[Node], bool] = lambda node: True
    # Whether an item that no passage shows gets a place under the heading.
    needs_place: Callable[[Node], bool] = lambda node: True
    # Other headings that mean the same, in lower case.
    aliases: tuple[str, ...] = ()
    style: str = Style.BULLET
    # False where the title only repeats the document's.
    shows_title: bool = True
    # Its name under "Track as", and in an offer. Without one, no block can be tracked as this.
    label: str = ""
    plural: str = ""
    # What to write there.
    hint: str = ""
    # A new document starts with its heading, unless the workspace has a template of its own.
    in_template: bool = False
    # Its items belong to a spec, and are found in that spec's document. A feature's may show them too.
    in_spec: bool = False
    # An item goes beneath the one that it links to in this way, as a criterion does beneath its requirement.
    beneath: str = ""
    # The parent of an item that is tracked in a feature's document, which may have to be made.
    parent: Callable[[Space, Graph], int | Create | None] = lambda space, graph: None


def section_of(node: Node) -> Section | None:
    return next((each for each in document_sections if each.kind == node.kind and is_in(each, node)), None)


def is_in(section: Section, node: Node) -> bool:
    return all(node.get(name) == value for name, value in section.having.items()) and section.holds(node)


def trackable(*, in_spec: bool) -> list[Section]:
    """What "Track as" offers in a feature's document, or in a spec's."""
    return [each for each in document_sections if each.label and (each.in_spec or not in_spec)]

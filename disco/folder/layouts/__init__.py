"""The layout of every file in the folder. Reading and writing both go by these, in this order."""

from functools import cache

from disco.folder.attributes import is_portable
from disco.folder.layouts import audit, discovery, feature, specs
from disco.folder.layouts.common import any_of, listing
from disco.folder.names import Names
from disco.folder.syntax.sections import FileLayout
from disco.hooks import item_kinds
from disco.items.graph import Graph
from disco.items.models import Space


@cache
def file_layouts() -> list[FileLayout]:
    """Returns the layouts in order.

    The last two take, in the generic form, every item that no file before them had a place for.
    """
    kinds = [kind for kind in item_kinds if is_portable(kind) and not kind.display.is_passage]
    shared = [kind for kind in kinds if kind.space == Space.Kind.CONTEXT and kind.name != "context"]
    return [
        *(feature.README, discovery.PERSONAS, discovery.AREA, discovery.LOOSE_QUESTIONS, discovery.DECISION),
        *feature.listings(),
        *(specs.SPEC, specs.PLAN, audit.AUDIT_INDEX, audit.AUDIT_ENTRIES),
        feature.context(any_of(shared)),
        listing(
            "other-items.md",
            "Other Items",
            *any_of([kind for kind in kinds if kind.space == Space.Kind.FEATURE]),
        ),
    ]


def layout_for(path: str) -> FileLayout | None:
    return next((layout for layout in file_layouts() if layout.regex.fullmatch(path)), None)


def paths_in(graph: Graph) -> dict[int, str]:
    """Returns, by item id, the file that is about the item."""
    return {
        output.node.id: output.path
        for layout in file_layouts()
        if layout.item_section
        for output in layout.outputs(graph)
        if output.node
    }


def names_in(graph: Graph) -> Names:
    own, shared = ([(node.ref, node.id) for node in graph if node.shared is flag] for flag in (False, True))
    return Names(own, shared, {path: item_id for item_id, path in paths_in(graph).items()})

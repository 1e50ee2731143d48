"""What lists, histories and notices need to know of passages. `disco.documents` has the rest."""

import re

from disco.hooks import item_kinds
from disco.items.graph import Graph
from disco.items.models import Revision
from disco.items.state import SHOWS, State, Values

WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


def passage_kinds() -> list[str]:
    return [kind.name for kind in item_kinds if kind.display.is_passage]


def is_layout(state: State) -> bool:
    """Whether it is a passage whose words are, or were, in a tracked item."""
    return item_kinds[state.kind].display.is_passage and bool(state.values["slots"])


def holds_own_words(passage: Values, shown: Values) -> bool:
    """Whether a passage has words that the item which it shows does not, if only an earlier spelling."""
    is_outdated = any(spelled and spelled[1] != shown.get(name) for name, *spelled in passage["slots"])
    return is_outdated or bool(WORD.search(passage["text"]))


def shown_before(passage_id: int) -> list[int]:
    """The items that a passage has ever shown, the latest first."""
    revisions = Revision.objects.filter(item=passage_id, state__links__has_key=SHOWS).order_by("-number")
    return list(dict.fromkeys(ids[0] for ids in revisions.values_list(f"state__links__{SHOWS}", flat=True)))


def items_of_block(graph: Graph, item_id: int) -> list[int]:
    """An item with all others of its block: the passage, and each item that this shows or has shown."""
    node = graph[item_id]
    passages = [node] if item_kinds[node.kind].display.is_passage else graph.sources(node, SHOWS)
    others = (pk for passage in passages for pk in (passage.id, *shown_before(passage.id)))
    return list(dict.fromkeys([item_id, *others]))

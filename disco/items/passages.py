"""What lists, histories and notices need to know of passages. `disco.documents` has the rest."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from disco.hooks import item_kinds
from disco.items.graph import Graph
from disco.items.kinds import read_state
from disco.items.models import Revision, Space
from disco.items.state import CLASSIFIED, SHOWS, State, Values

# So many words in a row are no coincidence.
PHRASE = 4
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


class ClosedPhrases:
    """Finds classified words in the past of other blocks, where splitting or joining has left them."""

    def __init__(self, space: Space, open_graph: Graph) -> None:
        self._space, self._graph = space, open_graph

    def are_in(self, text: str) -> bool:
        return bool(self._closed) and not self._closed.isdisjoint(_phrases([text]))

    @cached_property
    def _closed(self) -> set[tuple[str, ...]]:
        revisions = Revision.objects.filter(
            item__space=self._space, state__classification__in=sorted(CLASSIFIED)
        )
        states = map(read_state, revisions.values_list("state", flat=True))
        closed = set(_phrases(text for each in states for text in item_kinds[each.kind].prose(each.values)))
        readable = (text for node in self._graph for text in item_kinds[node.kind].prose(node.values))
        return closed and closed.difference(_phrases(readable))


def _phrases(texts: Iterable[str]) -> Iterator[tuple[str, ...]]:
    for text in texts:
        words = WORD.findall(text.casefold())
        yield from zip(*(words[at:] for at in range(min(PHRASE, len(words)))), strict=False)

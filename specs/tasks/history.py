"""When each task changed its state, and who moved it, read from its revisions."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from disco.items.kinds import read_state
from disco.items.models import Item, Revision


class Move(NamedTuple):
    task: int
    before: str
    after: str
    at: datetime
    # A person's name, or a token's label.
    by: str


def moves_of(items: QuerySet[Item]) -> list[Move]:
    """The moves of the tasks among the items, oldest first, in one query. A task's first state is no move."""
    revisions = Revision.objects.filter(item__in=items.filter(kind="task")).order_by("pk")
    moves, states = [], dict[int, str]()
    for task, stored, at, by in revisions.values_list("item", "state", "created_at", "author_name"):
        state = read_state(stored).values["state"]
        if states.get(task, state) != state:
            moves.append(Move(task, states[task], state, at, by))
        states[task] = state
    return moves

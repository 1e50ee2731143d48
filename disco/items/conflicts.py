"""A save based on an old revision merges when it touches other fields than those changed since."""

from dataclasses import dataclass
from typing import Any

from disco.common.errors import Invalid, Refused
from disco.items.kinds import called, read_state
from disco.items.models import Revision
from disco.items.state import State, Values


@dataclass(frozen=True)
class Clash:
    field: str
    base: Any
    theirs: Any
    yours: Any
    author: str


class Conflict(Refused):
    def __init__(self, item: int, ref: str, revision: int, clashes: list[Clash]) -> None:
        authors = " and ".join(dict.fromkeys(clash.author for clash in clashes))
        super().__init__(f"{authors} changed {ref} in the meantime.")
        self.item = item
        self.revision = revision
        self.clashes = clashes


def merge(item: int, base: int, current: State, yours: Values, over: int | None = None) -> Values:
    """Returns the values to write on top of the current revision, or raises `Conflict`.

    The values of revision `over` may be replaced.
    """
    revisions = list(Revision.objects.filter(item_id=item, number__gte=base).order_by("number"))
    if not revisions or revisions[0].number != base:
        raise Invalid(f"{called(current, is_first=True)} has no revision {base}.")
    history = [(revision, read_state(revision.state).values) for revision in revisions]
    seen = history[0][1]
    edited = {name: value for name, value in yours.items() if value != seen[name]}
    given_up = next((values for revision, values in history if revision.number == over), seen)
    clashes = [
        Clash(name, seen[name], current.values[name], edited[name], _last_author(history, name))
        for name in clashing(seen, current.values, edited)
        if current.values[name] != given_up[name]
    ]
    if clashes:
        raise Conflict(item, called(current), revisions[-1].number, clashes)
    return edited


def clashing(base: Values, current: Values, edited: Values) -> list[str]:
    """The edited fields that someone else has given another value since `base`."""
    return [name for name, value in edited.items() if current[name] not in (base[name], value)]


def _last_author(history: list[tuple[Revision, Values]], name: str) -> str:
    author, value = history[0][0].author_name, history[0][1][name]
    for revision, values in history:
        if values[name] != value:
            author, value = revision.author_name, values[name]
    return author

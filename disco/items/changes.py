"""The parts of a change set. Forms, imports and agents all describe their writes with these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

from disco.items.models import Space
from disco.items.state import CLASSIFIED, State, Values

# An item that exists, by id, or one that the same change set creates.
Target: TypeAlias = "int | Create"
Links: TypeAlias = Mapping[str, Sequence[Target]]


class Keep(Enum):
    KEEP = "keep"


KEEP = Keep.KEEP


@dataclass(frozen=True)
class Quote:
    """The passage behind a sourced item. It must stand in the source word for word."""

    source: Target
    text: str
    line: int | None = None
    anchor: str = ""


@dataclass(eq=False)
class Create:
    """`copied_from`, `derived_from` and `defaults_from` name its originals. `Copy.Kind` tells them apart."""

    space: Space
    kind: str
    values: Values
    # A new parent must come earlier in the change set; a new link target may come anywhere.
    parent: "Target | None" = None
    links: Links = field(default_factory=dict)
    # A key that a source document gave it. Otherwise Disco gives the next one.
    key: str | None = None
    classification: str | None = None
    quote: Quote | None = None
    # Marks it Assumed, and says on what basis.
    assumed: str = ""
    claims: Mapping[str, str] = field(default_factory=dict)
    copied_from: Sequence[Target] = ()
    derived_from: Sequence[Target] = ()
    defaults_from: Sequence[Target] = ()


@dataclass(frozen=True)
class Update:
    item: int
    # The revision that the author saw. None writes on top of whatever is current.
    base: int | None = None
    values: Values = field(default_factory=dict)
    link: Links = field(default_factory=dict)
    unlink: Mapping[str, Sequence[int]] = field(default_factory=dict)
    parent: "Target | Keep | None" = KEEP
    classification: str | None = None
    standing: str | None = None
    quote: Quote | None = None
    assumed: str = ""
    # None keeps those that it has.
    claims: Mapping[str, str] | None = None
    wording_only: bool = False
    # The newest stale mark that the author saw; later ones stay. None settles them all.
    seen_mark: int | None = None
    note: str = ""
    # A revision after `base` that the author was shown, and whose words they chose to replace.
    over: int | None = None
    copied_from: Sequence[Target] = ()
    derived_from: Sequence[Target] = ()
    defaults_from: Sequence[Target] = ()


@dataclass(frozen=True)
class Archive:
    """Takes the item's children along."""

    item: int


@dataclass(frozen=True)
class Unarchive:
    item: int


@dataclass(frozen=True)
class Confirm:
    """A person vouches for the item as it stood at `base`. With evidence, that validates it."""

    item: int
    base: int | None = None
    evidence: str = ""


@dataclass(frozen=True)
class Reorder:
    """The items swap their places so as to stand in this order."""

    items: Sequence[int]


@dataclass(frozen=True)
class MarkStale:
    items: Sequence[int]
    reason: str
    with_downstream: bool = False
    tag: str = ""


@dataclass(frozen=True)
class StillHolds:
    item: int
    # The newest mark that the person saw; later ones stay.
    up_to: int | None = None


Change: TypeAlias = Create | Update | Archive | Unarchive | Confirm | Reorder | MarkStale | StillHolds


@dataclass(frozen=True)
class Written:
    """One item that a change set wrote."""

    id: int
    space: Space
    before: State | None
    after: State
    # True where a discarded change put back its signed values.
    is_exact: bool = False

    def changed(self, name: str) -> bool:
        return self.before is None or self.before.values[name] != self.after.values[name]

    @property
    def was_raised(self) -> bool:
        """Until now, Viewers could read it."""
        was_open = self.before is not None and self.before.classification not in CLASSIFIED
        return was_open and self.after.classification in CLASSIFIED

    @property
    def was_lowered(self) -> bool:
        was_classified = self.before is not None and self.before.classification in CLASSIFIED
        return was_classified and self.after.classification not in CLASSIFIED

    def became(self, name: str, value: object) -> bool:
        return self.after.values[name] == value and self.changed(name)


@dataclass
class Applied:
    written: list[Written] = field(default_factory=list)
    ids: dict[Create, int] = field(default_factory=dict)

"""An item's state at one revision: its choices, link types and provenance, and the JSON that stores it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import models

FORMAT = 1
# The claim that an item is validated. It was made of the item's words, and lapses with them.
CLAIMED_PROVENANCE = "provenance"

# Stands in a passage's text where it shows a field of a tracked item.
SLOT = "\ufffc"
LABEL_LENGTH = 110

Values = Mapping[str, Any]


class Standing(models.TextChoices):
    """How far an item has come. Stale is not stored: it is shown while an item has an unsettled mark."""

    DRAFT = "draft"
    PROPOSED = "proposed"
    RATIFIED = "ratified"
    REJECTED = "rejected"


class Origin(models.TextChoices):
    STATED = "stated"
    SOURCED = "sourced"
    ASSUMED = "assumed"
    VALIDATED = "validated"


class Classification(models.TextChoices):
    PUBLIC = "public"
    INTERNAL = "internal"
    SENSITIVE = "sensitive"
    REGULATED = "regulated"


CLASSIFICATIONS = frozenset(Classification.values)
CLASSIFIED = frozenset({Classification.SENSITIVE, Classification.REGULATED})


def secrecy(classification: str) -> int:
    return Classification.values.index(classification)


def strictest(classifications: Iterable[str]) -> str | None:
    """The classification of what quotes all of these. None where none is classified."""
    return max((level for level in classifications if level in CLASSIFIED), key=secrecy, default=None)


@dataclass(frozen=True)
class LinkType:
    """A link runs from the item that depends to the item that it depends on."""

    name: str
    label: str
    inverse: str
    carries_change: bool = True
    # Disco keeps a derived link up to date from the item's text or place.
    derived: bool = False
    # The item repeats words of its target, which may be an archived one, and so shares its classification.
    quotes: bool = False


SERVES = "serves"
COVERS = "covers"
CITES = "cites"
AFTER = "after"
SUPERSEDES = "supersedes"
COUPLED = "coupled"
ANSWERS = "answers"
TESTED_BY = "tested_by"
RELAXES = "relaxes"
ALLOWED_BY = "allowed_by"
CORRECTS = "corrects"
LEARNED_FROM = "learned_from"
PART_OF = "part_of"
MENTIONS = "mentions"
SHOWS = "shows"
SAID_IN = "said_in"

LINK_TYPES = {
    link.name: link
    for link in (
        LinkType(SERVES, "Serves", "Served by"),
        LinkType(COVERS, "Covers", "Covered by"),
        LinkType(CITES, "Relies on", "Relied on by"),
        LinkType(AFTER, "Comes after", "Comes before", carries_change=False),
        LinkType(SUPERSEDES, "Supersedes", "Superseded by", carries_change=False),
        LinkType(COUPLED, "Coupled with", "Coupled with", carries_change=False),
        LinkType(ANSWERS, "Answers", "Answered in"),
        LinkType(TESTED_BY, "Tested by", "Tests", carries_change=False),
        LinkType(RELAXES, "Relaxes", "Relaxed by"),
        LinkType(ALLOWED_BY, "Allowed by", "Allows"),
        LinkType(CORRECTS, "Corrects", "Corrected in", carries_change=False, quotes=True),
        LinkType(LEARNED_FROM, "Learned from", "Led to", carries_change=False, quotes=True),
        LinkType(PART_OF, "Part of", "Includes", derived=True),
        LinkType(MENTIONS, "Mentions", "Mentioned in", derived=True),
        LinkType(SHOWS, "Shows", "Shown in", carries_change=False, derived=True),
        LinkType(SAID_IN, "Said in", "Says", carries_change=False, derived=True),
    )
}
# The links to what an item may have taken its words from.
DRAWING_ON = frozenset({SERVES, COVERS, CITES, ANSWERS, CORRECTS, LEARNED_FROM})


@dataclass(frozen=True)
class Provenance:
    origin: str = Origin.STATED.value
    # Who stated, confirmed or validated it.
    by: str = ""
    # These three outlive later edits, so that the passage can be withheld and found on a re-import.
    source: int | None = None
    quote: str = ""
    line: int | None = None
    # What the importer calls this item in the source.
    anchor: str = ""
    # The agent run, or the reasoning, behind an assumed item. It outlives confirmation.
    basis: str = ""
    evidence: str = ""
    # What an imported file said that has no field, or is not taken on a file's word. It never counts.
    claims: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class State:
    kind: str
    key: str
    ref: str
    # Title, text and the kind's own fields, as JSON values.
    values: Values
    parent: int | None = None
    links: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    standing: str = Standing.DRAFT.value
    classification: str = Classification.INTERNAL.value
    provenance: Provenance = Provenance()
    # The item whose archiving took this one along: itself, or one above it.
    archived_with: int | None = None

    @property
    def archived(self) -> bool:
        return self.archived_with is not None

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "format": FORMAT,
            "values": dict(self.values),
            "links": {name: list(ids) for name, ids in self.links.items()},
            "provenance": {name: value for name, value in vars(self.provenance).items() if value},
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any], defaults: Values) -> "State":
        """Reads a revision's JSON. `defaults` fills the fields that the kind has gained since."""
        return cls(
            kind=data["kind"],
            key=data["key"],
            ref=data["ref"],
            values={**defaults, **data["values"]},
            parent=data["parent"],
            links={name: tuple(ids) for name, ids in data["links"].items()},
            standing=data["standing"],
            classification=data["classification"],
            provenance=Provenance(**data["provenance"]),
            archived_with=data["archived_with"],
        )

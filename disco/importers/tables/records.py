"""Turns records, which are a table's rows or ReqIF's objects, into specs and their items."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from disco.common.digests import digest
from disco.importers.reading import Found, Reading
from disco.items.keys import canonical
from disco.items.services.numbering import can_be_adopted
from disco.items.state import CITES, COVERS, SERVES
from discovery.tracking.releases import release_beside
from discovery.tracking.scales import priority_of, spelled_out
from specs.models import Requirement

Type = Requirement.Type
TYPES = {
    Type.QUALITY: r"non\W?functional|\bnfr?\b|quality|performance|security|usability|reliability|"
    r"availability|scalability|maintainability|accessibility|portability|safety",
    Type.INTERFACE: r"interface",
    Type.DATA: r"\bdata\b",
    Type.CONSTRAINT: r"constraint|legal|regulatory|compliance",
    Type.FUNCTIONAL: r"function|\bfr?\b|requirement|story|feature",
}
NUMBERED = re.compile(r"[0-9]{1,20}(?:\.[0-9]{1,6}){0,4}[a-z]?")
# Of one that a heading gives to all below it.
LONGEST_CATEGORY = 200
TOP_RANK = re.compile(r"p0|critical|highest|blocker", re.IGNORECASE)


def passage(cells: Iterable[str]) -> str:
    """Writes a record as one line of the source document's text."""
    return " | ".join(cell.replace("\n", " ↵ ") for cell in cells).strip(" |")


def type_of(words: str) -> str:
    return next((kind.value for kind, names in TYPES.items() if re.search(names, words.casefold())), "")


def key_of(given: str) -> str | None:
    """Returns the source's own ID, or the nearest key: 3.1 is `FR-3.1`, and `SYS_REQ_7` is `SYS-REQ-7`."""
    key = f"FR-{given}" if NUMBERED.fullmatch(given) else re.sub(r"(?<=[^\W\d])[_ .](?=\w)", "-", given)
    return key if can_be_adopted(key) else None


@dataclass
class Record:
    # Such as "Row 7", for warnings.
    place: str
    line: int
    quote: str
    # By the fields of `columns.FIELDS`.
    cells: dict[str, str] = field(default_factory=dict)
    # What tells it from the others in every version of the file, if the format has such a thing.
    identity: str = ""
    # Set where its requirement is a cell that is merged with the one above.
    continues: bool = False


class RecordCollector:
    """Adds records to a reading as specs and their items."""

    def __init__(self, reading: Reading, priorities: Iterable[str]) -> None:
        self.reading = reading
        self._root = Found("intent", {}, "", 1, "intent:root")
        self._specs: dict[str, Found] = {}
        self._keyed: dict[tuple[Found, str], Found] = {}
        self._places: dict[Found, str] = {}
        self._anchors: Counter[str] = Counter()
        self._unknown: set[tuple[str, str]] = set()
        self._ranks = {word.casefold() for word in priorities}
        self._has_top_rank = any(map(TOP_RANK.match, self._ranks))
        reading.items.append(self._root)

    def warn(self, record: Record, message: str) -> None:
        self.reading.warnings.append(f"{record.place}: {message}")

    def spec(self, name: str, title: str, line: int, quote: str, key: str | None = None) -> Found:
        if name not in self._specs:
            found = self._specs[name] = Found("spec", {"title": title}, quote, line, f"spec:{name}", key)
            found.link(SERVES, self._root)
            self.reading.items.append(found)
        return self._specs[name]

    def keyed(self, spec: Found, given: str) -> Found | None:
        return self._keyed.get((spec, canonical(key_of(given) or given)))

    def add(self, kind: str, spec: Found, record: Record, values: dict[str, str]) -> Found:
        given = record.cells.get("key", "")
        key = key_of(given)
        if earlier := self.keyed(spec, given):
            if key:
                where = self._places[earlier]
                self.warn(record, f"{given} is used twice (see {where}). Both are kept; this gets a new key.")
            given, key = "", None
        filled = {name: value for name, value in values.items() if value}
        found = Found(kind, filled, record.quote, record.line, key=key, parent=spec)
        if given:
            self._keyed[spec, canonical(key or given)], self._places[found] = found, record.place
        found.anchor = self._anchor(found, record.identity or canonical(key or given))
        self.reading.items.append(found)
        return found

    def requirement(self, spec: Found, record: Record) -> Found:
        values, given = self.values_of(record), record.cells.get("key", "")
        if not values.get("text"):
            values["text"] = values.pop("title")
        if not values.get("type") and given.upper().startswith("NFR"):
            values["type"] = Type.QUALITY.value
        if given and not key_of(given):
            values["notes"] = f"{values.get('notes', '')}\n\nID in the source: {given}".strip()
        return self.add("requirement", spec, record, values)

    def values_of(self, record: Record) -> dict[str, str]:
        """Returns the requirement's fields that a record gives.

        An unknown word is left out, with a warning.
        """
        cells = record.cells
        values: dict[str, str] = {name: cells[name] for name in ("text", "notes") if name in cells}
        values |= {n: " ".join(cells[n].split()) for n in ("title", "category", "release") if n in cells}
        for name in ("type", "priority"):
            word = cells.get(name)
            if word is None:
                continue
            value = type_of(word) if name == "type" else self._priority(word)
            if name == "priority" and not values.get("release") and (release := release_beside(word)):
                values["release"], word = release, ""
            if value or not word:
                values[name] = value
            elif (name, word) not in self._unknown:
                self._unknown.add((name, word))
                self.warn(record, f"“{word[:60]}” is not a {name} that Disco knows, so it is left out.")
        return values

    def _priority(self, word: str) -> str:
        return priority_of(spelled_out(word, self._ranks), has_top_rank=self._has_top_rank)

    def _anchor(self, found: Found, identity: str) -> str:
        """Makes an item's anchor.

        A ~ marks an item that is known only by its words, and may be matched when reworded.
        """
        assert found.parent is not None
        words = " ".join(re.findall(r"\w+", found.values.get("text", "").casefold()))
        mark = digest([found.parent.anchor, identity or words])[:16]
        anchor = f"{found.kind}:{'#' if identity else '~'}{mark}"
        self._anchors[anchor] += 1
        return anchor if self._anchors[anchor] == 1 else f"{anchor}-{self._anchors[anchor]}"


def relate(source: Found, target: Found) -> None:
    covers = (source.kind, target.kind) == ("criterion", "requirement") and source.parent is target.parent
    source.link(COVERS if covers else CITES, target)

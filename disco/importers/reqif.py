"""Reads ReqIF: parses the XML leniently, as tools break the schema, and makes each specification a spec."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from disco.common.archives import Archive, is_zip
from disco.common.decoding import decode
from disco.common.errors import Invalid
from disco.importers.limits import check_count, check_tags
from disco.importers.markup import markdown_of
from disco.importers.pictures import without_addresses
from disco.importers.reading import Found, Reading, Unmapped
from disco.importers.tables.columns import best_names, column_words, rank_of
from disco.importers.tables.grid import Budget, tidy
from disco.importers.tables.records import (
    LONGEST_CATEGORY,
    Record,
    RecordCollector,
    key_of,
    passage,
    relate,
    type_of,
)
from disco.items.keys import is_key
from disco.items.withholding import PLACEHOLDER
from discovery.features import MAX_NAME_LENGTH
from discovery.tracking.wording import plain

SPEC_OBJECT = re.compile(r"<(?:\w+:)?SPEC-OBJECT\s")
LONGEST_NAME = 200
CONTENT = "CORE-CONTENT/REQ-IF-CONTENT"
# An attribute's value, and whether it is free text.
AttributeValue = tuple[str, bool]

HEADING, NOTE, REQUIREMENT = "heading", "spec_note", "requirement"
# By the words in an object's type. The first that fits decides.
KINDS = {
    "criterion": r"acceptance criteri",
    "rule": r"business rule",
    HEADING: r"\b(?:heading|headline|chapter|section|folder|document|überschrift)\b",
    NOTE: r"^(?:information|info|comment|note|text|free text)$",
}
ATTRIBUTES = ("key", "title", "text", "type", "category", "priority", "release", "notes")
CHAPTER_NAMES = ("chapter name", "object heading", "heading")


@dataclass
class SpecObject:
    identifier: str
    type: str
    name: str
    description: str
    # By the attribute's name, those that hold something.
    values: dict[str, str]
    # The names of those that are free text.
    texts: list[str]


@dataclass
class Specification:
    identifier: str
    name: str
    # Each a depth and an object's identifier, in the order of reading.
    outline: list[tuple[int, str]]


@dataclass
class Exchange:
    title: str = ""
    objects: list[SpecObject] = field(default_factory=list)
    specifications: list[Specification] = field(default_factory=list)
    # Each a source, the relation's type and a target.
    relations: list[tuple[str, str, str]] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)


def parse(name: str, content: bytes) -> Exchange:
    exchange, count, budget = Exchange(), 0, Budget(name)
    for place, file in _files(name, content, exchange):
        text = without_addresses(decode(place, file))
        check_count(name, count := count + len(SPEC_OBJECT.findall(text)))
        check_tags(place, file)
        try:
            _read(_root(place, text), exchange, budget)
        except RecursionError as error:
            raise Invalid(f"{place}: has formatted text that is nested too deeply.") from error
    return exchange


def _files(name: str, content: bytes, exchange: Exchange) -> Iterator[tuple[str, bytes]]:
    if not is_zip(content):
        yield name, content
        return
    archive = Archive(name, content)
    paths = sorted(path for path in archive.files if not path.startswith("__MACOSX/"))
    exchange.attachments = [path for path in paths if not path.lower().endswith(".reqif")]
    if len(exchange.attachments) == len(paths):
        raise Invalid(f"{name}: holds no .reqif file.")
    yield from ((f"{name}: {path}", archive.read(path)) for path in paths if path.lower().endswith(".reqif"))


def _root(place: str, text: str) -> Element:
    try:
        root = fromstring(text.lstrip())
    except DefusedXmlException as error:
        raise Invalid(f"{place}: declares XML entities, which Disco does not read.") from error
    except ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(text.lstrip()))
        cause = str(error).rpartition(":")[0]
        raise Invalid(
            f"{place}: line {line}: is not well-formed XML ({cause}). It may be cut short."
        ) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != "REQ-IF":
        raise Invalid(f"{place}: is not ReqIF: it starts with <{root.tag[:40]}>, not <REQ-IF>.")
    return root


def _read(root: Element, exchange: Exchange, budget: Budget) -> None:
    exchange.title = exchange.title or " ".join(root.findtext("THE-HEADER/REQ-IF-HEADER/TITLE", "").split())
    definitions = [*root.iterfind(f"{CONTENT}/DATATYPES//*"), *root.iterfind(f"{CONTENT}/SPEC-TYPES//*")]
    names = {each.get("IDENTIFIER", ""): _name(each) for each in definitions if each.get("IDENTIFIER")}
    defaults = {
        each.get("IDENTIFIER", ""): [
            (attribute.get("IDENTIFIER", ""), _attribute_value(value, names))
            for attribute in each.iterfind("SPEC-ATTRIBUTES/*")
            for value in attribute.iterfind("DEFAULT-VALUE/*")
        ]
        for each in definitions
    }
    for element in root.iterfind(f"{CONTENT}/SPEC-OBJECTS/SPEC-OBJECT"):
        preset = defaults.get(_ref(element, "TYPE"), [])
        exchange.objects.append(found := _object(element, names, preset))
        budget.spend(max(len(preset), len(found.values)), sum(map(len, (found.type, *found.values.values()))))
    for element in root.iterfind(f"{CONTENT}/SPEC-RELATIONS/SPEC-RELATION"):
        kind = names.get(_ref(element, "TYPE"), "")
        exchange.relations.append((_ref(element, "SOURCE"), kind, _ref(element, "TARGET")))
    for element in root.iterfind(f"{CONTENT}/SPECIFICATIONS/SPECIFICATION"):
        own = _object(element, names, [])
        name = " ".join((own.name or own.values.get("ReqIF.Name", "")).split())
        exchange.specifications.append(Specification(own.identifier, name, list(_outline(element))))


def _name(definition: Element) -> str:
    """Returns a definition's name. With no name, an identifier such as FUNC-REQ-TXT may still end in one."""
    if name := definition.get("LONG-NAME", "").strip():
        return name[:LONGEST_NAME]
    identifier = definition.get("IDENTIFIER", "")
    last = column_words(identifier).rpartition(" ")[2]
    return last if definition.tag.startswith("ATTRIBUTE-DEFINITION") and rank_of(last) else identifier


def _ref(element: Element, role: str) -> str:
    return element.findtext(f"{role}/*", "").strip()


def _object(
    element: Element, names: dict[str, str], defaults: list[tuple[str, AttributeValue]]
) -> SpecObject:
    kind = _ref(element, "TYPE")
    long_name, description = tidy(element.get("LONG-NAME", "")), tidy(element.get("DESC", ""))
    found = SpecObject(
        element.get("IDENTIFIER", "").strip(), names.get(kind, kind), long_name, description, {}, []
    )
    given = {
        _ref(value, "DEFINITION"): _attribute_value(value, names) for value in element.iterfind("VALUES/*")
    }
    for definition, (text, is_free) in (dict(defaults) | given).items():
        if text:
            name = names.get(definition, definition)
            name = f"{name} ({definition})" if name in found.values else name
            found.values[name] = text
            if is_free:
                found.texts.append(name)
    return found


def _attribute_value(value: Element, names: dict[str, str]) -> AttributeValue:
    return _value(value, names), value.tag.endswith(("STRING", "XHTML"))


def _value(value: Element, names: dict[str, str]) -> str:
    if (formatted := value.find("THE-VALUE")) is not None:
        return tidy(markdown_of(formatted))
    chosen = ((ref.text or "").strip() for ref in value.iterfind("VALUES/ENUM-VALUE-REF"))
    return tidy(value.get("THE-VALUE") or ", ".join(names.get(ref, ref) for ref in chosen))


def _outline(specification: Element) -> Iterator[tuple[int, str]]:
    waiting = [(0, specification)]
    while waiting:
        depth, element = waiting.pop()
        if depth:
            yield depth, _ref(element, "OBJECT")
        waiting += [(depth + 1, child) for child in reversed(element.findall("CHILDREN/SPEC-HIERARCHY"))]


@dataclass(frozen=True)
class Placed:
    specification: Specification
    depth: int
    object: SpecObject


def read_reqif(name: str, content: bytes) -> Reading:
    exchange = parse(name, content)
    if not exchange.objects:
        raise Invalid(f"{name}: holds no requirements or headings (there is no SPEC-OBJECT).")
    media_type = "application/zip" if is_zip(content) else "application/xml"
    # DOORS puts its own name and the date into the header's title.
    only = exchange.specifications[0].name if len(exchange.specifications) == 1 else ""
    reading = Reading("reqif", media_type, name, "", (only or exchange.title)[:MAX_NAME_LENGTH])
    builder = Builder(reading, exchange)
    for placed in _placed(exchange, reading.warnings):
        builder.add(placed)
    builder.finish()
    return reading


def _placed(exchange: Exchange, warnings: list[str]) -> Iterator[Placed]:
    """Yields each object once, where the hierarchy first has it."""
    by_identifier = {each.identifier: each for each in reversed(exchange.objects)}
    left = {id(each): each for each in exchange.objects}
    for specification in exchange.specifications:
        for depth, identifier in specification.outline:
            if identifier not in by_identifier:
                warnings.append(f"The hierarchy names the object “{identifier}”, which is not in the file.")
            elif found := left.pop(id(by_identifier[identifier]), None):
                yield Placed(specification, depth, found)
            else:
                warnings.append(f"The object “{identifier}” is in the hierarchy twice. It is imported once.")
    if left and exchange.specifications:
        warnings.append(f"Objects outside the hierarchy go at the end of the last spec: {len(left)}.")
    last = exchange.specifications[-1] if exchange.specifications else Specification("main", "", [])
    yield from (Placed(last, 0, each) for each in left.values())


class Builder:
    def __init__(self, reading: Reading, exchange: Exchange) -> None:
        self.reading, self.exchange = reading, exchange
        ranks = (v for each in exchange.objects for n, v in each.values.items() if "prio" in n.lower())
        self.collector = RecordCollector(reading, ranks)
        self.lines: list[str] = []
        self.specs: dict[str, Found] = {}
        self.made: dict[str, Found] = {}
        # The headings above the object at hand, each with its depth.
        self.above: list[tuple[int, Found]] = []
        # By name, the first line of each attribute that became nothing.
        self.unused: dict[str, int] = {}

    def add(self, placed: Placed) -> None:
        spec, source = self._spec(placed.specification), placed.object
        while self.above and self.above[-1][0] >= placed.depth:
            self.above.pop()
        cells, used = _cells(source)
        texts = [source.identifier, source.type, source.name, source.description, *source.values.values()]
        record = Record(f"Object {source.identifier}", *self._line(*texts), cells, source.identifier)
        for name in source.values:
            if name not in used:
                self.unused.setdefault(name, record.line)
        if not (cells.get("text") or cells.get("title")) or cells.get("text") == PLACEHOLDER:
            self.reading.unmapped.append(Unmapped(f"{record.place}, which has no text", record.line, True))
            return
        found = self._item(spec, placed, record, _kind(source, cells, used))
        self.made.setdefault(source.identifier, found)

    def _item(self, spec: Found, placed: Placed, record: Record, kind: str) -> Found:
        cells = record.cells
        title, text = cells.get("title", ""), cells.get("text", "")
        heading = self.above[-1][1] if self.above else None
        named = heading.values["title"][:LONGEST_CATEGORY] if heading else ""
        if kind == REQUIREMENT:
            cells.setdefault("type", type_of(placed.object.type))
            is_named_after_it = "category" not in cells
            cells.setdefault("category", named)
            found = self.collector.requirement(spec, record)
            found.copied_from = [heading] if heading and is_named_after_it else []
            return found
        if kind not in (HEADING, NOTE):
            return self.collector.add(kind, spec, record, {"text": text or title})
        cells.pop("key", None)
        if kind == NOTE:
            found = self.collector.add(
                NOTE, spec, record, {"title": title or named or "Note", "text": text or title}
            )
            found.copied_from = [heading] if heading and not title else []
            return found
        title, text = (title, text) if title else (" ".join(plain(text).split()), "")
        # A section needs some text.
        text = text or f"A heading at level {len(self.above) + 1} of the imported document."
        found = self.collector.add(NOTE, spec, record, {"title": title or "Untitled", "text": text})
        self.above.append((placed.depth, found))
        return found

    def _spec(self, specification: Specification) -> Found:
        identifier = specification.identifier
        if identifier not in self.specs:
            title, self.above = specification.name or self.reading.name, []
            self.specs[identifier] = self.collector.spec(
                identifier, title, *self._line("Specification", title)
            )
        return self.specs[identifier]

    def _line(self, *cells: str) -> tuple[int, str]:
        self.lines.append(passage(filter(None, cells)))
        return len(self.lines), self.lines[-1]

    def finish(self) -> None:
        reading, known = self.reading, {each.identifier for each in self.exchange.objects}
        for source, kind, target in self.exchange.relations:
            line, _ = self._line("Relation", source, kind, target)
            if source in self.made and target in self.made:
                relate(self.made[source], self.made[target])
            elif missing := [f"“{each}”" for each in (source, target) if each not in known]:
                reading.warnings.append(f"A relation is left out: the file lacks {' and '.join(missing)}.")
            else:
                reading.unmapped.append(Unmapped("A relation of an object with no text", line, True))
        for path in self.exchange.attachments:
            reading.unmapped.append(
                Unmapped(f"The attachment {path}", self._line("Attachment", path)[0], True)
            )
        reading.unmapped += (Unmapped(f"The attribute “{n[:80]}”", at, True) for n, at in self.unused.items())
        reading.text = "\n".join(self.lines)
        reading.warnings = list(dict.fromkeys(reading.warnings))
        if not any(reading.of(REQUIREMENT)):
            reading.warnings.append("No requirements were found: no object has a requirement's text.")


def _cells(source: SpecObject) -> tuple[dict[str, str], set[str]]:
    """Returns an object's values by field, and the names of the attributes that gave them."""
    names = {field: name for field, name in best_names(source.values).items() if field in ATTRIBUTES}
    spare = [name for name in source.texts if name not in names.values() and not name.startswith("ReqIF.")]
    is_chapter = column_words(names.get("title", "")) in CHAPTER_NAMES
    if "text" not in names and spare and not is_chapter:
        names["text"] = max(spare, key=lambda name: len(source.values[name]))
    cells = {field: source.values[name] for field, name in names.items()}
    if title := cells.get("title") or source.name:
        cells["title"] = " ".join((plain(title) if "*" in title else title).split())
    if source.description and "text" not in cells and not is_chapter:
        cells["text"] = source.description
    if "/" in cells.get("key", "") and all(map(is_key, cells["key"].split("/"))):
        cells["key"] = cells["key"].rpartition("/")[2]
    if "key" not in cells and key_of(source.identifier) == source.identifier and len(source.identifier) < 16:
        cells["key"] = source.identifier
    return cells, set(names.values())


def _kind(source: SpecObject, cells: dict[str, str], used: set[str]) -> str:
    """Tells what kind of item an object is.

    DOORS has one type for everything, and tells a heading by its chapter name or by an attribute.
    """
    for words in map(column_words, (source.type, cells.get("type", ""))):
        kind = next((kind for kind, pattern in KINDS.items() if re.search(pattern, words)), None)
        if kind and REQUIREMENT not in words:
            return kind
    is_chapter = any(column_words(name) in CHAPTER_NAMES for name in used)
    return HEADING if is_chapter and "text" not in cells else REQUIREMENT

"""Writes each spec's requirements, rules and criteria as ReqIF, with the links among them."""

import zipfile
from io import BytesIO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from disco.common.digests import digest
from disco.common.markdown import unescaped
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.items import provenance
from disco.exporters.spreadsheets import draft_status, status, words
from disco.hooks import item_kinds
from disco.importers.releases import release_cell
from disco.importers.tables.grid import tidy
from disco.items.graph import Node
from disco.items.state import CITES, COVERS, LINK_TYPES

NAMESPACES = {
    "xmlns": "http://www.omg.org/spec/ReqIF/20110401/reqif.xsd",
    "xmlns:xhtml": "http://www.w3.org/1999/xhtml",
}
# The schema fixes this order.
PARTS = ("DATATYPES", "SPEC-TYPES", "SPEC-OBJECTS", "SPEC-RELATIONS", "SPECIFICATIONS")
KEY, TITLE, TEXT, NOTES = "ReqIF.ForeignID", "ReqIF.Name", "ReqIF.Text", "Notes"
OWN = ("type", "category", "priority", "release")
COMMON = (KEY, TEXT, "Status", "Provenance")
ATTRIBUTES = {
    "requirement": (KEY, TITLE, TEXT, *(name.capitalize() for name in OWN), NOTES, *COMMON[2:]),
    "rule": COMMON,
    "criterion": COMMON,
}
RELATIONS = (COVERS, CITES)


def reqif(edition: Edition) -> bytes:
    root = Writer(edition).write()
    return tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n"


def reqifz(edition: Edition) -> bytes:
    output = BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("requirements.reqif", reqif(edition))
    return output.getvalue()


def _below(parent: Element, path: str, text: str | None = None) -> Element:
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text
    return parent


def _datatype(attribute: str) -> str:
    return "XHTML" if attribute == TEXT else "STRING"


class Writer:
    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self.time = edition.made_at.isoformat(timespec="seconds")
        self.root = Element("REQ-IF", NAMESPACES)
        header = _below(self.root, "THE-HEADER/REQ-IF-HEADER")
        header.set("IDENTIFIER", self._id("header", self.time))
        facts = {
            "COMMENT": draft_status(edition),
            "CREATION-TIME": self.time,
            "REQ-IF-TOOL-ID": "Disco",
            "REQ-IF-VERSION": "1.0",
            "SOURCE-TOOL-ID": "Disco",
            "TITLE": edition.name,
        }
        for tag, text in facts.items():
            _below(header, tag, tidy(text))
        content = _below(self.root, "CORE-CONTENT/REQ-IF-CONTENT")
        self.parts = {name: _below(content, name) for name in PARTS}
        self.texts: list[tuple[Element, str]] = []

    def write(self) -> Element:
        graph = self.edition.graph
        self._types()
        nodes: dict[int, Node] = {}
        for spec in graph.of("spec"):
            own = [node for kind in ATTRIBUTES for node in graph.children(spec, kind)]
            nodes |= {node.id: node for node in own}
            self._specification(spec, own)
        for edge in graph.edges:
            if edge.type in RELATIONS and edge.source in nodes and edge.target in nodes:
                self._relation(nodes[edge.source], edge.type, nodes[edge.target])
        # Before the texts go in, where indentation would become part of them.
        indent(self.root)
        for place, text in self.texts:
            _paragraphs(_below(place, "xhtml:div"), text)
        return self.root

    def _id(self, *names: object) -> str:
        """Returns an id that is the same in every export, so that other tools update instead of adding."""
        return f"_{digest([self.edition.slug, *names])[:32]}"

    def _add(self, parent: Element, tag: str, identifier: str, name: str = "") -> Element:
        element = SubElement(parent, tag, {"IDENTIFIER": identifier, "LAST-CHANGE": self.time})
        if name:
            element.set("LONG-NAME", tidy(name))
        return element

    def _types(self) -> None:
        datatypes, types = self.parts["DATATYPES"], self.parts["SPEC-TYPES"]
        self._add(datatypes, "DATATYPE-DEFINITION-STRING", "disco-STRING", "Text").set("MAX-LENGTH", "200000")
        self._add(datatypes, "DATATYPE-DEFINITION-XHTML", "disco-XHTML", "Formatted text")
        for kind, names in ATTRIBUTES.items():
            declared = self._add(types, "SPEC-OBJECT-TYPE", f"disco-{kind}", item_kinds[kind].label)
            attributes = _below(declared, "SPEC-ATTRIBUTES")
            for name in names:
                form = _datatype(name)
                definition = self._add(
                    attributes, f"ATTRIBUTE-DEFINITION-{form}", f"disco-{kind}-{name}", name
                )
                _below(definition, f"TYPE/DATATYPE-DEFINITION-{form}-REF", f"disco-{form}")
        for link in RELATIONS:
            self._add(types, "SPEC-RELATION-TYPE", f"disco-{link}", LINK_TYPES[link].label)
        self._add(types, "SPECIFICATION-TYPE", "disco-spec", "Spec")

    def _specification(self, spec: Node, nodes: list[Node]) -> None:
        element = self._add(self.parts["SPECIFICATIONS"], "SPECIFICATION", self._id(spec.id), spec.title)
        _below(element, "TYPE/SPECIFICATION-TYPE-REF", "disco-spec")
        children = _below(element, "CHILDREN")
        for node in nodes:
            self._object(node)
            place = self._add(children, "SPEC-HIERARCHY", self._id(node.id, "place"))
            _below(place, "OBJECT/SPEC-OBJECT-REF", self._id(node.id))

    def _object(self, node: Node) -> None:
        kind = item_kinds[node.kind]
        texts = {
            name.capitalize(): kind.show(name, node.get_if_any(name), {})
            for name in OWN
            if node.get_if_any(name)
        } | {
            # Other tools need IDs that are unique in the file.
            KEY: node.key if self.edition.has_one_spec else node.ref,
            "Release": release_cell(node.values),
            TITLE: node.title,
            TEXT: words(node),
            NOTES: unescaped(node.get_if_any("notes") or ""),
            "Status": status(node),
            "Provenance": provenance(self.edition, node),
        }
        element = self._add(self.parts["SPEC-OBJECTS"], "SPEC-OBJECT", self._id(node.id))
        values = _below(element, "VALUES")
        for name in ATTRIBUTES[node.kind]:
            if text := tidy(texts.get(name, "")):
                form = _datatype(name)
                value = _below(values, f"ATTRIBUTE-VALUE-{form}")
                _below(value, f"DEFINITION/ATTRIBUTE-DEFINITION-{form}-REF", f"disco-{node.kind}-{name}")
                if name == TEXT:
                    self.texts.append((_below(value, "THE-VALUE"), text))
                else:
                    value.set("THE-VALUE", text)
        _below(element, "TYPE/SPEC-OBJECT-TYPE-REF", f"disco-{node.kind}")

    def _relation(self, source: Node, link: str, target: Node) -> None:
        element = self._add(
            self.parts["SPEC-RELATIONS"], "SPEC-RELATION", self._id(source.id, link, target.id)
        )
        _below(element, "TYPE/SPEC-RELATION-TYPE-REF", f"disco-{link}")
        _below(element, "SOURCE/SPEC-OBJECT-REF", self._id(source.id))
        _below(element, "TARGET/SPEC-OBJECT-REF", self._id(target.id))


def _paragraphs(parent: Element, text: str) -> None:
    for paragraph in text.split("\n\n"):
        first, *lines = paragraph.split("\n")
        element = _below(parent, "xhtml:p", first)
        for line in lines:
            _below(element, "xhtml:br").tail = line

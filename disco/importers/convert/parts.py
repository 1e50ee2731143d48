"""Reads and rewrites the XML parts of a Word or an OpenDocument file."""

import re
import zipfile
from io import BytesIO
from typing import Any, TypeAlias

from lxml import etree

from disco.common.archives import Archive
from disco.common.errors import Invalid
from disco.importers.limits import check_tags
from disco.items.validation import MAX_ITEMS

# One of lxml's. Names are matched in any namespace, in which alone Word's two formats differ.
Element: TypeAlias = Any

PARAGRAPH = re.compile(rb"<\w+:p[ />]")


def stored(parts: dict[str, bytes]) -> bytes:
    """Zips parts that have passed our limits, as pandoc would unpack the original to any size."""
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        for path, content in parts.items():
            archive.writestr(path, content)
    return packed.getvalue()


def read_part(archive: Archive, path: str) -> Element:
    if path not in archive.files:
        return etree.Element("absent")
    xml = archive.read(path)
    check_tags(archive.name, xml)
    if len(PARAGRAPH.findall(xml)) > MAX_ITEMS:
        raise Invalid(f"{archive.name}: is over the limit of {MAX_ITEMS:,} paragraphs.")
    if b"<!DOCTYPE" in xml.replace(b"\0", b""):
        raise Invalid(f"{archive.name}: {path}: declares XML entities or a DTD, which Disco refuses.")
    try:
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True))
    except etree.XMLSyntaxError as error:
        cause = "is nested too deeply" if "depth" in error.msg else f"is damaged ({error.msg})"
        raise Invalid(f"{archive.name}: {path}: {cause}.") from error


def find(element: Element | None, path: str) -> Element | None:
    return None if element is None else element.find("{*}" + path.replace("/", "/{*}"))


def attribute(element: Element, name: str) -> str | None:
    return next((str(each) for key, each in element.items() if key.rpartition("}")[2] == name), None)


def value(element: Element | None, path: str) -> str | None:
    found = find(element, path)
    return None if found is None else attribute(found, "val") or ""


def number(written: str | None, default: int = 0) -> int:
    return int(written) if written and written.isdecimal() and len(written) < 10 else default


def is_on(element: Element | None, path: str) -> bool:
    return value(element, path) not in (None, "0", "false", "off")

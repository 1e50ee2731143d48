"""Tells a file's format and hands it to that format's reader. A new format adds one line to `READERS`."""

import re
from collections.abc import Callable
from pathlib import PurePath

from disco.base.errors import Invalid
from disco.base.records.cleaning import MAX_FIELD_LENGTH
from disco.base.records.files import check_size, safe_name
from disco.exchange.imports.decoding import decode
from disco.exchange.imports.prd.reader import read_prd
from disco.exchange.imports.reading import Reading
from specs.evidence.sniffing import is_junit

MAX_ITEMS = 100_000
TEXT = "Markdown or text"
WORD, SHEET, PDF, ZIP = "a Word document", "a spreadsheet", "a PDF", "a zip archive"
IMAGE, HTML, RTF, XML = "an image", "an HTML page", "an RTF document", "an XML file"

SIGNATURES = {
    rb"%PDF-": PDF,
    rb"PK(?:\x03\x04|\x05\x06)": ZIP,
    rb"\xd0\xcf\x11\xe0": "an Office document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": IMAGE,
    rb"\{\\rtf": RTF,
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)": HTML,
    rb"(?:\xef\xbb\xbf)?\s*<\?xml": XML,
    rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"': "a JSON file",
}
BINARY_SUFFIXES = {".docx": WORD, ".doc": WORD, ".xlsx": SHEET, ".pdf": PDF, ".zip": ZIP, ".reqifz": ZIP}
TEXT_SUFFIXES = {
    ".csv": SHEET,
    ".tsv": SHEET,
    ".json": "a JSON file",
    ".xml": XML,
    ".reqif": XML,
    ".html": HTML,
}
ITEM_LINE = re.compile(r"^(?:[-*+] |\||\d+[.)] |[#* ]{0,9}[A-Z]+-\d)", re.MULTILINE)


def _read_text(name: str, content: bytes) -> Reading:
    text = decode(name, content)
    # Counting rows and list items takes a moment, where reading that many takes minutes.
    _check_count(name, len(ITEM_LINE.findall(text)))
    return read_prd(name, text)


READERS: dict[str, Callable[[str, bytes], Reading]] = {TEXT: _read_text}


def read(name: str, content: bytes) -> Reading:
    """Raises `Invalid` with one line that names the file, the place and the cause."""
    name = safe_name(name)
    check_size(name, len(content))
    if not content:
        raise Invalid(f"{name}: is empty.")
    if is_junit(content):
        raise Invalid(f"{name}: is a JUnit report. Upload it on the Tests page of its spec.")
    found = _format_of(name, content)
    if found == IMAGE:
        raise Invalid(f"{name}: is an image, not text.")
    if found not in READERS:
        raise Invalid(f"{name}: is {found}, which Disco does not read yet. Import a Markdown or text file.")
    reading = READERS[found](name, content)
    _check_limits(reading)
    return reading


def is_folder(name: str, content: bytes) -> bool:
    """Whether it is a zip that the Markdown folder's reader should try."""
    return _format_of(name, content) == ZIP and PurePath(name).suffix.lower() != ".reqifz"


def _format_of(name: str, content: bytes) -> str:
    """The content decides, since a name can be wrong."""
    suffix = PurePath(name).suffix.lower()
    found = next((what for start, what in SIGNATURES.items() if re.match(start, content[:1024])), None)
    if found == ZIP:
        return WORD if b"word/document" in content else SHEET if b"xl/workbook" in content else ZIP
    if found is None and suffix in BINARY_SUFFIXES:
        raise Invalid(
            f"{name}: is named like {BINARY_SUFFIXES[suffix]}, but is not one. If it is text, rename it."
        )
    return found or TEXT_SUFFIXES.get(suffix, TEXT)


def _check_count(name: str, count: int) -> None:
    if count > MAX_ITEMS:
        raise Invalid(f"{name}: is over the limit of {MAX_ITEMS:,} items an import.")


def _check_limits(reading: Reading) -> None:
    _check_count(reading.file_name, len(reading.items))
    for found in reading.items:
        if any(isinstance(value, str) and len(value) > MAX_FIELD_LENGTH for value in found.values.values()):
            limit = f"the limit of {MAX_FIELD_LENGTH:,} characters a field"
            raise Invalid(f"{reading.file_name}: line {found.line}: is over {limit}.")

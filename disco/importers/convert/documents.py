"""The converter for each format of document."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from disco.common.archives import Archive
from disco.common.decoding import decode
from disco.common.errors import Invalid
from disco.importers.convert import pandoc
from disco.importers.convert.conversion import SCAN, Conversion
from disco.importers.convert.html import convert_html, convert_mhtml
from disco.importers.convert.text import convert_text
from disco.importers.convert.tree import markdown_of
from disco.importers.convert.word import convert_word, stored
from disco.importers.limits import check_lines, check_tags
from disco.importers.pictures import MARK

ODT_REMARKS = {
    b"<office:annotation": "The document's comments were left out.",
    b"<text:changed-region": "The document has tracked changes. It was read as if all were accepted.",
    b"<draw:object": "Charts and embedded files were left out.",
}
ONLY_PICTURES = re.compile(rf"!\[[^\]]*\]\([^()]*\)|{re.escape(MARK[:-1])}[^\]]*\]")


@dataclass(frozen=True)
class Converter:
    media_type: str
    _convert: Callable[[Conversion, bytes], str]

    def convert(self, conversion: Conversion, content: bytes) -> str:
        try:
            text = self._convert(conversion, content)
        except RecursionError as error:
            raise Invalid(f"{conversion.name}: is nested too deeply to be a document.") from error
        check_lines(conversion.name, text)
        return text


def check_has_words(name: str, text: str) -> None:
    if not text.strip():
        raise Invalid(f"{name}: is empty.")
    if not ONLY_PICTURES.sub("", text[:100_000]).strip():
        raise Invalid(f"{name}: {SCAN}")


def _text(conversion: Conversion, content: bytes) -> str:
    return convert_text(conversion, decode(conversion.name, content))


def _markup(source_format: str, conversion: Conversion, content: bytes) -> str:
    text = decode(conversion.name, content)
    check_lines(conversion.name, text)
    return markdown_of(pandoc.parse(conversion.name, text.encode(), source_format), conversion)


def _rtf(conversion: Conversion, content: bytes) -> str:
    return markdown_of(pandoc.parse(conversion.name, content, "rtf"), conversion)


def _odt(conversion: Conversion, content: bytes) -> str:
    archive = Archive(conversion.name, content)
    parts = {path: archive.read(path) for path in archive.files}
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise Invalid(f"{conversion.name}: is protected by a password. Save a copy without one.")
    body = parts.get("content.xml", b"")
    check_tags(conversion.name, body)
    for tag, remark in ODT_REMARKS.items():
        if tag in body:
            conversion.warn(remark)
    return markdown_of(pandoc.parse(conversion.name, stored(parts), "odt"), conversion)


MARKDOWN = Converter("text/markdown", _text)
PLAIN = Converter("text/plain", _text)
WORD = Converter("application/vnd.openxmlformats-officedocument.wordprocessingml.document", convert_word)
ODT = Converter("application/vnd.oasis.opendocument.text", _odt)
RTF = Converter("application/rtf", _rtf)
HTML = Converter("text/html", convert_html)
MHTML = Converter("multipart/related", convert_mhtml)

BY_SUFFIX = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), MARKDOWN),
    ".txt": PLAIN,
    ".rst": Converter("text/x-rst", partial(_markup, "rst")),
    ".adoc": Converter("text/asciidoc", partial(_markup, "asciidoc")),
    ".html": HTML,
    ".htm": HTML,
    ".docx": WORD,
    ".odt": ODT,
    ".rtf": RTF,
}

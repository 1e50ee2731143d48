"""Binds the pages of a folder or a zip into one document.

That is how Notion, Confluence and Google Docs export a page, and how a long PRD is split into sections.
"""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote

from disco.common.archives import MAX_FILE_BYTES, Archive, check_unpacked
from disco.common.errors import Invalid
from disco.documents.blocks import Block, Style, row_of, write_markdown
from disco.importers.convert.conversion import Conversion
from disco.importers.convert.documents import BY_SUFFIX
from disco.importers.convert.text import code_lines
from disco.importers.markdown import escaped
from disco.importers.reading import Reading, SourcePart
from disco.importers.tables.csv_files import read_csv

NOTION_ID = re.compile(r" [0-9a-f]{32}(?:_all)?$")
INDEXES = ("index", "readme", "summary", "_index")
HIDDEN = re.compile(r"(?:^|/)(?:\.|__MACOSX/|node_modules/|~\$)")
# What an export carries to style its pages.
DRESSING = re.compile(r"(?i)\.(?:css|js)$|(?:^|/)images/icons/|(?:^|/)(?:thumbs\.db|licen[cs]e[^/]*)$")
LINK = re.compile(
    r"(?<!!)\[((?:[^\[\]\n]|\[[^\[\]\n]*\]){1,500})\]\(<?((?:[^()<>\n]|\([^()\n]*\)){1,2000}?)>?\)"
)
HEADING = re.compile(r"(#{1,6}) +(.*)")
CONFLUENCE_INDEX = re.compile(r"^#+ Available Pages:$", re.MULTILINE)
MOST_PAGES = 1000


class Files:
    """The files of a zip, and those of the zips that are all it holds, as Notion packs a large export."""

    def __init__(self, archive: Archive, hidden: re.Pattern[str] = HIDDEN) -> None:
        paths = [path for path in archive.files if not hidden.search(path)]
        archives = [archive]
        if paths and all(path.lower().endswith(".zip") for path in paths):
            archives = [Archive(f"{archive.name}: {path}", archive.read(path)) for path in paths]
            entries = [entry for each in archives for entry in each.files.values()]
            check_unpacked(archive.name, len(entries), sum(entry.file_size for entry in entries))
        self.readers: dict[str, Callable[[], bytes]] = {
            unicodedata.normalize("NFC", path): partial(each.read, path)
            for each in archives
            for path in each.files
            if not hidden.search(path)
        }
        self.pages = sorted(filter(is_page, self.readers), key=natural)
        self.used: set[str] = set()
        self._folded = {path.casefold(): path for path in self.readers}

    @property
    def is_export(self) -> bool:
        return any(map(is_notion_page, self.pages))

    def find(self, page: str, address: str) -> str | None:
        paths = (
            posixpath.normpath(posixpath.join(posixpath.dirname(page), each)) for each in spellings(address)
        )
        return next((found for path in paths if (found := self._folded.get(path.casefold()))), None)

    def read(self, path: str) -> bytes:
        self.used.add(path)
        return self.readers[path]()

    def beside(self, page: str, address: str) -> bytes | None:
        return self.read(path) if (path := self.find(page, address)) else None


def spellings(address: str) -> list[str]:
    """The paths that an address may mean."""
    paths = (unquote(re.sub(r"[?#].*", "", address)), address)
    return [unicodedata.normalize("NFC", path).replace("\\", "/") for path in paths]


def is_page(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in BY_SUFFIX and not DRESSING.search(path)


def is_notion_page(path: str) -> bool:
    return NOTION_ID.search(PurePosixPath(path).stem) is not None


def is_index(path: str) -> bool:
    return PurePosixPath(path).stem.lower() in INDEXES


def natural(path: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.lower())]


def bind_pages(name: str, media_type: str, files: Files) -> tuple[Reading, Conversion]:
    """Returns a reading whose text is the first page, then each page in the order of the links to it."""
    binder = _Binder(name, files)
    top = min(path.count("/") for path in files.pages)
    highest = [path for path in files.pages if path.count("/") == top]
    indexes = list(filter(is_index, highest))
    first = (indexes or highest)[0]
    binder.add(first, 0)
    for path in files.pages if files.is_export else highest:
        binder.add(path, int(bool(indexes) or len(highest) == 1))
    for path in files.readers:
        if path not in files.used and not DRESSING.search(path):
            binder.conversion.warn(
                "These files are not shown in the document, and were left out", _named(path)
            )
    reading = Reading("prd", media_type, name, "\n\n".join(binder.texts.values()) + "\n")
    line = 1
    for path, text in binder.texts.items():
        has_lines = path.endswith(".md")
        shown = "" if has_lines and len(binder.texts) == 1 else _named(path)
        reading.source_parts.append(SourcePart(line, shown, has_lines, path))
        line += text.count("\n") + 2
    if not indexes and len(highest) > 1:
        reading.title = reading.name
    return reading, binder.conversion


def _named(path: str) -> str:
    file = PurePosixPath(path)
    return NOTION_ID.sub("", file.stem) + file.suffix


class _Binder:
    def __init__(self, name: str, files: Files) -> None:
        self.name, self.files = name, files
        self.conversion = Conversion(name)
        self.texts: dict[str, str] = {}
        self._size = 0
        # The words of the databases that were met. Notion also exports each row as a page.
        self._tabled: set[str] = set()

    def add(self, first: str, level: int) -> None:
        """Adds a page with its headings moved down by `level`, and then the pages that it links to."""
        waiting = [(first, level)]
        while waiting:
            path, level = waiting.pop()
            if path in self.files.used:
                continue
            if len(self.texts) >= MOST_PAGES:
                raise Invalid(f"{self.name}: is over the limit of {MOST_PAGES:,} pages.")
            linked: list[str] = []
            text = self._converted(path)
            if not self.texts and CONFLUENCE_INDEX.search(text):
                # It only lists the pages of a space, the first of which is the document.
                list(self._lines(path, text, level, linked))
                waiting += [(each, int(at > 0)) for at, each in enumerate(linked)][::-1]
                continue
            if text.strip() and not (self._tabled and _words([text]) <= self._tabled):
                self.texts[path] = "\n".join(self._lines(path, text, level, linked)).rstrip()
            # A page that lies beside this one is no part of it, unless this is the first.
            waiting += [(each, max(level + (each.count("/") > path.count("/")), 1)) for each in linked[::-1]]

    def _converted(self, path: str) -> str:
        content, conversion = self.files.read(path), self.conversion
        if not content.strip():
            return ""
        conversion.name, conversion.beside = f"{self.name}: {path}", partial(self.files.beside, path)
        text = BY_SUFFIX[PurePosixPath(path).suffix.lower()].convert(conversion, content)
        self._size += len(text)
        if self._size > MAX_FILE_BYTES:
            raise Invalid(f"{self.name}: is over the limit of 25 MB of text an import.")
        return text

    def _lines(self, path: str, text: str, level: int, linked: list[str]) -> Iterator[str]:
        def relinked(link: re.Match[str]) -> str:
            target = self.files.find(path, link[2])
            if target and target.lower().endswith(".csv"):
                tables.append(self._table(target))
                return link[1]
            if target and is_page(target):
                linked.append(target)
                return f"[{link[1]}](#{re.sub(r'[^A-Za-z0-9]+', '-', link[1]).strip('-').lower()})"
            return link[0]

        lines = text.split("\n")
        are_code = list(code_lines(lines))
        headings = {
            at: found for at, line in enumerate(lines) if not are_code[at] and (found := HEADING.match(line))
        }
        down = (
            max(level + 1 - min((len(each[1]) for each in headings.values()), default=1), 0) if level else 0
        )
        for at, line in enumerate(lines):
            tables: list[str] = []
            if at in headings:
                line = f"{'#' * min(len(headings[at][1]) + down, 6)} {headings[at][2]}"
            yield line if are_code[at] else LINK.sub(relinked, line)
            yield from (f"\n{table}" for table in tables if table)

    def _table(self, path: str) -> str:
        """Writes one of Notion's databases. The file that ends in _all has the hidden rows too."""
        whole = f"{path[:-4]}_all.csv"
        if path in self.files.used:
            return ""
        self.files.used.add(path)
        grid = read_csv(
            f"{self.name}: {path}", self.files.read(whole if whole in self.files.readers else path)
        )
        rows = [
            [escaped(cell).replace("|", "\\|").replace("\n", "<br>") for cell in row.cells]
            for row in grid.rows
        ]
        self._tabled |= _words(cell for row in rows for cell in row)
        return write_markdown(
            Block(Style.ROW if at else Style.TABLE, row_of(row)) for at, row in enumerate(rows)
        )


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+", text)}

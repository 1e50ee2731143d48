"""Cleans the text of other formats, and writes plain words as Markdown."""

import re
import unicodedata

from disco.common.decoding import CONTROL, INVISIBLE

LIGATURE = re.compile("[\ufb00-\ufb06]")
# Symbol fonts keep their bullets in the private use area. A lone surrogate cannot be stored.
UNPRINTABLE = re.compile("[\xad\ud800-\uf8ff]")
SPACES = str.maketrans("\xa0\u202f\u2011", "  -")
LIKE_MARKDOWN = re.compile(
    r"[*`]|\\(?![^\W_])|(?<![^\W_])_|_(?![^\W_])|~(?=~)|&(?=#?\w{1,30};)|\](?=[(:])"
    r"|<(?=!--|(?i:br ?/?|/?(?:su[bp]|u))>|[^\s<>]{0,200}[:@])"
)
BLOCK_MARK = re.compile(r"^(?=#{1,6}[^#]|>|\||[-=]{3})")
# An entry of a table of contents.
LEADER = re.compile(r"(?:[.·…_] ?){5} ?(?:\d{1,4}|[ivxl]{1,6})$")


def printable(text: str) -> str:
    text = LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = CONTROL.sub("", UNPRINTABLE.sub("", INVISIBLE.sub("", text)))
    return unicodedata.normalize("NFC", text.translate(SPACES))


def escaped(text: str) -> str:
    return LIKE_MARKDOWN.sub(lambda found: f"\\{found[0]}", text)


def tidy(text: str) -> str:
    return escaped(" ".join(printable(text).split()))


def as_heading(level: int, text: str) -> str:
    return f"{'#' * min(level, 6)} {tidy(text)}"


def as_paragraph(text: str) -> str:
    """Escapes text that would open a code block or a section."""
    return BLOCK_MARK.sub(r"\\", tidy(text))


def as_table(rows: list[list[str]]) -> str:
    width = max(map(len, rows))
    lines = [f"| {' | '.join(map(_cell, row + [''] * (width - len(row))))} |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * width, *lines[1:]])


def _cell(text: str) -> str:
    return "<br>".join(filter(None, map(tidy, text.split("\n")))).replace("|", "\\|")


class Indenter:
    """Indents nested list items.

    Markdown nests a list item only under one that it has seen, and as deep as that one's marker.
    """

    def __init__(self) -> None:
        self._open: list[tuple[float, int]] = []

    def close(self) -> None:
        self._open.clear()

    def item(self, depth: float, marker: str, text: str) -> str:
        while self._open and self._open[-1][0] >= depth:
            self._open.pop()
        indent = sum(width for _, width in self._open[:6])
        self._open.append((depth, len(marker) + 1))
        return f"{' ' * indent}{marker} {as_paragraph(text)}"

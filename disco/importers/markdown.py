"""Writes other formats as Markdown, to be read like any other: reStructuredText, AsciiDoc, Word and PDF."""

import re
import unicodedata
from collections.abc import Callable

from disco.common.decoding import CONTROL, INVISIBLE

ADORNMENT = re.compile(r"([=\-~^#*\"'+`_])\1{2,}")
DIRECTIVE = re.compile(r"\.\.(?: +(?:([\w-]+):: *)?(.*))?")
GRID_RULE = re.compile(r"\+[-=]+\+[-=]+\+")
GRID_ROW = re.compile(r"\|([^|]*)\|([^|]*)\|")
RST_LINK = re.compile(r"(:doc:)?`([^`<>]*?) ?(?:<([^`<>]+)>)?`(?(1)|__?(?!\w))")
ASCIIDOC_HEADING = re.compile(r"^(={1,6})(?= \S)")
ASCIIDOC_LINK = re.compile(r"\b(?:link:|xref:|(?=https?://))([^\s\[\]]{1,500})\[([^\[\]]*)\]")
ASCIIDOC_FENCE = re.compile(r"-{4,}|\.{4,}")
ASCIIDOC_ASIDE = re.compile(r"//.*|:[\w!-]+:|\[source\b.*\]|\[\[.*\]\]")

LIGATURE = re.compile("[\ufb00-\ufb06]")
# Symbol fonts keep their bullets in the private use area. A lone surrogate cannot be stored.
UNPRINTABLE = re.compile("[\xad\ud800-\uf8ff]")
SPACES = str.maketrans("\xa0\u202f\u2011", "  -")
BLOCK_MARK = re.compile(r"^(?=#{1,6}[^#]|>|\||```|~~~|[-=_]{3})")
# An entry of a table of contents.
LEADER = re.compile(r"(?:[.·…_] ?){5} ?(?:\d{1,4}|[ivxl]{1,6})$")


def as_markdown(suffix: str, lines: list[str]) -> list[str]:
    """Converts reStructuredText or AsciiDoc line for line, so that line numbers stay true."""
    convert = CONVERTERS.get(suffix.lower())
    return convert([line.replace("\xa0", " ").rstrip() for line in lines]) if convert else lines


def _from_rst(lines: list[str]) -> list[str]:
    written, styles = list(lines), dict[tuple[str, bool], int]()
    at = 0
    while at < len(lines):
        line, following = lines[at], lines[at + 1] if at + 1 < len(lines) else ""
        if directive := DIRECTIVE.fullmatch(line):
            at = _directive(written, at, directive[1] or "", directive[2] or "")
            continue
        if line and ADORNMENT.fullmatch(following) and not ADORNMENT.fullmatch(line):
            has_overline = at > 0 and written[at - 1] == following
            # A style's level is the order in which it first appears.
            level = styles.setdefault((following[0], has_overline), len(styles) + 1)
            written[at - has_overline] = written[at + 1] = ""
            written[at] = f"{'#' * min(level, 6)} {line.strip()}"
            at += 1
        elif GRID_RULE.fullmatch(line):
            written[at] = ""
        elif row := GRID_ROW.fullmatch(line):
            written[at] = ": ".join(filter(None, (row[1].strip(), row[2].strip())))
        else:
            written[at] = RST_LINK.sub(lambda link: f"[{link[2] or link[3]}]({link[3] or link[2]})", line)
        at += 1
    return written


def _directive(lines: list[str], start: int, name: str, argument: str) -> int:
    """Fences code and blanks a comment. Returns where to go on."""
    end = next((at for at in range(start + 1, len(lines)) if lines[at][:1].strip()), len(lines))
    if name in ("code", "code-block", "sourcecode") and not lines[end - 1]:
        lines[start], lines[end - 1] = f"```{argument}", "```"
    elif not name and not argument.startswith(("_", "[")):
        lines[start:end] = [""] * (end - start)
    return end


def _from_asciidoc(lines: list[str]) -> list[str]:
    written, in_code = [], False
    for line, before in zip(lines, ["", *lines], strict=False):
        is_underline = line.startswith("-") and len(line) == len(before) and not in_code
        if ASCIIDOC_FENCE.fullmatch(line) and not is_underline:
            line, in_code = "```", not in_code
        elif not in_code:
            line = "" if ASCIIDOC_ASIDE.fullmatch(line) else ASCIIDOC_LINK.sub(r"[\2](\1)", line)
            line = ASCIIDOC_HEADING.sub(lambda found: "#" * len(found[1]), line)
        written.append(line)
    return written


CONVERTERS: dict[str, Callable[[list[str]], list[str]]] = {".rst": _from_rst, ".adoc": _from_asciidoc}


def printable(text: str) -> str:
    text = LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = CONTROL.sub("", UNPRINTABLE.sub("", INVISIBLE.sub("", text)))
    return unicodedata.normalize("NFC", text.translate(SPACES))


def tidy(text: str) -> str:
    return " ".join(printable(text).split())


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

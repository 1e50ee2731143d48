"""Reads several Markdown files, each by itself, and binds what they hold into one reading."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath

from disco.importers.convert.conversion import Conversion
from disco.importers.leftovers import leftovers
from disco.importers.outline import UNDERLINE, Outline, Paragraph, Section, read_outline
from disco.importers.parts import Part, parts_of
from disco.importers.reading import Collector, Found, FoundBlock, Reading, SourcePart
from discovery.tracking.wording import plain

CODE_OR_COMMENT = re.compile(r"(```.*?(?:```|\Z)|`[^`\n]*`)| ?<!--.*?(?:-->|\Z)", re.DOTALL)
RULE = re.compile(r"\A\s*(?:[-=~^*_]{3,}\s*\n)|(?:\n[ \t]*[-=*_]{3,}[ \t]*)\s*\Z")
NAMED_SECTION = re.compile(r"(?i)\W*(?:status|context|decision|consequences|alternatives)\W*")


class MarkdownFile(Collector):
    """One file, with its own line numbers and keys."""

    def __init__(self, path: str, text: str) -> None:
        super().__init__(Reading("", "text/markdown", path, text))
        self.path = PurePosixPath(path)
        self.copied: set[int] = set()
        # The spec in whose document its prose belongs.
        self.spec: Found | None = None

    @cached_property
    def outline(self) -> Outline:
        return read_outline("\n".join(self.lines), lambda line: NAMED_SECTION.fullmatch(line) is not None)

    @cached_property
    def sections(self) -> list[Section]:
        return list(self.outline.root.walk())[1:]

    @cached_property
    def _own_ends(self) -> dict[Section, int]:
        starts = [*(section.line for section in self.sections), len(self.lines) + 1]
        return {each: start - 1 for each, start in zip(self.outline.root.walk(), starts, strict=True)}

    @cached_property
    def _headings(self) -> dict[int, str]:
        below = (section.line + 1 for section in self.sections if section.line < len(self.lines))
        underlines = {line: "" for line in below if UNDERLINE.fullmatch(self.lines[line - 1])}
        return underlines | {section.line: f"**{plain(section.title)}**\n" for section in self.sections}

    def own_end(self, section: Section) -> int:
        """Returns a section's last line before any subsection."""
        return self._own_ends[section]

    def end(self, section: Section) -> int:
        return self.end(section.children[-1]) if section.children else self.own_end(section)

    def take(self, first: int, last: int, without: Collection[int] = ()) -> str:
        """Returns these lines as written, code included, and marks them as used."""
        self.use(first, last)
        numbers = [number for number in range(first, last + 1) if number not in without]
        self.copied.update(numbers)
        text = "\n".join(self._headings.get(at, self.lines[at - 1]).rstrip(" ") for at in numbers)
        text = RULE.sub("", CODE_OR_COMMENT.sub(lambda found: found[1] or "", text).rstrip())
        return re.sub(r"\n{3,}", "\n\n", text).strip("\n")

    def take_body(self, section: Section, without: Collection[int] = ()) -> str:
        return self.take(section.line + 1, self.end(section), without)


def own_parts(section: Section) -> list[Part]:
    return [part for part in parts_of(section.blocks) if isinstance(part, Part)]


def list_items(section: Section) -> Iterator[Part]:
    """Yields each item of a section's outermost lists, with all that is nested in it."""
    item: Part | None = None
    for block in section.blocks:
        if not isinstance(block, Paragraph):
            continue
        text, end = " ".join(block.lines), block.line + len(block.lines) - 1
        if item and (block.depth > 1 or (block.depth and not block.is_bullet)):
            item.text += f"\n{'  ' * (block.depth - 2)}- {text}" if block.is_bullet else f"\n\n{text}"
            item.end = end
            continue
        yield from filter(None, [item])
        item = Part(text, block.line, end, 1, True) if block.is_bullet else None
    yield from filter(None, [item])


def combine_files(reading: Reading, md_files: Sequence[MarkdownFile], conversion: Conversion) -> None:
    """Joins the files into one reading.

    Each file's text follows its name, so that every quote stands in the one source document.
    """
    texts: list[str] = []
    offset, is_flat = 0, len({md_file.path.parent for md_file in md_files}) == 1
    for md_file in md_files:
        text, name = md_file.reading.text.rstrip("\n") + "\n", md_file.reading.file_name
        shown = "" if len(md_files) == 1 else md_file.path.name if is_flat else name
        if shown:
            text, offset = f"<!-- {name} -->\n\n{text}", offset + 2
        reading.source_parts.append(SourcePart(offset + 1, shown, True, name))
        texts.append(text)
        for found in md_file.reading.items:
            found.line += offset
        reading.items += md_file.reading.items
        where = f"{shown}: " if shown else ""
        for warning in dict.fromkeys([*md_file.outline.warnings, *md_file.reading.warnings]):
            reading.warnings.append(f"{where}l{warning[1:]}" if where else warning)
        reading.blocks += (
            FoundBlock(replace(block, line=block.line + offset), spec=md_file.spec)
            for block in leftovers(conversion, md_file)
        )
        offset += text.count("\n") - 1
    reading.text = "\n".join(texts)

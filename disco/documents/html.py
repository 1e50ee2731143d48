"""Draws blocks as HTML: for readers, the editor, an import's preview, the history and the exports."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape

from django.utils.safestring import SafeString, mark_safe

from disco.common.markdown import ImageSource, KeyLinker, plain_line, render_inline, stored_images_only
from disco.documents.blocks import (
    LIST_STYLES,
    ROW_STYLES,
    WHOLE_STYLES,
    Block,
    Style,
    cells_of,
    gap_between,
    is_several_blocks,
    numbers_of,
    read_markdown,
    table_at,
    unfenced,
)

DIAGRAM = "mermaid"


@dataclass(frozen=True)
class Sources:
    """Where keys, pictures and diagrams lead."""

    keys: KeyLinker | None = None
    images: ImageSource = stored_images_only
    # Gives the address of a diagram's picture, or None to show its source.
    diagrams: Callable[[str], str | None] = lambda source: None


@dataclass(frozen=True)
class Marked:
    """A block with what a page adds to it. All three strings are HTML, and the caller has escaped them."""

    block: Block
    attributes: str = ""
    before: str = ""
    after: str = ""
    # In place of the block's own words, as for one that is withheld. A row has one for each cell.
    content: Sequence[str] | None = None


def is_group(block: Block) -> bool:
    """Whether it is drawn as several blocks. A form can put a list into what was one line."""
    if block.style == Style.GROUP:
        return True
    return block.style not in {*WHOLE_STYLES, *ROW_STYLES, Style.HEADING} and is_several_blocks(block.text)


def content_of(block: Block, sources: Sources) -> list[str]:
    """The HTML inside a block's element: that of each cell for a row, and otherwise one string."""
    if block.style in ROW_STYLES:
        cells = (cell.replace("\\|", "|") for cell in cells_of(block.text))
        return [render_inline(cell, keys=sources.keys, images=sources.images) for cell in cells]
    if is_group(block):
        return [draw([Marked(part) for part in read_markdown(block.text)], sources)]
    if block.style == Style.CODE:
        return [_code(*unfenced(block.text), sources)]
    return [render_inline(block.text, keys=sources.keys, images=sources.images)]


def _code(code: str, language: str, sources: Sources) -> str:
    source = f'<pre tabindex="0" data-language="{escape(language)}"><code>{escape(code)}</code></pre>'
    if language == DIAGRAM and (address := sources.diagrams(code)):
        alt = escape(diagram_description(code))
        picture = f'<img class="diagram" src="{escape(address)}" loading="lazy" alt="{alt}">'
        return f"{picture}<details><summary>Diagram as text</summary>{source}</details>"
    return source


def diagram_description(code: str) -> str:
    return f"Diagram: {plain_line(code[:300], inline=True)}"


def draw(marked: Sequence[Marked], sources: Sources) -> SafeString:
    """Draws a document. A heading of level one becomes an h2, as the page's title is the h1."""
    return mark_safe("".join(_Drawing(marked, sources).parts()))


class _Drawing:
    def __init__(self, marked: Sequence[Marked], sources: Sources) -> None:
        self.marked, self.sources = marked, sources
        self.blocks = [each.block for each in marked]
        self.numbers = numbers_of(self.blocks)
        # The tag of each list that is open. Each has an entry open too.
        self.lists: list[str] = []

    def parts(self) -> Iterator[str]:
        at = 0
        while at < len(self.marked):
            block = self.blocks[at]
            if block.style in ROW_STYLES:
                rows = table_at(self.blocks, at)
                yield self._close(0) + self._table([self.marked[row] for row in rows])
                at = rows.stop
                continue
            end = at + 1
            while end < len(self.blocks) and self.blocks[end].style == Style.RUN and not self._is_whole(at):
                end += 1
            if block.style in LIST_STYLES:
                yield self._entry(at) + self._element("div", self.marked[at:end])
            else:
                yield self._close(0 if block.style == Style.HEADING else block.depth)
                yield self._element(self._tag(at), self.marked[at:end])
            at = end
        yield self._close(0)

    def _is_whole(self, at: int) -> bool:
        return is_group(self.blocks[at]) or self.blocks[at].style in (Style.CODE, Style.DIVIDER)

    def _tag(self, at: int) -> str:
        block = self.blocks[at]
        if block.style == Style.HEADING:
            return f"h{min(max(block.depth, 2), 6)}"
        return "blockquote" if block.style == Style.QUOTE else "div" if self._is_whole(at) else "p"

    def _close(self, depth: int) -> str:
        closed, self.lists = self.lists[depth:], self.lists[:depth]
        return "".join(f"</li></{tag}>" for tag in reversed(closed))

    def _entry(self, at: int) -> str:
        block, number = self.blocks[at], self.numbers[at]
        tag, depth = "ol" if number else "ul", min(block.depth, len(self.lists))
        item = f'<li value="{number}">' if number else f'<li class="{block.style}">'
        goes_on = self.lists[depth : depth + 1] == [tag]
        opening = self._close(depth + goes_on) + ("</li>" if goes_on else f"<{tag}>")
        self.lists[depth:] = [tag]
        return opening + item

    def _element(self, tag: str, line: Sequence[Marked]) -> str:
        first, *runs = line
        style = "group" if is_group(first.block) else first.block.style
        box = {Style.TODO.value: "To do", Style.DONE.value: "Done"}.get(first.block.style)
        inner = f'<span class="tick" role="img" aria-label="{box}"></span>' if box else ""
        inner += "<hr>" if style == Style.DIVIDER else self._inner(first)
        for before, run in zip(line, runs, strict=False):
            gap = gap_between(before.block.text or "x", run.block.text or "x")
            inner += f'{gap}<span class="run"{run.attributes}>{self._inner(run)}</span>'
        level = f' data-level="{first.block.depth}"' if style == Style.HEADING else ""
        return f'<{tag} class="block {style}"{level}{first.attributes}>{inner}</{tag}>'

    def _content(self, each: Marked) -> Sequence[str]:
        return content_of(each.block, self.sources) if each.content is None else each.content

    def _inner(self, each: Marked) -> str:
        return each.before + "".join(self._content(each)) + each.after

    def _table(self, rows: Sequence[Marked]) -> str:
        contents = [list(self._content(row)) for row in rows]
        width, drawn = max(map(len, contents)), []
        for row, cells in zip(rows, contents, strict=True):
            cells += [""] * (width - len(cells))
            cells[0] = row.before + cells[0]
            cells[-1] += row.after
            is_header = row.block.style == Style.TABLE
            inner = "".join(
                f'<th scope="col">{c}</th>' if is_header and c else f"<td>{c}</td>" for c in cells
            )
            drawn.append(f"<tr{row.attributes}>{inner}</tr>")
        head = f"<thead>{drawn.pop(0)}</thead>" if rows[0].block.style == Style.TABLE else ""
        return f'<div class="block table-block"><table>{head}<tbody>{"".join(drawn)}</tbody></table></div>'

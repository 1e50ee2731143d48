"""Writes a document as one HTML file, which is also what its PDF is printed from.

Blocks are built as plain strings, since a template for each of 9,000 items would take seconds.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from html import escape
from itertools import count

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from disco.common.markdown import KeyLink, render_inline, render_markdown
from disco.documents import blocks as written
from disco.documents.blocks import Style
from disco.documents.diagrams import embedded_diagram
from disco.documents.html import DIAGRAM, Marked, Sources, draw
from disco.exporters.documents.assets import InlineAssets
from disco.exporters.documents.columns import LANDSCAPE, PORTRAIT, column_tags, text_of, with_columns
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.model import (
    Badge,
    Block,
    Code,
    Details,
    Document,
    Facts,
    Heading,
    Inline,
    ItemBlock,
    Key,
    Labelled,
    Line,
    Notice,
    Paragraph,
    Prose,
    Strong,
    Table,
    Text,
    Verbatim,
    Words,
    is_blank,
)
from disco.items.kinds import name_of
from disco.workspaces.brand import Brand

# Characters of HTML. A shorter item is kept on one page; a longer one would leave too much of a gap.
SHORT_ITEM = 1500
# A longer key does not fit in the margin.
LONG_KEY = 10
# A table with so many columns is set in smaller type.
MANY_COLUMNS = 7
CONTENTS_DEPTH = 2
ANCHOR = '<span class="anchor"'
# A description that is only a file's name, or what an editor puts there, makes no caption.
PICTURE = re.compile(r'<img src="[^"]*" alt="(?!(?:image|untitled|[^"]*\.\w{3,4})")([^"]+)">', re.IGNORECASE)
# A link that the author made to a place in another rendering of the text, which leads nowhere here.
OWN_ANCHOR = re.compile(r'<a href="#[^"]*"')
ON_PAPER = ("export/blocks.css", "export/document.css", "export/paged.css")
FOR_PDF = ("export/print-fonts.css", *ON_PAPER)
FOR_BROWSER = (*ON_PAPER, "export/browser.css", "export/phone.css", "export/banner.css")


@lru_cache(maxsize=32)
def document_assets(colour: str, ink: str, *, is_for_pdf: bool) -> InlineAssets:
    colours = f":root {{ --brand: {colour}; --link: {ink}; }}\n"
    return InlineAssets(FOR_PDF if is_for_pdf else FOR_BROWSER, further_style=colours)


class Markup:
    """Writes the blocks of one file. `homes` are the items that stand in it, which keys can link to."""

    def __init__(self, edition: Edition, homes: set[int], *, is_landscape: bool = False) -> None:
        self._edition = edition
        self._homes = homes
        self._room = LANDSCAPE if is_landscape else PORTRAIT
        self._anchored: set[int] = set()
        self._figures = count(1)
        self._level = 1

    def blocks(self, blocks: Iterable[Block], *, level: int = 1) -> SafeString:
        """`level` is that of the heading above them."""
        self._level = level
        return mark_safe(OWN_ANCHOR.sub("<a", self._blocks(blocks)))

    def _blocks(self, blocks: Iterable[Block]) -> str:
        return "".join(map(self._block, blocks))

    def _block(self, block: Block) -> str:
        match block:
            case Line():
                opening = '<p class="aside">' if block.is_aside else "<p>"
                return "" if is_blank(block) else f"{opening}{self._inlines(block.parts)}</p>\n"
            case Prose():
                return self._prose(block)
            case Verbatim():
                return f"<pre><code>{escape(block.text)}</code></pre>\n"
            case Notice():
                title, text = escape(block.title), escape(block.text)
                return f'<div class="notice {block.tone}"><strong>{title}</strong><p>{text}</p></div>\n'
            case Facts():
                pairs = (
                    f"<dt>{escape(name)}</dt><dd>{self._block(value)}</dd>" for name, value in block.pairs
                )
                return f'<dl class="facts">{"".join(pairs)}</dl>\n'
            case Labelled():
                label, value = f'<span class="label">{escape(block.label)}:</span>', self._block(block.value)
                return f"<p>{label} {value[3:]}" if value.startswith("<p>") else f"<p>{label}</p>{value}"
            case _:
                return self._container(block)

    def _container(self, block: Details | Text | Table | ItemBlock) -> str:
        match block:
            case Details():
                name = "nested" if block.is_nested else "details"
                return f'<div class="{name}">{self._blocks(block.blocks)}</div>'
            case Text():
                return self._text(block)
            case Table():
                return self._table(block)
            case ItemBlock():
                return self._item(block)

    def _item(self, block: ItemBlock) -> str:
        head = self._inlines([Strong(block.title), *block.badges])
        is_long = len(block.key.text.rpartition("/")[2]) > LONG_KEY
        key = f'<p class="item-key{" long" * is_long}">{self._key(block.key)}</p>'
        body = (f'<p class="item-head">{head}</p>' if head else "") + self._blocks(block.blocks)
        classes = "item short" if len(body) < SHORT_ITEM else "item"
        return f'<div class="{classes}">{key}<div class="item-body">{body}</div></div>\n'

    def _sources(self, scope: str) -> Sources:
        return Sources(partial(self._key_links, scope=scope), self._edition.embedded_image, embedded_diagram)

    def _prose(self, prose: Prose) -> str:
        if f"```{DIAGRAM}" in prose.text:
            return self._text(Text([*map(Paragraph, written.read_markdown(prose.text))], prose.scope))
        keys = partial(self._key_links, scope=prose.scope)
        html = render_markdown(prose.text, keys=keys, images=self._edition.embedded_image)
        return with_columns(html, self._room)

    def _text(self, text: Text) -> str:
        sources = self._sources(text.scope)
        marked = [self._marked(paragraph, sources) for paragraph in text.paragraphs]
        return with_columns(draw(marked, sources), self._room)

    def _marked(self, paragraph: Paragraph, sources: Sources) -> Marked:
        block, content = paragraph.block, [self._blocks(paragraph.content)] if paragraph.content else None
        if block.style == Style.HEADING:
            block = replace(block, depth=min(self._level + block.depth, 6))
        before, after = self._inlines(paragraph.before), self._inlines(paragraph.after)
        if block.style == Style.PICTURE:
            content = [render_inline(block.text, images=sources.images)]
            if found := PICTURE.fullmatch(content[0]):
                number = f'Figure <span class="count">{next(self._figures)}</span>.'
                after = f'<span class="caption">{number} {found[1]} {after}</span>'
        after = after and f' <span class="after">{after}</span>'
        return Marked(block, before=before + " " * bool(text_of(before)), after=after, content=content)

    def _table(self, table: Table) -> str:
        labels = [render_inline(label) for label in table.columns]
        rows: list[Sequence[str]] = [[self._blocks(cell) for cell in row] for row in table.rows]
        openings = [f'<td data-label="{escape(text_of(label))}">' for label in labels]
        body = "".join(
            ["<tr>" + "</td>".join(map(str.__add__, openings, row)) + "</td></tr>\n" for row in rows]
        )
        cells = "".join(f'<th scope="col">{label}</th>' if label else "<td></td>" for label in labels)
        head = f"<thead><tr>{cells}</tr></thead>" if any(labels) else ""
        columns, is_wide = column_tags(labels, rows, self._room), len(labels) >= MANY_COLUMNS
        return f'<table class="listing{" wide" * is_wide}">{columns}{head}<tbody>{body}</tbody></table>\n'

    def _inlines(self, parts: Iterable[Inline]) -> str:
        joined = "".join([part if part == "," else " " + part for part in map(self._inline, parts) if part])
        joined = joined.lstrip()
        return joined.replace('"></span> ', '"></span>', 1) if joined.startswith(ANCHOR) else joined

    def _inline(self, part: Inline) -> str:
        match part:
            case Key():
                return self._key(part)
            case Words():
                keys = partial(self._key_links, scope=part.scope)
                return render_inline(part.text, keys=keys, images=self._edition.embedded_image)
            case str():
                return escape(part)
            case Badge():
                return f'<span class="badge {part.tone}">{escape(part.text)}</span>'
            case Strong():
                return f"<strong>{escape(part.text)}</strong>" if part.text else ""
            case Code():
                return f"<code>{escape(part.text)}</code>"

    def _key(self, key: Key) -> str:
        if not key.text:
            return ""
        scope, slash, own = escape(key.text).rpartition("/")
        text = f'<span class="scope">{scope}{slash}</span>{own}' if scope else own
        if key.is_home and key.item not in self._anchored:
            self._anchored.add(key.item)
            if key.is_typed:
                return f'{ANCHOR} id="item-{key.item}"></span>'
            return f'<span class="key home" id="item-{key.item}">{text}</span>'
        if key.is_typed:
            return ""
        preview = escape(self._preview(key.item))
        if href := self._href(key.item):
            return f'<a class="key" href="{href}" title="{preview}">{text}</a>'
        return f'<span class="key" title="{preview}">{text}</span>'

    def _key_links(self, text: str, scope: str) -> Iterator[KeyLink]:
        for start, end, item in self._edition.graph.mentions(text, scope):
            yield KeyLink(start, end, self._href(item), self._preview(item))

    def _href(self, item: int) -> str:
        return f"#item-{item}" if item in self._homes else ""

    def _preview(self, item: int) -> str:
        return name_of(self._edition.graph[item])[:200]


def bodies_of(document: Document, edition: Edition) -> Iterator[tuple[Heading, SafeString]]:
    """Each heading, with what stands between it and the next one."""
    markup = Markup(edition, document.anchors, is_landscape=document.is_landscape)
    for heading in document.headings:
        yield heading, markup.blocks(heading.section.blocks, level=heading.depth + 1)


def in_contents(document: Document) -> list[Heading]:
    """The chapters and their sections, less one that is alone in its chapter and has no number."""
    chapters = [each for each in document.headings if each.depth == 1 and not each.is_in_appendix]
    split = {each.path for each in chapters if sum(not part.is_empty for part in each.section.sections) > 1}
    return [
        each
        for each in document.headings
        if each.depth == 1
        or (each.depth == CONTENTS_DEPTH and each.number)
        or each.path.rpartition("-")[0] in split
    ]


def document_html(document: Document, edition: Edition, brand: Brand, assets: InlineAssets) -> str:
    context = {
        "document": document,
        "assets": assets,
        "logo": brand.logo_address,
        "notices": Markup(edition, set()).blocks(document.notices),
        "contents": in_contents(document),
        "bodies": list(bodies_of(document, edition)),
    }
    return render_to_string("exporters/documents/document.html", context)

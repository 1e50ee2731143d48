"""Writes a document as one HTML file, which is also what its PDF is printed from.

Blocks are built as plain strings, since a template for each of 9,000 items would take seconds.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from html import escape

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from disco.common.markdown import KeyLink, render_markdown
from disco.exporters.documents.assets import InlineAssets
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.model import (
    Badge,
    Block,
    Code,
    Document,
    Facts,
    Inline,
    ItemBlock,
    Key,
    Labelled,
    Line,
    Notice,
    Prose,
    Section,
    Strong,
    Table,
    Verbatim,
    numbered,
)
from disco.items.kinds import name_of

# Characters of HTML. A shorter item is kept on one page; a longer one would leave too much of a gap.
SHORT_ITEM = 1500
# A longer key does not fit in the margin.
LONG_KEY = 10
FOR_PDF = InlineAssets(("export/blocks.css", "export/document.css", "export/paged.css"))
FOR_BROWSER = InlineAssets((*FOR_PDF.styles, "export/browser.css", "export/phone.css", "export/banner.css"))


class Markup:
    """Writes the blocks of one file. `homes` are the items that stand in it, which keys can link to."""

    def __init__(self, edition: Edition, homes: set[int]) -> None:
        self._edition = edition
        self._homes = homes
        self._anchored: set[int] = set()

    def blocks(self, blocks: Iterable[Block]) -> SafeString:
        return mark_safe(self._blocks(blocks))

    def _blocks(self, blocks: Iterable[Block]) -> str:
        return "".join(map(self._block, blocks))

    def _block(self, block: Block) -> str:
        match block:
            case Line():
                opening = '<p class="aside">' if block.is_aside else "<p>"
                return f"{opening}{self._inlines(block.parts)}</p>\n"
            case Prose():
                keys = partial(self._key_links, scope=block.scope)
                return render_markdown(block.text, keys=keys, images=self._edition.embedded_image)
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

    def _table(self, table: Table) -> str:
        labels = [escape(column.label) for column in table.columns]
        head = "".join(f'<th scope="col" class="w-{c.width}">{escape(c.label)}</th>' for c in table.columns)
        rows = (
            "".join(
                f'<td data-label="{label}">{self._blocks(cell)}</td>'
                for label, cell in zip(labels, row, strict=True)
            )
            for row in table.rows
        )
        body = "".join(f"<tr>{row}</tr>\n" for row in rows)
        return f'<table class="listing"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>\n'

    def _inlines(self, parts: Iterable[Inline]) -> str:
        written = filter(None, map(self._inline, parts))
        return "".join([part if part == "," else f" {part}" for part in written]).lstrip()

    def _inline(self, part: Inline) -> str:
        match part:
            case str():
                return escape(part)
            case Key():
                return self._key(part)
            case Badge():
                return f'<span class="badge {part.tone}">{escape(part.text)}</span>'
            case Strong():
                return f"<strong>{escape(part.text)}</strong>" if part.text else ""
            case Code():
                return f"<code>{escape(part.text)}</code>"

    def _key(self, key: Key) -> str:
        scope, slash, own = escape(key.text).rpartition("/")
        text = f'<span class="scope">{scope}{slash}</span>{own}' if scope else own
        if key.is_home and key.item not in self._anchored:
            self._anchored.add(key.item)
            return f'<span class="key home" id="item-{key.item}">{text}</span>'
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


@dataclass(frozen=True)
class Heading:
    """A section's heading, with what stands between it and the next one."""

    number: str
    title: str
    body: SafeString

    @property
    def depth(self) -> int:
        return self.number.count(".") + 1

    @property
    def anchor(self) -> str:
        return f"section-{self.number.replace('.', '-')}"


def document_html(document: Document, edition: Edition, assets: InlineAssets) -> str:
    markup = Markup(edition, Section("", sections=document.sections).items)
    context = {
        "document": document,
        "assets": assets,
        "notices": markup.blocks(document.notices),
        "headings": [
            Heading(number, section.title, markup.blocks(section.blocks))
            for number, section in numbered(document.sections)
        ],
    }
    return render_to_string("exporters/documents/document.html", context)

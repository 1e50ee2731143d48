"""People's text as safe HTML: Markdown, no raw HTML, and only links that cannot run a script."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from html import escape, unescape
from textwrap import shorten

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token


@dataclass(frozen=True)
class KeyLink:
    start: int
    end: int
    # Empty where there is nothing to jump to, as for an item that a document leaves out.
    href: str
    preview: str = ""


# Finds the keys in a stretch of plain text.
KeyLinker = Callable[[str], Iterable[KeyLink]]
# Gives the address at which to show an image, or None to show a link to it instead.
ImageSource = Callable[[str], str | None]

SHORTEST_MARGIN = 60
STORED_IMAGE = re.compile(r"/images/([0-9]{1,18})/")
BARE_ADDRESS = re.compile(r"https?://[^\s<>]*[^\s<>.,;:!?)\]'\"”’]")
OTHER_SCHEME = re.compile(r"(?!https?:|mailto:|data:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
ONLY_WORDS = re.compile(r"(?!.*_)[^\W\d][\w ,.:;?!'’“”%()–—-]*(?<! )")
ONLY_A_HEADING = re.compile(r"#+ .*|\*\*[^*\n]+\*\*:?")
# Code, in which a backslash is itself; or what stands for one character outside it.
CODE_OR_ESCAPE = re.compile(
    r"^ {0,3}(?P<fence>`{3,}|~{3,})[^\n`]*\n.*?(?:^ {0,3}(?P=fence)[`~]*|\Z)"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])|(?P<lone>\\\w)|(?P<entity>&#[0-9]{1,7};)"
    r"|(?P<ticks>`{1,3})[^`\n][^\n]{0,2000}?(?<!`)(?P=ticks)(?!`)",
    re.MULTILINE | re.DOTALL,
)

# What Markdown has no marks for. Any other HTML is shown as the text that it is.
TAG = re.compile(r"<br ?/?>|</?(?:sup|sub|u)>", re.IGNORECASE)


def _tag(state: StateInline, silent: bool) -> bool:
    if not (found := TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        is_break = found[0][1] in "bB"
        state.push("hardbreak" if is_break else "html_inline", "", 0).content = "" if is_break else found[0]
    state.pos = found.end()
    return True


_parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
_parser.inline.ruler.before("autolink", "tag", _tag)
_cleaner = nh3.Cleaner(
    tags={
        *("a", "blockquote", "br", "code", "em", "hr", "img", "li", "ol", "p", "pre", "s", "span", "strong"),
        *("sub", "sup", "u", "table", "tbody", "td", "th", "thead", "tr", "ul"),
    },
    attributes={
        "a": {"href", "title", "data-href"},
        "img": {"src", "alt"},
        "ol": {"start"},
        "span": {"title"},
    },
    allowed_classes={"a": {"key", "picture"}, "span": {"key"}},
    url_schemes={"http", "https", "mailto", "data"},
    attribute_filter=lambda tag, name, value: None if tag == "a" and _is_data(name, value) else value,
)


def _is_data(name: str, value: str) -> bool:
    return name == "href" and value.strip().lower().startswith("data:")


def stored_images_only(address: str) -> str | None:
    return address if STORED_IMAGE.fullmatch(address) else None


def render_markdown(
    text: str, *, keys: KeyLinker | None = None, images: ImageSource = stored_images_only
) -> SafeString:
    if not text:
        return mark_safe("")
    if ONLY_WORDS.fullmatch(text) and not (keys and any(keys(text))):
        # Most text is one plain sentence, and parsing it would be most of a large document's cost.
        return SafeString(f"<p>{escape(text, quote=False)}</p>\n")
    tokens = _parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            # A heading inside an item would break the outline of the page around it.
            token.type, token.content = "html_block", "<p><strong>" if token.nesting > 0 else "</strong></p>"
        elif token.children:
            _rejoin(token)
            token.children = list(_rewrite(token.children, keys, images))
    return mark_safe(_cleaner.clean(_parser.renderer.render(tokens, _parser.options, {})))


def render_inline(
    text: str, *, keys: KeyLinker | None = None, images: ImageSource = stored_images_only
) -> SafeString:
    """Renders one line's worth of Markdown, with no paragraph around it. Each line's end is a break."""
    if not text or (ONLY_WORDS.fullmatch(text) and not (keys and any(keys(text)))):
        return SafeString(escape(text, quote=False))
    tokens = list(_rewrite(_parser.parseInline(text)[0].children or [], keys, images))
    html = _parser.renderer.renderInline(tokens, _parser.options, {})  # type: ignore[attr-defined]
    return mark_safe(_cleaner.clean(html).replace("<br>\n", "<br>"))


def opening(text: str, length: int) -> str:
    """Returns the first paragraph that is more than a heading, cut at a sentence or else at a word."""
    paragraphs = text.split("\n\n")
    paragraph = next((found for found in paragraphs if not ONLY_A_HEADING.fullmatch(found)), paragraphs[0])
    if len(paragraph) <= length:
        return paragraph
    if (stop := paragraph.rfind(". ", length // 2, length)) > 0:
        return f"{paragraph[:stop]}. …"
    short = shorten(paragraph, length, placeholder=" …")
    # Some scripts have no spaces to shorten at.
    return short if short != "…" else paragraph[:length] + "…"


def plain_line(text: str, *, inline: bool = False) -> str:
    """Returns the text on one line without its markup. With `inline`, a leading "1." or "#" is text."""
    words = []
    for block in _parser.parseInline(text) if inline else _parser.parse(text):
        for token in block.children or [block]:
            is_break = token.type in ("softbreak", "hardbreak")
            words.append(" " if is_break else "" if token.type == "html_inline" else token.content)
        words.append(" ")
    return " ".join("".join(words).split())


def unescaped(text: str) -> str:
    r"""Markdown with the characters that were typed, which the editor stores as `\[`, `\_` and the like.

    It is for rules and for plain files. Rendering the result would take those characters for markup.
    """
    if "\\" not in text and "&#" not in text:
        return text
    if any(found["lone"] for found in CODE_OR_ESCAPE.finditer(text)):
        # The editor doubles a backslash. So it did not write this, which holds a Windows path or a pattern.
        return text
    return CODE_OR_ESCAPE.sub(
        lambda found: found["escaped"] or (unescape(found[0]) if found["entity"] else found[0]), text
    )


def _rejoin(inline: Token) -> None:
    """Joins the lines of a sentence that was wrapped at a document's margin. Typed breaks stay."""
    breaks = [token for token in inline.children or () if token.type in ("softbreak", "hardbreak")]
    lines = inline.content.split("\n")
    if len(lines) == len(breaks) + 1:
        for token, before, after in zip(breaks, lines, lines[1:], strict=False):
            if token.type == "softbreak" and len(before) >= SHORTEST_MARGIN and after.lstrip()[:1].islower():
                token.type, token.content = "text", " "


def _rewrite(tokens: list[Token], keys: KeyLinker | None, images: ImageSource) -> Iterator[Token]:
    inside_link = 0
    for token in tokens:
        inside_link += {"link_open": 1, "link_close": -1}.get(token.type, 0)
        if token.type == "text" and not inside_link:
            yield _html("".join(_linked(token.content, keys)))
        elif token.type == "link_open" and OTHER_SCHEME.match(address := str(token.attrs["href"])):
            # No click follows it, but the editor has to write it back.
            token.attrs["data-href"] = address
            yield token
        elif token.type == "image":
            address, alt = str(token.attrs["src"]), escape(token.content or "Image")
            shown = images(address)
            yield _html(
                f'<img src="{escape(shown)}" alt="{alt}">'
                if shown
                else _anchor(address, alt, " class=picture")
            )
        else:
            yield token


def _linked(text: str, keys: KeyLinker | None) -> Iterator[str]:
    position = 0
    for address in BARE_ADDRESS.finditer(text):
        yield from _with_keys(text[position : address.start()], keys)
        yield _anchor(address[0], escape(address[0]))
        position = address.end()
    yield from _with_keys(text[position:], keys)


def _with_keys(text: str, keys: KeyLinker | None) -> Iterator[str]:
    position = 0
    for link in keys(text) if keys else ():
        yield escape(text[position : link.start])
        key, title = escape(text[link.start : link.end]), escape(link.preview)
        if link.href:
            yield f'<a class="key" href="{escape(link.href)}" title="{title}">{key}</a>'
        else:
            yield f'<span class="key" title="{title}">{key}</span>'
        position = link.end
    yield escape(text[position:])


def _anchor(address: str, label: str, attributes: str = "") -> str:
    return f'<a href="{escape(address)}"{attributes}>{label}</a>'


def _html(content: str) -> Token:
    return Token("html_inline", "", 0, content=content)

"""Converts a web page, after putting right what Google Docs, Notion, Confluence and Word write oddly."""

import email.policy
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

import tinycss2
import webencodings
from lxml import etree, html

from disco.common.decoding import decode
from disco.common.errors import Invalid
from disco.documents.blocks import write_markdown
from disco.importers.convert import pandoc
from disco.importers.convert.additions import strip_page
from disco.importers.convert.conversion import COMMENTED, CONTENTS, Conversion
from disco.importers.convert.tree import Writer, markdown_of
from disco.importers.limits import check_tags
from discovery.tracking.topics import is_section_name

if TYPE_CHECKING:
    from lxml.html import HtmlElement

DECLARED = re.compile(rb"""<meta[^<>]{0,200}charset=["']?([\w-]{1,30})""", re.IGNORECASE)
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# What a page shows around the document, and what runs or styles it.
FRAME = (
    "//script | //style | //template | //noscript | //head | //colgroup"
    " | //*[@id='breadcrumb-section' or @id='likes-and-labels-container']"
    " | //*[@id='footer'][//*[@id='title-text' or @id='main-content']]"
    " | //*[contains(@class, 'page-header-icon') or @class='katex-html']"
)
# These may hold an author's words, so they are named when they are left out.
CONTROLS = (
    "//body//*[self::nav or @hidden or @id='footer' or self::button[not("
    "ancestor::p or ancestor::li or ancestor::td or .//*[contains(@class, 'expand-control-text')])]]"
)
GOOGLE_COMMENTS = "//sup[a[starts-with(@id, 'cmnt_ref')]] | //div[p/a[starts-with(@href, '#cmnt_ref')]]"
BY_STYLE = {
    "strong": re.compile(r"font-weight:(?:bold|[6-9]00)"),
    "em": re.compile(r"font-style:italic"),
    "del": re.compile(r"text-decoration[\w-]*:[^;]*line-through"),
    "u": re.compile(r"text-decoration[\w-]*:[^;]*underline"),
    "sup": re.compile(r"vertical-align:super"),
    "sub": re.compile(r"vertical-align:sub"),
}
# lxml parses these, but then refuses to move the text that holds them.
NOT_IN_XML = re.compile(
    r"(?i)&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)"
    r"|x0*(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]));?|[\ufffe\uffff]"
)
GOOGLE_LIST = re.compile(r"lst-kix_\w+-(\d)")
MOST_COLUMNS = 100


def convert_html(conversion: Conversion, content: bytes) -> str:
    return _convert(conversion, _decoded(conversion.name, content))


def convert_mhtml(conversion: Conversion, content: bytes) -> str:
    """Converts a page that is packed with its pictures as an email is. Confluence exports one as .doc."""
    parts = list(email.message_from_bytes(content, policy=email.policy.default).walk())
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if page is None:
        raise Invalid(f"{conversion.name}: is an email or a web archive with no page in it.")
    # Confluence gives a picture's place as a whole path, and refers to it by the last part.
    files = {
        PurePosixPath(str(part[header]).strip("<>")).name: payload
        for part in parts
        for header in ("Content-Location", "Content-ID")
        if part[header] and isinstance(payload := part.get_payload(decode=True), bytes)
    }
    payload = page.get_payload(decode=True)
    text = _decoded(
        conversion.name, payload if isinstance(payload, bytes) else b"", page.get_content_charset()
    )
    return _convert(conversion, text, files)


def convert_fragments(conversion: Conversion, fragments: Sequence[str]) -> list[str]:
    """Converts the pieces of HTML that stand in a Markdown file, with one run of pandoc."""
    pages = (_tidied(conversion, fragment) for fragment in fragments)
    joined = "".join(f"<blockquote>{_inner(page)}</blockquote>" for page in pages)
    tree = pandoc.parse(conversion.name, joined.encode(), "html")
    if len(tree.blocks) != len(fragments):
        return list(fragments)
    writer = Writer(tree, conversion, is_markdown=True)
    return [write_markdown(writer.blocks(node["c"])).rstrip("\n") for node in tree.blocks]


def _convert(conversion: Conversion, text: str, files: dict[str, bytes] | None = None) -> str:
    body = _tidied(conversion, text)
    for picture in body.iter("img"):
        address = picture.get("src", "")
        content = (files or {}).get(PurePosixPath(address.removeprefix("cid:")).name)
        # Kept now, so that pandoc is not given megabytes of address.
        if content or address.startswith("data:"):
            shown = conversion.picture(address, " ".join(picture.get("alt", "").split()), content)
            if kept := re.fullmatch(r"!\[.*\]\((.*)\)", shown):
                picture.set("src", kept[1])
            else:
                picture.tag, picture.text = "span", shown
    markdown = markdown_of(pandoc.parse(conversion.name, _inner(body).encode(), "html"), conversion)
    etree.strip_elements(body, "math", with_tail=False)
    conversion.check_kept(body.itertext(), markdown)
    return markdown


def _decoded(name: str, content: bytes, charset: str | None = None) -> str:
    declared = DECLARED.search(content[:4096])
    encoding = webencodings.lookup(charset or (declared[1].decode() if declared else ""))
    if encoding and not encoding.name.startswith(("utf", "windows-1252")):
        content = webencodings.decode(content, encoding)[0].encode()
    return decode(name, content)


def _inner(body: "HtmlElement") -> str:
    body.tag = "div"
    return str(html.tostring(body, encoding="unicode", with_tail=False))


def _tidied(conversion: Conversion, text: str) -> "HtmlElement":
    # The parser would drop what follows an early </html>.
    source = NOT_IN_XML.sub("", re.sub(r"(?i)</(?:html|body)\s*>", "", text)).encode()
    check_tags(conversion.name, source)
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = html.document_fromstring(
        b"<html>" + source if b"<html" not in source[:4096].lower() else source, parser
    )
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise Invalid(f"{conversion.name}: is nested too deeply to be a document.")
    title = " ".join((page.findtext(".//title") or "").split())
    styles = _styles("".join(each.text or "" for each in page.iter("style")))
    body = page.find("body")
    if body is None:
        return html.Element("div")
    strip_page(conversion, page)
    if comments := page.xpath(GOOGLE_COMMENTS):
        conversion.warn(COMMENTED)
    for element in [*comments, *page.xpath(FRAME)]:
        element.drop_tree()
    for element in page.xpath(CONTROLS):
        if words := " ".join(element.text_content().split()):
            conversion.warn("Menus, buttons and hidden parts of the page were left out", f"“{words[:40]}”")
        element.drop_tree()
    for element in list(body.iter()):
        _restyle(element, styles)
        _replace_widget(element, conversion)
        _mend(element)
    _nest_lists(body)
    _set_title(body, title)
    _open_toggles(body)
    return body


def _styles(sheet: str) -> dict[str, str]:
    """Returns the declarations of each class, which is where Google Docs says what is bold."""
    styles: dict[str, str] = defaultdict(str)
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule":
            for selector in tinycss2.serialize(rule.prelude).split(","):
                styles[selector.strip().removeprefix(".")] += f"{tinycss2.serialize(rule.content)};"
    return styles


def _restyle(element: "HtmlElement", styles: dict[str, str]) -> None:
    if element.tag not in ("span", "b"):
        return
    declared = [*(styles.get(name, "") for name in element.classes), element.get("style", "")]
    style = ";".join(declared).replace(" ", "").lower()
    if "font-weight:normal" in style:
        # Google Docs wraps all that is copied from it in a <b> that is not bold.
        element.tag = "div" if element.get("id", "").startswith("docs-internal") else "span"
    for tag in (tag for tag, pattern in BY_STYLE.items() if pattern.search(style)):
        inner = html.Element(tag)
        inner.text, element.text = element.text, None
        inner.extend(list(element))
        element.append(inner)


def _replace_widget(element: "HtmlElement", conversion: Conversion) -> None:
    """Writes what is no text as the words or the link that it stands for."""
    tag, classes = element.tag, set(element.classes)
    if classes & {"toc-macro", "table_of_contents"}:
        conversion.warn(CONTENTS)
        element.drop_tree()
    elif tag == "svg" or (tag == "img" and classes & {"icon", "emoticon"}):
        if tag == "svg" and element.text_content().strip():
            conversion.warn("Drawings (SVG) are kept only as their words.")
        words = " ".join(element.itertext()) if tag == "svg" else element.get("data-emoji-fallback", "")
        _become(element, "span", words)
    elif tag in ("iframe", "video", "audio", "embed", "object"):
        address = element.get("src") or element.get("data") or "".join(element.xpath("source[1]/@src"))
        conversion.warn("Embedded pages, videos and files are kept only as links.")
        _become(element, "a", "" if address.startswith("data:") else address)
        element.set("href", address)
    elif classes & {"checkbox-on", "checkbox-off"} or (tag, element.get("type")) == ("input", "checkbox"):
        _become(element, "span", "☒ " if "checkbox-on" in classes or "checked" in element.attrib else "☐ ")
    elif tag == "input" and element.get("type", "text") in ("text", "date", "number"):
        _become(element, "span", element.get("value", ""))
    elif tag == "li" and element.get("data-inline-task-id"):
        element.text = ("☒ " if "checked" in classes else "☐ ") + (element.text or "")


def _mend(element: "HtmlElement") -> None:
    tag, classes = element.tag, set(element.classes)
    if tag == "a" and (address := element.get("href", "")).startswith("https://www.google.com/url?"):
        element.set("href", parse_qs(urlsplit(address).query).get("q", [address])[0])
    elif tag == "aside" or classes & {"callout", "confluence-information-macro"}:
        element.tag = "blockquote"
    elif tag == "pre":
        said = " ".join([*element.xpath("code/@class | @class | @data-syntaxhighlighter-params")])
        language = re.search(r"(?:language-|brush: *)(\w+)|(mermaid)", said)
        for line_break in element.iter("br"):
            line_break.text = "\n"
        _become(element, "pre", "", code=element.text_content())
        element.set("class", language[1] or language[2] if language else "")
    elif tag in ("td", "th"):
        span = element.get("colspan", "")
        element.set("colspan", str(min(int(span[:9]), MOST_COLUMNS) or 1) if span.isdecimal() else "1")
    elif "selected-value" in classes and element.getnext() is not None:
        element.tail = f", {element.tail or ''}"
    elif tag in ("button", "textarea"):
        element.tag = "span"
    elif tag in ("main", "header", "form"):
        # Pandoc reads only what is in <main>, and skips a title's <header>.
        element.tag = "div"
    # Pandoc moves or drops what has a role such as "main".
    element.attrib.pop("role", None)


def _become(element: "HtmlElement", tag: str, text: str, code: str | None = None) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text
    if code is not None:
        etree.SubElement(element, "code").text = code


def _nest_lists(body: "HtmlElement") -> None:
    """Nests the lists of Google Docs, which stand side by side with their level in a class."""
    opened: list[tuple[int, HtmlElement]] = []
    for element in list(body.iter("ul", "ol")):
        found = GOOGLE_LIST.search(element.get("class", ""))
        if not found:
            continue
        level = int(found[1])
        if not opened or element.getprevious() is not opened[0][1]:
            opened = []
        opened = [(depth, each) for depth, each in opened if depth < level]
        if opened and len(opened[-1][1]):
            opened[-1][1][-1].append(element)
        opened.append((level, element))


def _set_title(body: "HtmlElement", title: str) -> None:
    """Makes the page's title its only heading of level one."""
    named = body.xpath(".//p[contains(concat(' ', @class, ' '), ' title ')] | .//h1[@class='page-title']")
    for words in body.xpath(".//*[@id='title-text']"):
        # Confluence puts the space's name first.
        words.text = (words.text or "").split(" : ", 1)[-1]
        named += words.xpath("ancestor::h1")
    others = [each for each in body.iter(*HEADINGS) if each not in named[:1]]
    if not named and title and not any(each.tag == "h1" for each in others) and others:
        body.insert(0, heading := html.Element("h1"))
        heading.text, heading.tail, body.text = title, body.text, None
    elif named:
        named[0].tag = "h1"
        named[0].attrib.clear()
        if any(each.tag == "h1" for each in others):
            for each in others:
                each.tag = f"h{min(int(each.tag[1]) + 1, 6)}"


def _open_toggles(body: "HtmlElement") -> None:
    level = 1
    for element in list(_headings_and_toggles(body)):
        if element.tag in HEADINGS:
            level = int(element.tag[1])
        elif element.xpath(
            "ancestor::td | ancestor::li[not(parent::ul[@class='toggle'])] | h1 | h2 | h3 | h4"
        ):
            element.tag = "div"
        else:
            element.tag = f"h{toggle_level(element.text_content().strip(), level)}"
    for element in body.xpath(".//details | .//ul[@class='toggle'] | .//ul[@class='toggle']/li"):
        element.tag = "div"


def _headings_and_toggles(body: "HtmlElement") -> Iterator["HtmlElement"]:
    return (
        each
        for each in body.iter()
        if each.tag in (*HEADINGS, "summary") or "expand-control-text" in each.classes
    )


def toggle_level(summary: str, level: int) -> int:
    """The level of the heading that a toggle becomes. One that names a section ends the section before."""
    return max(level, 2) if is_section_name(summary) else min(level + 1, 6)

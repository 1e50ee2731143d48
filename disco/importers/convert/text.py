"""Tidies Markdown and plain text, as people really save them, into Markdown that reads as they meant it.

Each line keeps its number where that can be done, so that a message names the line that a person sees.
"""

import re
from collections.abc import Iterator
from html import unescape
from itertools import groupby

from markdown_it import MarkdownIt

from disco.importers.convert.conversion import Conversion, destination
from disco.importers.convert.html import convert_fragments, toggle_level
from disco.importers.convert.inlines import RUNS_CODE
from disco.importers.convert.typed_tables import with_tables_mended
from disco.importers.markdown import SPACES
from disco.importers.outline import (
    BULLET,
    FENCE,
    FRONT_MATTER,
    HEADING,
    TIGHT_HEADING,
    TOML_FRONT_MATTER,
    mark_headings,
    uncommented,
    underlines,
)
from discovery.tracking.topics import is_section_name

CODE_SPAN = r"(?P<code>`[^`\n]+`)"
ADDRESS = r"(?:<(?P<angled>[^<>\n]+)>|(?P<bare>(?:[^()\n\"]|\([^()\n]*\))+?))"
PICTURE = re.compile(
    rf"{CODE_SPAN}|!\[(?P<alt>[^\[\]\n]{{0,1000}})\]"
    rf"(?:\( ?{ADDRESS}(?: \"[^\"\n]*\")? ?\)|\[(?P<label>[^\[\]\n]+)\])"
    r"|!\[\[(?P<wiki>[^\[\]|\n]+\.(?i:png|jpe?g|gif|webp))(?:\|\w+)?\]\]|(?P<tag><(?i:img)\s[^<>]*>)"
)
DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,100})\]: *<?([^\s<>]*)>?.*", re.MULTILINE)
ATTRIBUTE = re.compile(r"""\s(src|alt|href)\s?=\s?(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
# It may stand in a wrapper, and a table may follow a paragraph's words.
HTML_BLOCK = re.compile(
    r" *(?:(?:<(?:div|center|p|figure)(?:\s[^<>]*)?> *){1,3}"
    r"|[^\W\d][^<>|`]{0,500}(?=<table[^<>]*> *<t[rhb]))?"
    r"<(table|ul|ol|dl|pre|blockquote|h[1-6])(?:\s[^<>]*)?>",
    re.IGNORECASE,
)
PAIRED = re.compile(
    rf"{CODE_SPAN}|<(?P<tag>b|strong|i|em|code|kbd|tt|s|del|strike|a)(?P<attributes>\s[^<>]*)?>"
    r"(?P<inner>.{0,2000}?)</(?P=tag)>",
    re.IGNORECASE,
)
MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*", "code": "`", "kbd": "`", "tt": "`"}
LAYOUT = re.compile(
    rf"{CODE_SPAN}|</?(?:details|div|span|p|center|font|mark|small|ins|section|figure|figcaption|picture|source"
    r"|[ou]l|(?P<entry>li))(?:\s+(?:open|[\w-]+=[^<>]*))?/?>|(?P<rule><hr ?/?>)",
    re.IGNORECASE,
)
TOGGLE = re.compile(r"(\s*)(?:<details[^<>]*> *)?<summary[^<>]*>(.*?)</summary>(.*)", re.IGNORECASE)
HEADING_ONE = re.compile(r"#\s")
ASIDE = re.compile(r"<(/?)aside[^<>]*>", re.IGNORECASE)
LIKE_CODE = re.compile(r"[{};]$|[=<>|+─│]{2}|^\s*[$#] |\w\(.*\)$|\w ?= ?\S")
# Markdown hides a definition in a quotation or a list too, and its address may stand on the next line.
HIDDEN_LINE = re.compile(r"(?:[\s>]|[-*+] |\d{1,9}[.)] ){0,40}\[([^\[\]\n]{1,999})\]: *<?([^\s<>]*)")
LONGEST_SUMMARY = 8
MISREAD = ("code_block", "heading_open")
COMMENTS = "Comments (<!-- -->), which a reader does not see, were left out."

_parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


def with_pictures(conversion: Conversion, text: str) -> str:
    """Keeps a text's pictures. It comes first, as one `data:` address can be longer than all the words."""
    if "![" not in text and "<img" not in text.lower():
        return text
    defined = {label.casefold(): address for label, address in DEFINITION.findall(text)}
    shown: set[str] = set()

    def picture(found: re.Match[str]) -> str:
        tag, label = _attributes(found["tag"] or ""), (found["label"] or "").casefold()
        address = found["angled"] or found["bare"] or found["wiki"] or tag.get("src") or defined.get(label)
        if not address:
            return found[0]
        shown.add(label)
        description = found["alt"] or " ".join(re.sub(r"[\[\]]", "", tag.get("alt", "")).split())
        return conversion.picture(address.strip(), description) + "\n" * found[0].count("\n")

    lines = text.split("\n")
    runs = groupby(zip(code_lines(lines), lines, strict=True), lambda pair: pair[0])
    parts = ((is_code, "\n".join(line for _, line in run)) for is_code, run in runs)
    text = "\n".join(part if is_code else PICTURE.sub(picture, part) for is_code, part in parts)
    return DEFINITION.sub(lambda found: "" if found[1].casefold() in shown else found[0], text)


def _attributes(tag: str) -> dict[str, str]:
    return {name.lower(): unescape("".join(values)) for name, *values in ATTRIBUTE.findall(tag)}


def code_lines(lines: list[str]) -> Iterator[bool]:
    fence = ""
    for at, line in enumerate(lines):
        marker = FENCE.fullmatch(line) if "```" in line or "~~~" in line else None
        is_code = bool(fence)
        if marker and fence:
            fence = "" if marker[1].startswith(fence) and not marker[2].strip() else fence
        elif marker and not underlines(marker, lines[max(at - 1, 0) : at]):
            fence, is_code = marker[1], True
        yield is_code


def tidied(conversion: Conversion, lines: list[str]) -> list[str]:
    """Returns what each line becomes, which may be several lines or an empty one."""
    lines, kept = _apart(conversion, _with_front_matter(lines))
    kept |= _html_blocks(conversion, lines)
    lines = ["" if at in kept else line for at, line in enumerate(lines)]
    lines = _with_definitions_shown(list(_without_html(_with_summaries_joined(lines))))
    lines = [TIGHT_HEADING.sub(r"\1 ", BULLET.sub(_bullet, line)) for line in lines]
    is_plain = sum(bool(HEADING.match(line)) for line in [*lines, *kept.values()]) < 2
    lines = with_tables_mended(lines)
    if is_plain:
        lines = mark_headings(lines, is_section_name)
    lines = [kept.get(at, line) for at, line in enumerate(lines)]
    return _as_meant(lines)


def _bullet(found: re.Match[str]) -> str:
    return f"{found[1] or ('  ' if found[2] else '')}- "


def _with_front_matter(lines: list[str]) -> list[str]:
    """Writes front matter as lines of "name: value". Its title becomes the heading, if there is none."""
    head = "\n".join(lines[:1000]).translate(SPACES)
    found = FRONT_MATTER.match(head) or TOML_FRONT_MATTER.match(head)
    if not found or not re.search(r"^[\w.-]+ *[:=]", found[1], re.MULTILINE):
        return lines
    count = found[0].count("\n") + 1
    has_title = any(map(HEADING_ONE.match, lines[count : count + 20]))
    written = []
    for line in found[0].split("\n"):
        if pair := re.fullmatch(r"([\w.-]+) *[:=] *(.*)", line):
            name, said = (
                re.sub("[_-]", " ", pair[1]),
                re.sub(r"""^(["'])(.*)\1$|^[|>][+-]?$""", r"\2", pair[2]),
            )
            is_title = name.lower() == "title" and said and not has_title
            line = f"# {said}" if is_title else f"{name[0].upper()}{name[1:]}: {said}  "
        elif re.fullmatch(r" +[\w.-]+: .*", line):
            # With its colon, a nested name such as "ac" would read as one of the document's labels.
            line = line.replace(":", " =", 1) + "  "
        elif line.startswith("#"):
            line = f"\\{line}  "
        written.append("" if line.strip() in ("---", "...", "+++") else line)
    return written + lines[count:]


def _apart(conversion: Conversion, lines: list[str]) -> tuple[list[str], dict[int, str]]:
    """Drops comments and sets code aside, in one pass, as either can hold the other's marker."""
    prose: list[str] = []
    code: dict[int, str] = {}
    fence, opened, in_comment = "", 0, False
    last_closing = max((at for at, line in enumerate(lines) if "-->" in line), default=-1)
    for at, line in enumerate(lines):
        marker = None if in_comment else FENCE.fullmatch(line)
        if fence:
            fence = "" if marker and marker[1].startswith(fence) and not marker[2].strip() else fence
            code[at], line = line, ""
        elif marker and underlines(marker, prose):
            line = "---"
        elif marker:
            fence, opened, code[at], line = marker[1], at, line, ""
        elif in_comment or ("<!--" in line and at <= last_closing):
            shown, in_comment = uncommented(line, in_comment)
            if shown != line:
                conversion.warn(COMMENTS)
            line = shown
        prose.append(line.translate(SPACES))
    if fence:
        conversion.warn(f"Line {opened + 1}: this code block is never closed, so all that follows is code.")
    return prose, code


def _html_blocks(conversion: Conversion, lines: list[str]) -> dict[int, str]:
    """Converts tables, lists and headings that are written in HTML. Returns what their lines become."""
    spans: list[range] = []
    unclosed: set[str] = set()
    for at, line in enumerate(lines):
        if (spans and at < spans[-1].stop) or not (found := HTML_BLOCK.match(line)):
            continue
        tag, depth = found[1].lower(), 0
        for end in range(at, at if tag in unclosed else len(lines)):
            depth += sum(-1 if slash else 1 for slash in re.findall(rf"(?i)<(/?){tag}\b", lines[end]))
            if depth <= 0:
                spans.append(range(at, end + 1))
                break
        else:
            unclosed.add(tag)
    if not spans:
        return {}
    converted = convert_fragments(conversion, ["\n".join(lines[span.start : span.stop]) for span in spans])
    written: dict[int, str] = {}
    for span, text in zip(spans, converted, strict=True):
        apart = "\n" * bool(span.start and lines[span.start - 1].strip())
        parts = f"{apart}{text}{chr(10) * any(map(str.strip, lines[span.stop : span.stop + 1]))}"
        written |= dict.fromkeys(span, "") | dict(zip(span, parts.split("\n", len(span) - 1), strict=False))
    return written


def _with_summaries_joined(lines: list[str]) -> list[str]:
    """Puts a toggle's summary on one line."""
    for at, line in enumerate(lines):
        if "<summary" in line and "</summary>" not in line and not line.count("`"):
            following = range(at + 1, min(at + LONGEST_SUMMARY, len(lines)))
            if end := next((each + 1 for each in following if "</summary>" in lines[each]), 0):
                lines[at:end] = [" ".join(map(str.strip, lines[at:end])), *[""] * (end - at - 1)]
    return lines


def _without_html(lines: list[str]) -> Iterator[str]:
    level, in_aside = 1, False
    # The level outside each toggle that is open.
    outside: list[int] = []
    closes_aside = any("</aside>" in line for line in lines)
    for line in lines:
        if HEADING.match(line):
            level = len(line.split()[0])
        is_quoted = in_aside
        if "<" in line:
            closes = "</details>" in line
            for slash in ASIDE.findall(line):
                is_quoted, in_aside = True, closes_aside and not slash
            if toggle := TOGGLE.match(line):
                name = _inline(re.sub(r"(?i)</?h\d>", "", toggle[2])).strip("* ")
                outside.append(level)
                level = toggle_level(name, level)
                heading = f"{'#' * level} {name}" if name else ""
                line = f"{toggle[1]}**{name}**  " if len(toggle[1]) > 3 and name else heading
                line += f"\n{toggle[3]}" * bool(_inline(toggle[3]).strip())
            level = outside.pop() if closes and outside else level
            line = _inline(ASIDE.sub("", line))
        indent = line[: len(line) - len(line.lstrip(" "))]
        yield f"{indent}> {line.lstrip(' ')}" if is_quoted and line.strip() else line


def _inline(text: str) -> str:
    return LAYOUT.sub(_layout, PAIRED.sub(_paired, text))


def _paired(found: re.Match[str]) -> str:
    if found["code"]:
        return found[0]
    tag, inner = found["tag"].lower(), PAIRED.sub(_paired, found["inner"])
    if not (words := inner.strip()):
        return inner
    if tag == "a":
        address = _attributes(found["attributes"] or "").get("href", "")
        return f"[{words}]({destination(address)})" if address and not RUNS_CODE.match(address) else inner
    mark = MARKS.get(tag, "~~")
    return inner.replace(words, f"{mark}{unescape(words) if mark == '`' else words}{mark}", 1)


def _layout(found: re.Match[str]) -> str:
    before, after = found.string[max(found.start() - 5, 0) : found.start()], found.string[found.end() :][:3]
    if found["entry"] and found[0][1] != "/":
        return "<br>- " if before.lower().endswith("</li>") or before[-1:] not in " >|" else "- "
    if found[0].lower() == "</p>" and after.lower().startswith("<p"):
        return "<br>"
    return "***" if found["rule"] else found["code"] or ""


def _with_definitions_shown(lines: list[str]) -> list[str]:
    """Keeps footnotes, unused addresses and lines like "[Owner]: Ann", all of which Markdown hides."""
    defined = {
        at: found for at, line in enumerate(lines) if "]:" in line and (found := HIDDEN_LINE.match(line))
    }
    prose = "\n".join(line for at, line in enumerate(lines) if at not in defined) if defined else ""
    used = set(re.findall(r"\[([^\[\]\n]{1,100})\]", prose.casefold()))
    shown = None
    for at, found in defined.items():
        label, address = found[1].casefold(), found[2] or "".join(lines[at + 1 : at + 2])
        if label in used and not label.startswith("^") and re.search(r"[/.:#]\w", address):
            # Only the first of two counts.
            used.remove(label)
            # Straight after a line that is shown, it would go on with that paragraph.
            lines[at] = "\n" * (at - 1 == shown) + lines[at]
        elif address != "#":
            lines[at] = lines[at].replace("]:", "\\]:", 1) + "  "
            shown = at
    return lines


def _as_meant(lines: list[str]) -> list[str]:
    """Mends what Markdown's own rules misread: indented prose is no code, and a sentence no heading."""
    numbers = [at for at, text in enumerate(lines) for _ in range(text.count("\n") + 1)]
    tokens = _parser.parse("\n".join(lines))
    for at, token in enumerate(tokens):
        own = sorted(set(numbers[slice(*token.map)])) if token.map and token.type in MISREAD else []
        if token.type == "code_block" and not token.level and not _is_code(token.content):
            margin = min(len(line) - len(line.lstrip()) for each in own if (line := lines[each]).strip())
            for each in own:
                lines[each] = _outdented(lines[each][margin:])
        elif token.type == "heading_open" and token.markup in "-=" and not token.level:
            if tokens[at + 1].content.endswith((".", "。")):
                lines[own[-1]] = "***"
            elif len(own) > 2:
                # Only the last line is underlined.
                lines[own[-2]], lines[own[-1]] = f"{'#' * int(token.tag[1])} {lines[own[-2]].strip()}", ""
    return lines


def _is_code(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip()]
    return 2 * sum(bool(LIKE_CODE.search(line[:500])) for line in lines) >= len(lines)


def _outdented(line: str) -> str:
    return line if re.match(r"\s*(?:[-*+]|\d+[.)]) ", line) else line.lstrip()

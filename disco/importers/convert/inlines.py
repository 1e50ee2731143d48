"""Writes the words of pandoc's tree as Markdown, with no more escapes than they need."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from disco.importers.convert.conversion import Conversion, destination
from disco.importers.convert.pandoc import Node
from disco.importers.markdown import escaped, printable

MARKS = {"Strong": "**", "Emph": "*", "Strikeout": "~~"}
TAGS = {"Underline": "u", "Superscript": "sup", "Subscript": "sub"}
SHIFTED = {
    "sup": dict(zip("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", strict=True)),
    "sub": dict(zip("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋", strict=True)),
}
SPACES = {"Space": " ", "SoftBreak": " ", "LineBreak": "\n"}
ONE_LINK = re.compile(r"\[[^\[\]]*\]\(\S*\)|https?://\S*")
RUNS_CODE = re.compile(r"(?i)\s*(?:javascript|vbscript|data|file):")
# By a MathML element: how its parts are put together.
EQUATIONS = {
    "mfrac": "{}/{}",
    "msqrt": "√{}",
    "mroot": "{1}√{0}",
    **dict.fromkeys(("msup", "mover"), "{}^{}"),
    **dict.fromkeys(("msub", "munder"), "{}_{}"),
    **dict.fromkeys(("msubsup", "munderover"), "{}_{}^{}"),
}


class Inlines:
    def __init__(
        self, conversion: Conversion, media: Callable[[str], bytes | None], *, is_markdown: bool
    ) -> None:
        self.conversion, self.media = conversion, media
        # Set for HTML that stands in a Markdown file, whose text may be Markdown too.
        self.is_markdown = is_markdown
        self.notes: list[list[Node]] = []

    def write(self, nodes: Sequence[Node], without: frozenset[str] = frozenset()) -> str:
        """Returns Markdown in which a line's end is a line break. `without` names marks to leave out."""
        lines = self._joined(nodes, without).split("\n")
        return "\n".join(filter(None, (re.sub(r"  +", " ", line).strip() for line in lines)))

    def _joined(self, nodes: Sequence[Node], without: frozenset[str]) -> str:
        parts: list[tuple[str, str]] = []
        for kind, run in groupby(
            _flat(nodes, without), lambda node: "Str" if node["t"] in SPACES else node["t"]
        ):
            if kind == "Str":
                text = printable("".join(SPACES.get(node["t"]) or node["c"] for node in run))
                parts.append(("", text if self.is_markdown else escaped(text)))
            elif kind in MARKS or kind in TAGS:
                parts.append(
                    (kind, self._joined([each for node in run for each in node["c"]], without | {kind}))
                )
            else:
                parts += (("", self._other(node, without)) for node in run)
        around = ["", *(text for _, text in parts), ""]
        return "".join(
            _marked(kind, text, around[at][-1:], around[at + 2][:1]) if kind else text
            for at, (kind, text) in enumerate(parts)
        )

    def _other(self, node: Node, without: frozenset[str]) -> str:
        match node["t"], node.get("c", []):
            case "Code", [_, code] if code.strip():
                ticks = "`" * (1 + max(map(len, re.findall("`+", code)), default=0))
                gap = " " * ("`" in code)
                return f"{ticks}{gap}{' '.join(printable(code).split())}{gap}{ticks}"
            case "Quoted", [kind, inner]:
                return ("‘{}’" if kind["t"] == "SingleQuote" else "“{}”").format(self._joined(inner, without))
            case "Math", [_, mathml]:
                return escaped(_equation(mathml))
            case "Link", [_, inner, [address, _]]:
                return _link(self._joined(inner, without | {"Underline"}), address)
            case "Image", [_, inner, [address, _]] if address:
                description = " ".join(re.sub(r"[\[\]]", "", self.write(inner, frozenset(MARKS))).split())
                return self.conversion.picture(address, description, self.media(address))
            case "Note", blocks:
                self.notes.append(blocks)
                return f" [note {len(self.notes)}]"
        return ""


def _flat(nodes: Sequence[Node], without: frozenset[str]) -> Iterator[Node]:
    for node in nodes:
        if node["t"] in ("Span", "Cite"):
            yield from _flat(node["c"][1], without)
        elif node["t"] == "SmallCaps" or node["t"] in without:
            yield from _flat(node["c"], without)
        else:
            yield node


def _marked(kind: str, text: str, before: str, after: str) -> str:
    if "\n" in text:
        return "\n".join(_marked(kind, line, before, after) for line in text.split("\n"))
    words = text.strip()
    if kind == "Underline" and ONE_LINK.fullmatch(words):
        return text
    if tag := TAGS.get(kind):
        signs = SHIFTED.get(tag, {})
        if set(words) <= signs.keys() or words in ("st", "nd", "rd", "th"):
            return "".join(signs.get(sign, sign) for sign in text)
        return text.replace(words, f"<{tag}>{words}</{tag}>", 1)
    # Markdown does not see a mark that has punctuation on its inside and a letter on its outside.
    if after.isalnum() and text.endswith(words):
        words = words.rstrip(":.,;!?：。、 ")
    is_unseen = (before.isalnum() and not text[:1].isspace() and not words[:1].isalnum()) or (
        after.isalnum() and text.endswith(words) and not words[-1:].isalnum()
    )
    return text if is_unseen or not words else text.replace(words, f"{MARKS[kind]}{words}{MARKS[kind]}", 1)


def _link(text: str, address: str) -> str:
    words = text.strip()
    if not words or not address or address.startswith("#") or RUNS_CODE.match(address):
        return text
    if words.replace("\\", "") == address and address.startswith("http"):
        return text.replace(words, address if "\\" not in words else f"<{destination(address)}>", 1)
    if words.startswith("![") and not address.startswith("http"):
        # Exports link a picture to its own file.
        return text
    label = words if words.count("[") == words.count("]") else re.sub(r"(?<!\\)([\[\]])", r"\\\1", words)
    return text.replace(words, f"[{' '.join(label.split())}]({destination(address)})", 1)


def _equation(mathml: str) -> str:
    try:
        return printable(linear(fromstring(mathml)))
    except ParseError:
        return mathml


def linear(element: Element) -> str:
    """Writes an equation on one line, as in 1/(n+20)."""
    tag = element.tag.rpartition("}")[2]
    if tag == "annotation":
        return ""
    parts = [linear(child) for child in element]
    parts = ["".join(parts)] if tag == "msqrt" else parts
    if (shape := EQUATIONS.get(tag)) and shape.count("{") == len(parts):
        return shape.format(*(part if part.isalnum() or len(part) < 2 else f"({part})" for part in parts))
    return (element.text or "").strip() + {"mtable": "; ", "mtr": " "}.get(tag, "").join(parts)

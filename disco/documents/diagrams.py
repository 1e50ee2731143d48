"""Draws Mermaid diagrams as PNG pictures, once for each text."""

from base64 import b64decode, b64encode
from collections.abc import Iterator

from django.core.cache import cache

from disco.common.digests import digest
from disco.common.errors import Invalid
from disco.common.sandbox import Crashed, Sandbox
from disco.documents.blocks import Block, Style, read_markdown, unfenced
from disco.documents.html import DIAGRAM, is_group

LONGEST = 20_000
SECONDS = 20
KEPT_SECONDS = 30 * 24 * 60 * 60

_mermaid = Sandbox("disco.documents.mermaid:draw", memory=2 << 30, seconds=SECONDS)


def name_of_diagram(source: str) -> str:
    return digest(source)[:32]


def diagrams_in(block: Block) -> Iterator[str]:
    if is_group(block):
        for part in read_markdown(block.text):
            if part.style == Style.CODE:
                yield from diagrams_in(part)
    elif block.style == Style.CODE and (code := unfenced(block.text))[1] == DIAGRAM:
        yield code[0]


def draw_diagram(source: str) -> bytes:
    """Returns a PNG at twice the size to show it at, or raises `Invalid` with Mermaid's reason."""
    if len(source) > LONGEST:
        raise Invalid(f"A diagram is limited to {LONGEST:,} characters.")
    key = f"diagram:{name_of_diagram(source)}"
    if (drawn := cache.get(key)) is None:
        try:
            drawn = _mermaid.call(source)
        except Crashed as error:
            raise Invalid(
                f"This diagram could not be drawn within {SECONDS} seconds. Make it smaller."
            ) from error
        cache.set(key, drawn, KEPT_SECONDS)
    if "error" in drawn:
        raise Invalid(f"This diagram cannot be drawn. {drawn['error']}")
    return b64decode(drawn["picture"])


def embedded_diagram(source: str) -> str | None:
    """The picture as a data address, or None if it cannot be drawn. It fits `Sources.diagrams`."""
    try:
        return f"data:image/png;base64,{b64encode(draw_diagram(source)).decode()}"
    except Invalid:
        return None

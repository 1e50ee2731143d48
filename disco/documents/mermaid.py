"""Runs Mermaid. This is the child process of `diagrams.py`, so it imports nothing of Django's."""

import re
from base64 import b64encode

import mermaidx

# Twice the size at which it is shown, so that it prints well.
SCALE = 2
MOST_PIXELS = 16_000_000
CONFIG = {"securityLevel": "strict", "themeVariables": {"fontSize": "14px"}}
# The rasteriser could open a file that these name.
REFERS_TO_A_FILE = re.compile(r"<(?:image|img|feImage)\b|@import|url\((?!['\"]?#)", re.IGNORECASE)


def draw(source: str) -> dict[str, str]:
    """Returns the PNG in base 64 as `picture`, or else an `error`."""
    try:
        diagram = mermaidx.render(source, config=CONFIG)
        svg = diagram.svg()
        if REFERS_TO_A_FILE.search(svg):
            return {"error": "A diagram cannot hold a picture."}
        box = re.search(r'viewBox="\S+ \S+ (\S+) ([^"]+)"', svg)
        area = float(box[1]) * float(box[2]) if box else 1
        scale = min(SCALE, (MOST_PIXELS / max(area, 1)) ** 0.5)
        return {"picture": b64encode(diagram.png(scale=scale, background="white")).decode()}
    except RuntimeError as error:
        return {
            "error": str(error)
            .removeprefix("Mermaid rendering failed: ")
            .removeprefix("Error: ")
            .partition("\n")[0][:200]
            .rstrip(":")
        }

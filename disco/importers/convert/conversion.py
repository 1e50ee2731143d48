"""What the conversion of one import gathers beside its text: pictures, and notes on what was not kept."""

import base64
import binascii
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BytesIO
from itertools import islice
from pathlib import PurePosixPath
from urllib.parse import unquote

from disco.common.errors import Invalid
from disco.importers.markdown import LEADER, printable
from disco.importers.pictures import MARK
from disco.importers.reading import Reading
from disco.importers.tables.grid import Budget
from disco.items.files import image_media_type

# Gives the file at an address that is relative to the document, if it came with the document.
Beside = Callable[[str], bytes | None]

REMOTE = re.compile(r"(?i)(?:https?:)?//")
MOST_NAMED = 10
MOST_PIXELS = 50_000_000
MISSING = "These pictures did not come with the document. To keep them, import a zip that holds both"
CONTENTS = "The table of contents was left out."
COMMENTED = "The document's comments were left out."
TRACKED = "The document has tracked changes. It was read as if all were accepted."
EMBEDDED = "Charts and embedded files were left out."
WORD = re.compile(r"[^\W\d_]{4,}")
MOST_SOUGHT = 2000
MARGINS = "The pages' headers and footers were left out"
SCAN = "holds only pictures, as a scan does. Run text recognition (OCR) on it first."
UNUSABLE = "These pictures are not PNG, JPEG, GIF or WebP, so they were left out"


def nothing_beside(address: str) -> None:
    return None


class Conversion:
    def __init__(self, name: str, beside: Beside = nothing_beside) -> None:
        self.name, self.beside = name, beside
        self.budget = Budget(name)
        self.pictures: dict[str, bytes] = {}
        self.added_by_disco: list[str] = []
        self._addresses: dict[bytes, str | None] = {}
        self._warnings: dict[str, dict[str, None]] = defaultdict(dict)

    def warn(self, message: str, named: str = "") -> None:
        """Notes a warning. The things that are named with one message are listed after it."""
        self._warnings[message].update({named[:80]: None} if named else {})

    def warn_of_margin(self, pieces: Iterable[str]) -> None:
        """Names a page's header or footer, unless it is only a number."""
        if words := " ".join(each for each in " ".join(pieces).split() if re.search(r"[^\W\d]{3}", each)):
            self.warn(MARGINS, f"“{words[:40].strip()}”")

    def picture(self, address: str, description: str = "", content: bytes | None = None) -> str:
        """Keeps a picture, and returns the Markdown that shows it. One on the web is not fetched."""
        is_inline = address.startswith("data:")
        if address in self.pictures or (REMOTE.match(address) and not content):
            return f"![{description}]({destination(address)})"
        content = content or (_decoded(address) if is_inline else self.beside(address))
        name = description or "one with no name" if is_inline else PurePosixPath(unquote(address)).name
        if content is None:
            self.warn(MISSING, name)
            return f"![{description}]({destination(address)})"
        if content not in self._addresses:
            self._addresses[content] = self._keep(content)
        if kept := self._addresses[content]:
            return f"![{description}]({kept})"
        self.warn(UNUSABLE, name)
        return f"{MARK[:-1]}: {description}]" if description else MARK

    def _keep(self, content: bytes) -> str | None:
        content = _as_png(content) or content
        try:
            suffix = image_media_type("", content).partition("/")[2]
        except Invalid:
            return None
        # Named for its content, so that the next version of the document differs only if the picture does.
        address = f"pictures/{hashlib.sha256(content).hexdigest()[:16]}.{suffix}"
        self.pictures[address] = content
        return address

    def check_kept(self, pieces: Iterable[str], markdown: str) -> None:
        """Names the pieces of a document's text whose words the converter passed over."""
        kept, letters = set(WORD.findall(markdown)), re.sub(r"[\W_]", "", markdown)
        unsure = (each for each in map(printable, pieces) if not kept.issuperset(WORD.findall(each)))
        for piece in islice(unsure, MOST_SOUGHT):
            # A piece may end in the middle of a word.
            if not LEADER.search(piece[-30:]) and any(word not in letters for word in WORD.findall(piece)):
                self.warn("Some words could not be kept", f"“{' '.join(piece.split())[:60]}”")

    def finish(self, reading: Reading) -> Reading:
        """Gives a reading the pictures that it shows, and the warnings."""
        shown = set(re.findall(r"pictures/\w+\.\w+", reading.text))
        reading.pictures |= {address: each for address, each in self.pictures.items() if address in shown}
        reading.added_by_disco = self.added_by_disco
        reading.warnings[:0] = [_said(message, list(named)) for message, named in self._warnings.items()]
        return reading


def destination(address: str) -> str:
    """Writes an address so that it cannot end its link or its table cell."""
    return re.sub(
        r"[\s()<>|\\]", lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), address
    )


def _said(message: str, named: list[str]) -> str:
    more = f" and {len(named) - MOST_NAMED} more" if len(named) > MOST_NAMED else ""
    return f"{message}: {', '.join(named[:MOST_NAMED])}{more}." if named else message


def _decoded(address: str) -> bytes:
    try:
        return base64.b64decode(unquote(address.partition(";base64,")[2]) + "==")
    except (binascii.Error, ValueError):
        return b""


def _as_png(content: bytes) -> bytes | None:
    """Converts the bitmaps that office documents hold and browsers do not show."""
    from PIL import Image

    with (
        suppress(OSError, SyntaxError, ValueError, Image.DecompressionBombError),
        Image.open(BytesIO(content), formats=("BMP", "TIFF")) as image,
    ):
        if image.width * image.height <= MOST_PIXELS:
            image.convert("RGBA").save(saved := BytesIO(), "PNG")
            return saved.getvalue()
    return None

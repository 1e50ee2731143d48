"""Takes the pictures out of a PDF. It runs in the sandbox."""

import base64
from io import BytesIO

from pdfminer.layout import LTImage
from pdfminer.pdftypes import LITERALS_DCT_DECODE
from PIL import Image

MODES = {1: "L", 3: "RGB"}
MOST_PIXELS = 25_000_000


def encoded(image: LTImage) -> str:
    """Returns a photograph or a plain bitmap as a file in Base64, or "" for any other picture."""
    try:
        return base64.b64encode(_file(image)).decode()
    except Exception:
        # pdfminer raises whatever its decoding runs into, and the words matter more.
        return ""


def _file(image: LTImage) -> bytes:
    if any(name in LITERALS_DCT_DECODE for name, _ in image.stream.get_filters()):
        return image.stream.get_data()
    pixels = image.srcsize[0] * image.srcsize[1]
    if image.bits != 8 or pixels > MOST_PIXELS or "Indexed" in str(image.colorspace):
        return b""
    data = image.stream.get_data()
    picture = Image.frombytes(MODES[len(data) // pixels], image.srcsize, data)
    if mask := image.stream.get("SMask"):
        opacity = mask.resolve().get_data()
        if len(opacity) == pixels:
            picture.putalpha(Image.frombytes("L", image.srcsize, opacity))
    picture.save(saved := BytesIO(), "PNG")
    return saved.getvalue()

"""Stored pictures as files beside the Markdown that shows them."""

import re

from disco.common.markdown import STORED_IMAGE
from disco.exporters.documents.edition import Edition

SHOWN_IMAGE = re.compile(rf"(?:(?<=\]\()|(?<=\]\(<)){STORED_IMAGE.pattern}")


def with_picture_files(edition: Edition, text: str, folder: str) -> tuple[str, dict[str, bytes]]:
    """Returns the text with paths for its pictures, and those by path. A withheld one keeps its address."""
    files = {}

    def beside_the_file(address: re.Match[str]) -> str:
        if (image := edition.image(int(address[1]))) is None:
            return address[0]
        path = f"{folder}/{address[1]}.{image.media_type.removeprefix('image/')}"
        files[path] = image.content
        return path

    return SHOWN_IMAGE.sub(beside_the_file, text), files

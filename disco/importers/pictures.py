"""Marks where a picture could not be kept, such as a `data:` address in a spreadsheet's cell."""

import re
from collections.abc import Iterator

from disco.importers.reading import Reading, Unmapped

MARK = "[picture left out]"
ADDRESS = re.compile(r"data:image/[\w.+-]{1,40}(?:;[\w=.-]{1,40}){0,3};base64,[A-Za-z0-9+/=%]+")


def without_addresses(text: str) -> str:
    return ADDRESS.sub(MARK, text)


def pictures_in(reading: Reading) -> Iterator[Unmapped]:
    if MARK[:-1] in reading.text:
        for number, line in enumerate(reading.text.split("\n"), 1):
            if MARK[:-1] in line:
                yield Unmapped(
                    "A picture", number, True, reading.place(number) if reading.source_parts else ""
                )

"""The unseen line in a downloaded document that says what it was made from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote, unquote

from disco.common.digests import digest
from disco.documents.outline import Entry

MOMENT = "%Y%m%d%H%M%S%f"
# No colon, comma or space, at which LibreOffice would cut a keyword.
STAMP = re.compile(rb"disco/([\w%-]{1,600})/([\w-]{0,40})/(\d{20})/(s?)(c?)/([\da-f]{16})\.(md|html|docx)")
STAMP_LINE = re.compile(r"(?m)^\[disco\]: disco/\S+\r?$")


@dataclass(frozen=True)
class Stamp:
    # The feature's slug, and the spec's key if it is a spec's document.
    feature: str
    spec: str
    made_at: datetime
    from_signed: bool
    includes_classified: bool
    digest: str
    suffix: str

    def __str__(self) -> str:
        moment = self.made_at.astimezone(UTC).strftime(MOMENT)
        options = "s" * self.from_signed + "c" * self.includes_classified
        return f"disco/{quote(self.feature)}/{self.spec}/{moment}/{options}/{self.digest}.{self.suffix}"


def digest_of(entries: Iterable[Entry]) -> str:
    return digest([[entry.id, entry.block.text] for entry in entries])[:16]


def stamp_in(content: bytes, suffix: str) -> Stamp | None:
    """None also if the file has since been saved in another format."""
    for found in STAMP.finditer(content):
        feature, spec, moment, signed, classified, said, written_as = map(bytes.decode, found.groups())
        try:
            made_at = datetime.strptime(moment, MOMENT).replace(tzinfo=UTC)
        except ValueError:
            continue
        if written_as == suffix:
            return Stamp(unquote(feature), spec, made_at, bool(signed), bool(classified), said, suffix)
    return None

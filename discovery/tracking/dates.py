"""Finds a whole date in a text, however it is spelled."""

import re
from contextlib import suppress
from datetime import date

from disco.documents.layout import Span

# In English, German, French, Spanish, Portuguese, Italian and Dutch.
MONTHS = (
    "jan|january|januar|janv|janvier|ene|enero|janeiro|gennaio|januari",
    "feb|february|februar|f[ée]vr|f[ée]vrier|febrero|fevereiro|febbraio|februari",
    "mar|march|m[äa]rz|mars|marzo|março|maart",
    "apr|april|avr|avril|abr|abril|aprile",
    "may|mai|mayo|maio|maggio|mei",
    "jun|june|juni|juin|junio|junho|giugno",
    "jul|july|juli|juil|juillet|julio|julho|luglio",
    "aug|august|ao[ûu]t|agosto|augustus",
    "sep|sept|september|septembre|septiembre|setembro|settembre",
    "oct|october|okt|oktober|octobre|octubre|outubro|ottobre",
    "nov|november|novembre|noviembre|novembro",
    "dec|december|dez|dezember|d[ée]c|d[ée]cembre|dic|diciembre|dezembro|dicembre",
)
YEAR = r"(?P<year>(?:19|20)\d\d)"
MONTH = rf"(?P<month>{'|'.join(MONTHS)})\.?"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
HAS_YEAR = re.compile(YEAR)
SPELLINGS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        rf"{YEAR}[-/.年_](?P<month>\d\d?)[-/.月_](?P<day>\d\d?)日?",
        rf"{YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"\b{DAY}[ /-](?:of |de )?{MONTH},?[ /-](?:de )?{YEAR}",
        rf"\b{MONTH}[ /-]{DAY}(?:,? |[,/-]){YEAR}",
        rf"{YEAR}[ -]{MONTH}[ -]{DAY}",
        rf"(?P<day>\d\d?)(?P<between>[-/.])(?P<month>\d\d?)(?P=between){YEAR}",
    )
]
TARGET_DATE = (
    "(?:target|planned|expected)(?: launch| release| ship| ga)?(?: date)?|(?:launch|"
    "release|ship|ga|due) date|launch|deadline"
)
# Those of them that mean the feature's launch wherever they stand.
LAUNCH_DATE = "(?:target|planned|expected) (?:launch|release|ship|ga)(?: date)?|(?:launch|ship|ga) date"
LABELS = {
    is_known: re.compile(rf"(?:^|[|·•] |\*\*)(?:{names})\**(?: ?[:：]\**| \|)", re.IGNORECASE | re.MULTILINE)
    for is_known, names in ((True, TARGET_DATE), (False, LAUNCH_DATE))
}
VALUE_END = re.compile(r"\n| [|·•](?: |$)|\Z")


def read_launch_date(text: str, is_known: bool) -> Span | None:
    """Finds the date after a label such as "Target launch". A known block's label may stand above it."""
    if label := LABELS[is_known].search(text):
        start, value_end = label.end(), VALUE_END.search(text, label.end())
        end = value_end.start() if value_end else len(text)
    elif is_known and ":" not in text and len(HAS_YEAR.findall(text)) == 1:
        start, end = 0, len(text)
    else:
        return None
    found = find_date(text[start:end])
    return Span("date", start + found[0], start + found[1], found[2]) if found else None


def find_date(text: str) -> tuple[int, int, str] | None:
    """Where a date stands, and its ISO form. None for a partial one, or one like 01/02/2024."""
    if HAS_YEAR.search(text):
        for spelling in SPELLINGS:
            if (found := spelling.search(text)) and (value := _value(found.groupdict())):
                return found.start(), found.end(), value
    return None


def date_in(text: str) -> str:
    found = find_date(text)
    return found[2] if found else ""


def _value(parts: dict[str, str]) -> str:
    day, said = int(parts["day"]), parts["month"]
    named = (at for at, names in enumerate(MONTHS, 1) if re.fullmatch(names, said, re.IGNORECASE))
    month = int(said) if said.isdigit() else next(named)
    if between := parts.get("between"):
        if month > len(MONTHS):
            day, month = month, day
        # Only with full stops does the day come first everywhere.
        if day <= len(MONTHS) and day != month and between != ".":
            return ""
    with suppress(ValueError):
        return date(int(parts["year"]), month, day).isoformat()
    return ""

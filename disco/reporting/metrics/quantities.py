"""Reads a figure such as "$9.6k" and a target such as "Under 5%". What is not certain is not read."""

import operator
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal

Test = Callable[[Decimal, Decimal], bool]

FIGURE = re.compile(
    r"(?P<sign>-?)(?P<currency>[$€£¥₹]?) ?(?P<number>\.?[0-9](?:[0-9.,' ]*[0-9])?)"
    r"(?:[eE](?P<power>[-+][0-9]{1,2}))?"
    r"(?: ?(?P<scale>k|K|M|bn|B|thousand|million|billion)\b)? ?(?P<unit>[^0-9]*)"
)
BARE_NUMBER = re.compile(r"-?\.?[0-9][0-9.,' ]*(?:[eE][-+][0-9]{1,2})?[kKM]?")
CURRENCY = re.compile(r"[$€£¥₹]?")
SCALES = {"k": 3, "K": 3, "thousand": 3, "M": 6, "million": 6, "bn": 9, "B": 9, "billion": 9}
PLAIN = re.compile(r"[0-9]*(?:[.,][0-9]+)?")
GROUPED = re.compile(
    r"[1-9][0-9]{0,2}(?P<gap>[,.' ])[0-9]{3}(?:(?P=gap)[0-9]{3})*(?:(?!(?P=gap))[.,][0-9]+)?"
)
THOUSANDS_OR_DECIMAL = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
DECIMAL_COMMA = re.compile(r"[0-9],(?:[0-9]{1,2}|[0-9]{4,})(?![0-9,])")
UNIT = re.compile(r"(?:[^\W\d]|[%$€£¥₹/° ])*")
# After a number, these make it a bound, a change or an estimate.
HEDGE = re.compile(r"\b(?:or|to|and|max|minimum|maximum|approx|est|ish|least|most)\b")
BEFORE: dict[str, Test] = {
    "at most|no more than|not more than|max(?:imum)?|<=|≤": operator.le,
    "at least|no less than|no fewer than|min(?:imum)?|>=|≥": operator.ge,
    "under|below|less than|fewer than|<": operator.lt,
    "over|above|more than|greater than|>": operator.gt,
}
AFTER: dict[str, Test] = {" or (?:less|fewer|lower)": operator.le, r" or (?:more|higher)|\+": operator.ge}


@dataclass(frozen=True)
class Quantity:
    number: Decimal
    # Such as "%" or "$/month". Two quantities compare only if theirs are the same.
    unit: str


@dataclass(frozen=True)
class Target:
    bound: Quantity
    # None for a bare figure, where nothing says whether more is better.
    test: Test | None

    @property
    def is_upward(self) -> bool:
        return self.test in (operator.ge, operator.gt)


def has_decimal_commas(texts: Iterable[str]) -> bool:
    return any(map(DECIMAL_COMMA.search, texts))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").split())


def read_quantity(text: str, *, decimal_commas: bool = False) -> Quantity | None:
    """With `decimal_commas`, its author writes 1,5 elsewhere, so 1,200 need not be a thousand or more."""
    if not (found := FIGURE.fullmatch(_tidy(text))):
        return None
    unit = re.sub(r"^per ?cent\b", "%", found["unit"].casefold())
    if not UNIT.fullmatch(unit) or HEDGE.search(unit):
        return None
    unit = found["currency"] + re.sub(r"\b(?:per|an?|each)\b", "/", unit).replace(" ", "")
    if (number := _number(found["number"], unit, decimal_commas)) is None:
        return None
    power = SCALES.get(found["scale"], 0) + int(found["power"] or 0)
    return Quantity((-number if found["sign"] else number).scaleb(power), unit)


def _number(digits: str, unit: str, decimal_commas: bool) -> Decimal | None:
    if THOUSANDS_OR_DECIMAL.fullmatch(digits):
        is_percent, has_comma = unit.startswith("%"), "," in digits
        is_english = not is_percent if has_comma else is_percent or unit.startswith(("$", "£"))
        return Decimal(digits.replace(",", "")) if is_english and not decimal_commas else None
    if grouped := GROUPED.fullmatch(digits):
        digits = digits.replace(grouped["gap"], "")
    return Decimal(digits.replace(",", ".")) if PLAIN.fullmatch(digits) else None


def read_target(text: str, baseline: Quantity | None, *, decimal_commas: bool = False) -> Target | None:
    """A bare figure is to be reached from the baseline's side."""
    text, test = _split(_tidy(text))
    bound = read_quantity(text, decimal_commas=decimal_commas)
    # "-20%" is most often a change, and not a level.
    if bound is None or bound.number < 0:
        return None
    if test is None and baseline and baseline.unit == bound.unit and baseline.number != bound.number:
        test = operator.ge if bound.number > baseline.number else operator.le
    return Target(bound, test)


def _split(text: str) -> tuple[str, Test | None]:
    for words, test in BEFORE.items():
        if found := re.fullmatch(rf"(?:{words}) ?(.+)", text, re.IGNORECASE):
            return found[1], test
    for words, test in AFTER.items():
        if found := re.fullmatch(rf"(.+?)(?:{words})", text, re.IGNORECASE):
            return found[1], test
    return text, None


def written_unit(figure: str) -> str:
    """Such as "$ / month" for "$9.6k / month"."""
    found = FIGURE.fullmatch(_tidy(figure))
    return f"{found['currency']} {found['unit']}".strip() if found else ""


def with_unit(value: str, unit: str) -> str:
    """Only a bare number takes it."""
    if not (unit and BARE_NUMBER.fullmatch(value)):
        return value
    currency = unit[0] if CURRENCY.fullmatch(unit[0]) else ""
    rest = unit.removeprefix(currency).strip()
    sign = "-" * value.startswith("-")
    return f"{sign}{currency}{value.removeprefix('-')}{' ' * (rest[:1] not in ('', '%'))}{rest}"

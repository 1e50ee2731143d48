"""Looks up what a Word document's styles and automatic numbers make of a paragraph."""

import re
from collections import defaultdict

from disco.importers.convert.parts import Element, attribute, number, value

BULLET = "-"
LEVELS = BODY_LEVEL = 9
LONGEST_CHAIN = 20
USUAL_SIZE = 20
ROMAN = {"c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class Numbering:
    """Counts as Word does. A file holds no "3.2" or "FR-7" that Word numbered, only the rule for it."""

    def __init__(self, part: Element) -> None:
        abstracts = {attribute(each, "abstractNumId"): each for each in part.findall("{*}abstractNum")}
        by_style = {value(each, "styleLink"): name for name, each in abstracts.items()}
        self._levels: dict[str, dict[int, Element]] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        # Lists of one definition count on from each other.
        self._counts: dict[str, dict[int, int]] = {}
        shared: dict[str | None, dict[int, int]] = defaultdict(dict)
        for each in part.findall("{*}num"):
            name, abstract = attribute(each, "numId") or "", value(each, "abstractNumId")
            if linked := value(abstracts.get(abstract), "numStyleLink"):
                abstract = by_style.get(linked)
            levels = abstracts[abstract].findall("{*}lvl") if abstract in abstracts else []
            self._levels[name] = {
                number(attribute(lvl, "ilvl")): lvl for lvl in (*levels, *each.iter("{*}lvl"))
            }
            self._counts[name] = shared[abstract]
            self._restarts[name] = {
                number(attribute(override, "ilvl")): number(start)
                for override in each.findall("{*}lvlOverride")
                if (start := value(override, "startOverride"))
            }

    def next_label(self, list_id: str, level: int) -> str:
        """Returns a paragraph's number or bullet, or "" if it shows none."""
        levels = self._levels.get(list_id, {})
        if level not in levels:
            return ""
        counts = self._counts[list_id]
        for above in range(min(level, LEVELS)):
            counts.setdefault(above, number(value(levels.get(above), "start"), 1))
        following = counts[level] + 1 if level in counts else number(value(levels[level], "start"), 1)
        counts[level] = self._restarts[list_id].pop(level, following)
        for deeper in range(level + 1, LEVELS):
            if value(levels.get(deeper), "lvlRestart") != "0":
                counts.pop(deeper, None)
        if value(levels[level], "numFmt") == "bullet":
            return BULLET

        def spell(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            return _spelled(counts.get(at, 1), value(levels.get(at), "numFmt") or "")

        return re.sub(r"%([1-9])", spell, (value(levels[level], "lvlText") or "")[:100]).strip()


def _spelled(count: int, style: str) -> str:
    if style.endswith(("Letter", "Roman")) and 0 < count < 400:
        letters = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
        written = letters if style.endswith("Letter") else _roman(count)
        return written.upper() if style.startswith("upper") else written
    return {"none": "", "decimalZero": f"{count:02}"}.get(style, str(count))


def _roman(count: int) -> str:
    written = ""
    for letters, worth in ROMAN.items():
        times, count = divmod(count, worth)
        written += letters * times
    return written


class Styles:
    """Looks up what a paragraph's style says. Styles inherit, and their ids differ with Word's language."""

    def __init__(self, part: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in part.iter("{*}style")}
        self._size = number(value(part, "docDefaults/rPrDefault/rPr/sz"), USUAL_SIZE)

    def name(self, paragraph: Element) -> str:
        return self._name(value(paragraph, "pPr/pStyle"))

    def name_of_run(self, run: Element) -> str:
        return self._name(value(run, "rPr/rStyle"))

    def _name(self, style: str | None) -> str:
        return (value(self._styles.get(style), "name") or style or "").lower()

    def setting(self, paragraph: Element, path: str) -> str | None:
        holders = (paragraph, *self._chain(paragraph))
        return next(
            (written for each in holders if (written := value(each, f"pPr/{path}")) is not None), None
        )

    def size(self, paragraph: Element, run: Element) -> int:
        """Returns the size of a run's type, in half points."""
        sizes = (number(value(each, "rPr/sz")) for each in (run, *self._chain(paragraph)))
        return next(filter(None, sizes), self._size)

    def heading_level(self, paragraph: Element) -> int:
        """Returns a heading's level, or 0 for any other paragraph."""
        if (level := self.setting(paragraph, "outlineLvl")) is not None:
            return (min(number(level, BODY_LEVEL), BODY_LEVEL) + 1) % (BODY_LEVEL + 1)
        names = (self.name(paragraph), *(value(style, "name") or "" for style in self._chain(paragraph)))
        return next((int(found[1]) for name in names if (found := re.match(r"(?i)heading ?(\d)", name))), 0)

    def _chain(self, paragraph: Element) -> list[Element]:
        chain: list[Element] = []
        name = value(paragraph, "pPr/pStyle")
        while name and name in self._styles and len(chain) < LONGEST_CHAIN:
            chain.append(self._styles[name])
            name = value(chain[-1], "basedOn")
        return chain

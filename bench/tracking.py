"""Scores the tracking rules against labelled PRDs.

    uv run python bench/tracking.py FOLDER [-v]

Each NAME.md in the folder has a NAME.labels, with one label a line:

    12 risk                       an item that starts on line 12
    12-15 requirement             each list entry or table row that starts in these lines
    12-20 persona one             one item that spans the lines
    12 metric|goal                either is right
    12 requirement|none           prose is right too

All else is prose. A label is met by a tracked or offered block of its kind that starts in it, or by a tracked
group of its kind that holds it. The second figure counts the labels in COUNTED that do not allow `none`.
"""

import argparse
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING

import django

if TYPE_CHECKING:
    from disco.importers.reading import Reading

COUNTED = {"requirement", "criterion", "metric", "persona", "risk", "question", "in_scope", "out_of_scope"}
ENTRY = re.compile(r"[ >\t]*(?:[-*+•]\s|\d+[.)]\s|\|(?![ :|-]*$))")
SEPARATOR = re.compile(r"\s*\|[ :|-]*-[ :|-]*$")


@dataclass(frozen=True)
class Stretch:
    lines: range
    kinds: frozenset[str]
    is_tracked: bool = False


def labels_of(path: Path, lines: list[str]) -> Iterator[Stretch]:
    pattern = r"(?m)^(\d+)(?:-(\d+))? +(\S+)( one)?"
    for first, last, kinds, is_one in re.findall(pattern, path.read_text(encoding="utf-8")):
        whole = range(int(first), int(last or first) + 1)
        entries = [
            at
            for at in whole
            if ENTRY.match(lines[at - 1]) and not SEPARATOR.match("".join(lines[at : at + 1]))
        ]
        starts = [whole.start] if is_one or not entries else entries
        for start, stop in zip(starts, [*starts[1:], whole.stop], strict=True):
            yield Stretch(range(start, stop), frozenset(kinds.split("|")))


def plain_words(text: str) -> list[str]:
    """Letters only, as a list's numbers are counted afresh."""
    return re.findall(r"[^\W\d_]+", text.casefold())


def score(path: Path, totals: Counter[str]) -> Iterator[str]:
    """Adds a document to the totals, and yields its misses."""
    from disco.documents.blocks import write_markdown
    from disco.importers.formats import read

    lines = path.read_text(encoding="utf-8-sig").split("\n")
    reading = read(path.name, path.read_bytes())
    written = iter(plain_words(f"{reading.title}\n{write_markdown(each.block for each in reading.blocks)}"))
    lost = next((word for word in plain_words(reading.text) if word not in written), None)
    totals.update(documents=1, whole=lost is None)
    if lost:
        yield f"lost or moved, from: {lost}"

    marks = list(_marks_of(reading, _source_lines(reading.text.split("\n"), lines)))
    labels = list(labels_of(path.with_suffix(".labels"), lines))
    for label in labels:
        if label.kinds & COUNTED and "none" not in label.kinds:
            is_met = any(_meets(mark, label) for mark in marks)
            totals.update(labels=1, met=is_met)
            if not is_met:
                at = label.lines.start
                yield f"{at}: missed {'|'.join(sorted(label.kinds))}: {lines[at - 1][:90]}"
    for mark in marks:
        is_right, sort = (
            any(_meets(mark, label) for label in labels),
            "tracked" if mark.is_tracked else "offered",
        )
        totals.update({sort: 1, f"{sort} rightly": is_right})
        if not is_right:
            yield f"{mark.lines.start}: wrongly {sort} {min(mark.kinds)}: {lines[mark.lines.start - 1][:90]}"


def _marks_of(reading: "Reading", source: list[int]) -> Iterator[Stretch]:
    from disco.hooks import document_sections

    shown = {each.item for each in reading.blocks}
    for item in reading.items:
        for section in document_sections:
            is_in = section.kind == item.kind and section.having.items() <= item.values.items()
            if section.label and is_in and not item.is_fixed:
                # A criterion in a requirement's row has no block, and so no label, of its own.
                kinds = frozenset([section.name] if item in shown else [section.name, "requirement"])
                yield Stretch(
                    range(source[item.line], max(source[item.line], source[item.end]) + 1), kinds, True
                )
    for each in reading.blocks:
        if each.offer:
            line = source[each.block.line]
            yield Stretch(range(line, line + 1), frozenset([each.offer]))


def _meets(mark: Stretch, label: Stretch) -> bool:
    return bool(mark.kinds & label.kinds) and (
        mark.lines.start in label.lines or label.lines.start in mark.lines
    )


def _source_lines(converted: list[str], lines: list[str]) -> list[int]:
    """For each line of the text as it was read, the line of the file that it comes from."""
    source = [1] * (len(converted) + 2)
    ours, theirs = (
        [(at, " ".join(plain_words(line))) for at, line in enumerate(each, 1) if plain_words(line)]
        for each in (converted, lines)
    )
    matcher = SequenceMatcher(
        None, [words for _, words in ours], [words for _, words in theirs], autojunk=False
    )
    for _, start, end, other, other_end in matcher.get_opcodes():
        for at in range(start, end):
            match = theirs[min(other + at - start, max(other_end - 1, other), len(theirs) - 1)][0]
            source[ours[at][0] :] = [match] * (len(source) - ours[at][0])
    return source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-v", action="store_true", help="also print each miss")
    args = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "disco.settings")
    django.setup()
    totals: Counter[str] = Counter()
    for labels in sorted(args.folder.glob("*.labels")):
        for miss in sorted(
            score(labels.with_suffix(".md"), totals), key=lambda miss: miss.partition(":")[0].zfill(6)
        ):
            if args.v:
                print(f"{labels.stem}:{miss}")
    for name, part, whole in (
        ("Documents with every word in order", totals["whole"], totals["documents"]),
        ("Items tracked or offered rightly", totals["met"], totals["labels"]),
        ("Offers that are right", totals["offered rightly"], totals["offered"]),
        ("Tracked wrongly", totals["tracked"] - totals["tracked rightly"], totals["tracked"]),
    ):
        print(f"{name}: {part} of {whole} ({part / (whole or 1):.1%})")


if __name__ == "__main__":
    main()

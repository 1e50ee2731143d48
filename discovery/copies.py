"""An import repeats a passage in several items. Classifying one of them classifies its copies too."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from disco.base.records.changes import Change, Update, Written
from disco.base.records.kinds import ItemKind
from disco.base.records.models import Item, Revision
from disco.base.records.vocabulary import CLASSIFIED, Classification, secrecy

# The kinds that an import fills with words which another item has too.
REPEATING = ("intake", "brief", "review", "intent", "candidate", "scope", "metric")
# Fewer words than this turn up in two items by chance.
TELLING_WORDS = 5


def covering_copies(kind: ItemKind) -> ItemKind:
    return replace(kind, consequences=lambda written: [*kind.consequences(written), *_cover(written)])


def ever_said(item_ids: Iterable[int], *fields: str) -> dict[int, set[str]]:
    """By item, what these fields held in any of its revisions."""
    said: dict[int, set[str]] = defaultdict(set)
    for item_id, values in Revision.objects.filter(item_id__in=item_ids).values_list("item", "state__values"):
        said[item_id].update(filter(None, map(values.get, fields)))
    return said


def _cover(written: Written) -> Iterator[Change]:
    before, level = written.before, written.after.classification
    if not (before and written.after.provenance.quote) or level not in CLASSIFIED:
        return
    if secrecy(level) <= secrecy(before.classification):
        return
    # The item may have been reworded since its words were copied.
    said = ever_said([written.id], "title", "text")[written.id]
    more_open = Classification.values[: secrecy(level)]
    for other in Item.objects.filter(space=written.space, kind__in=REPEATING, classification__in=more_open):
        # An archived item cannot be changed.
        if not other.archived and _repeats(other, said):
            yield Update(other.pk, classification=level, note=f"It repeats {written.after.ref}")


def _repeats(item: Item, said: Iterable[str]) -> bool:
    listed = {_words(line) for line in item.text.splitlines() if line.startswith("- ")}
    return any(
        (opening := _words(text.partition("\n")[0])) in listed
        or _stands_in(opening, _words(item.search_text))
        # An answer may be one sentence out of the item.
        or (item.kind == "intake" and _stands_in(_words(item.text), _words(text)))
        for text in said
    )


def _stands_in(words: str, whole: str) -> bool:
    # A script that has no spaces says as much in ten characters.
    is_telling = len(words.split()) >= TELLING_WORDS or sum(ord(sign) >= 0x3040 for sign in words) >= 10
    return is_telling and words in whole


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))

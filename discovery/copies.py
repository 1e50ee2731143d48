"""Where discovery has copied an item's words, so that raising it raises those too, archived or not."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from django.db.models import F

from disco.base.records.kinds import ItemKind
from disco.base.records.models import Comment, Item, Link, Revision
from disco.base.records.vocabulary import CITES
from discovery.kinds import KINDS

# The kinds that an import fills with words which another item has too.
REPEATING = ("intake", "brief", "review", "intent", "candidate", "scope", "metric")
# The fields of a question and of a decision between which words are carried over.
RECORDED = ("title", "text", "context", "answer", "leaning")
# Fewer words than this turn up in two items by chance.
TELLING_WORDS = 5


def copies_of(raised: Collection[int]) -> Iterator[tuple[int, int]]:
    """Pairs of an original and its copy."""
    # Classifying an item withholds its comments, so the questions that were made of them must follow.
    yield from Comment.objects.filter(item__in=raised, became__isnull=False).values_list("item", "became")
    # "I don't know" at intake raises a question that repeats the answer.
    yield from _citing(raised, "intake", by="question")
    yield from _recorded_decisions(raised)
    yield from imported_copies(KINDS, raised)


def ever_said(item_ids: Iterable[int], *fields: str) -> dict[int, set[str]]:
    """By item, what these fields held in any of its revisions."""
    said: dict[int, set[str]] = defaultdict(set)
    for item_id, values in Revision.objects.filter(item_id__in=item_ids).values_list("item", "state__values"):
        said[item_id].update(filter(None, map(values.get, fields)))
    return said


def imported_copies(kinds: Iterable[ItemKind], raised: Collection[int]) -> Iterator[tuple[int, int]]:
    """An import repeats a passage in several items. `kinds` are those whose words it repeats."""
    originals = Revision.objects.current().filter(
        item__in=raised, item__kind__in=[kind.name for kind in kinds], state__provenance__has_key="quote"
    )
    if not (homes := dict(originals.values_list("item", "item__space"))):
        return
    # The item may have been reworded since its words were copied.
    said = ever_said(homes, "title", "text")
    for other in Item.objects.filter(space__in=set(homes.values()), kind__in=REPEATING):
        near = (item for item, space in homes.items() if space == other.space_id)
        yield from ((item, other.pk) for item in near if _repeats(other, said[item]))


def _citing(raised: Collection[int], kind: str, *, by: str) -> list[tuple[int, int]]:
    links = Link.objects.filter(type=CITES, target__in=raised, target__kind=kind, source__kind=by)
    return list(links.filter(source__space=F("target__space")).values_list("target", "source"))


def _recorded_decisions(raised: Collection[int]) -> Iterator[tuple[int, int]]:
    """Recording a question as a decision fills that in with the question's words."""
    if pairs := _citing(raised, "question", by="decision"):
        said = ever_said({item for pair in pairs for item in pair}, *RECORDED)
        yield from ((question, decision) for question, decision in pairs if said[question] & said[decision])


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

"""Keeps classified words classified, wherever a file's next version puts them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from disco.hooks import item_kinds
from disco.importers.existing import ExistingItems
from disco.importers.pairing import words_in
from disco.importers.steps import BlockStep
from disco.items.state import CLASSIFIED, strictest

PHRASE = 4
# Fewer phrases than this stand in two texts by chance, unless they are half of one.
COPIED_PHRASES = 6


def keep_classifications(steps: Sequence[BlockStep], existing: ExistingItems) -> None:
    """Classifies each block that gains words from something classified."""
    texts = [(_phrases(text), level) for text, level in set(_classified_texts(steps, existing))]
    holders = defaultdict(list)
    for number, (phrases, _) in enumerate(texts):
        for phrase in phrases:
            holders[phrase].append(number)
    of_the_file = _level_of_the_file(existing)
    for step in steps if texts else ():
        before = step.entry.block.text if step.entry else ""
        if step.block.text != before:
            gained = _phrases(step.block.text) - _phrases(before)
            shared = Counter(number for phrase in gained for number in holders.get(phrase, ()))
            copied = (
                texts[number][1]
                for number, count in shared.items()
                if count >= min(COPIED_PHRASES, len(gained) / 2, len(texts[number][0]) / 2)
            )
            step.classification = strictest([*copied, "" if step.entry else of_the_file])


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = words_in(text)
    return {tuple(words[at : at + PHRASE]) for at in range(max(len(words) - PHRASE + 1, bool(words)))}


def _classified_texts(steps: Sequence[BlockStep], existing: ExistingItems) -> Iterator[tuple[str, str]]:
    for step in steps:
        if step.entry and (level := step.entry.classification) in CLASSIFIED:
            yield from ((each.block.text, level) for each in (step.entry, step.earlier) if each)
    # An earlier release kept no prose, so words that it classified can now come as passages.
    for state in (stored.state for stored in existing.items.values()):
        if state.classification in CLASSIFIED and state.kind != "source":
            texts = (*item_kinds[state.kind].prose(state.values), state.provenance.quote)
            yield from ((text, state.classification) for text in texts)


def _level_of_the_file(existing: ExistingItems) -> str:
    """Its level if the source was classified itself, which classifies all that came from it."""
    if existing.graph is None or existing.source is None:
        return ""
    level = existing.items[existing.source].state.classification
    sourced = [node for node in existing.graph if node.provenance.source == existing.source]
    return level if sourced and all(node.is_classified for node in sourced) else ""

"""Ranks, the texts by which a document's passages are sorted."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from fractional_indexing import generate_n_keys_between

T = TypeVar("T")


def new_ranks(ordered: Sequence[tuple[T, str]], in_use: Iterable[str]) -> Iterator[tuple[T, str]]:
    """Gives a rank to each of these that has none. Pass hidden passages' too, so that none is given twice."""
    taken = sorted(set(in_use) - {""})
    following = dict(zip([None, *taken], taken, strict=False))
    last: str | None = None
    for has_rank, run in groupby(ordered, lambda pair: bool(pair[1])):
        group = list(run)
        if has_rank:
            last = group[-1][1]
        else:
            ranks = generate_n_keys_between(last, following.get(last), len(group))
            yield from zip((each for each, _ in group), ranks, strict=True)

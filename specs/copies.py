"""Where Disco has copied an item's words while filling a spec in, so that raising it raises those too."""

from collections.abc import Collection, Iterator
from functools import reduce
from operator import or_

from django.db.models import F, Q, QuerySet

from disco.base.records.models import Item, Link
from disco.base.records.vocabulary import ANSWERS, CITES, COVERS, SERVES
from discovery.copies import ever_said, imported_copies
from specs.kinds import behaviour
from specs.models import Endorsement

# A kind that may start as a copy, and the link by which it names its original.
COPIED_ALONG = {"test_row": COVERS, "failure_test": COVERS, "clarification": ANSWERS, "spec": SERVES}


def copies_of(raised: Collection[int]) -> Iterator[tuple[int, int]]:
    """Pairs of an original and its copy. Either may have been reworded since, so all revisions count."""
    pairs = list(_candidates(raised))
    said = ever_said({item for pair in pairs for item in pair}, "title", "text")
    yield from ((original, copy) for original, copy in pairs if said[original] & said[copy])
    yield from _waivers(raised)
    yield from imported_copies(behaviour.KINDS, raised)


def _candidates(raised: Collection[int]) -> Iterator[tuple[int, int]]:
    links = Link.objects.filter(source__space=F("target__space"))
    copying = reduce(or_, (Q(source__kind=kind, type=link) for kind, link in COPIED_ALONG.items()))
    yield from links.filter(copying, target__in=raised).values_list("target", "source")
    # An item that was recorded as a decision cites its own copy.
    recorded = links.filter(type=CITES, source__parent__kind="spec", target__kind="decision")
    yield from recorded.filter(source__in=raised).values_list("source", "target")
    personas = Item.objects.filter(pk__in=raised, kind="persona", space__items__kind="role")
    yield from personas.values_list("pk", "space__items")


def _waivers(raised: Collection[int]) -> Iterator[tuple[int, int]]:
    """A waiver names the item by its key, and quotes the words that it is for."""
    parts = Item.objects.filter(pk__in=raised, parent__kind="spec").values_list("pk", "parent", "ref")
    ids = {(spec, ref.rpartition("/")[2]): item for item, spec, ref in parts}
    specs = {spec for spec, _ in ids}
    waivers: QuerySet[Endorsement] = QuerySet(Endorsement).filter(kind="waiver", parent__in=specs)
    for waiver, spec, subject in waivers.values_list("pk", "parent", "subject"):
        if original := ids.get((spec, subject.partition(":")[0])):
            yield original, waiver

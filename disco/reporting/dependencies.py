"""Which features cannot launch before which others."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from django.db import transaction

from disco.accounts.actors import Actor
from disco.accounts.roles import PRODUCT
from disco.common.errors import Invalid
from disco.items.models import Space
from disco.items.spaces import context_of, lock_spaces, touch
from disco.reporting.models import Dependency


def dependencies_behind(features: Sequence[Space]) -> list[Dependency]:
    """Those of these features, and in turn those of what they need. It takes one query."""
    by_feature: dict[int, list[Dependency]] = {}
    links = Dependency.objects.filter(feature__workspace__in={space.workspace_id for space in features})
    for link in links.select_related("needed").order_by("pk"):
        by_feature.setdefault(link.feature_id, []).append(link)
    found, waiting = [], [space.pk for space in features]
    while waiting:
        own = by_feature.pop(waiting.pop(), [])
        found += own
        waiting += (link.needed_id for link in own)
    return found


@transaction.atomic
def add_dependency(actor: Actor, feature: Space, needed: Space) -> None:
    feature = _lock(actor, feature)
    if needed.workspace_id != feature.workspace_id or needed.pk == feature.pk:
        raise Invalid("Pick another feature of this workspace.")
    order: TopologicalSorter[int] = TopologicalSorter({feature.pk: [needed.pk]})
    for pair in Dependency.objects.filter(feature__workspace=feature.workspace_id).values_list(
        "feature", "needed"
    ):
        order.add(*pair)
    try:
        order.prepare()
    except CycleError as error:
        raise Invalid(
            f"{needed.name} waits for {feature.name} already, so neither could go first."
        ) from error
    if Dependency.objects.get_or_create(feature=feature, needed=needed)[1]:
        touch(feature, actor)


@transaction.atomic
def remove_dependency(actor: Actor, feature: Space, needed_id: int) -> None:
    """Also on a private feature that the person cannot open."""
    feature = _lock(actor, feature)
    if Dependency.objects.filter(feature=feature, needed=needed_id).delete()[0]:
        touch(feature, actor)


def _lock(actor: Actor, feature: Space) -> Space:
    """With the product context, so that two people cannot close a circle between them."""
    locked = lock_spaces(actor, [context_of(feature.workspace_id).pk, feature.pk])[feature.pk]
    actor.refreshed().require(PRODUCT, feature.workspace_id, to="say what a feature needs first")
    return locked

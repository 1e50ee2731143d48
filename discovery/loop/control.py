"""What people tell the lead."""

from django.db import transaction

from disco.base.accounts.actors import Actor
from disco.base.accounts.roles import PRODUCT
from disco.base.agents.starting import NO_KEY, is_configured
from disco.base.errors import Refused
from disco.base.records.loading import load_graph
from disco.base.records.models import Space
from disco.base.records.spaces import lock_space, touch
from discovery.features import details_of
from discovery.intents import is_set_aside, root_intent
from discovery.loop.models import Loop


@transaction.atomic
def start_loop(actor: Actor, space: Space) -> Loop:
    """Starts or resumes the loop. Until the vision is signed, it waits at G0 and spends nothing."""
    space = lock_space(actor, space.pk)
    actor.require(PRODUCT, space.workspace_id, to="set the agents to work")
    if not is_configured():
        raise Refused(NO_KEY)
    graph = load_graph(space)
    if details_of(graph).get("is_reference"):
        raise Refused("This feature is kept as reference, so there is nothing to draft.")
    if is_set_aside(root := root_intent(graph)):
        raise Refused(f"This feature is {root.get('lifecycle')}.")
    settings = {"state": Loop.State.ON, "driver": actor.user, "note": ""}
    loop, _ = Loop.objects.update_or_create(space=space, defaults=settings)
    touch(space, actor)
    return loop

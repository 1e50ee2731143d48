"""Who is calling, and the look-ups that also check what they may reach."""

from functools import cached_property

from django.conf import settings
from django.urls import reverse

from disco.api.services.schemas import Identity
from disco.common.errors import NotAllowed, Refused
from disco.items.graph import Graph, Node
from disco.items.kinds import is_only_a_place
from disco.items.loading import closed_sources, load_graph
from disco.items.models import Space
from disco.items.spaces import context_of
from disco.items.state import SHOWS
from disco.items.withholding import withhold
from disco.tokens.models import Token

# Stands for the product context where a feature is named. No slug starts with an underscore.
CONTEXT = "_context"


class NotFound(Refused):
    status = 404


class Caller:
    def __init__(self, token: Token) -> None:
        self.token, self.actor, self.workspace = token, token.as_actor(), token.membership.workspace

    @cached_property
    def features(self) -> list[Space]:
        return list(self.workspace.spaces.visible_to(self.actor).features().order_by("pk"))

    def feature(self, slug: str) -> Space:
        for space in self.features:
            if space.slug == slug:
                return space
        raise NotFound(f"This workspace has no feature “{slug[:80]}”. A feature is named by its slug.")

    def space(self, slug: str) -> Space:
        return context_of(self.workspace.pk) if slug == CONTEXT else self.feature(slug)

    def graph(self, space: Space) -> Graph:
        """The space's items, with placeholders for what is classified."""
        return withhold(load_graph(space), sources=closed_sources(space))


def identify(caller: Caller) -> Identity:
    token = caller.token
    return Identity(
        workspace=caller.workspace.name,
        member=token.membership.user.name,
        roles=token.membership.roles,
        token=token.name,
        scope=token.scope,
        expires_at=token.expires_at,
    )


def find_readable(graph: Graph, key: str, kind: str = "") -> Node:
    node = graph.find(key.strip())
    if node is None or kind not in ("", node.kind):
        # A spec's text names its parts by keys that other specs have too.
        parts = (graph.find(f"{spec.ref}/{key.strip()}") for spec in graph.of("spec"))
        meant = " or ".join(part.ref for part in parts if part and kind in ("", part.kind))
        hint = f" A spec’s part takes its full key: {meant}." if meant else ""
        raise NotFound(f"There is no {kind or 'item'} “{key[:80]}” here.{hint}")
    if is_only_a_place(node):
        shown = "".join(f" of {item.ref}" for item in graph.targets(node, SHOWS))
        raise NotFound(f"{node.ref} is no item, but only the place{shown} in a document.")
    if node.is_classified:
        raise NotAllowed(f"{node.ref} is {node.classification}, so no token may read it.")
    return node


def slug_of(space: Space) -> str:
    return CONTEXT if space.is_context else space.slug


def url_of(node: Node) -> str:
    return settings.DISCO_URL + reverse("item", args=[node.id])

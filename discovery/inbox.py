"""What is waiting for one person in a workspace."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.urls import reverse

from disco.base.accounts.actors import Actor
from disco.base.records import rights
from disco.base.records.graph import Graph
from disco.base.records.kinds import item_kinds, name_of
from disco.base.records.loading import for_reader
from disco.base.records.models import Space
from disco.base.signoff.board import Board
from disco.base.signoff.display.cards import verdict_label
from disco.base.signoff.models import SignoffRequest
from disco.base.signoff.signing import seats_open_to
from discovery.intents import is_set_aside, root_intent
from discovery.models.questions import UNSETTLED


@dataclass(frozen=True)
class Waiting:
    icon: str
    what: str
    where: str
    url: str
    act: str


# What higher apps have waiting in a feature. They add theirs in `ready()`.
sources: list[Callable[[Actor, Space, Board], Iterable[Waiting]]] = []


def waiting_for(actor: Actor, spaces: Sequence[Space], boards: Mapping[int, Board]) -> list[Waiting]:
    """Signatures first, since they hold other people up."""
    nudged = SignoffRequest.objects.filter(space__in=spaces, is_open=True).exclude(nudged_by="")
    nudges = {str(uid): name for uid, name in nudged.values_list("uid", "nudged_by")}
    active = [s for s in spaces if s.is_context or not is_set_aside(root_intent(boards[s.pk].graph))]
    signatures = [
        found
        for space in active
        if not space.is_context
        for found in _signatures(actor, space, boards[space.pk], nudges)
    ]
    items = [
        found
        for space in active
        for found in _items(actor, space, for_reader(boards[space.pk].graph, actor, space))
    ]
    features = [space for space in active if not space.is_context]
    others = [found for source in sources for s in features for found in source(actor, s, boards[s.pk])]
    return [*signatures, *others, *items]


def _signatures(actor: Actor, space: Space, board: Board, nudges: Mapping[str, str]) -> Iterator[Waiting]:
    for signoff in board.all:
        if signoff.unclosed and (asked := signoff.open) and seats_open_to(actor, space, asked):
            where = f"{space.name} · asked by {asked.asked_by}"
            where += f" · nudged by {nudges[asked.uid]}" if asked.uid in nudges else ""
            yield Waiting(
                "signature", signoff.label, where, reverse("signoff-request", args=[asked.uid]), "Sign"
            )
        elif signoff.history and (last := signoff.history[-1]).asker == actor.user_id and last.was_sent_back:
            verdict = last.signatures[-1]
            where = f"{space.name} · {verdict.name}: {verdict_label(last.kind, verdict.verdict)}"
            yield Waiting(
                "message-square", signoff.label, where, reverse("signoff-request", args=[last.uid]), "Read"
            )


def _items(actor: Actor, space: Space, graph: Graph) -> Iterator[Waiting]:
    for node in graph.of("question", owner=actor.user_id):
        if node.get("status") in UNSETTLED:
            url = reverse("item", args=[node.id])
            yield Waiting("circle-help", node.title, f"{space.name} · {node.ref} is yours", url, "Answer")
    for node in graph.own:
        if node.suggestions and rights.may_edit(actor, space, item_kinds[node.kind]):
            url = f"{reverse('item', args=[node.id])}?details"
            yield Waiting(
                "pen-line",
                name_of(node),
                f"{space.name} · a change to {node.ref} is suggested",
                url,
                "Review",
            )

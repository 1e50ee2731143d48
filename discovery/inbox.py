"""What is waiting for one person in a workspace."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.urls import reverse

from disco import hooks
from disco.accounts.actors import Actor
from disco.common.text import counted
from disco.hooks import item_kinds
from disco.items import permissions
from disco.items.graph import Graph, Node
from disco.items.kinds import called, name_of
from disco.items.loading import for_reader
from disco.items.models import Space
from disco.signoff.display.cards import verdict_label
from disco.signoff.models import SignoffRequest
from disco.signoff.services.verdicts import seats_open_to
from disco.signoff.status import Signoffs
from discovery.gates.verdicts import is_still_sent_back
from discovery.intents import is_set_aside, root_intent
from discovery.models import is_overdue, is_unsettled


@dataclass(frozen=True)
class Waiting:
    icon: str
    what: str
    where: str
    url: str
    act: str


def waiting_for(
    actor: Actor, spaces: Sequence[Space], signoffs_by_space: Mapping[int, Signoffs]
) -> list[Waiting]:
    """Lists what waits for this person. Signatures come first, since they hold other people up."""
    nudged = SignoffRequest.objects.filter(space__in=spaces, is_open=True).exclude(nudged_by="")
    nudges = {str(uid): name for uid, name in nudged.values_list("uid", "nudged_by")}
    active = [
        s for s in spaces if s.is_context or not is_set_aside(root_intent(signoffs_by_space[s.pk].graph))
    ]
    signatures = [
        found
        for space in active
        if not space.is_context
        for found in _signatures(actor, space, signoffs_by_space[space.pk], nudges)
    ]
    items = [
        found
        for space in active
        for found in _items(actor, space, for_reader(signoffs_by_space[space.pk].graph, actor, space))
    ]
    features = [space for space in active if not space.is_context]
    others = [
        found
        for source in hooks.waiting_in_feature
        for s in features
        for found in source(actor, s, signoffs_by_space[s.pk])
    ]
    return [*signatures, *others, *items]


def _signatures(
    actor: Actor, space: Space, signoffs: Signoffs, nudges: Mapping[str, str]
) -> Iterator[Waiting]:
    for signoff in signoffs.all:
        if signoff.unclosed and (asked := signoff.open) and seats_open_to(actor, space, asked):
            where = f"{space.name} · asked by {asked.asked_by}"
            where += f" · nudged by {nudges[asked.uid]}" if asked.uid in nudges else ""
            yield Waiting(
                "signature", signoff.label, where, reverse("signoff-request", args=[asked.uid]), "Sign"
            )
        elif not signoff.can_be_reworked or not signoff.history:
            continue
        elif (last := signoff.history[-1]).asker == actor.user_id and is_still_sent_back(
            last, signoffs.graph
        ):
            verdict = last.signatures[-1]
            where = f"{space.name} · {verdict.name}: {verdict_label(last.kind, verdict.verdict)}"
            yield Waiting(
                "message-square", signoff.label, where, reverse("signoff-request", args=[last.uid]), "Read"
            )


def _items(actor: Actor, space: Space, graph: Graph) -> Iterator[Waiting]:
    for source in hooks.waiting_in_items:
        yield from source(actor, space, graph)
    for node in sorted(
        graph.of("question", owner=actor.user_id), key=lambda node: node.get("due") or "never"
    ):
        if is_unsettled(node):
            url = reverse("item", args=[node.id])
            where = f"{space.name} · {node.ref} is yours"
            if due := item_kinds["question"].show("due", node.get("due"), {}):
                where += f" · {'overdue since' if is_overdue(node) else 'due'} {due}"
            yield Waiting("circle-help", node.title, where, url, "Answer")
    mine = [node for node in graph.own if permissions.may_edit(actor, space, item_kinds[node.kind])]
    yield from _in_the_context(space, mine) if space.is_context else _to_review(space, mine)


def _to_review(space: Space, nodes: list[Node]) -> Iterator[Waiting]:
    """One line for the feature, however much an agent has proposed."""
    counts = {
        "proposed item": sum(node.is_proposal for node in nodes),
        "suggested change": sum(node.suggestions for node in nodes),
    }
    if parts := [counted(count, noun) for noun, count in counts.items() if count]:
        yield Waiting("pen-line", " and ".join(parts), space.name, space.page_url("stale"), "Review")


def _in_the_context(space: Space, nodes: list[Node]) -> Iterator[Waiting]:
    """It has no page that gathers its suggestions."""
    for node in nodes:
        if node.suggestions:
            where = f"{space.name} · a change to {called(node)} is suggested"
            yield Waiting(
                "pen-line", name_of(node), where, f"{reverse('item', args=[node.id])}?details", "Review"
            )

"""Starts a spec from a backlog entry or an area, and fills in what a spec lacks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import product
from math import prod

from django.db import transaction

from disco.accounts.actors import Actor
from disco.accounts.roles import BUILDERS
from disco.common.errors import Invalid, Refused
from disco.items.changes import Create, Links
from disco.items.graph import Graph, Node
from disco.items.loading import load_graph
from disco.items.models import Item, Space
from disco.items.services import apply_changes
from disco.items.spaces import lock_space
from disco.items.state import ANSWERS, CITES, MENTIONS, SERVES, Values
from discovery.models import Decision, OpenQuestion
from specs.authoring import defaults
from specs.contents import listed
from specs.locking import lock_spec
from specs.plans.draft import draft_tasks
from specs.state_matrix import write_conditions


def spec_of(graph: Graph, origin: Node) -> Node | None:
    return next((node for node in graph.sources(origin, SERVES) if node.kind == "spec"), None)


@transaction.atomic
def start_spec(actor: Actor, space: Space, origin_id: int) -> int:
    """The id of its spec, which is made unless it has one, so that a double click makes one."""
    graph = load_graph(lock_space(actor, space.pk))
    origin = graph.get(origin_id)
    if origin is None or origin.kind not in ("backlog", "area"):
        raise Invalid("A spec starts from a backlog entry or an area.")
    if existing := spec_of(graph, origin):
        return existing.id
    questions = _resolved_questions(graph, origin)
    links = {SERVES: [origin.id], CITES: [node.id for node in _decisions(graph, [origin, *questions])]}
    values = {"title": origin.title, "text": origin.text, "priority": origin.get_if_any("priority")}
    spec = copy_of(space, origin, "spec", values, None, links)
    carried = [
        *_roles(space, graph, origin, spec),
        *(_clarification(space, node, spec) for node in questions),
    ]
    return apply_changes(actor, [spec, *carried]).ids[spec]


def _resolved_questions(graph: Graph, origin: Node) -> list[Node]:
    """An area's own; for a backlog entry, those that it cites, and those of the areas that it cites."""
    near = (node for top in (origin, *graph.targets(origin, CITES, MENTIONS)) for node in graph.subtree(top))
    questions = (node for node in near if node.kind == "question")
    return [node for node in dict.fromkeys(questions) if node.get("status") == OpenQuestion.Status.RESOLVED]


def _decisions(graph: Graph, nodes: list[Node]) -> list[Node]:
    linked = {
        other
        for node in nodes
        for walk in (graph.sources, graph.targets)
        for other in walk(node, CITES, MENTIONS)
    }
    return [node for node in graph.of("decision", status=Decision.Status.ACCEPTED) if node in linked]


def _roles(space: Space, graph: Graph, origin: Node, spec: Create) -> Iterator[Create]:
    """The personas that the origin names, or else all of them."""
    words = " ".join(
        str(value) for node in graph.subtree(origin) for value in node.values.values()
    ).casefold()
    personas = graph.of("persona")
    named = [node for node in personas if node.title.casefold().removeprefix("the ") in words]
    for persona in named or personas:
        # Only the name is copied, so an Assumed persona does not make the spec Assumed.
        yield Create(space, "role", {"title": persona.title}, spec, copied_from=[persona.id])


def _clarification(space: Space, question: Node, spec: Create) -> Create:
    values = {"title": question.title, "text": question.get("answer")}
    return copy_of(space, question, "clarification", values, spec, {ANSWERS: [question.id]})


def copy_of(
    space: Space, origin: Node, kind: str, values: Values, parent: Create | int | None, links: Links
) -> Create:
    copy = Create(space, kind, values, parent, links, copied_from=[origin.id])
    if origin.is_assumed:
        # Copying a model's words does not make them a person's.
        copy.assumed = origin.provenance.basis or f"Copied from {origin.ref}"
    return copy


FILLERS: Mapping[str, Callable[[Space, Graph, Node], Iterable[Create]]] = {
    "tests": defaults.missing_tests,
    "states": defaults.missing_states,
    "branches": defaults.missing_branches,
    "tasks": draft_tasks,
}


@transaction.atomic
def fill_in(actor: Actor, spec: Item, what: str) -> int:
    """Adds the items of one sort that the spec lacks, and returns how many."""
    graph, node = lock_spec(actor, spec, to="add to a spec", roles=BUILDERS)
    if what not in FILLERS:
        raise Invalid("Choose what to fill in.")
    return len(apply_changes(actor, list(FILLERS[what](spec.space, graph, node))).ids)


@transaction.atomic
def start_matrix(actor: Actor, spec: Item, conditions: str) -> int:
    """Adds a state row for each combination of the conditions.

    A line is "Plan: free, pro", or just a name that is true or false.
    """
    graph, node = lock_spec(actor, spec, to="start a state matrix")
    if graph.children(node, "state_row"):
        raise Refused("The matrix has rows already.")
    lines = (line.partition(":") for line in conditions.splitlines())
    columns = {name.strip(): listed(values) or ["true", "false"] for name, _, values in lines if name.strip()}
    if not columns:
        raise Invalid("Name at least one condition.")
    if (count := prod(map(len, columns.values()))) > defaults.MOST_NEW_STATES:
        raise Invalid(
            f"That makes {count} rows. Start with fewer conditions, or add rows that use * by hand."
        )
    rows = (
        write_conditions(dict(zip(columns, values, strict=True))) for values in product(*columns.values())
    )
    first, *others = (Create(spec.space, "state_row", {"conditions": row}, spec.pk) for row in rows)
    for other in others:
        other.copied_from = [first]
    apply_changes(actor, [first, *others])
    return count

"""The typed verdicts other than approval, and what each does to a feature."""

from collections.abc import Sequence

from disco.items.changes import Change, Create, MarkStale, Update
from disco.items.graph import Graph, Node
from disco.items.kinds import without_passages
from disco.items.models import Space
from disco.signoff.kinds import Decision, Effect, Frozen, SignoffKind, VerdictKind, with_later_ones
from disco.signoff.ledger import Round
from disco.signoff.status import Signoffs
from discovery.answers import words_of
from discovery.gates import names
from discovery.gates.frozen import chosen_candidate, work_in
from discovery.gates.refusals import constraint_tag
from discovery.intents import is_set_aside, root_intent
from discovery.models import Candidate, Intent, Scope

NOT_PICKABLE = ("feature", "source", "option", "term", "direction", "review", "finding", "coverage")


def _content(graph: Graph, frozen: Frozen) -> Sequence[Node]:
    """The frozen items first, as the signer has just read them."""
    nodes = without_passages(dict.fromkeys([*frozen.nodes, *work_in(graph)]))
    return [node for node in nodes if node.kind not in NOT_PICKABLE and (node.title or words_of(graph, node))]


def _sub_ideas(graph: Graph, frozen: Frozen) -> Sequence[Node]:
    return [node for node in graph.of("intent") if node.parent and not is_set_aside(node)]


def _back_to_before(gate: str, graph: Graph) -> list[Change]:
    """Intents lose the lifecycle that the voided gates gave them."""
    voided, rank = with_later_ones(gate), Intent.Lifecycle.values.index
    earned = [lifecycle for name, lifecycle in names.LIFECYCLE_AFTER.items() if name not in voided]
    kept = earned[-1] if earned else Intent.Lifecycle.DRAFT
    return [
        Update(intent.id, values={"lifecycle": kept})
        for intent in graph.of("intent")
        if not is_set_aside(intent) and rank(intent.get("lifecycle")) > rank(kept)
    ]


def _spoken_of(graph: Graph, gate: SignoffKind, decision: Decision) -> list[int]:
    """The items that a verdict's words may repeat. The log withholds those words along with any of them."""
    return [*(node.id for node in gate.freeze(graph, None).nodes), *decision.items]


def _constrain(space: Space, graph: Graph, gate: SignoffKind, decision: Decision) -> Effect:
    reason = f"{gate.label} was approved with a constraint, which is now in the scope."
    constraint = {"text": decision.statement, "side": Scope.Side.CONSTRAINT}
    return Effect(
        changes=[
            Create(space, "scope", constraint, derived_from=_spoken_of(graph, gate, decision)),
            MarkStale(decision.items, reason, tag=constraint_tag(gate.name)),
        ],
        notes=[
            "The constraint joins the scope.",
            f"{gate.label} is signed again{' once the stale items are settled' * bool(decision.items)}.",
        ],
        # A signed scope without the constraint must not stay in force.
        voids=list(dict.fromkeys([gate.name, names.SCOPE])),
    )


def _redirect(space: Space, graph: Graph, gate: SignoffKind, decision: Decision) -> Effect:
    obsolete = decision.items or tuple(node.id for node in without_passages(gate.freeze(graph, None).nodes))
    direction = {"text": decision.statement}
    return Effect(
        changes=[
            Create(space, "direction", direction, derived_from=_spoken_of(graph, gate, decision)),
            MarkStale(obsolete, f"The work was redirected at {gate.label}.", with_downstream=True),
            *_back_to_before(gate.name, graph),
        ],
        notes=["The new direction is added to the document."],
        voids=with_later_ones(gate.name),
    )


def _explore(space: Space, graph: Graph, gate: SignoffKind, decision: Decision) -> Effect:
    changes = _back_to_before(names.SCOPE, graph)
    impact = []
    if chosen := chosen_candidate(graph):
        spoken_of = _spoken_of(graph, gate, decision)
        is_exposed = any(graph[item_id].is_classified for item_id in spoken_of)
        reason = "see the signed log." if is_exposed else decision.rationale
        why = f"{chosen.get('rationale')}\n\nSet aside at {gate.label}: {reason}".strip()
        values = {"status": Candidate.Status.SET_ASIDE, "rationale": why}
        changes.append(Update(chosen.id, values=values, derived_from=[] if is_exposed else spoken_of))
        impact.append((chosen, "is set aside, and kept with its rationale"))
    return Effect(
        changes, impact, ["The feature goes back to comparing options."], with_later_ones(names.SCOPE)
    )


def _set_aside(
    graph: Graph, decision: Decision, lifecycle: str
) -> tuple[list[Change], list[tuple[Node, str]]]:
    tops = [graph[item_id] for item_id in decision.items] or [root_intent(graph)]
    subtree = dict.fromkeys(node for top in tops for node in graph.subtree(top))
    nodes = [node for node in subtree if node.get("lifecycle") != Intent.Lifecycle.ABANDONED]
    changes: list[Change] = [Update(node.id, values={"lifecycle": lifecycle}) for node in nodes]
    if lifecycle == Intent.Lifecycle.PARKED:
        changes += [Update(top.id, values={"parked_alone": True}) for top in tops]
    return changes, [(node, f"is {lifecycle}") for node in nodes]


def _abandon(space: Space, graph: Graph, gate: SignoffKind, decision: Decision) -> Effect:
    changes, impact = _set_aside(graph, decision, Intent.Lifecycle.ABANDONED)
    changes = [*_back_to_before(gate.name, graph), *changes]
    return Effect(changes, impact, ["What is abandoned stays readable."], with_later_ones(gate.name))


def _park(space: Space, graph: Graph, gate: SignoffKind, decision: Decision) -> Effect:
    changes, impact = _set_aside(graph, decision, Intent.Lifecycle.PARKED)
    return Effect(changes, impact, ["What is parked can be resumed at any time."])


def still_sent_back(signoffs: Signoffs) -> list[Round]:
    """The rounds with a verdict other than approval that nobody has acted on by asking again."""
    found = []
    for signoff in signoffs.all:
        if signoff.history and (last := signoff.history[-1]).was_sent_back and signoff.can_be_reworked:
            if last.outcome == PARK.name:
                goals = [signoffs.graph.get(pk) for pk in last.signatures[-1].items]
                found += [last] * any(n and is_set_aside(n) for n in goals or [root_intent(signoffs.graph)])
            elif not all(signoffs.get(*each.key).stands for each in last.review.rounds):
                found.append(last)
    return found


CONSTRAIN = VerdictKind(
    "approve_with_constraint",
    "Approve with a constraint",
    "I approve once this constraint is honoured.",
    _constrain,
    asks_statement="The constraint",
    asks_items="Which items does it touch?",
    pickable=_content,
)
REDIRECT = VerdictKind(
    "redirect",
    "Redirect",
    "I do not approve; the work should take another direction.",
    _redirect,
    asks_statement="The new direction",
    asks_items="Which items does it make obsolete? With none picked, all that you were asked to sign.",
    pickable=_content,
)
EXPLORE = VerdictKind(
    "explore_alternatives", "Explore alternatives", "I want to see other candidates first.", _explore
)
PARK = VerdictKind(
    "park",
    "Park",
    "This should be set aside for now.",
    _park,
    asks_items="Only some goals or sub-ideas? With none picked, the whole feature.",
    pickable=_sub_ideas,
)
ABANDON = VerdictKind(
    "abandon",
    "Abandon",
    "This should not be pursued.",
    _abandon,
    asks_items=PARK.asks_items,
    pickable=_sub_ideas,
)

"""Why a gate cannot be signed yet. Each gap says what to do, and where."""

from collections.abc import Iterable, Iterator

from disco.common.text import counted, first_few
from disco.items.graph import Graph, Node
from disco.items.state import SUPERSEDES, Origin
from disco.signoff.kinds import Gap
from discovery.answers import words_of
from discovery.features import details_of, is_lean
from discovery.gates import frozen, names
from discovery.gates.frozen import needs_a_checklist, triggers
from discovery.intake import Rating, assess
from discovery.intents import orphans, root_intent, why_set_aside
from discovery.models import (
    Candidate,
    Decision,
    Finding,
    Intake,
    OpenQuestion,
    Review,
    Scope,
    unsettled_questions,
)

CANDIDATES_LEAN = 2
CANDIDATES_FULL = 4
KEYS_NAMED = 4


def constraint_tag(gate: str) -> str:
    return f"constraint at {gate}"


def candidates_needed(graph: Graph) -> int:
    return CANDIDATES_LEAN if is_lean(graph) else CANDIDATES_FULL


def lacks_validation_hook(assumption: Node) -> bool:
    has_hook = assumption.get("kill_condition") and assumption.get("validation_activity")
    return bool(assumption.get("load_bearing")) and not has_hook


def are_of_one_shape(candidates: list[Node]) -> bool:
    places = {(node.get("altitude"), node.get("mechanic")) for node in candidates}
    return len(candidates) > 1 and len(places) == 1 and all(*places)


def is_attested(module: Node) -> bool:
    return bool(module.text) and module.provenance.origin in (Origin.STATED, Origin.VALIDATED)


def vision(graph: Graph, subject: Node | None) -> list[Gap]:
    gaps = _common(graph, names.VISION, frozen.vision(graph).nodes)
    if not words_of(graph, root_intent(graph)):
        gaps.append(Gap("Write the vision: the outcome you want.", "intake"))
    for answer in graph.of("intake"):
        if not words_of(graph, answer):
            gaps.append(Gap(f"Answer “{Intake.Topic(answer.get('topic')).label}”", item=answer.id))
    return gaps


def vision_cautions(graph: Graph, subject: Node | None) -> list[Gap]:
    thin = [answer for answer in graph.of("intake") if assess(graph, answer).rating is Rating.THIN]
    return [
        Gap(f"The answer to “{Intake.Topic(answer.get('topic')).label}” is thin.", item=answer.id)
        for answer in thin
    ]


def strategy(graph: Graph, subject: Node | None) -> list[Gap]:
    return _common(graph, names.STRATEGY, frozen.strategy(graph).nodes)


def scope(graph: Graph, subject: Node | None) -> list[Gap]:
    gaps = _common(graph, names.SCOPE, frozen.scope(graph).nodes)
    candidates = graph.of("candidate")
    if (missing := candidates_needed(graph) - len(candidates)) > 0:
        more = "more " if candidates else ""
        gaps.append(Gap(f"Add {counted(missing, f'{more}candidate')} to compare.", "shape"))
    in_play = [node for node in candidates if node.get("status") != Candidate.Status.SET_ASIDE]
    gaps += _each(
        [n for n in in_play if not n.get("riskiest_assumption")], "Name the riskiest assumption of {}."
    )
    if frozen.chosen_candidate(graph) is None:
        gaps.append(Gap("Choose one candidate.", "shape"))
    for side in (Scope.Side.IN, Scope.Side.OUT):
        if not graph.of("scope", side=side):
            gaps.append(Gap(f"Say what is {side.label.lower()}.", "shape"))
    return gaps


def scope_cautions(graph: Graph, subject: Node | None) -> list[Gap]:
    gaps = []
    if are_of_one_shape(graph.of("candidate")):
        gaps.append(Gap("All candidates have one altitude and one mechanic. Is this a real choice?", "shape"))
    if not is_lean(graph) and not graph.of("domain"):
        gaps.append(Gap("The domain has not been framed.", "shape"))
    return gaps


def brief(graph: Graph, subject: Node | None) -> list[Gap]:
    gaps = _common(graph, names.BRIEF, graph.stale)
    if not words_of(graph, graph.of("brief")[0]):
        gaps.append(Gap("Write the decision brief.", "brief"))
    if not graph.of("metric"):
        gaps.append(Gap("Add a success metric.", "strategy"))
    unhooked = filter(lacks_validation_hook, graph.of("assumption"))
    gaps += _each(unhooked, "Say what would prove {} wrong, and how you will find out.")
    for review in graph.of("review"):
        if not words_of(graph, review):
            gaps.append(Gap(f"Do the {Review.Lens(review.get('lens')).label.lower()}.", item=review.id))
    gaps += _each(graph.of("finding", status=Finding.Status.OPEN), "Resolve or defer {}.")
    gaps += _each(unsettled_questions(graph), "Resolve {}, or surface it with a reason.")
    if unattested := [module for module in graph.of("coverage") if not is_attested(module)]:
        gaps.append(Gap(f"Attest the coverage checks: {len(unattested)} of 7 to go.", item=unattested[0].id))
    gaps += _each(_unsigned_successors(graph), "{} supersedes a decision of the brief. Untick “A detail”.")
    gaps += _each(orphans(graph), "Link {} to what it serves: no path leads there from the vision.")
    return gaps


def _unsigned_successors(graph: Graph) -> list[Node]:
    """Only an earlier release stored such a decision."""
    details = graph.of("decision", is_detail=True, status=Decision.Status.ACCEPTED)
    return [new for new in details if not all(old.get("is_detail") for old in graph.targets(new, SUPERSEDES))]


def brief_cautions(graph: Graph, subject: Node | None) -> list[Gap]:
    surfaced = graph.of("question", status=OpenQuestion.Status.SURFACED)
    deferred = graph.of("question", status=OpenQuestion.Status.DEFERRED)
    fired = triggers(graph)
    gaps = [
        *(Gap(f"{node.ref} is left for the signers to decide.", item=node.id) for node in surfaced),
        *_each(deferred, "Left unanswered for now: {}."),
        *(Gap(str(trigger), item=trigger.node.id) for trigger in fired),
        *_unconfirmed(graph),
    ]
    if any(needs_a_checklist(graph, trigger.node) for trigger in fired):
        gaps.append(Gap("The threat review had no checklist for a security boundary.", "reviews"))
    return gaps


def _unconfirmed(graph: Graph) -> Iterator[Gap]:
    """G2 takes a model's word for some things that lie outside its frozen set, so its card names them."""
    relied_on = {
        "resolved": [
            *graph.of("question", status=OpenQuestion.Status.RESOLVED),
            *graph.of("finding", status=Finding.Status.RESOLVED),
        ],
        "deferred": graph.of("finding", status=Finding.Status.DEFERRED),
        "wrote": graph.of("review"),
    }
    shown = set(frozen.brief(graph).nodes)
    for deed, nodes in relied_on.items():
        by_a_model = [node for node in nodes if node.is_proposal]
        shown.update(by_a_model)
        yield from _each(by_a_model, f"A model {deed} {{}}, which no person has confirmed.", page="stale")
    if count := sum(node.is_assumed and node not in shown for node in graph.own):
        yield Gap(f"{count} other item{' is' if count == 1 else 's are'} still Assumed.", "stale")


def hand_off(graph: Graph, subject: Node | None) -> list[Gap]:
    gaps = _common(graph, names.HAND_OFF, frozen.hand_off(graph).nodes)
    if not graph.of("backlog", "spec"):
        gaps.append(Gap("Add the first backlog entry.", "backlog"))
    return gaps


def _common(graph: Graph, gate: str, must_be_fresh: Iterable[Node]) -> list[Gap]:
    gaps = []
    if details_of(graph).get("is_reference"):
        gaps.append(Gap("This feature is kept as reference, so it has no gates."))
    if reason := why_set_aside(graph):
        gaps.append(Gap(reason))
    constrained = [node for node in graph.stale if any(m.tag == constraint_tag(gate) for m in node.marks)]
    stale = {node.id: node for node in (*must_be_fresh, *constrained) if node.is_stale}
    return [*gaps, *_each(stale.values(), "Review {}: stale since a change or a verdict.", page="stale")]


def _each(nodes: Iterable[Node], message: str, *, page: str = "") -> Iterator[Gap]:
    """One gap for each item, or one for them all where that would be a long list."""
    found = list(nodes)
    if len(found) > KEYS_NAMED:
        listed = first_few([node.ref for node in found], KEYS_NAMED - 1)
        yield Gap(message.format(listed), page, None if page else found[0].id)
    else:
        yield from (Gap(message.format(node.ref), item=node.id) for node in found)

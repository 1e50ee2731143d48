"""The PM review: a spec's own sign-off, under the feature's G2."""

from disco.base.accounts.roles import Role
from disco.base.records.graph import Graph, Node
from disco.base.records.models import Space
from disco.base.signoff.frozen import Frozen, freeze
from disco.base.signoff.kinds import APPROVAL, Card, Decision, Effect, Gap, SignoffKind, VerdictKind
from discovery.gates import names
from discovery.intents import is_set_aside, root_intent
from specs.coverage import uncovered_requirements

REVIEWED_KINDS = ("requirement", "criterion", "rule")


def _freeze(graph: Graph, spec: Node | None) -> Frozen:
    if spec is None:
        return freeze(graph, [])
    return freeze(graph, [spec, *(node for kind in REVIEWED_KINDS for node in graph.children(spec, kind))])


def _refusals(graph: Graph, spec: Node | None) -> list[Gap]:
    assert spec is not None
    stale = [node for node in _freeze(graph, spec).nodes if node.is_stale]
    gaps = [Gap(f"Review {node.ref}: stale since a change or a verdict.", item=node.id) for node in stale]
    if is_set_aside(root := root_intent(graph)):
        gaps.append(Gap(f"This feature is {root.get('lifecycle')}."))
    if not graph.children(spec, "requirement"):
        gaps.append(Gap("Add a requirement.", item=spec.id))
    return gaps


def _cautions(graph: Graph, spec: Node | None) -> list[Gap]:
    assert spec is not None
    uncovered = uncovered_requirements(graph, spec)
    return [Gap(f"{node.ref} has no acceptance criterion.", item=node.id) for node in uncovered]


def _card(graph: Graph, spec: Node | None) -> Card:
    assert spec is not None
    return Card(spec.title, "Do these requirements, criteria and rules capture what is meant?")


def _request_changes(space: Space, graph: Graph, review: SignoffKind, decision: Decision) -> Effect:
    return Effect(
        impact=[(graph[item_id], "gets your comment") for item_id in decision.items],
        notes=["The spec goes back to its authors."],
        voids=[review.name],
        comments_on=decision.items,
    )


REQUEST_CHANGES = VerdictKind(
    "request_changes",
    "Request changes",
    "I do not approve until these changes are made.",
    _request_changes,
    asks_statement="What should change",
    asks_items="Pin this as a comment to:",
    pickable=lambda graph, frozen: frozen.nodes,
)

PM_REVIEW = SignoffKind(
    name="pm-review",
    label="PM review",
    covers="the spec’s requirements, acceptance criteria and business rules",
    default_seats=(Role.PRODUCT,),
    freeze=_freeze,
    refusals=_refusals,
    cautions=_cautions,
    verdicts=(APPROVAL, REQUEST_CHANGES),
    card=_card,
    after=names.BRIEF,
    subject_kind="spec",
)

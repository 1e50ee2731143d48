"""A spec's five sign-offs, as the sign-off mechanism knows them."""

from collections.abc import Callable, Iterable
from typing import Any

from disco.accounts.roles import Role
from disco.items.graph import Graph, Node
from disco.items.kinds import without_passages
from disco.items.models import Space
from disco.signoff.kinds import (
    APPROVAL,
    Card,
    Decision,
    Effect,
    Frozen,
    Gap,
    SignoffKind,
    VerdictKind,
    freeze,
)
from discovery.gates.names import BRIEF
from specs.reviews import frozen, names, refusals

Gaps = Callable[[Graph, Node], Iterable[Gap]]


def _request_changes(space: Space, graph: Graph, review: SignoffKind, decision: Decision) -> Effect:
    return Effect(
        impact=[(graph[item_id], "gets your comment") for item_id in decision.items],
        notes=["The work goes back to its authors."],
        voids=[review.name],
        comments_on=decision.items,
    )


REQUEST_CHANGES = VerdictKind(
    names.CHANGES_REQUESTED,
    "Request changes",
    "I do not approve until these changes are made.",
    _request_changes,
    asks_statement="What should change",
    asks_items="Pin this as a comment to:",
    pickable=lambda graph, content: without_passages(content.nodes),
)


def _review(
    *,
    content: Callable[[Graph, Node], Frozen],
    refuses: Gaps,
    cautions: Gaps = lambda graph, spec: (),
    asks: str,
    seat: Role = Role.ENGINEER,
    **options: Any,
) -> SignoffKind:
    """The subject is None once the spec has been archived."""
    return SignoffKind(
        default_seats=(seat,),
        freeze=lambda graph, spec: content(graph, spec) if spec else freeze(graph, []),
        refusals=lambda graph, spec: list(refuses(graph, spec)) if spec else [Gap("The spec is archived.")],
        cautions=lambda graph, spec: list(cautions(graph, spec)) if spec else [],
        card=lambda graph, spec: Card(spec.title if spec else "", asks),
        verdicts=(APPROVAL, REQUEST_CHANGES),
        subject_kind="spec",
        **options,
    )


REVIEWS = (
    _review(
        name=names.PM_REVIEW,
        label="PM review",
        covers="the spec’s document, with its requirements, acceptance criteria and business rules",
        asks="Do these requirements, criteria and rules capture what is meant?",
        seat=Role.PRODUCT,
        content=frozen.intent,
        refuses=refusals.pm_review,
        cautions=refusals.pm_cautions,
        after=BRIEF,
    ),
    _review(
        name=names.ENGINEERING_REVIEW,
        label="Engineering review",
        covers="the whole spec and its code snapshot",
        asks="Does it hold up on business impact, technical excellence, team velocity and risk?",
        content=frozen.grounded,
        refuses=refusals.engineering_review,
        cautions=refusals.engineering_cautions,
        after=names.PM_REVIEW,
        template="specs/cards/pillars.html",
    ),
    _review(
        name=names.READINESS,
        label="Readiness sign-off",
        covers="the whole spec, its attestations and waivers, and its code snapshot",
        asks="Can a developer or a coding agent build this with no follow-up meeting?",
        content=frozen.attested,
        refuses=refusals.readiness,
        after=names.ENGINEERING_REVIEW,
        template="specs/cards/readiness.html",
    ),
    _review(
        name=names.PLAN,
        label="Plan approval",
        covers="the plan’s tasks",
        asks="Do these tasks build the spec, all of it and no more, in a workable order and with a way back?",
        content=frozen.plan,
        refuses=refusals.plan,
        cautions=refusals.plan_cautions,
        after=names.READINESS,
        template="specs/cards/plan.html",
    ),
    _review(
        name=names.DONE,
        label="Done",
        covers="the test results, and the spec that they ran on",
        asks="Read the tests first: do they say what the spec says? Then the code: does it do only that?",
        content=frozen.results,
        refuses=refusals.done,
        cautions=refusals.done_cautions,
        after=names.PLAN,
        keeps_facts=True,
        template="specs/cards/results.html",
    ),
)

"""A spec's five sign-offs, as the sign-off mechanism knows them."""

from collections.abc import Callable, Iterable
from typing import Any

from disco.accounts.roles import Role
from disco.items.graph import Graph, Node
from disco.signoff.kinds import APPROVAL, REQUEST_CHANGES, Card, Frozen, Gap, SignoffKind, freeze
from discovery.gates.names import BRIEF
from specs.readiness.attestations import attested_by_approving
from specs.releases import this_release
from specs.reviews import frozen, names, refusals
from specs.uncovered import uncovered_gaps

Gaps = Callable[[Graph, Node], Iterable[Gap]]


def _review(
    *,
    content: Callable[[Graph, Node], Frozen],
    refuses: Gaps,
    cautions: Gaps = lambda graph, spec: (),
    asks: str,
    seat: Role = Role.ENGINEER,
    **options: Any,
) -> SignoffKind:
    """It leaves out what is for a later release. The subject is None once the spec has been archived."""
    return SignoffKind(
        default_seats=(seat,),
        freeze=lambda graph, spec: content(this_release(graph), spec) if spec else freeze(graph, []),
        refusals=lambda graph, spec: (
            list(refuses(this_release(graph), spec)) if spec else [Gap("The spec is archived.")]
        ),
        cautions=lambda graph, spec: list(cautions(this_release(graph), spec)) if spec else [],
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
        goes_with=names.READINESS,
        template="specs/cards/pillars.html",
    ),
    _review(
        name=names.READINESS,
        label="Readiness sign-off",
        covers="the whole spec, its attestations and waivers, and its code snapshot",
        asks="Can a developer or a coding agent build this with no follow-up meeting?",
        content=frozen.attested,
        refuses=refusals.unsound,
        cautions=uncovered_gaps,
        after=names.ENGINEERING_REVIEW,
        keeps_facts=True,
        freeze_on_asking=lambda graph, spec: frozen.to_attest(this_release(graph), spec),
        attested_by=Role.ENGINEER,
        on_pass=attested_by_approving,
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
        stands_alone=True,
        judges_the_build=True,
        keeps_facts=True,
        template="specs/cards/results.html",
    ),
)

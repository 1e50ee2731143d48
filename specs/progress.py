"""Where a spec stands, and what comes next for it, for its feature and for its engineers.

Like a gate's status, a spec's is derived from the log and never stored.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.urls import reverse

from disco.accounts.actors import Actor
from disco.accounts.roles import Role
from disco.items.graph import Node
from disco.items.models import Space
from disco.signoff.kinds import Gap
from disco.signoff.status import Signoff, Signoffs
from discovery.gates.names import HAND_OFF
from discovery.inbox import Waiting
from discovery.intents import why_set_aside
from discovery.progress import Progress, awaited_at
from specs.authoring.services import spec_of
from specs.contents import coverage_of
from specs.kinds.parts import page_on
from specs.reviews import names, refusals
from specs.sections import DOCUMENT, PLAN, REVIEW, TESTS


class SpecStatus(models.TextChoices):
    DRAFT = "draft"
    REVIEW = "review"
    APPROVED = "approved"
    IN_DEVELOPMENT = "in_development", "In development"
    DONE = "done"


REACHED_BY = {
    names.DONE: SpecStatus.DONE,
    names.PLAN: SpecStatus.IN_DEVELOPMENT,
    names.READINESS: SpecStatus.APPROVED,
}


@dataclass(frozen=True)
class SpecState:
    signoffs: Signoffs
    spec: Node

    def signoff(self, name: str) -> Signoff:
        return self.signoffs.get(name, self.spec.id)

    @cached_property
    def ladder(self) -> list[Signoff]:
        return [self.signoff(name) for name in names.IN_ORDER]

    @property
    def status(self) -> SpecStatus:
        """The status by the spec's own sign-offs. A gate that awaits reaffirming undoes no finished work."""
        standing = self.ladder[: self.ladder.index(self.next)] if self.next else self.ladder
        reached = [REACHED_BY[found.kind.name] for found in standing if found.kind.name in REACHED_BY]
        first = self.ladder[0]
        return (
            reached[-1] if reached else SpecStatus.REVIEW if first.passed or first.open else SpecStatus.DRAFT
        )

    @cached_property
    def next(self) -> Signoff | None:
        """The first of its sign-offs that does not stand."""
        return next((signoff for signoff in self.ladder if not signoff.stands), None)

    @property
    def has_reached_engineering(self) -> bool:
        """Whether engineers have the spec, so that a correction of theirs is worth an audit entry."""
        return bool(self.signoff(names.PM_REVIEW).passed or self.signoff(names.ENGINEERING_REVIEW).history)

    @property
    def has_approved_plan(self) -> bool:
        """Whether a plan is approved and current.

        One that the spec has outgrown would mislead the builder.
        """
        plan = self.signoff(names.PLAN)
        return plan.stands and not plan.own_refusals

    @cached_property
    def hand_off_gaps(self) -> list[Gap]:
        """Why the spec cannot go to a developer or a coding agent now. Empty if it can."""
        graph, readiness, triggers = (
            self.signoffs.graph,
            self.signoff(names.READINESS),
            self.signoffs.get(HAND_OFF),
        )
        if reason := why_set_aside(graph):
            return [Gap(reason)]
        missing = readiness.blocker or (None if readiness.stands else readiness)
        if missing is None and triggers.needs_signature and not triggers.stands:
            missing = triggers
        return [missing.as_gap] if missing else list(refusals.hand_off(graph, self.spec))


# For each sign-off that comes next: the feature's stage, what there is to do, and on which page.
STEPS = {
    names.PM_REVIEW: (
        "Specify",
        "Write the requirements and criteria, then ask for the PM review.",
        DOCUMENT,
    ),
    names.ENGINEERING_REVIEW: ("Specify", "An engineer grounds it in the code and reviews it.", REVIEW),
    names.READINESS: ("Specify", "Settle the checks, then have an engineer sign it as ready.", REVIEW),
    names.PLAN: ("Plan", "It is ready to hand off. Next comes a plan for an engineer to approve.", PLAN),
    names.DONE: ("Build", "Upload test results. It can be signed as done when every row passes.", TESTS),
}
ALL_CLEAR = {
    names.READINESS: "Every check passes. An engineer can sign it as ready.",
    names.DONE: "Every test row passes. Ask an engineer to sign it as done.",
}


def headline_of(state: SpecState) -> str:
    """Says what comes next for a spec from the log alone, so that Home need not run every spec's checks."""
    if (signoff := state.next) is None:
        return "It is done."
    if signoff.open:
        return f"{signoff.kind.label} is waiting for {' and '.join(awaited_at(signoff))}."
    if signoff.passed:
        return f"Its content changed after the {signoff.kind.label}, which has to be reaffirmed."
    if signoff.history and signoff.history[-1].outcome == names.CHANGES_REQUESTED:
        return f"{signoff.history[-1].signatures[-1].name} requested changes. Make them, then ask again."
    if signoff.kind.name == names.PLAN and (gaps := state.hand_off_gaps):
        return f"Its hand-off is on hold. {gaps[0].message}"
    if signoff.kind.name == names.PM_REVIEW and _is_written(state):
        return "Each requirement has a criterion. Next comes the PM review."
    return STEPS[signoff.kind.name][1]


def page_headline_of(state: SpecState) -> str:
    """Says what comes next on the spec's own pages, which can afford its checks and test results."""
    signoff = state.next
    if signoff and signoff.kind.name in ALL_CLEAR and not signoff.history and not signoff.refusals:
        return ALL_CLEAR[signoff.kind.name]
    return headline_of(state)


def _is_written(state: SpecState) -> bool:
    coverage = coverage_of(state.signoffs.graph, state.spec)
    return 0 < coverage.requirements == coverage.requirements_covered


def delivery_progress(signoffs: Signoffs) -> Progress | None:
    graph = signoffs.graph
    states = [SpecState(signoffs, spec) for spec in graph.of("spec")]
    if state := next((state for state in states if state.next), None):
        assert state.next
        stage, _, tab = STEPS[state.next.kind.name]
        headline = f"{state.spec.key}: {headline_of(state)}"
        return Progress(stage, headline, awaited=awaited_at(state.next), page=page_on(tab, state.spec.ref))
    if states and all(spec_of(graph, entry) for entry in graph.of("backlog")):
        return Progress("Done", "Every spec is done.", page="specs")
    return None


def waiting_for_engineers(actor: Actor, space: Space, signoffs: Signoffs) -> Iterator[Waiting]:
    """Specs that have passed their PM review, but that nobody has asked an engineer about yet."""
    if Role.ENGINEER not in actor.roles_in(space.workspace_id):
        return
    for spec in signoffs.graph.of("spec"):
        signoff = SpecState(signoffs, spec).next
        is_theirs = signoff and signoff.kind.name in (names.ENGINEERING_REVIEW, names.READINESS)
        if signoff and is_theirs and not signoff.open and not signoff.history:
            url = reverse("spec-tab", args=[space.workspace.slug, space.slug, spec.key, REVIEW])
            yield Waiting("code", signoff.label, f"{space.name} · {spec.title}", url, "Review")

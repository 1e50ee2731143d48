"""What stands in the way of each of a spec's sign-offs, and what its signers should know."""

from collections.abc import Iterable, Iterator

from django.urls import reverse

from disco.items.graph import Graph, Node
from disco.signoff.kinds import Gap
from discovery.features import is_lean
from discovery.intents import why_set_aside
from specs.contents import content_of, parts, uncovered_requirements
from specs.evidence.results import Outcome, results_of, uncounted_failures, uploads_without_its_tests
from specs.grounding.loading import code_for
from specs.kinds.parts import page_on
from specs.plans.checks import cautions_for, check_plan, unplanned_requirements
from specs.readiness.results import Checked
from specs.readiness.stored import readiness_of
from specs.readiness.text import keys
from specs.reviews import frozen
from specs.sections import PILLARS, PLAN, REVIEW, TESTS, sections_of


def pm_review(graph: Graph, spec: Node) -> Iterator[Gap]:
    yield from stale(frozen.intent(graph, spec).nodes)
    if reason := why_set_aside(graph):
        yield Gap(reason)
    if not graph.children(spec, "requirement"):
        yield Gap("Add a requirement.", item=spec.id)


def pm_cautions(graph: Graph, spec: Node) -> Iterator[Gap]:
    if uncovered := uncovered_requirements(graph, spec):
        yield Gap(f"No acceptance criterion for {keys(uncovered)}.", item=uncovered[0].id)


def engineering_review(graph: Graph, spec: Node) -> Iterator[Gap]:
    yield from stale(content_of(graph, spec))
    unwritten = [topic.label.lower() for topic in PILLARS if not sections_of(graph, spec, topic)]
    if unwritten and not (spec.get("no_contracts") or is_lean(graph)):
        yield Gap(f"Write a line on {', '.join(unwritten)}.", page=page_on(REVIEW, spec.ref))


def engineering_cautions(graph: Graph, spec: Node) -> Iterator[Gap]:
    """Warns of failing checks and an empty risk register.

    They are no refusals, so that an engineer can be asked about a spec that is not ready, and request
    changes.
    """
    yield from _failing(readiness_of(graph, spec).failing, page_on(REVIEW, spec.ref))
    if not (graph.children(spec, "spec_risk") or is_lean(graph)):
        yield Gap("The risk register is empty.", page=page_on(REVIEW, spec.ref))


def plan(graph: Graph, spec: Node) -> Iterator[Gap]:
    tasks, page = parts(graph, spec, "task"), page_on(PLAN, spec.ref)
    yield from stale(tasks)
    if not tasks:
        yield Gap("Add the tasks.", page=page)
    elif lacking := unplanned_requirements(graph, spec):
        fix = "Add the missing tasks", reverse("spec-missing-tasks", args=[spec.id])
        yield Gap(f"No task builds {keys(lacking)}.", page=page, fix=fix)
    else:
        yield from _failing(check_plan(graph, spec).failing, page)


def plan_cautions(graph: Graph, spec: Node) -> Iterator[Gap]:
    return cautions_for(graph, spec, code_for(graph, spec))


def done(graph: Graph, spec: Node) -> Iterator[Gap]:
    yield from unsound(graph, spec)
    yield from plan(graph, spec)
    results = results_of(graph, spec)
    for outcome in (outcome for outcome in Outcome if outcome is not Outcome.PASSED):
        if rows := [result.row for result in results if result.outcome is outcome]:
            yield Gap(f"{outcome.label}: {keys(rows)}.", page=page_on(TESTS, spec.ref))
    if uploads_without_its_tests(graph, spec):
        message = (
            "The latest commit’s report has none of this spec’s tests. Run them, or withdraw that upload."
        )
        yield Gap(message, page=page_on(TESTS, spec.ref))


def done_cautions(graph: Graph, spec: Node) -> Iterator[Gap]:
    yield from (Gap(note, page=page_on(TESTS, spec.ref)) for note in uncounted_failures(graph, spec))
    passing = [result for result in results_of(graph, spec) if result.outcome is Outcome.PASSED]
    if rows := [result.row for result in passing if result.commit and not result.failed_first]:
        yield Gap(f"Never seen to fail: {keys(rows)}.", page=page_on(TESTS, spec.ref))


def hand_off(graph: Graph, spec: Node, today: Graph) -> Iterator[Gap]:
    """Yields what keeps a signed spec from being handed off.

    An attestation can be withdrawn after the signature, or lapse, as when a principle is added or changed.
    """
    yield from unsound(graph, spec)
    for check in readiness_of(graph, spec).checks:
        if not all(claim.held_by and claim.held_by.id in today for claim in check.attestations):
            message = f"An engineer must attest anew, as what it rests on has changed: {check.label}."
            yield Gap(message, page=page_on(REVIEW, spec.ref))


def unsound(graph: Graph, spec: Node) -> Iterator[Gap]:
    """Yields the spec's stale items and failing checks.

    Either can come about after a signature without lapsing it, as when a cited decision is withdrawn.
    """
    yield from stale(content_of(graph, spec))
    yield from _failing(readiness_of(graph, spec).failing, page_on(REVIEW, spec.ref))


def stale(nodes: Iterable[Node]) -> Iterator[Gap]:
    if found := [node for node in nodes if node.is_stale]:
        yield Gap(f"Review {keys(found)}: stale since a change or a verdict.", item=found[0].id)


def _failing(checks: Iterable[Checked], page: str) -> Iterator[Gap]:
    # The findings themselves may quote a classified item, so only the check is named.
    return (Gap(f"Not met yet: {check.label}.", page=page) for check in checks)

"""The 26 readiness checks, in the order in which they are reported."""

from collections.abc import Callable

from disco.items.graph import Graph, Node
from specs.code.model import Code
from specs.contents import TRAITS
from specs.readiness.checks import decisions, design, grounding, states, tests, tracing, wording
from specs.readiness.results import Check, Report, Subject
from specs.readiness.runner import run_checks
from specs.releases import this_release

DATA, UI, CONDITIONAL_UI, GATED = (TRAITS[name] for name in ("data", "ui", "conditional-ui", "gated"))


def _has(*kinds: str) -> Callable[[Subject], object]:
    return lambda subject: subject.of(*kinds)


CHECKS = (
    Check("contracts-grounded", "Every contract builds on real code", grounding.contracts_grounded),
    Check("boundary-map-complete", "The test rows are complete", tracing.boundary_map_complete),
    Check("tests-executable", "The failing tests can run", tests.tests_executable),
    Check("test-environment", "A command runs the tests", tests.runner_named),
    Check("context-paths", "The codebase context names real files", grounding.context_paths),
    Check(
        "edge-cases-tested",
        "Every edge case has a failure test",
        tracing.edge_cases_tested,
        applies=_has("edge_case", "failure_test"),
    ),
    Check("connectivity-addressed", "A lost connection is tested", tracing.connectivity_addressed, DATA),
    Check("platforms-specified", "Every platform is named and tested", tracing.platforms_specified),
    Check("component-audit", "Components and their states are reviewed", design.component_audit, UI),
    Check("state-matrix", "Every state has one outcome", states.state_matrix, CONDITIONAL_UI),
    Check("branches-enumerated", "All four branches are described", states.branches_enumerated, GATED),
    Check("adjacent-health", "The code around it is reviewed", design.adjacent_health),
    Check(
        "no-io-in-pure-code",
        "Pure code has no side effects",
        grounding.no_io_in_pure_code,
        applies=grounding.claims_on_io,
    ),
    Check("gate-single-source", "Every access rule has one source", states.gate_single_source, GATED),
    Check("prose-quality", "Nothing is vague or assumed", wording.prose_quality),
    Check("ac-test-links", "Criteria and test rows match up", tracing.ac_test_links),
    Check("fr-covered", "Every requirement has a criterion", tracing.fr_covered),
    Check(
        "failure-tests-traced",
        "Every failure test has an edge case or risk",
        tracing.failure_tests_traced,
        applies=_has("failure_test"),
    ),
    Check(
        "state-rows-tested",
        "Every possible state has a test",
        tracing.state_rows_tested,
        applies=_has("state_row"),
    ),
    Check("branches-tested", "Every branch has a test", tracing.branches_tested, applies=_has("branch")),
    Check("contracts-imported", "Tests and contracts use the same names", tests.contracts_imported),
    Check("surfaces-mapped", "Every design surface has a component", design.surfaces_mapped, UI),
    Check("personas-named", "People are named by persona", wording.personas_named),
    Check(
        "clarifications-applied", "Every question is settled and applied", decisions.clarifications_applied
    ),
    Check("decisions-cited", "Every threshold and constraint has a source", decisions.decisions_cited),
    Check(
        "constitution-aligned",
        "The principles are kept",
        decisions.constitution_aligned,
        applies=lambda subject: subject.graph.of("principle") or subject.of("relaxation"),
    ),
)


def check_spec(graph: Graph, spec: Node, code: Code | None = None) -> Report:
    """What is left for a later release is not checked."""
    return run_checks(CHECKS, Subject(this_release(graph), spec, code))

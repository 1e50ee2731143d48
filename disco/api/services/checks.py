"""A spec's readiness and plan checks, without a word of any classified item."""

from collections.abc import Iterator

from pydantic import BaseModel, Field

from disco.api.services.caller import Caller, find_readable
from disco.api.services.schemas import Pending
from disco.items.graph import Graph, Node
from disco.items.withholding import withhold
from disco.signoff.loading import load_signoffs
from specs.hand_off import signed_hand_off
from specs.progress import SpecState
from specs.readiness.report import WITHHELD, SpecReport, report_on
from specs.readiness.results import Checked
from specs.readiness.results import Finding as Found
from specs.readiness.stored import readiness_of
from specs.uncovered import uncovered_gaps


class Finding(BaseModel):
    items: list[str] = Field(description="The keys of the items to fix.")
    message: str


class Check(BaseModel):
    id: str
    label: str
    result: str = Field(description="pass, fail, not_applicable, needs_attestation or unchecked.")
    findings: list[Finding]


class Checks(BaseModel):
    spec: str
    passes: bool = Field(description="No readiness or plan check fails, as when `disco check` exits with 0.")
    settled: bool = Field(description="Every readiness check passes or is attested, so it can be signed.")
    readiness: list[Check]
    plan: list[Check] = Field(description="Empty while the spec has no tasks.")
    hints: list[Finding] = Field(description="Advice that never blocks.")
    uncovered: list[str] = Field(description="Mitigations and in-scope lines that no requirement covers.")
    pending_change: Pending


def check_spec(caller: Caller, feature: str, spec: str) -> Checks:
    """Runs the checks on the working copy, which is where a finding is fixed.

    Results come from the whole spec. A message is sent only if the checks also give it without what is
    classified, since one can quote an item that it does not name.
    """
    signoffs = load_signoffs(caller.feature(feature))
    graph = signoffs.graph
    node = find_readable(graph, spec, "spec")
    hand_off = signed_hand_off(SpecState(signoffs, node))
    report = _report(graph, node)
    harmless = {found.message for found in _findings(_report(withhold(graph), node))}

    def finding(found: Found) -> Finding:
        message = found.message if found.message in harmless else WITHHELD
        return Finding(items=[item.ref for item in found.items], message=message)

    def check(checked: Checked) -> Check:
        findings = [*map(finding, checked.findings)]
        return Check(id=checked.id, label=checked.label, result=checked.result.value, findings=findings)

    return Checks(
        spec=node.ref,
        passes=not report.fails,
        settled=report.readiness.is_ready,
        readiness=[*map(check, report.readiness.checks)],
        plan=[*map(check, report.plan.checks)] if report.plan else [],
        hints=[*map(finding, report.hints)],
        uncovered=[gap.message for gap in uncovered_gaps(graph, node)],
        pending_change=hand_off.pending_keys if hand_off else [],
    )


def _report(graph: Graph, spec: Node) -> SpecReport:
    return report_on("", graph, graph[spec.id], readiness_of(graph, graph[spec.id]))


def _findings(report: SpecReport) -> Iterator[Found]:
    for checked in (*report.readiness.checks, *(report.plan.checks if report.plan else ())):
        yield from checked.findings
    yield from report.hints

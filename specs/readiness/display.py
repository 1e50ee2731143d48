"""A report's checks and findings as one reader sees them, each with the address of its fix."""

import re
from dataclasses import dataclass
from functools import cached_property

from disco.hooks import item_kinds
from disco.items.display.rows import Reader
from disco.items.graph import Node
from specs.kinds.parts import page_on
from specs.readiness.attestations import ENDORSERS, token_of
from specs.readiness.results import Checked, Claim, Finding, Report, Result
from specs.sections import BEHAVIOUR, GUIDES

LOOKS = {
    Result.PASS: ("good", "circle-check"),
    Result.FAIL: ("bad", "circle-x"),
    Result.NEEDS_ATTESTATION: ("info", "user-check"),
    Result.UNCHECKED: ("warn", "circle-help"),
    Result.NOT_APPLICABLE: ("", "circle-minus"),
}
WITHHELD = "The details concern an item that is withheld from you."


@dataclass(frozen=True)
class ShownClaim:
    statement: str
    token: str
    held_by: Node | None
    has_lapsed: bool


@dataclass(frozen=True)
class ShownFinding:
    message: str
    url: str
    # The page of the spec on which the fix is.
    tab: str
    item: Node
    others: list[Node]
    waiver: ShownClaim | None
    needs_decision: bool

    @property
    def stretches(self) -> list[tuple[str, bool]]:
        """The message, cut at its backticks, and whether each stretch is code."""
        return [(text, place % 2 == 1) for place, text in enumerate(re.split(r"`([^`]+)`", self.message))]

    @property
    def items(self) -> list[Node]:
        return [self.item, *self.others]


@dataclass(frozen=True)
class ShownCheck:
    check: Checked
    tone: str
    icon: str
    findings: list[ShownFinding]
    waived: list[ShownFinding]
    attestations: list[ShownClaim]


class ShownReport:
    def __init__(self, reader: Reader, spec: Node, report: Report) -> None:
        self.reader, self.spec, self.report = reader, spec, report
        # A message may quote any item of the spec, or a persona, not only the one that it names.
        self._hides = any(node.withheld for node in reader.graph if node.parent in (spec.id, None))

    @cached_property
    def checks(self) -> list[ShownCheck]:
        return [
            ShownCheck(
                check,
                *LOOKS[check.result],
                findings=list(map(self.finding, check.findings)),
                waived=list(map(self.finding, check.waived)),
                attestations=list(map(self._claim, check.attestations)),
            )
            for check in self.report.checks
        ]

    @property
    def failing(self) -> list[ShownCheck]:
        return [shown for shown in self.checks if shown.check.result is Result.FAIL]

    def failing_on(self, tab: str) -> list[tuple[ShownCheck, list[ShownFinding]]]:
        """What to fix on one page. A cause that fails several checks is listed under the first."""
        pairs = []
        listed: set[tuple[str, str]] = set()
        for shown in self.failing:
            here = [f for f in shown.findings if f.tab == tab and (f.message, f.url) not in listed]
            if here:
                pairs.append((shown, here))
            listed.update((found.message, found.url) for found in here if found.message != WITHHELD)
        return pairs

    @property
    def awaiting(self) -> list[ShownCheck]:
        """The checks that await an attestation. Failing ones are left out, as their fix would lapse it."""
        return [shown for shown in self.checks if shown.check in self.report.awaiting]

    @property
    def endorsed(self) -> list[ShownCheck]:
        return [c for c in self.checks if c.waived or any(claim.held_by for claim in c.attestations)]

    @property
    def applicable(self) -> int:
        return len(self.checks) - self.report.counts[Result.NOT_APPLICABLE]

    @property
    def passing(self) -> int:
        return self.report.counts[Result.PASS]

    @property
    def may_attest(self) -> bool:
        return self._may("attestation")

    @property
    def may_waive(self) -> bool:
        return self._may("waiver")

    def finding(self, finding: Finding) -> ShownFinding:
        item, *others = (self.reader.graph[node.id] for node in finding.items)
        page = self._page_to_add(finding.missing)
        url = self.reader.url_of(item)
        if page:
            url = f"{self.reader.space.page_url(page)}#part-{finding.missing}"
        elif item.id == self.spec.id:
            # Its platforms and what it involves are fields, which its document does not show.
            url = f"{self.reader.space.page_url(page_on(BEHAVIOUR, item.ref))}#item-{item.id}"
        return ShownFinding(
            message=WITHHELD if self._hides else finding.message,
            url=url,
            tab=(page or item_kinds[item.kind].page_of(item.ref, item.parent)).partition(f"{self.spec.key}/")[
                2
            ],
            item=item,
            others=others,
            waiver=self._claim(finding.waiver) if finding.waiver else None,
            needs_decision=finding.needs_decision,
        )

    def _may(self, kind: str) -> bool:
        reader = self.reader
        return not reader.read_only and reader.actor.holds(ENDORSERS[kind], reader.space.workspace_id)

    def _claim(self, claim: Claim) -> ShownClaim:
        held_by = claim.held_by and self.reader.graph.get(claim.held_by.id)
        statement = WITHHELD if self._hides else claim.statement
        return ShownClaim(statement, "" if self._hides else token_of(claim), held_by, bool(claim.lapsed))

    def _page_to_add(self, missing: str) -> str:
        if missing in GUIDES:
            return page_on(GUIDES[missing].tab, self.spec.ref)
        kind = item_kinds.get(missing)
        return kind.page_of(self.spec.ref, self.spec.id) if kind and not kind.tree.one_for_each else ""

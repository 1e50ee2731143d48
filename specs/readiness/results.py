"""What a readiness check is given, and the findings, claims and reports that come of it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db import models

from disco.common.digests import digest
from disco.documents.kinds import PASSAGE, SPEC_PASSAGE
from disco.hooks import item_kinds
from disco.items.graph import Graph, Node
from disco.items.state import Standing
from specs.code.blocks import Contract
from specs.code.citations import citations_of, files_in
from specs.code.model import Code
from specs.code.paths import is_within
from specs.code.testfiles import SpecTests, files_of_tests
from specs.contents import parts
from specs.fields import is_by_hand
from specs.sections import section_text, sections_of


class Result(models.TextChoices):
    PASS = "pass", "Passes"
    FAIL = "fail", "Fails"
    NOT_APPLICABLE = "not_applicable", "Does not apply"
    NEEDS_ATTESTATION = "needs_attestation", "Needs an engineer’s word"
    UNCHECKED = "unchecked", "No code to check against"


@dataclass(frozen=True)
class Claim:
    """Something that a person may attest or waive. That counts only while `basis` is what it was then."""

    check: str
    # Tells the claims of one check apart: "PRIN-1", "FR-3: robust". Empty where there is only one.
    subject: str
    # A digest of the content that the claim is about.
    basis: str
    # For an attestation, the statement that the engineer confirms.
    statement: str = ""
    # The attestation or waiver that holds now, or else the last one that has lapsed.
    held_by: Node | None = None
    lapsed: Node | None = None


@dataclass(frozen=True)
class Finding:
    # What is wrong and how to fix it, in a sentence or two. It may quote the item.
    message: str
    # The item to fix: the spec itself where something is missing altogether.
    item: Node
    # Further items with the same cause.
    others: Sequence[Node] = ()
    # Where something is missing altogether: the kind of item to add, or the topic of the section to write.
    missing: str = ""
    # Set on a wording finding, which can be waived.
    waiver: Claim | None = None
    # Set where recording a decision is a fix.
    needs_decision: bool = False

    @property
    def items(self) -> list[Node]:
        return [self.item, *self.others]


@dataclass(frozen=True)
class Checked:
    id: str
    # What passing means, in plain words: "Every requirement has a criterion".
    label: str
    result: Result
    findings: Sequence[Finding] = ()
    waived: Sequence[Finding] = ()
    # What an engineer must attest, or has.
    attestations: Sequence[Claim] = ()

    @property
    def is_settled(self) -> bool:
        return self.result in (Result.PASS, Result.NOT_APPLICABLE)


@dataclass(frozen=True)
class Report:
    checks: Sequence[Checked]

    def having(self, *results: Result) -> list[Checked]:
        return [check for check in self.checks if check.result in results]

    @property
    def failing(self) -> list[Checked]:
        return self.having(Result.FAIL)

    @property
    def awaiting(self) -> list[Checked]:
        return self.having(Result.NEEDS_ATTESTATION, Result.UNCHECKED)

    @property
    def counts(self) -> Counter[Result]:
        return Counter(check.result for check in self.checks)

    @property
    def is_ready(self) -> bool:
        return all(check.is_settled for check in self.checks)


@dataclass(frozen=True, eq=False)
class Subject:
    """One spec, in the whole graph of its feature."""

    graph: Graph
    spec: Node
    # None where there is no code to check against.
    code: Code | None = None

    def of(self, *kinds: str) -> list[Node]:
        return parts(self.graph, self.spec, *kinds)

    def section(self, topic: str) -> str:
        return section_text(self.graph, self.spec, topic)

    def place_of(self, topic: str) -> Node:
        """The item to fix: the section, or the spec while that is unwritten."""
        return next(iter(sections_of(self.graph, self.spec, topic)), self.spec)

    @cached_property
    def contracts(self) -> list[Contract]:
        return [contract for contract in map(Contract.of, self.of("contract")) if contract.code.strip()]

    @cached_property
    def _context(self) -> set[str]:
        return {cited.path for node in self.of("code_ref") for cited in citations_of(node) if cited.path}

    def is_in_context(self, path: str) -> bool:
        return any(is_within(path, place) for place in self._context)

    @cached_property
    def test_files(self) -> list[SpecTests]:
        paths = {path for row in self.of("test_row", "failure_test") for path in files_in(row.get("path"))}
        return files_of_tests(self.of("test_code"), paths.pop() if len(paths) == 1 else "")

    @cached_property
    def is_tested_by_hand(self) -> bool:
        """Whether every row is an inspection or a demonstration, so that there is nothing to run."""
        rows = self.of("test_row", "failure_test")
        return bool(rows) and all(map(is_by_hand, rows))


@dataclass(frozen=True)
class Attest:
    """A statement about some items that an engineer must confirm."""

    statement: str
    nodes: Iterable[Node]
    subject: str = ""
    # It is asked only because there is no code to check against.
    unchecked: bool = False


@dataclass(frozen=True)
class Check:
    id: str
    label: str
    run: Callable[[Subject], Iterable[Finding | Attest]]
    # The field of the spec that holds the trait without which the check does not apply.
    trait: str = ""
    # Whether the spec has anything for it to look at.
    applies: Callable[[Subject], object] = lambda subject: True


def basis_of(nodes: Iterable[Node]) -> str:
    """A digest of the items' words, so that it is the same in the database and in a file."""
    return digest(
        sorted([node.key, digest(item_kinds[node.kind].signed_content(node.values))] for node in nodes)
    )


def is_own_source(graph: Graph, node: Node) -> bool:
    """Whether its words need no other authority: they stand in a PRD, or the PM review signs them.

    A model's proposal has none until a person confirms it. Nor has a folder of spec files with no document.
    """
    origin = node.provenance
    is_written_down = origin.by or origin.source or origin.line or graph.of(PASSAGE.name, SPEC_PASSAGE.name)
    return not node.is_proposal and bool(is_written_down or node.standing == Standing.RATIFIED)


def waivable(check: str, node: Node, words: str) -> Claim:
    return Claim(check, f"{node.key}: {words}", basis_of([node]))

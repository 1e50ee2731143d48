"""Finds the risks' mitigations and the in-scope lines that no requirement covers.

These findings are no readiness check. They block nothing, so a spec that was signed without them stays so.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from disco.common.markdown import unescaped
from disco.items.graph import Graph, Node, once_per_graph
from disco.items.keys import scope_of
from disco.signoff.kinds import Gap
from discovery.models import Scope
from specs.contents import covering
from specs.kinds.parts import page_on
from specs.readiness.results import basis_of
from specs.readiness.text import says_nothing
from specs.releases import this_release
from specs.sections import REVIEW

# Stands where a waiver names its check.
UNCOVERED = "uncovered"

PARTS = re.compile(r"[;\n]|[.,](?=\s|$)|\s(?:and|plus)\s", re.IGNORECASE)
WORD = re.compile(r"\w+(?:['’]t)?")
NEGATION = re.compile(r"no|not|never|none|nobody|nothing|without|cannot|\w+n['’]t")
FILLER = re.compile(
    r"a|an|the|s|of|to|in|on|at|for|by|with|from|as|is|are|be|it|its|we|our|they|their|this|that|"
    r"will|must|shall|should|can|see|add|use"
)
ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")
# One word in common is chance.
FEWEST_WORDS = 2


@dataclass(frozen=True)
class Uncovered:
    # A risk or a scope line.
    item: Node
    # The record that it is not for this spec.
    waiver: Node | None = None

    @property
    def what(self) -> str:
        return (
            f"{self.item.key}, which is in scope" if self.is_scope else f"the mitigation of {self.item.ref}"
        )

    @property
    def is_scope(self) -> bool:
        return self.item.kind == "scope"


def promise_of(item: Node) -> str:
    """The words that a requirement has to cover. They are empty if the item is withheld."""
    return item.text if item.kind == "scope" else item.get("mitigation") or ""


def uncovered_in(graph: Graph, spec: Node) -> list[Uncovered]:
    """What this release's requirements leave out, with the waivers. Any spec's requirement counts."""
    graph = this_release(graph)
    waivers = {
        (node.get("subject"), node.get("basis")): node
        for node in graph.children(spec, "waiver")
        if node.get("check_id") == UNCOVERED
    }
    return [
        Uncovered(item, waivers.get((item.ref, basis_of([item]))))
        for item in _uncovered(graph)
        if item.kind != "spec_risk" or item.parent == spec.id
    ]


def open_findings(graph: Graph, spec: Node) -> list[Uncovered]:
    return [found for found in uncovered_in(graph, spec) if not found.waiver]


def uncovered_gaps(graph: Graph, spec: Node) -> list[Gap]:
    """The open findings by key alone, for whoever signs readiness."""
    page = page_on(REVIEW, spec.ref)
    return [Gap(f"No requirement covers {found.what}.", page=page) for found in open_findings(graph, spec)]


def nearest_first(item: Node, requirements: Sequence[Node]) -> list[Node]:
    """Sorts requirements by how many words they share with the item."""
    words = _words(f"{promise_of(item)} {item.text}")
    return sorted(requirements, key=lambda node: -len(words & _words(_statement(node))))


@once_per_graph
def _uncovered(graph: Graph) -> Sequence[Node]:
    promising = (*graph.of("scope", side=Scope.Side.IN), *graph.of("risk", "spec_risk"))
    return [
        item
        for item in promising
        if not (says_nothing(promise_of(item)) or covering(graph, item, "requirement"))
        and not all(_is_said(graph, item, part) for part in _parts(promise_of(item)))
    ]


def _parts(text: str) -> Iterator[str]:
    """Splits "a cap and a banner", as a requirement for the cap says nothing of the banner."""
    yield from [part for part in PARTS.split(unescaped(text)) if _words(part)] or [text]


def _is_said(graph: Graph, item: Node, part: str) -> bool:
    """Whether the part names a requirement by key, or one requirement has all of its words."""
    if any(graph[pk].kind == "requirement" for _, _, pk in graph.mentions(part, scope_of(item.ref))):
        return True
    words = _words(part)
    return len(words) >= FEWEST_WORDS and any(
        words <= said and _denies(words) == _denies(said) for said in _requirements_words(graph)
    )


@once_per_graph
def _requirements_words(graph: Graph) -> Sequence[frozenset[str]]:
    # A match would tell whoever wrote the risk what a classified requirement says.
    return [_words(_statement(node)) for node in graph.of("requirement") if not node.is_classified]


def _statement(requirement: Node) -> str:
    return f"{requirement.title} {requirement.text} {requirement.get('notes') or ''}"


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    found = WORD.findall(unescaped(text).casefold())
    return frozenset(
        "not" if NEGATION.fullmatch(word) else ENDING.sub("", word)
        for word in found
        if not FILLER.fullmatch(word)
    )


def _denies(words: frozenset[str]) -> bool:
    return "not" in words

"""Whether a review or one of the seven checks was done. Pages, exports and the gates all ask here."""

import re

from disco.common.markdown import unescaped
from disco.items.graph import Graph, Node
from disco.items.state import Origin
from discovery.answers import words_of

NOT_DONE = "Not done"
DODGE = (
    r"n ?a|not (?:applicable|relevant|needed|required|done|checked|yet)(?: yet| here)?|does ?n[o ]t apply|"
    r"none(?: yet| so far)?|nothing|nil|null|no|nope|yes|ok(?:ay)?|fine|done|checked|skip(?:ped)?|later|"
    r"tb[acd]|to ?do|to be (?:done|decided|determined|confirmed)|wip|pending|unknown|idk|x+|"
    r"(?:i |we )?do ?n[o ]t know|same|ditto|(?:see|as) above"
)
DODGES = re.compile(rf"(?:(?:{DODGE}) )*")
LONGEST_DODGE = 200


def says_something(text: str) -> bool:
    """False for no words, and for "n/a", "-", "tbd", "none" and the like."""
    words = "".join(f"{word} " for word in re.findall(r"[^\W\d_]+", unescaped(text).casefold()))
    return len(words) > LONGEST_DODGE or not DODGES.fullmatch(words)


def is_answered(graph: Graph, node: Node) -> bool:
    """Whether it says something, in its own words or in those that it points at."""
    return says_something(words_of(graph, node))


def is_attested(check: Node) -> bool:
    """A model's or a file's answer counts once a person has confirmed it."""
    return says_something(check.text) and check.provenance.origin in (Origin.STATED, Origin.VALIDATED)


def is_done(graph: Graph, node: Node) -> bool:
    return is_attested(node) if node.kind == "coverage" else is_answered(graph, node)


def not_done(graph: Graph) -> list[Node]:
    """The reviews and checks that nobody did. Give it the whole graph, as a withheld one has no words."""
    return [node for node in graph.of("review", "coverage") if not is_done(graph, node)]

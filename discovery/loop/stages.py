"""The stages of the loop. Each is the contract of the same name."""

from dataclasses import dataclass

from disco.items.graph import Graph
from discovery.features import is_lean
from discovery.gates import names


@dataclass(frozen=True)
class Stage:
    name: str
    label: str
    # The gate that must hold before it runs, and the one that its work goes to.
    after: str
    gate: str
    # The kinds of item that it drafts.
    writes: tuple[str, ...]
    # Its part of what a lean feature brings to a gate.
    lean_items: int = 0
    lean_questions: int = 0


SHAPING = (names.STRATEGY, names.SCOPE)
CONVERGING = (names.SCOPE, names.BRIEF)
OF_PRODUCT = ("persona", "area", "fact", "question")
OF_EXPERIENCE = ("journey_step", "screen", "question")
OF_ARCHITECTURE = ("service", "decision", "risk", "question")
OF_A_REVIEW = ("review", "finding")

STRATEGY = Stage("strategy", "Strategy", names.VISION, names.SCOPE, ("metric", "assumption", "intent"), 8)
DIVERGENCE = Stage("divergence", "Options", *SHAPING, ("candidate",), 2)
FRAMING = Stage("framing", "Domain and scope", *SHAPING, ("scope", "domain"), 10)
SOLO = Stage(
    "solo-lens",
    "Product, experience and architecture",
    *CONVERGING,
    (*OF_PRODUCT, *OF_EXPERIENCE, *OF_ARCHITECTURE),
    16,
    3,
)
PRODUCT = Stage("product-lens", "Product", *CONVERGING, OF_PRODUCT)
EXPERIENCE = Stage("experience-lens", "Experience", *CONVERGING, OF_EXPERIENCE)
ARCHITECTURE = Stage("architecture-lens", "Architecture", *CONVERGING, OF_ARCHITECTURE)
THREAT = Stage("threat-review", "Threat review", *CONVERGING, OF_A_REVIEW, 3)
RELIABILITY = Stage("reliability-review", "Reliability review", *CONVERGING, OF_A_REVIEW, 3)
SETTLING = Stage("settling", "Resolve or surface", *CONVERGING, ("question", "finding"), 3, 2)
COVERAGE = Stage("coverage", "Seven checks", *CONVERGING, ("coverage",))
BRIEF = Stage("decision-brief", "Decision brief", *CONVERGING, ("brief",))
BACKLOG = Stage("backlog", "Backlog", names.BRIEF, names.HAND_OFF, ("backlog",), 10)
DESCENT = Stage(
    "descent", "Sub-idea", names.VISION, names.BRIEF, ("assumption", "intent", "question", "option"), 9, 1
)

TEAM = (PRODUCT, EXPERIENCE, ARCHITECTURE)
REVIEWERS = {THREAT: "threat", RELIABILITY: "reliability"}
SHAPE = (STRATEGY, DIVERGENCE, FRAMING)
CLOSE = (*REVIEWERS, SETTLING, COVERAGE, BRIEF, BACKLOG)
BY_NAME = {stage.name: stage for stage in (*SHAPE, SOLO, *TEAM, *CLOSE, DESCENT)}


def lenses_of(graph: Graph) -> tuple[Stage, ...]:
    return (SOLO,) if is_lean(graph) else TEAM


def stages_of(graph: Graph) -> tuple[Stage, ...]:
    """The stages of the feature as a whole, in order."""
    return (*SHAPE, *lenses_of(graph), *CLOSE)

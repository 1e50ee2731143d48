"""The sections of a spec's document. A feature's document can track the same kinds."""

from typing import Any

from disco.documents.blocks import Style
from disco.documents.sections import Section
from disco.items.changes import Create
from disco.items.graph import Graph
from disco.items.models import Space
from disco.items.state import COVERS, SERVES
from discovery.intents import root_intent
from specs.sections import BEHAVIOUR, GUIDES, Topic


def first_spec(space: Space, graph: Graph) -> int | Create:
    """The spec that owns what is tracked in the feature's document. The first requirement makes it."""
    if spec := graph.first("spec"):
        return spec.id
    return Create(space, "spec", {"title": space.name}, links={SERVES: [root_intent(graph).id]})


def _part(name: str, heading: str, kind: str, **options: Any) -> Section:
    return Section(name, heading, kind, in_spec=True, parent=first_spec, **options)


SECTIONS = (
    _part("overview", "Overview", "spec", style=Style.PARAGRAPH, shows_title=False),
    _part("role", "Who takes part", "role"),
    _part(
        "requirement",
        "Requirements",
        "requirement",
        aliases=("functional requirements", "user stories"),
        label="Requirement",
        plural="requirements",
        hint="What the system must do, in one testable statement.",
        in_template=True,
    ),
    _part(
        "criterion",
        "Acceptance criteria",
        "criterion",
        beneath=COVERS,
        label="Acceptance criterion",
        plural="acceptance criteria",
        hint="Given …, when …, then …",
        in_template=True,
    ),
    _part(
        "rule",
        "Business rules",
        "rule",
        label="Business rule",
        plural="business rules",
        hint="What the business insists on.",
    ),
    _part(
        "edge_case",
        "Edge cases",
        "edge_case",
        label="Edge case",
        plural="edge cases",
        hint="An odd situation that must not break it.",
        in_template=True,
    ),
    _part("clarification", "Clarifications", "clarification"),
    *(
        _part(
            f"spec_{topic}",
            Topic(topic).label,
            "section",
            having={"topic": str(topic)},
            style=Style.PARAGRAPH,
            hint=guide.hint,
        )
        for topic, guide in GUIDES.items()
        if guide.tab == BEHAVIOUR
    ),
    _part("spec_note", "Notes", "spec_note", style=Style.PARAGRAPH),
)

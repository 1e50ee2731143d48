"""The parts of a spec that are one text each."""

from dataclasses import dataclass

from django.db import models

from disco.items.graph import Graph, Node

# A spec's pages, by the last part of their address.
DOCUMENT, BEHAVIOUR, GROUNDING, TESTS = "", "behaviour", "grounding", "tests"
REVIEW, PLAN, HAND_OFF = "review", "plan", "hand-off"
TABS = {
    DOCUMENT: "Document",
    BEHAVIOUR: "Lists and states",
    GROUNDING: "Grounding",
    TESTS: "Tests",
    REVIEW: "Review",
    PLAN: "Plan",
    HAND_OFF: "Hand-off",
}


class Topic(models.TextChoices):
    OUT_OF_SCOPE = "out_of_scope", "Out of scope"
    DEPENDENCIES = "dependencies"
    DATA_MODEL = "data_model", "Data model"
    API_SURFACE = "api_surface", "API surface"
    ADJACENT_HEALTH = "adjacent_health", "Adjacent code, in short"
    DESIGN_SURFACES = "design_surfaces", "Design surfaces"
    DEVIATIONS = "deviations", "Design system deviations"
    MISSING_STATES = "missing_states", "Missing states, in short"
    TEST_ENVIRONMENT = "test_environment", "Test environment"
    BUSINESS_IMPACT = "business_impact", "Business impact"
    TECHNICAL_EXCELLENCE = "technical_excellence", "Technical excellence"
    TEAM_VELOCITY = "team_velocity", "Team velocity"


@dataclass(frozen=True)
class Guide:
    prefix: str
    tab: str
    hint: str
    example: str
    # Whether "None" is an answer, which one click gives.
    may_be_none: bool = False


GUIDES: dict[str, Guide] = {
    Topic.OUT_OF_SCOPE: Guide("OUT", BEHAVIOUR, "What this spec leaves for later.", "- Quiet hours."),
    Topic.DEPENDENCIES: Guide(
        "DEP", BEHAVIOUR, "Other specs, teams or services that it waits for.", "The text gateway.", True
    ),
    Topic.DATA_MODEL: Guide(
        "DATA", GROUNDING, "What is stored, and where.", "A waitlist belongs to one roster."
    ),
    Topic.API_SURFACE: Guide(
        "API", GROUNDING, "Endpoints or events that it adds or changes.", "POST /classes/{id}/waitlist", True
    ),
    Topic.ADJACENT_HEALTH: Guide(
        "NEAR", GROUNDING, "If you looked at the code around it and found nothing, say so.", "None", True
    ),
    Topic.DESIGN_SURFACES: Guide(
        "SURF", GROUNDING, "Each screen or part in the design, separated by commas.", "Class card, Roster"
    ),
    Topic.DEVIATIONS: Guide(
        "DEV", GROUNDING, "Where the design departs from the design system.", "A larger button.", True
    ),
    Topic.MISSING_STATES: Guide(
        "STATES", GROUNDING, "If every component has the states that it needs, say so.", "None", True
    ),
    Topic.TEST_ENVIRONMENT: Guide(
        "ENV", TESTS, "The exact command that runs these tests.", "`python -m pytest tests/test_waitlist.py`"
    ),
    Topic.BUSINESS_IMPACT: Guide(
        "BIZ", REVIEW, "What it earns, saves or protects.", "Fills seats that the studio has paid for."
    ),
    Topic.TECHNICAL_EXCELLENCE: Guide(
        "TECH",
        REVIEW,
        "How it fits the architecture, and what debt it adds.",
        "One module beside the roster.",
    ),
    Topic.TEAM_VELOCITY: Guide(
        "VEL", REVIEW, "Will the team be faster or slower in six months?", "Neutral: no new service to run."
    ),
}
PILLARS = (Topic.BUSINESS_IMPACT, Topic.TECHNICAL_EXCELLENCE, Topic.TEAM_VELOCITY)


def sections_of(graph: Graph, spec: Node, topic: str) -> list[Node]:
    """A spec's sections on a topic: one at most, unless two people started it at the same moment."""
    return [node for node in graph.children(spec, "section") if node.get("topic") == topic]


def section_text(graph: Graph, spec: Node, topic: str) -> str:
    return "\n\n".join(node.text for node in sections_of(graph, spec, topic) if node.text)

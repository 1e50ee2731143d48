"""Hints that never block: a thin product context, an area that has grown into two."""

from collections import Counter

from disco.base.records.graph import Graph, Node
from discovery.models.questions import is_unsettled

THIN_CONTEXT_CHARACTERS = 150
CROWDED_AREA = 6
QUESTIONS_FOR_AN_AREA = 3
CROSS_CUTTING = ("security", "legal")


def context_is_thin(graph: Graph) -> bool:
    return sum(len(node.text) for node in graph.of("context")) < THIN_CONTEXT_CHARACTERS


def reason_to_split(graph: Graph, area: Node) -> str:
    questions = list(filter(is_unsettled, graph.children(area, "question")))
    disciplines = Counter(node.get("discipline") for node in questions if node.get("discipline"))
    if len(disciplines) > 1:
        if concern := next((name for name in CROSS_CUTTING if name in disciplines), None):
            return f"Its {concern} questions cut across the feature, and deserve an area of their own."
        if "business" in disciplines:
            return "It mixes what to build with how the business works."
        name, count = disciplines.most_common()[1]
        if count >= QUESTIONS_FOR_AN_AREA:
            return f"Its {count} {name} questions could be an area of their own."
    return f"It has {len(questions)} open questions." if len(questions) >= CROWDED_AREA else ""

"""Whether someone has looked at the components and the code around the spec."""

import re
from collections.abc import Iterator

from specs.readiness.context import Subject
from specs.readiness.phrasing import quoted, series
from specs.readiness.prose import is_blank, says_nothing
from specs.readiness.results import Finding
from specs.sections import Topic
from specs.traits import listed

LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
ASIDE = re.compile(r"\([^()]*\)|https?://\S+")


def component_audit(subject: Subject) -> Iterator[Finding]:
    if not subject.of("component"):
        message = "The component map is empty. Say which component each part of the design uses."
        yield Finding(message, subject.spec, missing="component")
    yield from _unanswered(subject, Topic.DEVIATIONS, "where the design departs from the design system")
    if not subject.of("missing_state"):
        yield from _unanswered(
            subject, Topic.MISSING_STATES, "which states the design lacks, such as loading"
        )


def adjacent_health(subject: Subject) -> Iterator[Finding]:
    if not subject.of("health"):
        yield from _unanswered(subject, Topic.ADJACENT_HEALTH, "what is fragile in the code around this")


def surfaces_mapped(subject: Subject) -> Iterator[Finding]:
    mapped = {_key(name) for node in subject.of("component") for name in _surfaces(node.title)}
    surfaces = _surfaces(subject.section(Topic.DESIGN_SURFACES))
    if unmapped := [name for name in surfaces if _key(name) not in mapped]:
        yield Finding(
            f"The component map has no row for {series(map(quoted, unmapped), 'or')}. "
            "Add one with that name, and the component that it uses.",
            subject.place_of(Topic.DESIGN_SURFACES),
            missing="component",
        )


def _unanswered(subject: Subject, topic: Topic, question: str) -> Iterator[Finding]:
    if is_blank(subject.section(topic)):
        message = f"The spec does not say {question}. List what you found, or write “None”."
        yield Finding(message, subject.place_of(topic), missing=topic.value)


def _surfaces(text: str) -> list[str]:
    names = (re.sub(r"^(?:[*+]|\d+[.)]) ", "", name) for name in listed(ASIDE.sub("", LINK.sub(r"\1", text))))
    return [name.strip(" *_.") for name in names if not says_nothing(name)]


def _key(name: str) -> str:
    return "".join(re.findall(r"[^\W_]", name.casefold()))

"""Whether someone has looked at the components and the code around the spec."""

import re
from collections.abc import Iterator

from disco.common.markdown import unescaped
from disco.items.graph import Node
from specs.code.citations import files_in, is_new_component
from specs.code.model import Citation, Code
from specs.contents import listed
from specs.readiness.checks.grounding import files_exist
from specs.readiness.results import Attest, Finding, Subject
from specs.readiness.text import grouped, is_blank, keys, quoted, says_nothing, series
from specs.sections import Topic

STATE = ("state", "behaviour")
LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
ASIDE = re.compile(r"\([^()]*\)|https?://\S+")


def component_audit(subject: Subject) -> Iterator[Finding | Attest]:
    if not subject.of("component"):
        message = "The component map is empty. Say which component each part of the design uses."
        yield Finding(message, subject.spec, missing="component")
    yield from _reused(subject, [node for node in subject.of("component") if not is_new_component(node)])
    yield from grouped(
        [
            node
            for node in subject.of("missing_state")
            if any(is_blank(node.get(name) or "") for name in STATE)
        ],
        "does not say which state is missing and what should happen in it. Write both.",
        "do not say which state is missing and what should happen in it. Write both for each.",
    )
    yield from _unanswered(subject, Topic.DEVIATIONS, "where the design departs from the design system")
    if not subject.of("missing_state"):
        yield from _unanswered(
            subject, Topic.MISSING_STATES, "which states the design lacks, such as loading"
        )


def _reused(subject: Subject, nodes: list[Node]) -> Iterator[Finding | Attest]:
    yield from files_exist(subject, _files(nodes), "The component map names files that exist")
    unplaced = [node for node in nodes if not files_in(node.get("path"))]
    named = [node for node in unplaced if not is_blank(node.get("existing") or "")]
    yield from grouped(
        [node for node in unplaced if node not in named],
        "names no component. Name the one that it uses, or give “New component” as its strategy.",
        "name no component. Name the one that each uses, or give “New component” as its strategy.",
    )
    known = _names_in(subject.code) if subject.code and named else set()
    # It may come from a library, which is not in the code.
    if unknown := [node for node in named if _key(node.get("existing")) not in known]:
        statement = f"What {keys(unknown)} would reuse exists (no file is given, and Disco cannot find it)."
        yield Attest(statement, unknown, "unplaced", unchecked=subject.code is None)


def _files(nodes: list[Node]) -> list[tuple[Node, Citation]]:
    return [(node, Citation(path)) for node in nodes for path in files_in(node.get("path"))]


def _names_in(code: Code) -> set[str]:
    """Of its symbols, and of its files, since a template is named only by its file."""
    stems = (path.rpartition("/")[2].partition(".")[0] for path in code.files)
    return set(map(_key, {*stems, *(name for file in code.files.values() for name in file.symbols or ())}))


def adjacent_health(subject: Subject) -> Iterator[Finding | Attest]:
    yield from files_exist(subject, _files(subject.of("health")), "The weak spots name files that exist")
    if not subject.of("health"):
        yield from _unanswered(subject, Topic.ADJACENT_HEALTH, "what is fragile in the code around this")


def surfaces_mapped(subject: Subject) -> Iterator[Finding]:
    yield from _unanswered(subject, Topic.DESIGN_SURFACES, "which screens or parts the design has")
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
    names = (
        re.sub(r"^(?:[*+]|\d+[.)]) ", "", name)
        for name in listed(ASIDE.sub("", unescaped(LINK.sub(r"\1", text))))
    )
    return [name.strip(" *_.") for name in names if not says_nothing(name)]


def _key(name: str) -> str:
    return "".join(re.findall(r"[^\W_]", name.casefold()))

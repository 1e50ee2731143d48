"""What the author has to write for each gate, and where. The checklist and the refusals both read this."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from disco.common.text import counted, first_few
from disco.items.graph import Graph, Node
from disco.items.kinds import called
from disco.signoff.kinds import Gap
from discovery.answers import words_of
from discovery.checks import is_answered, is_attested, says_something
from discovery.features import is_lean
from discovery.gates import names
from discovery.gates.frozen import chosen_candidate, triggers
from discovery.intents import root_intent
from discovery.models import Candidate, Finding, Intake, Review, Scope, unaddressed_questions

CANDIDATES_LEAN = 2
CANDIDATES_FULL = 4
KEYS_NAMED = 4
DOCUMENT = "document"

GATES = (names.VISION, names.SCOPE, names.BRIEF)
# Of the five questions, a lean feature has to answer these. Each with its name, and what to do.
LEAN_TOPICS = {
    Intake.Topic.WHY: ("The problem", "Say what the problem is."),
    Intake.Topic.WHO: ("Who it is for", "Say who it is for."),
}
PROPOSAL, ALTERNATIVE = "proposal", "alternative"
REVIEWS = {Review.Lens.THREAT: "how this could be abused", Review.Lens.RELIABILITY: "how this could break"}
# Each way to settle an item, as the query for its edit form.
QUESTION_FORMS = {
    "Answer": "only=answer&set.status=resolved",
    "Defer": "only=reason&set.status=deferred",
    "Leave for the signers": "only=reason&set.status=surfaced",
}
FINDING_FORMS = {
    "Resolve": "only=resolution&set.status=resolved",
    "Defer": "only=resolution&set.status=deferred",
}


@dataclass(frozen=True)
class Need:
    # What it is called once it is met.
    name: str
    # What to do, or "" if it is met. With `lacking`, "{}" stands for an item.
    message: str
    page: str = DOCUMENT
    # The section of the document to write it in.
    section: str = ""
    # The item that can point at text which says it already.
    answer: Node | None = None
    # The items that lack some fields, and by label the forms that fill those in.
    lacking: Sequence[Node] = ()
    forms: Mapping[str, str] = field(default_factory=dict)
    # The items of which one has to be chosen.
    choices: Sequence[Node] = ()
    # What text of the document can be used as, to meet it: a section's name, `PROPOSAL` or `ALTERNATIVE`.
    use_as: str = ""
    # A lean feature is asked for it only once a risk trigger has fired.
    is_extra: bool = False
    # It is offered, and refuses nothing.
    is_optional: bool = False

    @property
    def gaps(self) -> list[Gap]:
        if self.is_optional:
            return []
        if self.lacking:
            return list(gaps_for(self.lacking, self.message))
        return [Gap(self.message, self.page)] if self.message else []


def needs_of(graph: Graph, gate: str) -> list[Need]:
    needs = {names.VISION: _vision, names.SCOPE: _scope, names.BRIEF: _brief}.get(gate)
    is_light = is_lean(graph) and not triggers(graph)
    return [
        replace(need, is_optional=True) if need.is_extra and is_light else need
        for need in (needs(graph) if needs else ())
    ]


def candidates_needed(graph: Graph) -> int:
    return CANDIDATES_LEAN if is_lean(graph) else CANDIDATES_FULL


def lacks_validation_hook(assumption: Node) -> bool:
    has_hook = assumption.get("kill_condition") and assumption.get("validation_activity")
    return bool(assumption.get("load_bearing")) and not has_hook


def _vision(graph: Graph) -> Iterator[Need]:
    yield _said(graph, root_intent(graph), "vision", "The vision", "Write the vision: the outcome you want.")
    for answer in graph.of("intake"):
        topic = answer.get("topic")
        question = str(Intake.Topic(topic).label)
        name, message = LEAN_TOPICS.get(topic, (question, f"Answer “{question}”"))
        # "Nothing" is a fair answer to what is decided or open.
        is_said = is_answered(graph, answer) if topic in LEAN_TOPICS else words_of(graph, answer)
        yield Need(
            name,
            "" if is_said else message,
            section=topic,
            answer=answer,
            use_as=topic,
            is_extra=topic not in LEAN_TOPICS,
        )


def _scope(graph: Graph) -> Iterator[Need]:
    options = graph.of("candidate")
    in_play = [node for node in options if node.get("status") != Candidate.Status.SET_ASIDE]
    choose = "" if chosen_candidate(graph) else "Choose one option." if in_play else "Say what you propose."
    yield Need("What you propose", choose, section="option", choices=options, use_as=PROPOSAL)
    # Until there is a proposal, the line above stands for one of the options.
    missing = candidates_needed(graph) - len(options) - (not in_play)
    add = f"Name {'one alternative' if is_lean(graph) else counted(missing, 'more alternative')}."
    yield Need("An alternative", add if missing > 0 else "", section="option", use_as=ALTERNATIVE)
    if in_play:
        named = _filled(
            "Each option’s riskiest assumption",
            "Name the riskiest assumption of {}.",
            [node for node in in_play if not node.get("riskiest_assumption")],
            {"Name it": "only=riskiest_assumption"},
            "options",
        )
        yield replace(named, is_extra=True)
    # The chosen option says what is in scope, and is signed with it.
    for side, section in ((Scope.Side.IN, "in_scope"), (Scope.Side.OUT, "out_of_scope")):
        say = "" if graph.of("scope", side=side) else f"Say what is {side.label.lower()}."
        yield Need(str(side.label), say, section=section, use_as=section, is_extra=side == Scope.Side.IN)


def _brief(graph: Graph) -> Iterator[Need]:
    write = "Write the brief: what to build, for whom, and why."
    yield replace(_said(graph, graph.of("brief")[0], "brief", "The brief", write), is_extra=True)
    add = "" if graph.of("metric") else "Add a success metric."
    yield Need("A success metric", add, section="metric", use_as="metric")
    yield from _assumptions(graph)
    for review in graph.of("review"):
        what = REVIEWS[review.get("lens")]
        yield _said(graph, review, review.get("lens"), what.capitalize(), f"Say {what}.")
    if graph.of("finding"):
        unsettled = graph.of("finding", status=Finding.Status.OPEN)
        yield _filled("No open finding", "Resolve or defer {}.", unsettled, FINDING_FORMS, "checks")
    if graph.of("question"):
        left_open = unaddressed_questions(graph)
        answered = _filled(
            "Questions dealt with", "Answer or defer {}.", left_open, QUESTION_FORMS, "questions"
        )
        # A lean feature's review puts them to the signers.
        yield replace(answered, is_optional=is_lean(graph))
    left = sum(not is_attested(module) for module in graph.of("coverage"))
    yield Need("Seven checks", f"Do the checks: {left} of 7 to go." if left else "", "checks", is_extra=True)


def _assumptions(graph: Graph) -> Iterator[Need]:
    if not (rested_on := graph.of("assumption", load_bearing=True)):
        return
    yield _filled(
        "What would disprove each assumption",
        "Say what would prove {} wrong.",
        [node for node in rested_on if not says_something(node.get("kill_condition"))],
        {"Say it": "only=kill_condition&only=validation_activity&only=load_bearing"},
        "assumptions",
    )
    tested = _filled(
        "How each assumption will be tested",
        "Say how you will test {}.",
        [node for node in rested_on if not says_something(node.get("validation_activity"))],
        {"Say it": "only=validation_activity"},
        "assumptions",
    )
    yield replace(tested, is_extra=True)


def _said(graph: Graph, answer: Node, section: str, name: str, message: str) -> Need:
    return Need(
        name, "" if is_answered(graph, answer) else message, section=section, answer=answer, use_as=section
    )


def _filled(name: str, message: str, lacking: Sequence[Node], forms: Mapping[str, str], page: str) -> Need:
    return Need(name, message if lacking else "", page, lacking=lacking, forms=forms)


def gaps_for(nodes: Iterable[Node], message: str, *, page: str = "") -> Iterator[Gap]:
    """One gap for each item, or one for them all where that would be a long list."""
    found = list(nodes)
    names = [called(node, is_first=message.startswith("{}")) for node in found]
    if len(found) > KEYS_NAMED:
        listed = first_few(list(dict.fromkeys(names)), KEYS_NAMED - 1)
        yield Gap(message.format(listed), page, None if page else found[0].id)
    else:
        yield from (Gap(message.format(name), item=node.id) for node, name in zip(found, names, strict=True))

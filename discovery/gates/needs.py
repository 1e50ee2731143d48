"""What the author has to write for each gate, and where. The checklist and the refusals both read this."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from disco.common.text import counted, first_few
from disco.items.graph import Graph, Node
from disco.items.kinds import called
from disco.items.state import Origin
from disco.signoff.kinds import Gap
from discovery.answers import words_of
from discovery.features import is_lean
from discovery.gates import names
from discovery.gates.frozen import chosen_candidate
from discovery.intents import root_intent
from discovery.models import Candidate, Finding, Intake, Review, Scope, unsettled_questions

CANDIDATES_LEAN = 2
CANDIDATES_FULL = 4
KEYS_NAMED = 4
DOCUMENT = "document"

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

    @property
    def gaps(self) -> list[Gap]:
        if self.lacking:
            return list(gaps_for(self.lacking, self.message))
        return [Gap(self.message, self.page)] if self.message else []


def needs_of(graph: Graph, gate: str) -> list[Need]:
    needs = {names.VISION: _vision, names.SCOPE: _scope, names.BRIEF: _brief}.get(gate)
    return list(needs(graph)) if needs else []


def candidates_needed(graph: Graph) -> int:
    return CANDIDATES_LEAN if is_lean(graph) else CANDIDATES_FULL


def lacks_validation_hook(assumption: Node) -> bool:
    has_hook = assumption.get("kill_condition") and assumption.get("validation_activity")
    return bool(assumption.get("load_bearing")) and not has_hook


def is_attested(module: Node) -> bool:
    return bool(module.text) and module.provenance.origin in (Origin.STATED, Origin.VALIDATED)


def _vision(graph: Graph) -> Iterator[Need]:
    yield _said(graph, root_intent(graph), "vision", "The vision", "Write the vision: the outcome you want.")
    for answer in graph.of("intake"):
        question = str(Intake.Topic(answer.get("topic")).label)
        yield _said(graph, answer, answer.get("topic"), question, f"Answer “{question}”")


def _scope(graph: Graph) -> Iterator[Need]:
    options = graph.of("candidate")
    missing = candidates_needed(graph) - len(options)
    add = f"Add {counted(missing, 'more option' if options else 'option')} to compare."
    yield Need("Options to compare", add if missing > 0 else "", section="option")
    in_play = [node for node in options if node.get("status") != Candidate.Status.SET_ASIDE]
    if in_play:
        yield _filled(
            "Each option’s riskiest assumption",
            "Name the riskiest assumption of {}.",
            [node for node in in_play if not node.get("riskiest_assumption")],
            {"Name it": "only=riskiest_assumption"},
            "options",
        )
    choose = "" if chosen_candidate(graph) else "Choose one option."
    yield Need("A chosen option", choose, "options", section="" if options else "option", choices=options)
    for side, section in ((Scope.Side.IN, "in_scope"), (Scope.Side.OUT, "out_of_scope")):
        say = "" if graph.of("scope", side=side) else f"Say what is {side.label.lower()}."
        yield Need(str(side.label), say, section=section)


def _brief(graph: Graph) -> Iterator[Need]:
    write = "Write the brief: what to build, for whom, and why."
    yield _said(graph, graph.of("brief")[0], "brief", "The brief", write)
    yield Need("A success metric", "" if graph.of("metric") else "Add a success metric.", section="metric")
    if assumptions := graph.of("assumption"):
        yield _filled(
            "What would disprove each assumption",
            "Say what would prove {} wrong, and how you will find out.",
            list(filter(lacks_validation_hook, assumptions)),
            {"Say it": "only=kill_condition&only=validation_activity&only=load_bearing"},
            "assumptions",
        )
    for review in graph.of("review"):
        what = REVIEWS[review.get("lens")]
        yield _said(graph, review, review.get("lens"), what.capitalize(), f"Say {what}.")
    if graph.of("finding"):
        unsettled = graph.of("finding", status=Finding.Status.OPEN)
        yield _filled("No open finding", "Resolve or defer {}.", unsettled, FINDING_FORMS, "checks")
    if graph.of("question"):
        unsettled = unsettled_questions(graph)
        yield _filled("No open question", "Answer or defer {}.", unsettled, QUESTION_FORMS, "questions")
    left = sum(not is_attested(module) for module in graph.of("coverage"))
    yield Need("Seven checks", f"Do the checks: {left} of 7 to go." if left else "", "checks")


def _said(graph: Graph, answer: Node, section: str, name: str, message: str) -> Need:
    return Need(name, "" if words_of(graph, answer) else message, section=section, answer=answer)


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

"""What must be true for the feature, or for one sub-idea, and what it divides into."""

from pydantic import Field

from disco.items.graph import Graph, Node
from disco.items.state import CITES, SERVES, Standing
from disco.llm.contracts import Briefing, Drafted, Task
from disco.llm.proposals import Proposal
from disco.signoff.kinds import Reversibility
from discovery.gates.needs import lacks_validation_hook
from discovery.intents import root_intent
from discovery.loop import stages
from discovery.loop.contracts.common import DESIGNED, FRAME, Withdrawing, stage_contract, values_of
from discovery.models import Intent


class SuccessMeasure(Drafted):
    title: str = Field(description="What is counted.")
    baseline: str = Field(description="Today's value, or “Unknown”.")
    target: str
    timeframe: str
    measured_by: str


class Bet(Drafted):
    text: str = Field(description="A claim that could turn out false.")
    kill_condition: str = Field(description="The result, with its threshold, that would prove it false.")
    validation_activity: str = Field(description="The cheapest way to get that result from the real world.")
    load_bearing: bool


class ChildIntent(Drafted):
    title: str
    text: str = Field(description="The outcome, with no solution in it.")
    type: Intent.Type
    reversibility: Reversibility
    security_boundary: bool


class Bets(Withdrawing):
    assumptions: list[Bet]
    intents: list[ChildIntent]


class StrategyWork(Bets):
    metrics: list[SuccessMeasure]


class Alternative(Drafted):
    title: str
    text: str = Field(description="How it would work.")
    trade_offs: str = Field(description="What it wins, what it costs, and its riskiest assumption.")


class Fork(Drafted):
    title: str = Field(description="The choice between the alternatives, as a question.")
    text: str = Field(description="What hangs on it.")
    leaning: str


class DescentWork(Bets):
    question: Fork
    alternatives: list[Alternative]


def _put_bets(output: Bets, proposal: Proposal, intent: Node) -> None:
    for bet in output.assumptions:
        proposal.put("assumption", bet, values_of(bet), links={CITES: [intent]} if intent.parent else None)
    for child in output.intents:
        proposal.put("intent", child, values_of(child), under=intent)


def _brief_strategy(task: Task) -> Briefing:
    root = root_intent(task.graph)
    shown = task.graph.of(*FRAME, "candidate", "fact", "question")
    return Briefing(f"Draft the strategy for the vision in {root.ref}.", shown, focus=[root])


def _propose_strategy(task: Task, output: StrategyWork, proposal: Proposal) -> None:
    root = root_intent(task.graph)
    # First, as G2 asks for one and a cap cuts from the end.
    for metric in output.metrics:
        proposal.put("metric", metric, values_of(metric), links={SERVES: [root]})
    _put_bets(output, proposal, root)


def _lacks(task: Task, graph: Graph) -> list[str]:
    own = (node for node in graph.of("assumption") if node.standing == Standing.PROPOSED)
    unhooked = [
        f"“{node.label}” lacks a kill condition or a test." for node in filter(lacks_validation_hook, own)
    ]
    return unhooked if graph.of("metric") else ["There is no success metric.", *unhooked]


def _brief_descent(task: Task) -> Briefing:
    assert task.subject
    return Briefing(
        f"Explore the sub-idea {task.subject.ref}.", task.graph.of(*DESIGNED), focus=[task.subject]
    )


def _propose_descent(task: Task, output: DescentWork, proposal: Proposal) -> None:
    assert task.subject
    fork = proposal.put(
        "question", output.question, values_of(output.question), links={CITES: [task.subject]}
    )
    for alternative in output.alternatives if fork else ():
        proposal.put("option", alternative, values_of(alternative), under=fork)
    _put_bets(output, proposal, task.subject)


CONTRACTS = (
    stage_contract(
        stages.STRATEGY,
        "Strategy lens",
        "Draft the strategy",
        StrategyWork,
        _brief_strategy,
        _propose_strategy,
        lacks=_lacks,
    ),
    stage_contract(
        stages.DESCENT, "Divergence lens", "Explore a sub-idea", DescentWork, _brief_descent, _propose_descent
    ),
)

"""Resolve or surface. The model says what it found; code decides whether that settles anything."""

from typing import Literal

from pydantic import Field

from disco.items.changes import Create, Quote
from disco.items.graph import Node
from disco.items.state import CITES, SERVES, Standing
from disco.llm.contracts import Briefing, Shape, Task
from disco.llm.proposals import SHORTEST_QUOTE, Proposal
from discovery.fields import Level
from discovery.intents import orphans
from discovery.loop import stages
from discovery.loop.contracts.common import REVIEWED, refs, stage_contract
from discovery.loop.lead import unsettled_in
from discovery.models import Finding, OpenQuestion, is_unaddressed

UNPROVEN = "No source was found that settles it."


class QuestionOutcome(Shape):
    key: str = Field(
        description="The question's key. For a conflict that has none yet: new-1, new-2 and so on."
    )
    title: str = Field(description="The question, in one line, if it is new or stale. Otherwise empty.")
    nature: Literal["fact", "value"]
    answer: str = Field(description="For a fact, the answer. For a value, the way that you lean.")
    quote: str = Field(description="For a fact, the words that prove it, copied exactly. Otherwise empty.")
    reason: str = Field(description="Why a person must decide if it stays open, and what they are weighing.")


class FindingOutcome(Shape):
    key: str
    covered_by: str = Field(description="The key of an item that already deals with it, or empty.")
    resolution: str = Field(description="How that item deals with it, or what the spec must do about it.")
    question: str = Field(description="What the signers must decide, if anything. Otherwise empty.")


class OrphanOutcome(Shape):
    key: str
    serves: list[str]


class SettlingWork(Shape):
    questions: list[QuestionOutcome]
    findings: list[FindingOutcome]
    orphans: list[OrphanOutcome]


def _brief(task: Task) -> Briefing:
    listed = refs(node for node in unsettled_in(task.graph) if not node.withheld) or "none"
    lost = refs(orphans(task.graph)) or "none"
    request = f"Resolve or surface each of these: {listed}. Of them, the orphans are: {lost}."
    return Briefing(request, task.graph.of(*REVIEWED, "backlog"))


def _propose(task: Task, output: SettlingWork, proposal: Proposal) -> None:
    for finding in output.findings:
        node = proposal.existing(finding.key)
        if node and node in task.graph.of("finding", status=Finding.Status.OPEN):
            _settle_finding(proposal, node, finding)
    for question in output.questions:
        _settle_question(proposal, question)
    for orphan in output.orphans:
        if (node := proposal.existing(orphan.key)) and node in orphans(task.graph):
            proposal.revise(node, {}, links={SERVES: orphan.serves})


def _settle_question(proposal: Proposal, outcome: QuestionOutcome) -> None:
    node, is_fact = proposal.existing(outcome.key), outcome.nature == "fact" and bool(outcome.answer)
    if node and not (node.kind == "question" and (is_unaddressed(node) or node.is_stale)):
        return
    proof = _proof(proposal, outcome.quote.strip(), node) if is_fact else None
    if proof:
        values = {
            "status": OpenQuestion.Status.RESOLVED,
            "answer": f"{outcome.answer} ({_place(proposal, proof)})",
        }
    else:
        reason = f"{UNPROVEN * is_fact} {outcome.reason}".strip() or UNPROVEN
        values = {"status": OpenQuestion.Status.SURFACED, "reason": reason, "leaning": outcome.answer}
    quote = proof if isinstance(proof, Quote) else None
    if node is None:
        proposal.add(
            "question",
            {"title": outcome.title, **values},
            basis="a conflict",
            quote=quote.text if quote else "",
        )
        return
    proposal.revise(node, {**values, "title": outcome.title if node.is_stale else ""})
    if revised := proposal.revised.get(node.id):
        revised.quote = quote


def _proof(proposal: Proposal, quote: str, question: Node | None) -> Node | Quote | None:
    """The item of a person's, or else the passage of a document, that holds these very words."""
    vouched = (
        node
        for node in proposal.task.graph
        if node is not question
        and not node.withheld
        and not node.is_assumed
        and node.standing != Standing.PROPOSED
    )
    if len(quote) >= SHORTEST_QUOTE and (node := next((n for n in vouched if quote in n.text), None)):
        return node
    return proposal.verified(quote)


def _place(proposal: Proposal, proof: Node | Quote) -> str:
    source = proposal.existing(proof if isinstance(proof, Node) else proof.source)
    assert source
    return source.ref if isinstance(proof, Node) else f"{source.ref}, line {proof.line}"


def _settle_finding(proposal: Proposal, node: Node, outcome: FindingOutcome) -> None:
    status, resolution = Finding.Status.DEFERRED, outcome.resolution
    cover = proposal.existing(outcome.covered_by)
    if cover and cover.kind not in stages.OF_A_REVIEW:
        status, resolution = Finding.Status.RESOLVED, f"{resolution} ({cover.ref})"
    elif outcome.question and _surface(proposal, node, outcome):
        resolution = f"Put to the signers as a question. {resolution}"
    elif outcome.question or node.get("severity") == Level.HIGH:
        return proposal.leave_out(f"{node.ref} is not for an agent to defer, so it stays open.")
    return proposal.revise(node, {"status": status, "resolution": resolution})


def _surface(proposal: Proposal, finding: Node, outcome: FindingOutcome) -> bool:
    values = {
        "title": outcome.question,
        "status": OpenQuestion.Status.SURFACED,
        "leaning": outcome.resolution,
    }
    values["reason"] = "A review found a risk that only people can accept."
    added = proposal.add("question", values, links={CITES: [finding]}, basis="a review’s finding")
    is_on_the_card = isinstance(added, int) and proposal.task.graph[added].get("status") == values["status"]
    return isinstance(added, Create) or is_on_the_card


CONTRACTS = (
    stage_contract(
        stages.SETTLING, "Arbiter", "Resolve or surface what is open", SettlingWork, _brief, _propose
    ),
)

"""The questions that a review puts to a signer, who answers each or knowingly leaves it open."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.db import transaction

from disco.accounts.actors import Actor
from disco.common.errors import Invalid, Refused
from disco.hooks import signoff_kinds
from disco.items.changes import Update
from disco.items.graph import Node
from disco.items.services import apply_changes
from disco.signoff.kinds import Decision
from disco.signoff.ledger import APPROVE, Review
from disco.signoff.models import SignoffRequest
from disco.signoff.services.requests import lock_signoffs, open_review
from disco.signoff.services.verdicts import sign
from disco.signoff.status import Signoffs
from discovery.models import OpenQuestion, unsettled_questions


def questions_for(actor: Actor, signoffs: Signoffs, review: Review) -> list[Node]:
    """Their own, and those left for the signers that are no other signer's. Each is put to a person once."""
    if signoff_kinds[review.first.kind].stands_alone:
        return []
    signatures = (each for other in signoffs.ledger.reviews.values() for each in other.signatures)
    seen = {pk for each in signatures if each.person == actor.user_id for pk in each.left_open}

    def is_theirs(question: Node) -> bool:
        owner, is_for_signers = question.get("owner"), question.get("status") == OpenQuestion.Status.SURFACED
        if question.is_proposal and not is_for_signers:
            return False
        if owner == actor.user_id:
            return is_for_signers or owner != review.first.asker
        return is_for_signers and (owner == review.first.asker or owner not in review.named.values())

    questions = unsettled_questions(signoffs.graph)
    return [node for node in questions if node.id not in seen and is_theirs(node)]


@transaction.atomic
def answer_and_sign(
    actor: Actor,
    request: SignoffRequest,
    decision: Decision,
    answers: Mapping[int, str],
    *,
    seats: Sequence[str] | None = None,
    confirmed_impact: str = "",
) -> None:
    """Gives a verdict with the signer's answers. An approval must not pass over a question in silence."""
    _, _, signoffs = lock_signoffs(actor, request.space)
    questions = questions_for(actor, signoffs, open_review(signoffs, request))
    if not answers.keys() <= {node.id for node in questions}:
        raise Refused("A question has been answered by someone else since you opened the page.")
    unanswered = [node for node in questions if node.id not in answers]
    for node in unanswered if decision.verdict == APPROVE else ():
        if node.id not in decision.left_open:
            raise Invalid("Answer it, or tick that you leave it open.", field=f"answer-{node.id}")
    left_open = tuple(node.id for node in unanswered if node.id in decision.left_open)
    sign(
        actor, request, replace(decision, left_open=left_open), seats=seats, confirmed_impact=confirmed_impact
    )
    # As the system: the question was put to them, whatever their role may edit.
    resolved = OpenQuestion.Status.RESOLVED
    changes = [Update(pk, values={"answer": text, "status": resolved}) for pk, text in answers.items()]
    apply_changes(actor.as_system(), changes, note="Answered in a review")

"""Where a feature stands, what comes next and what blocks it.

Home, the feature's page and the dashboard all ask here. Finding the blockers takes no query, so it can be
done for every feature at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from disco import hooks
from disco.accounts.roles import Role
from disco.common.text import counted
from disco.signoff.kinds import Gap
from disco.signoff.status import Signoff, Signoffs, Status
from discovery.features import details_of
from discovery.gates.names import BRIEF, STAGES
from discovery.intents import root_intent, why_set_aside

# Every stage that a `Progress` can name, in the order of the work.
STAGE_ORDER = (*STAGES.values(), "Specify", "Plan", "Build", "Done", "Parked", "Abandoned", "Reference")


def plain_stage(stage: str) -> str:
    """A stage as pages name it. The API keeps the method's word."""
    return "Details" if stage == STAGES[BRIEF] else stage


@dataclass(frozen=True)
class Progress:
    # "Intake" to "Hand off", then "Specify" to "Done"; or "Parked", "Abandoned" or "Reference".
    stage: str
    # One sentence on what comes next.
    headline: str
    # The first gate that does not stand.
    gate: Signoff | None = None
    blockers: tuple[Gap, ...] = ()
    # Each a role, or a role with the person whom the request names.
    awaited: tuple[str, ...] = ()
    is_active: bool = True
    # Past the gates: the page on which the work goes on.
    page: str = ""


def progress_of(signoffs: Signoffs) -> Progress:
    graph = signoffs.graph
    if details_of(graph).get("is_reference"):
        return Progress("Reference", "Shipped work, kept for reference. It has no gates.", is_active=False)
    if reason := why_set_aside(graph):
        return Progress(root_intent(graph).get("lifecycle").capitalize(), reason, is_active=False)
    gate = next((signoff for signoff in signoffs.ladder if signoff.open or not signoff.stands), None)
    if gate is None:
        unspecified = Progress("Specify", "Every gate has passed. The backlog can be turned into specs.")
        return next(filter(None, (after(signoffs) for after in hooks.progress_after_gates)), unspecified)
    return Progress(STAGES[gate.kind.name], _headline(gate), gate, tuple(gate.refusals), awaited_at(gate))


def awaited_at(signoff: Signoff) -> tuple[str, ...]:
    if not (asked := signoff.open):
        return ()
    names = {seat: signoff.graph.people_with_access.get(user_id) for seat, user_id in asked.named.items()}
    return tuple(
        f"{names[seat]} ({Role(seat).label})" if names.get(seat) else str(Role(seat).label)
        for seat in asked.awaited
    )


def _headline(gate: Signoff) -> str:
    match gate.status:
        case Status.OPEN:
            return f"{gate.label} is waiting for {' and '.join(awaited_at(gate))}."
        case Status.CHANGED:
            return f"Content changed after {gate.label}. Each signer must reaffirm it before hand-off."
        case Status.LAPSED:
            return f"The request for {gate.label} lapsed because its content changed. Ask again."
        case Status.READY if gate.kind.automatic:
            return f"A risk trigger fired, so {gate.label} needs a signature."
        case Status.READY:
            return f"Everything is in place for {gate.label}."
    return f"{counted(len(gate.refusals), 'thing')} to do before {gate.label}."


def blockers_of(signoffs: Signoffs, progress: Progress) -> list[Gap]:
    """Lists what blocks a feature. A signature that has been asked for is awaited, and is no blocker."""
    if not progress.is_active:
        return []
    return [*_setbacks(signoffs), *_risk_stop(progress.gate), *progress.blockers]


def _setbacks(signoffs: Signoffs) -> Iterator[Gap]:
    reported: set[int] = set()
    for signoff in signoffs.all:
        subject = signoff.subject
        # One edit can undo all five of a spec's sign-offs, and the first of them says it.
        if (subject is None or subject.id not in reported) and (message := _setback(signoff)):
            yield Gap(message, signoff=signoff.kind.name, subject=subject.id if subject else None)
            if subject:
                reported.add(subject.id)


def _setback(signoff: Signoff) -> str:
    if signoff.passed:
        return "" if signoff.stands else f"Reaffirm {signoff.label}: its content has changed."
    if not signoff.can_be_reworked or not signoff.history or not signoff.needs_signature or signoff.open:
        return ""
    if signoff.unclosed:
        return f"Ask again for {signoff.label}: the request lapsed when its content changed."
    if signoff.subject and (last := signoff.history[-1]).was_sent_back:
        return f"{last.signatures[-1].name} requested changes at {signoff.label}."
    return ""


def _risk_stop(gate: Signoff | None) -> Iterator[Gap]:
    if gate and gate.kind.automatic and gate.status == Status.READY:
        yield Gap(f"Ask for {gate.label}: a risk trigger fired.", signoff=gate.kind.name)

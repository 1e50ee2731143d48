"""What the brief recommends, and the override that it takes to build against that."""

import re
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone
from django.utils.dateformat import format as date_format

from disco.accounts.actors import Actor
from disco.accounts.roles import PRODUCT, Role
from disco.common.digests import digest
from disco.common.errors import Invalid, Refused
from disco.common.markdown import plain_line
from disco.items.changes import Update
from disco.items.graph import Graph, Node
from disco.items.models import Space
from disco.items.services import apply_changes
from disco.items.validation import clean_text
from disco.signoff import log
from disco.signoff.kinds import Gap
from disco.signoff.services.requests import lock_signoffs
from disco.signoff.status import Signoffs
from discovery.answers import words_of
from discovery.checks import says_something
from discovery.gates.names import BRIEF
from discovery.models import Brief

Advice = Brief.Advice
OVERRIDERS = PRODUCT | {Role.SPONSOR}
LONGEST_REASON = 1000
OPENING_LENGTH = 400

_LEAD_IN = r"\W*(?:recommendation\W+|(?:we|i) (?:recommend|should|suggest)(?: that we| we| to)?\W+)?"
_PAUSE = r"(?= ?[.,;:!(–—]| - |$)"
_IT = r"(?: (?:it|this|anything|(?:this|the) (?:feature|work|project|idea)))?"
_BUILD = r"(?:build(?:ing)?|proceed(?:ing)?|go(?:ing)? ahead)"
# Only openings that can mean nothing else. "Stop double bookings" and "Do not build an app" are proposals.
WORDING = {
    advice: re.compile(_LEAD_IN + pattern, re.IGNORECASE)
    for advice, pattern in {
        Advice.DO_NOT_BUILD: (
            rf"(?:(?:do not|don['’]t|not|against) {_BUILD}|stop(?:ping)?|abandon(?:ing)?|no[ -]go){_IT}"
            rf"(?:{_PAUSE}| (?:yet|now|here|for now|until|unless|because|as|since)\b)"
        ),
        Advice.TEST_FIRST: (
            r"(?:[^.]*, but |first,? )?(?:(?:test|validat|verify|prov)(?:e|ing)?|"
            r"run(?:ning)? an? (?:[\w-]+ ){0,2}"
            rf"(?:test|pilot|experiment|trial))\b[^.]*?(?: first(?:{_PAUSE}| (?:and|by|then|with|because)\b)|"
            rf" before (?:we |you )?(?:{_BUILD}|commit))"
        ),
        Advice.BUILD: r"(?:build|go ahead|proceed)\b",
    }.items()
}


def advice_in(text: str) -> Advice | None:
    opening = plain_line(text[:OPENING_LENGTH])
    return next((advice for advice, wording in WORDING.items() if wording.match(opening)), None)


@dataclass(frozen=True)
class Recommendation:
    brief: Node
    # None where the brief does not say.
    advice: Advice | None
    # A digest of the choice and its wording. An override counts while this stays the same.
    basis: str

    @property
    def is_against(self) -> bool:
        return self.advice in (Advice.TEST_FIRST, Advice.DO_NOT_BUILD)

    @property
    def is_overridden(self) -> bool:
        return self.is_against and self.brief.get("override_basis") == self.basis

    @property
    def holds_the_hand_off(self) -> bool:
        return self.is_against and not self.is_overridden


def recommendation_of(graph: Graph) -> Recommendation:
    """Where the choice and the words disagree, the more cautious one counts."""
    brief = graph.of("brief")[0]
    chosen = brief.get("advice") or ""
    words = brief.get("recommendation") or words_of(graph, brief)[:OPENING_LENGTH]
    given = (chosen, advice_in(words))
    advice = next((each for each in reversed(Advice) if each in given), None)
    return Recommendation(brief, advice, digest([chosen, words]))


def recommendation_in_force(signoffs: Signoffs) -> Recommendation:
    """Signed advice against building holds the hand-off, whatever a pending change makes of it."""
    if signoffs.get(BRIEF).passed and (signed := recommendation_of(signoffs.version.graph)).is_against:
        return signed
    return recommendation_of(signoffs.graph)


def why_not_build(graph: Graph) -> Gap | None:
    found = recommendation_of(graph)
    if not (found.advice and found.holds_the_hand_off):
        return None
    said = "advises against building now" if found.brief.is_classified else f"says “{found.advice.label}”"
    return Gap(f"The brief {said}. To build anyway, Product or the Sponsor must override that.", "checks")


@transaction.atomic
def override(actor: Actor, space: Space, basis: str, reason: str) -> None:
    """Lets the hand-off go ahead against the recommendation that the person saw."""
    actor, space, signoffs = lock_signoffs(actor, space)
    actor.require(OVERRIDERS, space.workspace_id, to="override the recommendation")
    actor.require_person(to="override the recommendation")
    found = recommendation_in_force(signoffs)
    if not (found.advice and found.holds_the_hand_off and found.basis == basis):
        raise Refused("The recommendation has changed, or been overridden, since you opened the page.")
    reason = " ".join(clean_text(reason, "The reason", field="reason").split())
    if not (says_something(reason) and len(reason) <= LONGEST_REASON):
        raise Invalid(
            f"Say why you will build anyway, in up to {LONGEST_REASON:,} characters.", field="reason"
        )
    today = date_format(timezone.localdate(), "j M Y")
    record = f"{actor.name} overrode “{found.advice.label}” on {today}: {reason}"
    update = Update(found.brief.id, values={"override": record, "override_basis": basis})
    apply_changes(actor.as_system(), [update], note="Overrode the recommendation")
    # Nothing in the log is ever withheld.
    what = f"The reason is on {found.brief.ref}." if found.brief.is_classified else f"Why: {reason}"
    log.note(actor, space, f"Overrode the brief’s recommendation, to build anyway. {what}")

"""The kinds of item for areas, questions and decisions, and what follows when a decision is superseded."""

import re
from collections.abc import Iterator

from django.db.models import QuerySet
from django.utils import timezone

from disco.accounts.roles import EVERYONE, PRODUCT_AND_ENGINEERS
from disco.items.changes import Change, Update, Written
from disco.items.graph import Graph, Node
from disco.items.kinds import Access, Display, Editor, ItemKind, OnChange, Prefill, Prompt, Tree
from disco.items.models import Revision
from disco.items.state import CITES, COUPLED, SUPERSEDES, State, Values
from discovery.intents import root_intent
from discovery.models import Area, Decision, Intent, OpenQuestion, Option

Status = Decision.Status
# A decision with one of these was accepted once, and what it replaced stays replaced.
ONCE_ACCEPTED = (Status.ACCEPTED, Status.SUPERSEDED, Status.DEPRECATED)


def follow_superseding(written: Written) -> Iterator[Change]:
    before, after = written.before, written.after
    # Not on every write: ratifying a decision must not change what was just signed.
    if before and (before.values, before.links, before.archived) == (
        after.values,
        after.links,
        after.archived,
    ):
        return
    replaced, was_replaced = _replaced_by(after), _replaced_by(before)
    if after.values["status"] == Status.ACCEPTED and (replaced != was_replaced or written.changed("status")):
        for older in _live().filter(pk__in=replaced).exclude(status=Status.SUPERSEDED):
            yield Update(older.pk, values={"status": Status.SUPERSEDED}, note=f"Superseded by {after.ref}")
    for older in _live().filter(pk__in=was_replaced - replaced, status=Status.SUPERSEDED):
        if not _successors(older.pk).exists():
            note = f"No longer superseded by {after.ref}"
            yield Update(older.pk, values={"status": _status_before(older)}, note=note)
    yield from _keep_in_the_brief(written, replaced)


def _keep_in_the_brief(written: Written, replaced: set[int]) -> Iterator[Change]:
    """What replaces a decision of the brief is no detail, or it would take effect with nobody signing it."""
    note = "It supersedes a decision of the brief, so it is signed with the brief"
    if written.after.archived:
        return
    if written.before and written.became("is_detail", False):
        for successor in _successors(written.id).filter(is_detail=True):
            yield Update(successor.pk, values={"is_detail": False}, note=note)
    elif (
        written.after.values["is_detail"]
        and Decision.objects.filter(pk__in=replaced, is_detail=False).exists()
    ):
        yield Update(written.id, values={"is_detail": False}, note=note)


def _replaced_by(state: State | None) -> set[int]:
    if state is None or state.archived or state.values["status"] not in ONCE_ACCEPTED:
        return set()
    return set(state.links.get(SUPERSEDES, ()))


def _live() -> QuerySet[Decision]:
    return QuerySet(Decision).filter(archived=False)


def _successors(decision_id: int) -> QuerySet[Decision]:
    return _live().filter(
        outgoing_links__type=SUPERSEDES, outgoing_links__target=decision_id, status__in=ONCE_ACCEPTED
    )


def _status_before(decision: Decision) -> str:
    """One that was imported as superseded had none, so a person has to decide on it."""
    earlier = Revision.objects.filter(item=decision.pk).exclude(state__values__status=Status.SUPERSEDED.value)
    return (
        earlier.order_by("number").values_list("state__values__status", flat=True).last() or Status.PROPOSED
    )


def _question_prefix(values: Values, area: State | None) -> str:
    return (area.values["prefix"] if area else "") or "OQ"


def _prefill_decision(graph: Graph, question: Node | None) -> Prefill:
    # Decisions made while specifying must not lapse the signed brief unless someone means them to.
    is_detail = root_intent(graph).get("lifecycle") == Intent.Lifecycle.RATIFIED
    values = {"date": timezone.localdate().isoformat(), "is_detail": is_detail}
    if question is None or question.kind != "question":
        return Prefill(values)
    weighed = graph.children(question, "option")
    options = [
        re.sub(r"\s+", " ", f"- **{option.title}.** {option.text} {option.get('trade_offs') or ''}").strip()
        for option in weighed
    ]
    values |= {
        "title": question.title,
        "context": question.text,
        "options": "\n".join(options),
        "text": question.get("answer") or question.get("leaning"),
        "status": Decision.Status.ACCEPTED if question.get("answer") else Decision.Status.PROPOSED,
    }
    return Prefill(values, {CITES: [question.id]}, [node.id for node in (question, *weighed)])


KINDS = (
    ItemKind(
        name="area",
        is_versioned=False,
        label="Area",
        plural="Areas",
        prefix="AREA",
        page="questions",
        model=Area,
        title=Prompt("Name", "Waitlist flow", required=True),
        text=Prompt("Framing question", "How does a freed seat reach the next member?"),
        unsigned=("status",),
        display=Display(
            about="A topic with its own facts and questions. Start with the core flow.",
            row_template="discovery/rows/area.html",
        ),
    ),
    ItemKind(
        name="fact",
        is_versioned=False,
        label="Fact",
        plural="Known facts",
        prefix="FACT",
        page="questions",
        text=Prompt("What we know", "The front desk keeps a paper list.", required=True),
        tree=Tree(parents=("area",)),
        access=Access(editors=PRODUCT_AND_ENGINEERS),
        display=Display(about="What is known today, one statement each."),
    ),
    ItemKind(
        name="question",
        is_versioned=False,
        label="Question",
        plural="Questions",
        prefix=_question_prefix,
        digits=2,
        page="questions",
        model=OpenQuestion,
        title=Prompt("Question", "Who gets a freed seat?", required=True),
        text=Prompt("Context", "Members compare notes, so the order must be easy to explain."),
        links={COUPLED: ("question",)},
        unsigned=("owner", "due", "discipline"),
        tree=Tree(parents=("area",)),
        access=Access(contributors=EVERYONE),
        display=Display(
            about="What has yet to be decided. Anyone can raise a question.",
            shows_incoming=(COUPLED, CITES),
            row_template="discovery/rows/question.html",
        ),
    ),
    ItemKind(
        name="option",
        is_versioned=False,
        label="Option",
        plural="Options",
        prefix="OPT",
        page="questions",
        model=Option,
        title=Prompt("Option", "First in line", required=True),
        text=Prompt("Description", "Offer it in joining order."),
        tree=Tree(parents=("question",), needs_parent=True),
    ),
    ItemKind(
        name="decision",
        label="Decision",
        plural="Decisions",
        prefix="ADR",
        digits=3,
        page="questions",
        model=Decision,
        title=Prompt("Title", "Hold a freed seat for 30 minutes", required=True),
        text=Prompt("Decision", "Hold the seat as an offer for 30 minutes."),
        links={SUPERSEDES: ("decision",)},
        unsigned=("is_detail",),
        pinned=("is_detail",),
        joins_by=("is_detail",),
        # A detail answers a question, and goes on as questions do.
        is_versioned=lambda node: node.is_proposal or not node.get("is_detail"),
        access=Access(
            editors=PRODUCT_AND_ENGINEERS,
            people_only={"status": tuple(set(Decision.Status) - {Decision.Status.PROPOSED})},
        ),
        editor=Editor(prefill=_prefill_decision),
        display=Display(
            about="Significant decisions (ADRs), with the options that lost and why.",
            shows_incoming=(SUPERSEDES,),
            row_template="discovery/rows/decision.html",
        ),
        on_change=OnChange(consequences=follow_superseding),
    ),
)

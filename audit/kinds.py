"""The item kinds for audit entries and lessons."""

from collections.abc import Iterator
from typing import Any

from django.utils import timezone

from audit.models import AuditEntry, Lesson, Severity
from disco.accounts.roles import PRODUCT_AND_ENGINEERS
from disco.items.changes import Change, Update, Written
from disco.items.graph import Graph, Node
from disco.items.kinds import ANY_KIND, Access, Display, Editor, ItemKind, OnChange, Prefill, Prompt
from disco.items.models import Space
from disco.items.state import CORRECTS, LEARNED_FROM, Standing

APPROVAL = ("approved_by", "approved_on")


def _dated_today(graph: Graph, origin: Node | None) -> Prefill:
    return Prefill({"date": timezone.localdate().isoformat(), "severity": Severity.MEDIUM})


def _drawn_from_entry(graph: Graph, origin: Node | None) -> Prefill:
    if origin is None or origin.kind != ENTRY.name:
        return Prefill()
    carried = {name: origin.get(name) for name in ("spec_section", "category")}
    return Prefill({"text": origin.get("implication"), **carried}, {LEARNED_FROM: [origin.id]}, [origin.id])


def _unapproved_when_restored(written: Written) -> Iterator[Change]:
    """Withdraws a restored lesson's approval, so that restoring cannot put it back in force."""
    before, after = written.before, written.after
    if before and before.archived and not after.archived and after.standing == Standing.RATIFIED:
        yield Update(written.id, standing=Standing.DRAFT, note="Awaits approval again")


def _lesson(name: str, label: str, plural: str, **options: Any) -> ItemKind:
    return ItemKind(
        name=name,
        label=label,
        plural=plural,
        model=Lesson,
        text=Prompt("Lesson", "For every message sent, say what happens when sending fails.", required=True),
        unsigned=APPROVAL,
        access=Access(editors=PRODUCT_AND_ENGINEERS, managed=APPROVAL),
        on_change=OnChange(is_commentary=True, consequences=_unapproved_when_restored),
        **options,
    )


ENTRY = ItemKind(
    name="audit_entry",
    is_versioned=False,
    label="Audit entry",
    plural="Audit entries",
    prefix="AUDIT",
    digits=3,
    page="audit",
    model=AuditEntry,
    title=Prompt("What happened", "An unsent offer still held the seat", required=True),
    text=Prompt("Notes"),
    links={CORRECTS: ANY_KIND},
    access=Access(editors=PRODUCT_AND_ENGINEERS),
    editor=Editor(if_filled=("text", "source"), prefill=_dated_today),
    display=Display(
        about="A claim that was wrong, missing or overridden. Style and later changes of scope do not count.",
        row_template="audit/rows/entry.html",
    ),
    on_change=OnChange(is_commentary=True),
)
LESSON = _lesson(
    "lesson",
    "Lesson",
    "Lessons",
    prefix="LES",
    page="audit",
    links={LEARNED_FROM: (ENTRY.name,)},
    editor=Editor(prefill=_drawn_from_entry, if_filled=("category",)),
    display=Display(
        about="What to do differently in this feature’s specs. Once approved, it shows beside them.",
        has_approval=True,
        row_template="audit/rows/lesson.html",
    ),
)
WORKSPACE_LESSON = _lesson(
    "workspace_lesson",
    "Workspace lesson",
    "Workspace lessons",
    prefix="WLES",
    page="audits",
    space=Space.Kind.CONTEXT,
    editor=Editor(if_filled=("category",)),
    display=Display(
        about="What to do differently in every feature. Once approved, it shows beside every spec.",
        has_approval=True,
        row_template="audit/rows/lesson.html",
    ),
)

LESSON_KINDS = (LESSON.name, WORKSPACE_LESSON.name)
KINDS = (ENTRY, LESSON, WORKSPACE_LESSON)

"""Template tags for the list and the board of tasks, and for "My work"."""

from collections.abc import Iterable, Sequence
from typing import Any

from django import template
from django.template import Context

from disco.items.display.rows import Row
from disco.items.graph import Node
from disco.signoff.status import Signoff
from specs.plans import checks
from specs.tasks import board

register = template.Library()


@register.filter
def controls(row: Row) -> board.Controls:
    return board.Controls(row)


@register.simple_tag(takes_context=True)
def board_of(context: Context, spec: Node | None = None) -> board.Board:
    query = context["request"].GET
    return board.Board(
        context["reader"],
        context["signoffs"],
        spec,
        in_columns=query.get("view") == "board",
        only_mine=query.get("assignee") == "me",
    )


@register.inclusion_tag("specs/tasks/my_work.html", takes_context=True)
def my_work(context: Context, features: Iterable[Sequence[Any]]) -> dict[str, Any]:
    """Each of `features` starts with a space and its sign-offs."""
    groups = board.my_work(context["request"].actor, ((each[0], each[1]) for each in features))
    return {"groups": groups, "count": sum(len(tasks) for _, _, tasks in groups)}


@register.inclusion_tag("specs/tasks/added_files.html", takes_context=True)
def added_files(context: Context, signoff: Signoff) -> dict[str, Any]:
    added = checks.added_files(signoff.graph, signoff.subject) if signoff.subject else {}
    reads_all = context["reader"].reads_classified
    shown = {path: [t for t in tasks if reads_all or not t.is_classified] for path, tasks in added.items()}
    return {"files": [(path, tasks) for path, tasks in shown.items() if tasks], "is_approved": signoff.stands}

"""Reports a folder's plan as JSON, as lines for a terminal, and for the preview page."""

from collections import defaultdict
from typing import Any

from disco.folder.attributes import LINK, PARENT, UNKNOWN_LABEL, labels_of, usual_texts
from disco.folder.names import OF_CONTEXT
from disco.hooks import item_kinds
from disco.importers.folder.matching import addresses
from disco.importers.folder.steps import Plan, Step
from disco.importers.merge import Difference, Outcome
from disco.importers.report import (
    MOST_LISTED,
    Group,
    comparison,
    diff_lines,
    json_item,
    listed,
    one_line,
    plural,
    summary,
)
from disco.items.kinds import name_of

FORMAT = "folder"


def differences(step: Step, names: list[str]) -> list[Difference]:
    kind, usual = item_kinds[step.node.kind], usual_texts(step.node.kind)

    def label(name: str) -> str:
        if name in kind.defaults:
            return kind.field_label(name)
        return labels_of(kind.name).get(name, name.removeprefix(UNKNOWN_LABEL))

    return [
        Difference(label(name), *(texts.get(name, usual.get(name, "")) for texts in (step.ours, step.theirs)))
        for name in names
    ]


def _changed(plan: Plan) -> list[Step]:
    return [step for step in plan.shown if step.taken and step.outcome is not Outcome.NEW]


def _ref(address: str) -> str:
    return address.removeprefix(OF_CONTEXT)


def as_json(plan: Plan, feature: str) -> dict[str, Any]:
    conflicts = [
        {
            "item": _ref(step.address),
            "field": name,
            "disco": each.ours,
            "folder": each.theirs,
            "file": step.node.file,
            "line": step.node.line,
        }
        for step in plan.shown
        for name, each in zip(step.conflicts, differences(step, step.conflicts), strict=True)
    ]
    noted = [
        f"{each['item']} changed on both sides ({each['field']}): a conflict, not overwritten."
        for each in conflicts
    ]
    return {
        "format": FORMAT,
        "feature": feature,
        "warnings": [*plan.warnings, *noted],
        "items": [_item(step) for step in plan.shown],
        "conflicts": conflicts,
        "absent": plan.absent,
        "removed": [node.ref for node in plan.removed],
    }


def _item(step: Step) -> dict[str, Any]:
    node, theirs = step.node, step.theirs
    return {
        **json_item(node.kind, step.key),
        **{name: value for name, value in node.values.items() if value not in ("", None)},
        "ref": _ref(step.address),
        "parent": theirs.get(PARENT),
        "links": [
            {"type": name.removeprefix(LINK), "key": target.rpartition("/")[2], "ref": _ref(target)}
            for name, text in theirs.items()
            if name.startswith(LINK)
            for target in addresses(text)
        ],
        "file": node.file,
        "line": node.line,
        "outcome": step.outcome.value,
    }


def _by_kind(plan: Plan) -> dict[str, list[Step]]:
    groups: dict[str, list[Step]] = defaultdict(list)
    for step in plan.shown:
        groups[plural(step.node.kind)].append(step)
    return groups


def as_lines(plan: Plan) -> list[str]:
    lines = [f"{len(steps):>6}  {label}" for label, steps in _by_kind(plan).items()] if plan.is_new else []
    if not plan.is_new:
        lines += (
            f"New: {_ref(step.address)} {one_line(name_of(step.node))}"
            for step in plan.shown
            if step.outcome is Outcome.NEW
        )
    for step in _changed(plan):
        lines.append(f"Changed: {_ref(step.address)}")
        lines += diff_lines(differences(step, step.taken))
    for step in plan.shown:
        for each in differences(step, step.conflicts):
            place = f"{step.node.file}: line {step.node.line}"
            lines.append(f"Conflict, not overwritten: {_ref(step.address)}, {each.label} ({place})")
            lines += [f"  in Disco:      {one_line(each.ours)}", f"  in the folder: {one_line(each.theirs)}"]
    lines += (f"Removed: {node.ref} {one_line(name_of(node))}" for node in plan.removed)
    if plan.rearranged:
        lines.append(f"Lists and documents put in the folder’s order: {plan.rearranged}")
    if plan.absent:
        lines.append(f"No longer in the folder, and left as they are: {listed(plan.absent)}")
    return [*lines, *(f"Warning: {warning}" for warning in plan.warnings)]


def preview_of(plan: Plan) -> dict[str, Any]:
    conflicting = [step for step in plan.shown if step.conflicts]
    is_news = {Outcome.ARCHIVED, *([] if plan.is_new else [Outcome.NEW])}
    changes = [*_changed(plan), *(step for step in plan.shown if step.outcome in is_news)]
    return {
        "name": plan.reading.name,
        **summary(plan),
        "writes": plan.writes,
        "rearranged": plan.rearranged,
        "removed": [name_of(node) for node in plan.removed],
        "conflicts": [(_row(step), differences(step, step.conflicts)) for step in conflicting[:MOST_LISTED]],
        "changes": Group.of("", changes, _row),
        "groups": [Group.of(label, steps, _row) for label, steps in _by_kind(plan).items()],
    }


def _row(step: Step) -> dict[str, Any]:
    node = step.node
    outcome = Outcome.CHANGED if step.outcome is Outcome.CONFLICT else step.outcome
    shown = differences(step, step.taken) if outcome is Outcome.CHANGED else []
    return {
        "key": _ref(step.address),
        "label": name_of(node),
        "text": node.text[:400] if node.title or item_kinds[node.kind].display.headed_by else "",
        "file": node.file,
        "line": node.line,
        **comparison(outcome, shown),
    }

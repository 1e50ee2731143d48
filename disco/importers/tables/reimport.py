"""Compares an edited export with the feature that it came from, cell by cell."""

from typing import Any

from disco.common.markdown import unescaped
from disco.hooks import item_kinds
from disco.importers.existing import ExistingItem, ExistingItems
from disco.importers.merge import Base, Decisions, Outcome, Resolution, merge_fields
from disco.importers.plan import settle
from disco.importers.reading import Found
from disco.importers.releases import read_release_cell, release_cell
from disco.importers.steps import Plan, Step
from disco.importers.tables.columns import FIELDS
from disco.importers.tables.grid import tidy
from disco.importers.tables.reader import ExportedRow, TableReading
from disco.importers.tables.stamps import EDITABLE, SHOWN_ONLY
from disco.items.keys import canonical
from disco.items.state import CLASSIFIED
from disco.items.validation import with_title_fitted


def plan_reimport(reading: TableReading, existing: ExistingItems, decisions: Decisions) -> Plan:
    plan = Plan(reading, existing, warnings=list(reading.warnings))
    stored = existing.items.values()
    by_ref = {canonical(one.state.ref): one for one in stored}
    by_text = {
        (one.state.parent, tidy(unescaped(one.state.values["text"]))): one
        for one in stored
        if _is_requirement(one)
    }
    specs = {one.state.values["title"]: one for one in stored if one.state.kind == "spec"}
    for found in reading.items:
        if found.kind == "intent":
            root = (one for one in stored if one.state.kind == "intent" and one.state.parent is None)
            plan.steps[found] = Step(found, next(root))
        elif found.kind == "spec":
            plan.steps[found] = _spec(found, existing, by_ref, specs)
        elif found.kind == "requirement":
            assert found.parent is not None
            spec = plan.steps[found.parent].stored
            ref = canonical(f"{spec.state.key}/{found.key}") if spec and found.key else ""
            own = by_ref.get(ref) or (by_text.get((spec.id, found.values["text"])) if spec else None)
            if ref in existing.taken and not (ref in by_ref and _is_requirement(by_ref[ref])):
                place = reading.exported_rows[found].place
                plan.warnings.append(
                    f"{place}: {ref} has moved or is no requirement, so the row is left out."
                )
            else:
                _requirement(plan, found, reading.exported_rows[found], own, decisions)
        elif not found.key and all(_is_new(plan, target) for _, target in found.links):
            plan.steps[found] = Step(found, None, Outcome.NEW, values=dict(found.values))
    for step in plan.steps.values():
        if step.outcome is Outcome.NEW:
            step.link = [(name, target) for name, target in step.found.links if _is_live(plan, target)]
    listed = {step.stored.id for step in plan.steps.values() if step.stored}
    live = (one for one in stored if _is_requirement(one) and not one.state.archived)
    plan.absent = [one.state.ref for one in live if one.id not in listed and not _is_classified(one)]
    return plan


def _is_requirement(stored: ExistingItem) -> bool:
    return stored.state.kind == "requirement"


def _is_classified(stored: ExistingItem) -> bool:
    return stored.state.classification in CLASSIFIED


def _is_new(plan: Plan, found: Found) -> bool:
    return found in plan.steps and plan.steps[found].outcome is Outcome.NEW


def _is_live(plan: Plan, found: Found) -> bool:
    return found in plan.steps and plan.steps[found].outcome is not Outcome.ARCHIVED


def _spec(
    found: Found, existing: ExistingItems, by_ref: dict[str, ExistingItem], by_title: dict[str, ExistingItem]
) -> Step:
    key = canonical(found.key or "")
    own = by_ref.get(key) or by_title.get(found.values["title"])
    if own and own.state.kind == "spec":
        return Step(found, own, Outcome.ARCHIVED if own.state.archived else Outcome.UNCHANGED)
    return Step(found, None, Outcome.NEW, None if key in existing.taken else found.key, dict(found.values))


def _requirement(
    plan: Plan, found: Found, row: ExportedRow, stored: ExistingItem | None, decisions: Decisions
) -> None:
    step = plan.steps[found] = Step(found, stored)
    if stored.state.archived if stored else found.parent and not _is_live(plan, found.parent):
        step.outcome = Outcome.ARCHIVED
    elif stored is None:
        step.outcome, step.key, step.values = Outcome.NEW, found.key, dict(found.values)
    else:
        _merge(plan, step, row, stored, decisions)


def _merge(plan: Plan, step: Step, row: ExportedRow, stored: ExistingItem, decisions: Decisions) -> None:
    """Takes each cell that only the file changed. With no stamp, every difference is a conflict."""
    # As the export wrote them.
    ref, current = stored.state.ref, item_kinds[stored.state.kind].as_typed(stored.state.values)
    current["release"] = release_cell(current)
    base: Base[str] = row.stamp.base(ref) if row.stamp else Base({})
    # A requirement always has a type, so an empty cell cannot clear it.
    theirs = {n: cell for n, cell in row.values.items() if n in EDITABLE and (cell or n != "type")}
    merged = merge_fields(base, theirs, {name: tidy(current[name]) for name in theirs})
    values: dict[str, Any] = {name: theirs[name] for name in merged if merged[name] is Resolution.TAKE}
    for name in merged:
        # A stamp has only a digest of the cell as it was, so the words cannot be merged.
        if merged[name] is Resolution.CONFLICT:
            values[name] = settle(step, name, None, theirs[name], decisions)
    values = {name: value for name, value in values.items() if value != current[name]}
    if kept := [question.label for question in step.conflicts.values() if not question.is_accepted]:
        step.outcome = Outcome.EDITED
        plan.warnings.append(
            f"{row.place}: conflict in {ref} ({', '.join(kept)}): it was changed in Disco too, so that "
            "cell is kept as it is there."
        )
    if "release" in values:
        values |= read_release_cell(values["release"])
    if values:
        step.outcome, step.values = Outcome.CHANGED, dict(with_title_fitted(values, current["text"]))
    for name in SHOWN_ONLY:
        if row.stamp and name in row.values and not base.has(name, row.values[name]):
            plan.warnings.append(
                f"{row.place}: “{FIELDS[name]}” of {ref} is edited in Disco, not in the file."
            )

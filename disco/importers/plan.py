"""Plans an import: pairs what was read with what is stored, and merges the two by block and by field."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from disco.documents.blocks import ROW_STYLES
from disco.documents.layout import holds_words
from disco.documents.outline import outline_of
from disco.hooks import item_kinds
from disco.importers.block_merge import BlockMerge
from disco.importers.classification import keep_classifications
from disco.importers.existing import ExistingItem, ExistingItems
from disco.importers.matching import match
from disco.importers.merge import Answer, Base, Decisions, Outcome, Resolution, merge_fields, merge_words
from disco.importers.pairing import only_words
from disco.importers.reading import Found, FoundBlock, Reading
from disco.importers.steps import DocumentPlan, Plan, Step
from disco.importers.tracking import Shown, Tracking, gets_a_block
from disco.items.keys import canonical
from disco.items.state import Values
from discovery.models import Candidate


def make_plan(reading: Reading, existing: ExistingItems, decisions: Decisions) -> Plan:
    plan = Plan(reading, existing, warnings=list(reading.warnings))
    pairs = match(reading, existing)
    tracking = Tracking(reading, existing, pairs, decisions)
    _plan_documents(plan, tracking, decisions)
    _share_spec(plan, pairs)
    left_out = _left_out(reading, tracking)
    live = [stored for stored in existing.items.values() if not stored.state.archived]
    chosen = next(
        (stored for stored in live if stored.state.values.get("status") == Candidate.Status.CHOSEN), None
    )
    for found in (*reading.items, *tracking.added):
        step = plan.steps[found] = Step(found, pairs.get(found), is_left_out=found in left_out)
        shown = tracking.shown.get(found)
        theirs = found.values | shown.theirs if shown else dict(found.values)
        if chosen and chosen is not step.stored and theirs.get("status") == Candidate.Status.CHOSEN:
            # Choosing the document's approach would set aside the team's own choice.
            del theirs["status"]
        _plan_item(plan, step, theirs, shown, decisions)
    paired = {step.stored.id: step.stored for step in plan.steps.values() if step.stored}
    for found in reading.items:
        _compare_links(plan, plan.steps[found], paired)
    _list_absent(plan, [stored for stored in live if stored.id not in paired])
    return plan


def _plan_documents(plan: Plan, tracking: Tracking, decisions: Decisions) -> None:
    existing, graph = plan.existing, plan.existing.graph
    by_spec: dict[Found | None, list[FoundBlock]] = defaultdict(list)
    for block in plan.reading.blocks:
        by_spec[block.spec].append(block)
    for spec in (None, *plan.reading.of("spec")):
        stored = tracking.pairs.get(spec) if spec else None
        spec_id, exists = stored.id if stored else None, bool(stored or not spec)
        earlier = existing.earlier.documents.get(spec_id, []) if exists else []
        if (by_spec[spec] or earlier) and not (stored and stored.state.archived):
            entries = (
                [each for each in outline_of(graph, spec_id) if each.passage] if graph and exists else []
            )
            plan.documents.append(document := DocumentPlan(spec))
            BlockMerge(entries, earlier, existing.source, decisions).fill(document, by_spec[spec])
            keep_classifications(document.steps, existing)
            tracking.decide(document)


def _share_spec(plan: Plan, pairs: dict[Found, ExistingItem]) -> None:
    """A PRD's first marked requirement joins those that people have tracked in it, in their spec."""
    tracked = (step.entry.item for step in plan.blocks if step.found and step.entry and step.entry.item)
    parents = (plan.existing.items[node.parent] for node in tracked if node.parent)
    stored = next((parent for parent in parents if parent.state.kind == "spec"), None)
    specs = list(plan.reading.of("spec"))
    if stored and len(specs) == 1:
        pairs.setdefault(specs[0], stored)


def _left_out(reading: Reading, tracking: Tracking) -> set[Found]:
    """The file's items whose blocks stay text, or are tracked as something else; and what needs those."""
    left_out = {block.item for block in reading.blocks if block.item and block.item not in tracking.shown}
    if left_out:
        new = [found for found in reading.items if found not in tracking.pairs]
        left_out.update(found for found in new if left_out.intersection(found.copied_from))
        needed = {found.parent for found in reading.items if found not in left_out}
        left_out.update(found for found in new if found.kind == "spec" and found not in needed)
    return left_out


def _plan_item(
    plan: Plan, step: Step, theirs: dict[str, Any], shown: Shown | None, decisions: Decisions
) -> None:
    found, stored = step.found, step.stored
    parent = plan.steps[found.parent] if found.parent else None
    block, step.base = shown.step if shown else None, dict(theirs)
    step.classification = block.classification if block else None
    if step.is_left_out:
        step.outcome, step.base = Outcome.UNCHANGED if stored else Outcome.ARCHIVED, {}
    elif (block and not block.is_stored) or (parent and parent.outcome is Outcome.ARCHIVED):
        step.outcome = Outcome.ARCHIVED
    elif stored is None:
        step.outcome, step.key, step.values = Outcome.NEW, _free_key(plan, found, parent), theirs
    elif stored.state.archived and not block:
        step.outcome = Outcome.ARCHIVED
    elif found.values:
        _merge_item(step, stored, plan.existing.base_of(stored), theirs, shown, decisions)
    if block and block.layout and shown and shown.is_placed:
        text = block.layout.fill(
            item_kinds[found.kind], step.final_values, in_row=block.block.style in ROW_STYLES
        )[0]
        block.block = replace(block.block, text=text)


def _free_key(plan: Plan, found: Found, parent: Step | None) -> str | None:
    if found.key is None:
        return None
    ref = found.key
    if item_kinds[found.kind].tree.scoped:
        if not (parent and parent.stored):
            return found.key
        ref = f"{parent.stored.state.key}/{found.key}"
    if canonical(ref) in plan.existing.taken:
        plan.warnings.append(
            f"Line {found.line}: the key {ref} is taken in this feature, so the item gets a new one."
        )
        return None
    return found.key


def _merge_item(
    step: Step, stored: ExistingItem, base: Values, theirs: Values, shown: Shown | None, decisions: Decisions
) -> None:
    kind, ours = item_kinds[stored.state.kind], stored.state.values
    with_block = shown.merged if shown else {}
    if shown and shown.is_placed:
        # An earlier release read more fields out of the same words than a block shows.
        withdrawn = [name for name in ("title", "text") if name in base]
    else:
        withdrawn = list(base) if step.found.quote else []
    theirs = {name: kind.defaults[name] for name in withdrawn} | dict(theirs)
    theirs = {name: value for name, value in theirs.items() if name not in with_block}
    was = {**kind.defaults, **base}
    values = dict(with_block)
    for name, resolution in merge_fields(Base(was), theirs, ours).items():
        if resolution is Resolution.TAKE:
            values[name] = theirs[name]
        elif resolution is Resolution.CONFLICT:
            values[name] = settle(step, name, was[name], theirs[name], decisions)
    step.values = {name: value for name, value in values.items() if value != ours[name]}
    if step.values or stored.state.archived:
        is_filled_in = kind.tree.is_fixed(stored.state.parent) and not (base or ours["text"])
        step.outcome = Outcome.NEW if is_filled_in else Outcome.CHANGED
    elif shown and shown.step.outcome in (Outcome.CHANGED, Outcome.EDITED):
        step.outcome = shown.step.outcome
    elif any(value != ours[name] for name, value in theirs.items()):
        step.outcome = Outcome.EDITED


def settle(step: Step, name: str, base: Any, theirs: Any, decisions: Decisions) -> Any:
    """The value of a field that both sides changed: merged by words, or else as a person chooses."""
    assert step.stored is not None
    kind, ours, taken = item_kinds[step.found.kind], step.stored.state.values[name], theirs
    if holds_words(kind, name):
        merged = merge_words(base or "", theirs or "", [ours or ""])
        if merged.taken is None:
            return merged.kept[0]
        taken = merged.taken[0] if merged.kept[0] == ours else theirs
    shown = (kind.show(name, value, {}) for value in (ours, taken))
    question = decisions.ask(
        f"{step.stored.id} {name}", next(shown), next(shown), Answer.TAKE, kind.field_label(name)
    )
    step.conflicts[name] = question
    if question.answer is None:
        # So that the next import asks again.
        step.base[name] = base
    return taken if question.is_accepted else ours


def _compare_links(plan: Plan, step: Step, paired: dict[int, ExistingItem]) -> None:
    """Sets the links to add and remove.

    An import adds a link once, and takes back only those that it added.
    """
    if step.is_left_out or step.outcome is Outcome.ARCHIVED:
        return
    targets = [(name, plan.steps[target]) for name, target in step.found.links]
    stored = step.stored
    known = stored.links | stored.imported_links if stored else set()
    step.link = [
        (name, target.found)
        for name, target in targets
        if target.outcome is not Outcome.ARCHIVED
        and not (target.stored and ((name, target.stored.id) in known or target.stored.state.archived))
    ]
    if stored:
        wanted = {(name, target.stored.id) for name, target in targets if target.stored}
        dropped = sorted((stored.imported_links & stored.links) - wanted)
        step.unlink = [(name, paired[target]) for name, target in dropped if target in paired]
        if step.outcome is not Outcome.NEW and (step.link or step.unlink):
            step.outcome = Outcome.CHANGED


def _list_absent(plan: Plan, unpaired: list[ExistingItem]) -> None:
    existing = plan.existing
    in_blocks = {
        step.entry.item.id for step in plan.blocks if step.earlier and step.entry and step.entry.item
    }
    prose = only_words(plan.reading.text) if plan.documents and unpaired else ""
    repeating = []
    for stored in unpaired if existing.source else ():
        if stored.state.provenance.source != existing.source or stored.id in in_blocks:
            continue
        # An earlier release made items of what is now read as prose.
        if not (prose and only_words(stored.state.provenance.quote) in prose):
            plan.absent.append(stored.state.ref)
        elif existing.graph and not existing.earlier.documents and gets_a_block(existing.graph[stored.id]):
            repeating.append(stored.state.ref)
    if repeating:
        plan.warnings.append(
            "These items from an earlier import repeat words that the document now has. "
            f"Archive those that you do not need: {', '.join(repeating)}."
        )
    plan.absent += (
        step.entry.nodes[0].ref
        for step in plan.blocks
        if step.entry and step.is_dropped and not step.is_removed
    )

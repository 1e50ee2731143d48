"""What a folder's documents need beyond a merge by field: their order, references and pointers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from disco.common.errors import Invalid
from disco.documents.blocks import ROW_STYLES
from disco.documents.layout import Span, holds_words, lay_out
from disco.documents.outline import passages_of
from disco.documents.ranks import new_ranks
from disco.folder.attributes import SAYS
from disco.folder.documents import documents_in
from disco.folder.manifest import fingerprints
from disco.folder.names import address
from disco.folder.references import read_references
from disco.hooks import item_kinds
from disco.importers.folder.matching import addresses
from disco.importers.folder.steps import ExistingItems, Plan, Step
from disco.importers.merge import Outcome
from disco.items.changes import Archive, Change, Create, Target, Update
from disco.items.graph import Graph, Node
from disco.items.kinds import ItemKind, is_passage
from disco.items.state import SAID_IN, SHOWS
from discovery.tracking.dates import date_in
from discovery.tracking.scales import choice_of, priority_of


def plan_documents(plan: Plan, existing: ExistingItems) -> None:
    """Sets what each passage shows, which ones get a new rank, and which are removed."""
    kinds = {address(node): node.kind for node in existing.graph}
    kinds |= {step.address: step.node.kind for step in plan.steps.values() if step.outcome is Outcome.NEW}
    manifest = plan.reading.manifest
    for path, passages in documents_in(plan.reading.graph).items():
        steps = [plan.steps[node.id] for node in passages]
        _read_references(plan, steps, kinds)
        parent = plan.steps[passages[0].parent].stored if passages[0].parent else None
        is_stored = parent.id in existing.graph if parent else not passages[0].parent
        stored = passages_of(existing.graph, parent.id if parent else None) if is_stored else []
        exported = manifest.documents.get(path, []) if manifest else None
        _arrange(plan, steps, stored, exported, existing)
        listed, paired = set(exported or ()), {step.stored.id for step in steps if step.stored}
        plan.removed += (
            node
            for node in stored
            if node.id not in paired and address(node) in listed and _may_go(plan, node, existing)
        )


def _may_go(plan: Plan, node: Node, existing: ExistingItems) -> bool:
    """Whether a block that was deleted in the file is plain text that nobody has changed in Disco."""
    assert plan.reading.manifest
    last_import = existing.last_imports.get(node.id)
    known = [plan.reading.manifest.items.get(address(node)), last_import and last_import.digests]
    return not node.get("slots") and fingerprints(existing.facts[node.id]) in known


def _read_references(plan: Plan, steps: Sequence[Step], kinds: Mapping[str, str]) -> None:
    seen: set[str] = set()
    for step in steps:
        place, text = f"{step.node.file}: line {step.node.line}", step.node.text
        try:
            shown = read_references(text)
        except (ValueError, RecursionError) as error:
            raise Invalid(
                f'{place}: write a field’s own words as in {{{{FR-1 priority ["P0", "must"]}}}}.'
            ) from error
        is_written = step.writes and (step.stored is None or "text" in step.taken)
        key = shown.keys[0] if shown.keys else ""
        if len(shown.keys) > 1:
            raise Invalid(
                f"{place}: a block can show one item, and this names {' and '.join(shown.keys[:2])}."
            )
        if key in seen:
            raise Invalid(f"{place}: {key} has a place further up in this document already.")
        seen |= {key} - {""}
        if not is_written:
            continue
        if key and (key not in kinds or item_kinds[kinds[key]].display.is_passage):
            plan.warnings.append(f"{place}: {key} matches no item, so the block is kept as text.")
            step.layout = {"text": text, "slots": []}
            continue
        if unknown := [name for name in shown.layout.fields if name not in item_kinds[kinds[key]].defaults]:
            raise Invalid(f"{place}: {key} has no field “{unknown[0][:60]}”.")
        slots = list(_faithful_slots(plan, step, item_kinds[kinds[key]], shown.layout.slots)) if key else []
        step.layout, step.shows = {"text": shown.layout.text, "slots": slots}, key


def _faithful_slots(plan: Plan, step: Step, kind: ItemKind, slots: list[list[Any]]) -> Iterator[list[Any]]:
    """A slot shows its own words in place of a value, so a file could make the document misquote an item."""
    stored, in_row = step.stored.get("slots") if step.stored else [], step.node.get("style") in ROW_STYLES
    for slot in slots:
        if len(slot) == 1 or slot in stored or _spells(kind, slot[0], slot[1], slot[2], in_row):
            yield slot
        else:
            plan.warnings.append(
                f"{step.node.file}: line {step.node.line}: “{slot[1][:60]}” is not what the item says, "
                "so its own words are shown. Edit it in its own file."
            )
            yield slot[:1]


def _spells(kind: ItemKind, name: str, words: str, value: Any, in_row: bool) -> bool:
    """Whether the words are the value, but for their marks and spelling."""
    if holds_words(kind, name):
        return bool(lay_out(kind, words, [Span(name, 0, len(words))], in_row=in_row)[1][name] == value)
    if name == "priority":
        meant = {priority_of(words, has_top_rank=each) for each in (True, False)} - {""}
        return not meant or value in tuple(meant)
    return (date_in(words) if name in ("date", "due") else choice_of(kind.name, name, words)) in ("", value)


def _arrange(
    plan: Plan,
    steps: Sequence[Step],
    stored: Sequence[Node],
    exported: list[str] | None,
    existing: ExistingItems,
) -> None:
    """Puts each block that is new or was moved in the file after the one that it follows there."""
    by_id = {node.id: node for node in stored}
    present = [step for step in steps if (step.stored.id in by_id if step.stored else step.writes)]
    here = [address(node) for node in stored]
    now = [step.address for step in present if step.stored]
    common = set(now) & set(here if exported is None else exported)
    # It stays if it stands as it did at the export, or as it does in Disco.
    moved = _out_of_order(exported or here, now, common) & _out_of_order(here, now, common)
    followers: dict[int | None, list[Step]] = defaultdict(list)
    anchor = None
    for step in present:
        if step.stored is None or step.address in moved:
            followers[anchor].append(step)
        else:
            anchor = step.stored.id
    if not followers:
        return
    plan.rearranged += bool(moved)
    ordered: list[tuple[Step | Node, str]] = [(step, "") for step in followers[None]]
    for node in stored:
        if address(node) not in moved:
            ordered += [(node, node.get("rank")), *((step, "") for step in followers[node.id])]
    hidden = (
        node for node in existing.archived if is_passage(node) and stored and node.parent == stored[0].parent
    )
    for each, rank in new_ranks(ordered, (node.get("rank") for node in (*stored, *hidden))):
        if isinstance(each, Step):
            each.rank = rank
        else:
            plan.ranks[each.id] = rank


def _out_of_order(before: Sequence[str], after: Sequence[str], among: set[str]) -> set[str]:
    """The blocks that have to move to turn one list into the other."""
    before, after = ([name for name in names if name in among] for names in (before, after))
    runs = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return among - {name for run in runs for name in before[run.a : run.a + run.size]}


def with_links(change: Create | Update, step: Step, targets: Mapping[str, Target], stored: Graph) -> Change:
    """Links a passage whose text is written to the item that it shows."""
    shown = [targets[step.shows]] if step.shows else []
    if isinstance(change, Create):
        change.links, change.copied_from = {**change.links, SHOWS: shown}, [*change.copied_from, *shown]
        return change
    gone = [item.id for item in stored.targets(stored[change.item], SHOWS) if item.id not in shown]
    return replace(change, link={SHOWS: shown}, unlink={SHOWS: gone}, copied_from=shown)


def further_changes(plan: Plan, targets: Mapping[str, Target]) -> Iterator[Change]:
    """Points answers at the passages that say them, and removes what was deleted in a file."""
    for step in plan.steps.values():
        if step.writes and (step.stored is None or SAYS in step.taken):
            theirs, ours = (set(addresses(texts.get(SAYS, ""))) for texts in (step.theirs, step.ours))
            for name in sorted(theirs ^ ours):
                if not isinstance(answer := targets.get(name), int):
                    continue
                if name in theirs:
                    yield Update(answer, link={SAID_IN: [targets[step.address]]})
                elif step.stored:
                    yield Update(answer, unlink={SAID_IN: [step.stored.id]})
    yield from (Update(item, values={"rank": rank}) for item, rank in plan.ranks.items())
    yield from (Archive(node.id) for node in plan.removed)

"""Compares a folder with a feature, and merges each pair of items by field."""

from collections import defaultdict
from dataclasses import replace

from disco.folder.attributes import ASSUMED, CLASSIFICATION, PLACEHOLDER, PROVENANCE, Texts
from disco.folder.manifest import MANIFEST, fingerprint, fingerprints
from disco.folder.names import address
from disco.folder.reader import FolderReading, read_feature
from disco.folder.writer import facts_of
from disco.hooks import item_kinds
from disco.importers.folder.claims import as_importable
from disco.importers.folder.matching import Pairing, Translation, depth_of, give_addresses
from disco.importers.folder.passages import plan_documents
from disco.importers.folder.steps import ExistingItems, LastImport, Plan, Step
from disco.importers.merge import Base, Outcome, Resolution, merge_fields
from disco.items.graph import Graph
from disco.items.state import Classification, Origin, secrecy
from discovery.models import PREFIX, reserved_prefixes


def make_plan(reading: FolderReading, existing: ExistingItems) -> Plan:
    if reading.has_unknown_names and not existing.is_new:
        reading = read_feature(reading.folder, existing.graph)
    warnings, people = list(reading.warnings), existing.graph.people_with_access
    graph = Graph(
        (as_importable(node, people, warnings) for node in reading.graph), reading.graph.edges, people=people
    )
    pairing = Pairing(reading, graph, existing)
    stored_ids = {address(node): node.id for node in existing.graph}
    plan = Plan(reading, {}, warnings, stored_ids, existing.is_new)
    for node in sorted(graph, key=lambda node: depth_of(graph, node)):
        step = plan.steps[node.id] = Step(node, pairing.pairs.get(node.id))
        step.outcome = _first_outcome(plan, step, existing)
    give_addresses(plan, existing)
    _compare(plan, graph, existing)
    _choose_orders(plan)
    plan_documents(plan, existing)
    removed = {node.id for node in plan.removed}
    plan.absent = [
        stored.ref
        for stored in pairing.free.values()
        if stored.id in existing.graph and stored.id not in removed and pairing.is_known(stored)
    ]
    return plan


def _first_outcome(plan: Plan, step: Step, existing: ExistingItems) -> Outcome:
    node, stored, manifest = step.node, step.stored, plan.reading.manifest
    parent = plan.steps[node.parent] if node.parent else None
    if stored and stored.id not in existing.graph:
        return Outcome.ARCHIVED
    if node.withheld:
        # A new feature gets a stand-in, which keeps the key and the links to it.
        is_key_free = not node.shared or (stored is None and address(node) not in existing.taken)
        return Outcome.NEW if existing.is_new and is_key_free else Outcome.WITHHELD
    if (
        manifest
        and stored
        and manifest.items.get(address(node), {}) is None
        and plan.reading.entries[node.id].has_own_key
    ):
        plan.warnings.append(
            f"{node.file}: line {node.line}: {node.ref} was withheld from this export, so it stays as it is."
        )
        return Outcome.WITHHELD
    if (
        stored is None
        and parent
        and (parent.outcome is Outcome.ARCHIVED or (parent.is_skipped and not parent.stored))
    ):
        return parent.outcome
    return Outcome.UNCHANGED if stored else Outcome.NEW


def _compare(plan: Plan, graph: Graph, existing: ExistingItems) -> None:
    folder, manifest = plan.reading.folder, plan.reading.manifest
    copy = fingerprint(ascii((folder.location, folder.files.get(MANIFEST)))) if folder.location else ""
    translation = Translation(plan, graph, existing)
    for step in (step for step in plan.steps.values() if not step.is_skipped):
        node, stored = step.node, step.stored
        # As the manifest has it: before `as_importable`, and with the folder's own keys.
        written = facts_of(plan.reading.graph, plan.reading.graph[node.id]) if manifest and stored else {}
        step.node = translation.with_new_keys(node)
        if node.kind == "area":
            _check_prefix(plan, step, existing)
        step.ours = existing.facts[stored.id] if stored else {}
        step.theirs = translation.texts_of(step)
        if stored and not node.line and not plan.is_new:
            # A fixed item that the folder leaves out.
            continue
        if stored is None:
            step.last_import = LastImport(address(node), fingerprints(step.theirs), copy)
            continue
        # A key that comes from a position may have been another item's at the export.
        name = address(node if plan.reading.entries[node.id].has_own_key else stored)
        plan.warnings += _merge(step, written, manifest.items.get(name) if manifest else None, copy, existing)
        if plan.is_new and not stored.shared:
            step.outcome = Outcome.NEW


def _merge(
    step: Step, written: Texts, exported: Texts | None, copy: str, existing: ExistingItems
) -> list[str]:
    """Sets which of an item's fields are taken and which conflict, and returns warnings.

    `written` is the item in the folder's own keys, and `exported` holds its digests from the manifest.
    """
    stored = step.stored
    assert stored is not None
    last_import = existing.last_imports.get(stored.id)
    imported = last_import.digests if last_import else {}
    # A folder that was imported before goes on from there. Another copy of its export does not.
    if exported is None or (last_import and copy and last_import.copy == copy):
        digests, written = imported, step.theirs
    else:
        digests = exported
    # An empty or usual text is left out of all of these.
    names = dict.fromkeys([*step.theirs, *step.ours])
    theirs, ours, written, digests = (
        {name: texts.get(name, "") for name in names} for texts in (step.theirs, step.ours, written, digests)
    )
    is_placeholder = any(PLACEHOLDER.fullmatch(ours.get(name, "")) for name in ("title", "text"))
    if is_placeholder or (existing.is_new and not stored.shared):
        # Nothing in it is anybody's work yet.
        merged = merge_fields(Base(ours), theirs, ours)
    else:
        merged = merge_fields(Base(digests, fingerprint), theirs, ours, as_written=written)
    remembered, warnings = fingerprints(step.theirs), []
    for name in (name for name in merged if merged[name] is not Resolution.KEEP):
        if reason := _refusal(step, name, existing):
            warnings.append(f"{step.node.file}: line {step.node.line or 1}: {stored.ref} {reason}")
        elif merged[name] is Resolution.TAKE or name == CLASSIFICATION:
            step.taken.append(name)
        # An edit that an earlier import took, and that was changed in Disco since, is no conflict.
        elif not last_import or fingerprint(theirs[name]) != imported.get(name, ""):
            step.conflicts.append(name)
            remembered[name] = digests[name]
    step.last_import = LastImport(address(step.node), remembered, copy)
    step.outcome = (
        Outcome.CONFLICT if step.conflicts else Outcome.CHANGED if step.taken else Outcome.UNCHANGED
    )
    return warnings


def _refusal(step: Step, name: str, existing: ExistingItems) -> str:
    """Returns why no import may change this text, or ""."""
    node, stored = step.node, step.stored
    assert stored is not None
    kind = item_kinds[stored.kind]
    if name == CLASSIFICATION:
        is_lower = secrecy(node.classification) < secrecy(stored.classification)
        label = Classification(stored.classification).label.lower()
        return f"stays {label}: an import never lowers a classification." if is_lower else ""
    if kind.access.is_record:
        return "is a record, which an import does not change."
    if name == "imported_status" and stored.id in existing.under_review:
        return "keeps its status, which follows from its sign-offs."
    if name in kind.access.managed and stored.get(name) != kind.defaults[name]:
        return f"keeps its “{kind.field_label(name)}”, which Disco sets."
    if name == PROVENANCE and not step.theirs.get(name, "").startswith(ASSUMED):
        if stored.is_assumed:
            return "stays Assumed until a person confirms it in Disco."
        if stored.provenance.origin == Origin.VALIDATED:
            return "was validated in Disco, so its mark is not taken from a file."
    return ""


def _check_prefix(plan: Plan, step: Step, existing: ExistingItems) -> None:
    node, prefix = step.node, step.node.get("prefix")
    in_use = {area.get("prefix") for area in existing.graph.of("area") if area is not step.stored}
    if prefix and (prefix in in_use | reserved_prefixes() or not PREFIX.fullmatch(prefix)):
        plan.warnings.append(
            f"{node.file}: the question prefix {prefix[:20]} cannot be used here, and is left out."
        )
        step.node = replace(
            node, values={**node.values, "prefix": step.stored.get("prefix") if step.stored else ""}
        )


def _choose_orders(plan: Plan) -> None:
    """Picks the lists to reorder: those rearranged in the folder, or grown there and not moved here."""
    lists: dict[object, list[Step]] = defaultdict(list)
    for step in plan.shown:
        is_there = step.outcome is Outcome.NEW or (step.stored and step.outcome is not Outcome.ARCHIVED)
        if is_there and not item_kinds[step.node.kind].tree.is_fixed(step.node.parent):
            lists[plan.reading.entries[step.node.id].listing].append(step)
    manifest = plan.reading.manifest
    places = {name: at for at, name in enumerate(manifest.items if manifest else ())}
    for steps in (steps for listing, steps in lists.items() if listing):
        here = [step.stored.order for step in steps if step.stored]
        then = [places[step.address] for step in steps if step.stored and step.address in places]
        was_rearranged = then != sorted(then) and here != sorted(here)
        plan.rearranged += was_rearranged
        if was_rearranged or (here == sorted(here) and len(here) < len(steps)):
            plan.orders.append(steps)

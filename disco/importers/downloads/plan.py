"""Plans and writes the edits in a downloaded document, merged with those made in Disco since."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from disco.accounts.actors import Actor
from disco.common.markdown import plain_line
from disco.documents.blocks import LIST_STYLES, Style
from disco.documents.edits import Edit
from disco.documents.outline import Entry, outline_of
from disco.documents.services.draft import DocumentDraft
from disco.documents.services.editing import save_edits
from disco.importers.block_merge import BlockMerge, as_stored
from disco.importers.classification import keep_classifications
from disco.importers.downloads.comparing import Comparison
from disco.importers.downloads.original import Original
from disco.importers.earlier import EarlierBlock
from disco.importers.existing import ExistingItems
from disco.importers.merge import Decisions, Outcome
from disco.importers.reading import FoundBlock, Reading
from disco.importers.steps import BlockStep, DocumentPlan, Plan
from disco.importers.stored_pictures import ADDRESS, store_pictures, with_addresses
from disco.items.models import Revision, Space

LONGEST_QUOTED = 200


class _Merge(BlockMerge):
    """Here it is known which block each of the file's is."""

    def __init__(
        self,
        entries: Sequence[Entry],
        earlier: Sequence[EarlierBlock],
        ids: Mapping[FoundBlock, str],
        decisions: Decisions,
    ) -> None:
        super().__init__(entries, earlier, None, decisions)
        self.ids = ids

    def _pair(self, found: Sequence[FoundBlock]) -> dict[int, int]:
        if not all(each in self.ids for each in found):
            # A heading has been tracked or untracked since, so the blocks are cut differently.
            return super()._pair(found)
        places = {each.id: at for at, each in enumerate(self.earlier) if each.id}
        return {at: places[self.ids[each]] for at, each in enumerate(found) if self.ids[each] in places}

    def _add_own_blocks(self, found: Sequence[FoundBlock]) -> bool:
        return False


def plan_edits(original: Original, reading: Reading, existing: ExistingItems, decisions: Decisions) -> Plan:
    assert existing.graph is not None
    comparison = Comparison(original, reading)
    ids = {
        FoundBlock(block): entry.id if entry else ""
        for entry, block in comparison.blocks()
        if not (entry and entry.is_withheld)
    }
    earlier = [
        EarlierBlock(entry.id, as_stored(entry.block))
        for entry in original.download.entries
        if not entry.is_withheld
    ]
    document = DocumentPlan(None)
    entries = outline_of(existing.graph, original.download.spec).entries
    _Merge(entries, earlier, ids, decisions).fill(document, list(ids))
    keep_classifications(document.steps, existing)
    for step in document.steps:
        if step.is_moved and step.found:
            step.outcome = Outcome.CHANGED
    warnings = [each for each in reading.warnings if each not in original.reading.warnings]
    warnings += (
        f"“{plain_line(words[:LONGEST_QUOTED])}” was not imported, as it changes a title, a key, "
        "a further field or withheld text. Make that change in Disco."
        for words in comparison.unplaced
    )
    shown = {address for step in document.steps for address in ADDRESS.findall(step.block.text)}
    pictures = {address: each for address, each in reading.pictures.items() if address in shown}
    edited = replace(reading, items=[], blocks=list(ids), answers={}, owner="", pictures=pictures)
    dropped = (step.entry for step in document.steps if step.is_dropped and not step.is_removed)
    absent = [entry.nodes[0].ref for entry in dropped if entry]
    return Plan(edited, existing, documents=[document], warnings=warnings, absent=absent)


def save_plan(actor: Actor, space: Space, original: Original, plan: Plan) -> None:
    """Saves them as the editor would. The file becomes no source, as its words are the document's own."""
    addresses = store_pictures(actor, space, plan.reading, {})
    if edits := list(_edits(plan.documents[0].steps, addresses)):
        draft = DocumentDraft(actor, space, original.download.spec)
        save_edits(draft, edits, note="Edited in a downloaded file", action=Revision.Action.EDIT)


def _edits(steps: Sequence[BlockStep], addresses: Mapping[str, str]) -> Iterator[Edit]:
    above: BlockStep | None = None
    for step in steps:
        block, entry = step.block, step.entry
        if entry and step.is_removed:
            yield Edit(id=step.id, base=entry.block.text, removed=True)
        if not step.is_stored:
            continue
        if not entry or block != entry.block or step.is_moved:
            yield Edit.model_validate(
                {
                    "id": step.id,
                    "base": entry.block.text if entry else None,
                    "text": with_addresses(block.text, addresses),
                    **{"style": block.style, "depth": block.depth, "start": block.start},
                    "after": None if entry and not step.is_moved else above.id if above else "",
                    "like": above.id if above and not entry and _goes_on(above, step) else None,
                    "classification": step.classification or None,
                }
            )
        above = step


def _goes_on(above: BlockStep, step: BlockStep) -> bool:
    """A new row or list entry is tracked as the one above it is."""
    shape = (step.block.style, step.block.depth)
    return shape == (above.block.style, above.block.depth) and shape[0] in (*LIST_STYLES, Style.ROW)

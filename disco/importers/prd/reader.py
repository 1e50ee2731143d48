"""Reads a PRD as a document: every word in its order, with what its author marked tracked in place."""

from disco.common.errors import Invalid
from disco.documents.blocks import read_markdown
from disco.documents.layout import SLOT
from disco.importers.limits import check_count, check_lines
from disco.importers.prd.answers import answers_in, vision_in
from disco.importers.prd.facts import facts_in
from disco.importers.prd.items import Items
from disco.importers.reading import FoundBlock, Reading
from disco.items.validation import MAX_FIELD_LENGTH
from discovery.tracking.dates import read_launch_date
from discovery.tracking.shaping import cut_and_marked, joined, with_numbers_kept


def read_converted_prd(reading: Reading) -> Reading:
    """For a document whose text is Markdown."""
    check_lines(reading.file_name, reading.text)
    # Word leaves this character where an object was, and a layout would take it for a field.
    reading.text = reading.text.replace(SLOT, "")
    blocks = read_markdown(reading.text)
    check_count(reading.file_name, len(blocks))
    blocks, root, marks = cut_and_marked(blocks)
    check_count(reading.file_name, len(blocks))
    if long := next((block for block in blocks if len(block.text) > MAX_FIELD_LENGTH), None):
        limit = f"the limit of {MAX_FIELD_LENGTH:,} characters a field"
        raise Invalid(f"{reading.file_name}: {reading.place(long.line)}: is over {limit}.")
    facts = facts_in(blocks)
    reading.title, reading.owner = facts.title or reading.title, facts.owner or reading.owner
    blocks = with_numbers_kept(blocks, marks)
    found = dict(enumerate(map(FoundBlock, blocks)))
    items = Items(reading, blocks)
    for mark in marks:
        at = mark.node.at
        block = joined(blocks, mark) if mark.is_sure else None
        if block and len(block.text) <= MAX_FIELD_LENGTH:
            found[at] = items.track(mark, block)
            for inside in range(at + 1, mark.end):
                del found[inside]
        else:
            found[at].offer = mark.section
    if facts.title_at is not None and not found.get(facts.title_at, FoundBlock(blocks[0])).item:
        # The page shows the feature's name in its place.
        found.pop(facts.title_at, None)
    if (at := vision_in(root)) in found and not found[at].item:
        found[at] = items.track_vision(at)
    if facts.target_date and (line := found.get(facts.date_at)) and not line.item:
        span = read_launch_date(line.block.text, True)
        line.shows_launch = span is not None and span.value == facts.target_date
    items.finish(root, facts)
    reading.blocks = list(found.values())
    reading.answers = {
        name: kept
        for name, places in answers_in(root).items()
        if (kept := [found[at] for at in places if at in found])
    }
    if not any(mark.section == "requirement" for mark in marks):
        reading.warnings.append(
            "No requirements were found. Disco looks under headings such as “Requirements” or "
            "“User stories”, and for keys such as FR-1."
        )
    return reading

"""Which of a file's requirements are left for a later release, and how a table says so."""

from typing import Any

from disco.importers.reading import Reading
from disco.items.state import Values
from discovery.fields import Priority
from discovery.tracking.releases import later_among, later_words, name_in, says_later


def mark_later(reading: Reading) -> None:
    """Marks the requirements that say Won't, or name a release after the file's first."""
    requirements = list(reading.of("requirement"))
    names = later_among({found.values.get("release", "") for found in requirements})
    in_blocks = {
        block.item for block in reading.blocks if any(span.field == "release" for span in block.spans)
    }
    later = [
        found
        for found in requirements
        if found.values.get("priority") == Priority.WONT or found.values.get("release") in names
    ]
    # That a numbered release is a later one is Disco's reading, so it says so.
    if numbered := sorted(name for name in names if not says_later(name)):
        reading.warnings.append(
            f"The requirements for {', '.join(numbered)} are left for a later release. "
            "If they belong in this one, bring them into it on the timeline."
        )
    for found in later:
        found.values["is_later"] = True
        # A block shows the field itself, so it keeps the author's words.
        if "release" in found.values and found not in in_blocks:
            found.values["release"] = name_in(found.values["release"])


def release_cell(values: Values) -> str:
    """The one cell that holds a requirement's release, and whether that is a later one."""
    name = values.get("release") or ""
    return later_words(name) if values.get("is_later") else name


def read_release_cell(cell: str) -> dict[str, Any]:
    name = name_in(cell)
    return {"release": name} | ({"is_later": True} if name != cell else {})

"""Remembers the sheet and the columns that were chosen for a table, for its later imports."""

from disco.common.errors import Invalid
from disco.importers.destination import Target
from disco.importers.formats import read
from disco.importers.models import ColumnChoice
from disco.importers.reading import Reading
from disco.importers.tables.mapping import Choices
from disco.importers.tables.reader import TableReading
from disco.items.models import StoredFile


def remember_choices(source: int, reading: Reading) -> None:
    if isinstance(reading, TableReading):
        chosen = {"columns": dict(reading.choices.columns), "sheet": reading.choices.sheet}
        ColumnChoice.objects.update_or_create(source_id=source, defaults=chosen)


def read_as_before(reading: Reading, content: bytes, target: Target) -> Reading:
    """Reads a table with its earlier choices, under any new ones.

    Raises `Invalid` if those cannot be used.
    """
    if not isinstance(reading, TableReading) or target.source is None:
        return reading
    new, earlier = reading.choices, ColumnChoice.objects.filter(source_id=target.source).first()
    if earlier is None:
        if not new and not _was_guessed(target):
            raise Invalid(
                f"{reading.file_name}: was last imported from other columns than Disco would guess. "
                "Choose them again."
            )
        return reading
    if new.sheet not in ("", earlier.sheet) or not (earlier.columns or earlier.sheet):
        return reading
    try:
        return read(reading.file_name, content, Choices({**earlier.columns, **new.columns}, earlier.sheet))
    except Invalid as error:
        raise Invalid(f"{error} The last import chose otherwise, so choose again.") from error


def _was_guessed(target: Target) -> bool:
    """Says whether guessed columns give what was imported, for an import from before choices were kept."""
    stored = StoredFile.objects.get(sources=target.source)
    try:
        return not target.plan(read(stored.name, bytes(stored.content))).writes
    except Invalid:
        return False

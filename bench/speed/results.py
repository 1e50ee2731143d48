"""The figures that are taken, and the file that keeps them."""

import json
import os
import sys
from enum import Enum
from pathlib import Path
from statistics import median


class Figure(Enum):
    """Each with its label and unit, in the order of the table."""

    IMPORT = "Import into PostgreSQL", "s"
    IMPORT_CPU = "Import into PostgreSQL", "CPU s"
    IMPORT_MEMORY = "Import into PostgreSQL", "MB"
    CHECK = "Check", "CPU s"
    CHECK_MEMORY = "Check", "MB"
    SRS = "SRS as HTML", "CPU s"
    RTM = "RTM as HTML", "CPU s"
    HTML = "All documents and the matrix as HTML", "CPU s"
    HTML_MEMORY = "All documents and the matrix as HTML", "MB"
    START = "Server start", "s"
    FRONT = "Front page, first load", "s"
    DOCUMENT_FIRST = "Spec or document, first load", "s"
    DOCUMENT_OTHER = "Another one, first load", "s"
    DOCUMENT_TESTS = "A spec's page of tests, first load", "s"
    DOCUMENT_AGAIN = "Spec or document, loaded again", "s"
    DOCUMENT_SAVED = "Spec, after a save", "s"
    MATRIX_FIRST = "Matrix page, first load", "s"
    MATRIX_AGAIN = "Matrix page, loaded again", "s"
    MATRIX_SAVED = "Matrix page, after a save", "s"
    SAVE = "Saving an item", "s"

    def __init__(self, label: str, unit: str) -> None:
        self.label, self.unit = label, unit

    @property
    def is_time(self) -> bool:
        return self.unit != "MB"


class Results:
    def __init__(self, path: Path | None = None, *, keep: bool = False) -> None:
        self._path = path
        saved = json.loads(path.read_text()) if path and keep else {}
        self.versions: dict[str, str] = saved.get("versions", {})
        # The machine's load average as each figure was taken.
        self.loads: list[float] = saved.get("loads", [])
        self._values: dict[str, list[float]] = saved.get("values", {})
        self._taken: set[str] = set()

    def add(self, figure: Figure, tool: str, items: int, value: float) -> None:
        key = f"{figure.name} {tool} {items}"
        self._values[key] = [*self._values[key], value] if key in self._taken else [value]
        self._taken.add(key)
        self.loads.append(os.getloadavg()[0])
        print(f"{items:>7,} {tool:13}{figure.label}: {value:.3f} {figure.unit}", file=sys.stderr, flush=True)
        if self._path:
            saved = {"versions": self.versions, "values": self._values, "loads": self.loads}
            self._path.write_text(json.dumps(saved, indent=1))

    def get(self, figure: Figure, tool: str, items: int) -> float | None:
        """The median time, or the worst memory."""
        values = self._values.get(f"{figure.name} {tool} {items}")
        return (median if figure.is_time else max)(values) if values else None

    @property
    def sizes(self) -> list[int]:
        return sorted({int(key.split()[-1]) for key in self._values})

    @property
    def is_one_run(self) -> bool:
        return self._taken == set(self._values)

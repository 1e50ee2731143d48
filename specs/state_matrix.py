"""The state matrix: which combinations of conditions its rows answer for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from disco.common.markdown import unescaped
from disco.items.graph import Node

ANY = "*"
IMPOSSIBLE = "n/a"
OPPOSITES = {"true": "false", "false": "true", "yes": "no", "no": "yes"}

Conditions = Mapping[str, str]


def read_conditions(text: str) -> dict[str, str]:
    conditions: dict[str, str] = {}
    for line in filter(str.strip, text.splitlines()):
        # The spaced sign first, as a name or a value may hold a bare one: "Credits = >=1".
        name, sign, value = (
            part.strip() for part in f"{line} ".partition(" = " if " = " in f"{line} " else "=")
        )
        if not (name and sign):
            raise ValueError("Write one condition a line, such as “Class full = true”. * means any value.")
        if name in conditions:
            raise ValueError(f"“{name}” is there twice.")
        conditions[name] = value
    return conditions


def write_conditions(conditions: Conditions) -> str:
    return "\n".join(f"{name} = {value}".rstrip() for name, value in conditions.items())


def is_impossible(row: Node) -> bool:
    return unescaped(row.text).lstrip("*_").lower().startswith(IMPOSSIBLE)


@dataclass(frozen=True)
class Matrix:
    """A spec's state rows, by condition.

    A row that leaves a column out or empty holds for any of its values. Letter case is ignored.
    """

    rows: Sequence[Node]

    @cached_property
    def cells(self) -> dict[int, dict[str, str]]:
        """Each row's conditions as they were typed, by the row's id."""
        return {row.id: read_conditions(row.get("conditions") or "") for row in self.rows}

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """Each column's values: those that its rows name, and the opposite of a lone true or yes."""
        found: dict[str, dict[str, str]] = {}
        for cells in self.cells.values():
            for name, value in cells.items():
                values = found.setdefault(name, {})
                if value not in (ANY, ""):
                    values.setdefault(value.casefold(), value)
        for values in found.values():
            if len(values) == 1 and (opposite := OPPOSITES.get(next(iter(values)))):
                values[opposite] = opposite
        return {name: list(values.values()) for name, values in found.items()}

    def value(self, row: Node, column: str) -> str:
        return (self.cells[row.id].get(column) or ANY).casefold()

    def overlap(self, one: Node, other: Node) -> bool:
        pairs = ((self.value(one, name), self.value(other, name)) for name in self.columns)
        return all(ANY in pair or pair[0] == pair[1] for pair in pairs)

    def missing(self) -> Iterator[dict[str, str]]:
        """The combinations that no row answers for. A column that makes no difference to one is `*`."""
        # A stack of cases still to look into, as there may be more columns than Python has frames.
        cases: list[tuple[dict[str, str], Sequence[Node]]] = [({}, self.rows)] if self.rows else []
        while cases:
            fixed, rows = cases.pop()
            if not rows:
                yield {name: fixed.get(name, ANY) for name in self.columns}
            elif column := self._column_to_split(fixed, rows):
                for value in reversed(self.columns[column]):
                    fitting = [row for row in rows if self.value(row, column) in (ANY, value.casefold())]
                    cases.append(({**fixed, column: value}, fitting))

    def _column_to_split(self, fixed: Conditions, rows: Sequence[Node]) -> str | None:
        """One that the broadest row asks about, which keeps this far below one step a combination."""
        free = [name for name in self.columns if name not in fixed]
        asked = ([name for name in free if self.value(row, name) != ANY] for row in rows)
        fewest: list[str] = min(asked, key=len)
        return fewest[0] if fewest else None

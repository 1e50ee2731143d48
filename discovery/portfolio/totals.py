"""What a selection of features adds up to."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from discovery.portfolio.entries import Entry, Question
from discovery.progress import STAGE_ORDER

# Each with the age in days at which it ends.
AGES = (("Under a week", 7), ("1 to 4 weeks", 28), ("Over 4 weeks", float("inf")))


@dataclass(frozen=True)
class Portfolio:
    entries: Sequence[Entry]

    @cached_property
    def stages(self) -> list[tuple[str, list[Entry]]]:
        """Those that hold a feature, each with its blocked features first."""
        stages: dict[str, list[Entry]] = {stage: [] for stage in STAGE_ORDER}
        for entry in sorted(self.entries, key=lambda entry: not entry.blockers):
            stages[entry.progress.stage].append(entry)
        return [(stage, entries) for stage, entries in stages.items() if entries]

    @cached_property
    def pursued(self) -> list[Entry]:
        """Nobody is expected to answer or test anything in a parked or abandoned feature."""
        return [entry for entry in self.entries if not entry.is_set_aside]

    @property
    def blocked(self) -> int:
        return sum(bool(entry.blockers) for entry in self.entries)

    @property
    def signatures(self) -> int:
        return sum(len(entry.awaited) for entry in self.entries)

    @cached_property
    def questions(self) -> list[Question]:
        found = (question for entry in self.pursued for question in entry.questions)
        return sorted(found, key=lambda question: question.since)

    @property
    def ages(self) -> list[tuple[str, int]]:
        bands = [next(label for label, end in AGES if question.days < end) for question in self.questions]
        return [(label, bands.count(label)) for label, _ in AGES]

    @property
    def untested(self) -> int:
        return sum(len(entry.untested) for entry in self.pursued)

    @property
    def withheld(self) -> int:
        return sum(entry.withheld_questions + entry.withheld_assumptions for entry in self.entries)

    @property
    def spent(self) -> Decimal:
        return sum((entry.spent for entry in self.entries), Decimal(0))

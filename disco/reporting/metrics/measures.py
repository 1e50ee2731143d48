"""A metric with its readings: where it stands against its baseline and its target."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from django.utils import timezone
from django.utils.dateformat import format as date_format

from disco.common.markdown import plain_line
from disco.items.graph import Graph, Node
from disco.items.models import Item, Space
from disco.items.past import ClassifiedWords
from disco.reporting.metrics.chart import Chart, Level
from disco.reporting.metrics.dates import due_date, load_bets, open_bets
from disco.reporting.metrics.models import Bet, Reading
from disco.reporting.metrics.quantities import (
    Quantity,
    Target,
    has_decimal_commas,
    read_quantity,
    read_target,
    written_unit,
)
from disco.reporting.words import day_words, item_words
from disco.signoff.changes import without_the_change
from disco.signoff.status import Signoffs
from discovery.dates import has_shipped, launch_date

ANSWER_TONES = {Bet.Answer.PAID: "good", Bet.Answer.PARTLY: "warn", Bet.Answer.LOST: "bad"}


class Verdict(NamedTuple):
    words: str
    tone: str = ""


@dataclass
class Measure:
    node: Node
    # Oldest first. A withheld metric has none, and no bet.
    readings: Sequence[Reading]
    bet: Bet | None
    due: date | None
    # None until it has shipped.
    launch: date | None
    today: date
    # Its date has come, and it has no answer.
    is_open: bool
    # The reason for the answer, unless it repeats classified words.
    reason: str = ""

    @property
    def name(self) -> str:
        return item_words(self.node)

    @property
    def before(self) -> str:
        return _words(self.node, "baseline")

    @property
    def aim(self) -> str:
        return _words(self.node, "target")

    @cached_property
    def _latest_at(self) -> int:
        aim = self.target and self.target.bound.unit
        return max((at for at, each in enumerate(self.figures) if each and each.unit == aim), default=-1)

    @property
    def latest(self) -> Reading | None:
        """The last that can be held against the target, or else the last of all."""
        return self.readings[self._latest_at] if self.readings else None

    @property
    def passed_over(self) -> Reading | None:
        """A later one, which cannot."""
        return self.readings[-1] if self.readings and self.readings[-1] is not self.latest else None

    @property
    def latest_day(self) -> str:
        return day_words(self.latest.day, self.today) if self.latest else ""

    @property
    def due_day(self) -> str:
        return day_words(self.due, self.today) if self.due else ""

    @cached_property
    def _commas(self) -> bool:
        return has_decimal_commas([self.before, self.aim, *(each.value for each in self.readings)])

    @cached_property
    def baseline(self) -> Quantity | None:
        return read_quantity(self.before.removesuffix("."), decimal_commas=self._commas)

    @cached_property
    def target(self) -> Target | None:
        return read_target(self.aim.removesuffix("."), self.baseline, decimal_commas=self._commas)

    @cached_property
    def figures(self) -> list[Quantity | None]:
        return [read_quantity(each.value, decimal_commas=self._commas) for each in self.readings]

    @property
    def why_no_verdict(self) -> str:
        """Empty if there is a verdict, or no reading."""
        if not self.latest:
            return ""
        now, target = self.figures[self._latest_at], self.target
        if not self.aim:
            return "It has no target."
        if self.node.is_assumed or self.node.is_proposal:
            return "Nobody has confirmed this metric."
        if target is None:
            return f"The target “{self.aim}” is not one plain figure, such as “Under 5%”."
        if target.test is None:
            return f"The target “{self.aim}” does not say whether more or less is better."
        if now is None:
            return f"“{self.latest.value}” cannot be read as one figure with certainty."
        if now.unit != target.bound.unit:
            return f"“{self.latest.value}” is not in the unit of “{self.aim}”."
        return ""

    @property
    def is_met(self) -> bool | None:
        """By the latest reading. None where that cannot be told."""
        now, target = self.figures[self._latest_at] if self.figures else None, self.target
        if self.why_no_verdict or not (now and target and target.test):
            return None
        return target.test(now.number, target.bound.number)

    @property
    def verdict(self) -> Verdict | None:
        now, target, baseline = (
            self.figures[self._latest_at] if self.figures else None,
            self.target,
            self.baseline,
        )
        if self.is_met is None or not (now and target and self.latest):
            return None
        if self.is_met:
            return Verdict("target met", "good")
        if self.launch and self.due and self.latest.day >= self.due:
            return Verdict("target missed", "bad")
        if baseline and baseline.unit == now.unit and baseline.number != now.number:
            if (now.number > baseline.number) == target.is_upward:
                return Verdict("better, not yet met")
            return Verdict("worse than before", "warn")
        return Verdict("not yet met")

    @property
    def answer(self) -> Verdict | None:
        if not (self.bet and self.bet.answer):
            return None
        answer = Bet.Answer(self.bet.answer)
        return Verdict(answer.label, ANSWER_TONES[answer])

    @cached_property
    def chart(self) -> Chart | None:
        """Of the readings in the target's unit, or if there are none, in the unit that most have."""
        if not (units := Counter(each.unit for each in reversed(self.figures) if each)):
            return None
        aim = self.target and self.target.bound.unit
        unit = aim if aim in units else units.most_common(1)[0][0]
        pairs = zip(self.readings, self.figures, strict=True)
        series = [(each, figure.number) for each, figure in pairs if figure and figure.unit == unit]
        lines = (
            ("before", self.before, self.baseline),
            ("target", self.aim, self.target and self.target.bound),
        )
        levels = [Level(name, words, at.number) for name, words, at in lines if at and at.unit == unit]
        return Chart(series, levels, self.launch)

    @property
    def uncharted(self) -> int:
        return len(self.readings) - (len(self.chart.series) if self.chart else 0)

    @property
    def kept_lesson(self) -> Item | None:
        return self.bet.lesson if self.bet and self.bet.lesson and not self.bet.lesson.archived else None

    @property
    def lesson(self) -> str:
        """A first draft, for whoever keeps the answer as a lesson."""
        answer = self.answer.words.lower() if self.answer else ""
        facts = {"Before": self.before, "target": self.aim}
        if self.latest:
            facts[f"on {date_format(self.latest.day, 'j M Y')}"] = self.latest.value
        said = "; ".join(f"{label}: {words}" for label, words in facts.items() if words)
        return " ".join(filter(None, [f"{self.name}: {answer}.", f"{said}." * bool(said), self.reason]))


def _words(node: Node, field: str) -> str:
    text = node.values.get(field) or ""
    # Or Markdown would take it for a quotation or a list.
    return plain_line(f"\\{text}" if text.startswith((">", "+ ", "- ")) else text)


class Unit(NamedTuple):
    # As `Quantity` has it, and as the author wrote it. Both are empty for a plain count.
    name: str
    words: str


def unit_of(node: Node) -> Unit | None:
    """The unit that a metric's baseline and target agree on."""
    before, aim = (_words(node, name).removesuffix(".") for name in ("baseline", "target"))
    baseline = read_quantity(before)
    target = read_target(aim, baseline)
    if baseline and target and baseline.unit == target.bound.unit:
        return Unit(baseline.unit, written_unit(before))
    return None


def in_force(space: Space, signoffs: Signoffs) -> Graph:
    """Readings are held against the signed target. A metric that nobody has signed yet is as it stands."""
    signed = without_the_change(space, signoffs).graph
    added = [node for node in signoffs.graph.of("metric") if node.id not in signed]
    return signed.with_nodes([*signed, *added]) if added else signed


def measures_of(space: Space, graph: Graph, *, reads_classified: bool = False) -> list[Measure]:
    """Takes a graph as its reader may see it."""
    nodes, today = graph.of("metric"), timezone.localdate()
    readings: dict[int, list[Reading]] = defaultdict(list)
    for each in Reading.objects.filter(metric__in=[n.id for n in nodes if not n.withheld]).order_by("day"):
        readings[each.metric_id].append(each)
    bets, classified = load_bets([graph]), ClassifiedWords(space.pk)
    launch = launch_date(graph) if has_shipped(graph) else None
    unanswered = dict(open_bets(graph, bets, today))
    found = []
    for node in nodes:
        bet = None if node.withheld else bets.get(node.id)
        reason = bet.reason if bet else ""
        reason = "" if reason and not reads_classified and classified.are_in(reason) else reason
        due = due_date(graph, node, bet)
        found.append(Measure(node, readings[node.id], bet, due, launch, today, node in unanswered, reason))
    return found

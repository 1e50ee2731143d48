"""How much of this release is built, and when the rest will be."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from disco.items.graph import Graph, Node
from disco.items.state import COVERS
from disco.reporting.forecast import Forecast, forecast
from disco.reporting.history import History
from discovery.fields import Priority
from specs.authoring.services import spec_of
from specs.contents import parts
from specs.evidence.results import RESULTS_KIND, ROW_KINDS
from specs.evidence.traceability import built_requirements
from specs.models import Task
from specs.releases import this_release

NICE_TO_HAVE = (Priority.SHOULD, Priority.COULD, Priority.WONT)


@dataclass(frozen=True)
class SpecWork:
    spec: Node
    done: int
    total: int
    start: date
    # None while it has tasks left.
    end: date | None


@dataclass
class Delivery:
    # Not withheld, as that must change no figure.
    whole: Graph
    history: History
    today: date

    @cached_property
    def graph(self) -> Graph:
        return this_release(self.whole)

    @cached_property
    def requirements(self) -> dict[Node, bool]:
        """Whether each is built."""
        return built_requirements(self.whole, self.graph.of("spec"))

    @property
    def built(self) -> int:
        return sum(self.requirements.values())

    @cached_property
    def broken_tests(self) -> list[Node]:
        """Those that passed and now fail. One that has never passed is work that is still to do."""
        return [node for node in self.graph.of(*ROW_KINDS) if node.id in self.history.broken]

    @property
    def unmatched_failures(self) -> int:
        """How many failing tests of the latest reports belong to no row."""
        return sum((held.get("uncounted") or {}).get("unmatched", 0) for held in self.graph.of(RESULTS_KIND))

    def tested_by(self, row: Node) -> list[Node]:
        """The requirements that a test row proves."""
        covered = self.graph.targets(row, COVERS)
        above = (node for each in covered for node in (each, *self.graph.targets(each, COVERS)))
        return [node for node in dict.fromkeys(above) if node.kind == "requirement"]

    def is_a_must(self, row: Node) -> bool:
        """A test is, unless all that it proves is marked as less."""
        proven = self.tested_by(row)
        return not proven or any(node.get("priority") not in NICE_TO_HAVE for node in proven)

    @cached_property
    def broken(self) -> list[Node]:
        return list(dict.fromkeys(node for row in self.broken_tests for node in self.tested_by(row)))

    @cached_property
    def tasks(self) -> list[Node]:
        return self.graph.of("task")

    @property
    def left(self) -> int:
        return sum(node.get("state") != Task.State.DONE for node in self.tasks)

    @cached_property
    def closed_on(self) -> list[date]:
        """Also of tasks that were since left for later, as they took the team's time."""
        dates = (self.history.tasks.get(node.id) for node in self.whole.of("task"))
        return [each.closed for each in dates if each and each.closed]

    @cached_property
    def start(self) -> date | None:
        dates = (self.history.tasks.get(node.id) for node in self.whole.of("task"))
        return min((each.started for each in dates if each and each.started), default=None)

    @cached_property
    def forecast(self) -> Forecast | None:
        added = [self.history.tasks[node.id].added for node in self.tasks if node.id in self.history.tasks]
        return forecast(self.closed_on, added, self.left, self.start, self.today) if self.start else None

    @cached_property
    def unplanned(self) -> list[Node]:
        """The specs and backlog entries with no task, which a forecast cannot count."""
        graph, planned = self.graph, {node.parent for node in self.tasks}
        specs = (
            spec for spec in graph.of("spec") if spec.id not in planned and parts(graph, spec, "requirement")
        )
        entries = (entry for entry in graph.of("backlog") if not spec_of(graph, entry))
        return [node for node in (*specs, *entries) if node.get("priority") != Priority.WONT]

    @property
    def by_spec(self) -> list[SpecWork]:
        found = []
        for spec in self.graph.of("spec"):
            tasks = [node for node in self.tasks if node.parent == spec.id and node.id in self.history.tasks]
            dates = [self.history.tasks[node.id] for node in tasks]
            if starts := [each.started for each in dates if each.started]:
                done = sum(node.get("state") == Task.State.DONE for node in tasks)
                end = max(each.closed or min(starts) for each in dates) if done == len(tasks) else None
                found.append(SpecWork(spec, done, len(tasks), min(starts), end))
        return found

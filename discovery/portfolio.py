"""The portfolio: an entry for each feature, its filters and its totals, in a fixed number of queries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from urllib.parse import urlencode

from django import forms
from django.db.models import Sum
from django.http import QueryDict
from django.utils import timezone
from django.utils.text import slugify

from disco.accounts.actors import Actor
from disco.accounts.models import Workspace
from disco.common.text import counted
from disco.items.graph import Graph, Node
from disco.items.models import Revision, Space
from disco.items.search import has_all, search_terms
from disco.items.withholding import withhold
from disco.llm.models import Call
from disco.signoff.kinds import Gap
from disco.signoff.loading import load_signoffs_by_space
from disco.signoff.status import Signoff, Signoffs
from discovery import answers
from discovery.dates import launch_date
from discovery.features import details_of
from discovery.intents import is_set_aside, root_intent
from discovery.models import UNSETTLED, UNTESTED, Assumption, is_overdue, unsettled_questions
from discovery.progress import STAGE_ORDER, Progress, awaited_in, blockers_of, progress_of


@dataclass(frozen=True)
class Question:
    node: Node
    space: Space
    owner: str
    since: datetime

    @property
    def days(self) -> int:
        return (timezone.now() - self.since).days

    @property
    def is_overdue(self) -> bool:
        return is_overdue(self.node)

    @property
    def age(self) -> str:
        return counted(self.days, "day") if self.days > 0 else "under a day"


@dataclass(frozen=True)
class Entry:
    space: Space
    # On the whole graph, so that withholding changes no status. Show nothing from `signoffs.graph`.
    signoffs: Signoffs
    graph: Graph
    open_since: Mapping[int, datetime]
    spent: Decimal

    @cached_property
    def progress(self) -> Progress:
        return progress_of(self.signoffs)

    @property
    def is_set_aside(self) -> bool:
        return is_set_aside(root_intent(self.graph))

    @property
    def vision(self) -> str:
        return answers.words_of(self.graph, root_intent(self.graph))

    @property
    def owner_id(self) -> int | None:
        """The owner's id. None if there is none, or if they can no longer open the feature."""
        owner: int | None = details_of(self.graph).get("owner")
        return owner if owner in self.graph.people_with_access else None

    @property
    def owner(self) -> str:
        return self.graph.people[self.owner_id] if self.owner_id else ""

    @property
    def target_date(self) -> date | None:
        return launch_date(self.graph)

    @property
    def is_late(self) -> bool:
        is_under_way = self.progress.is_active and self.progress.stage != "Done"
        return is_under_way and self.target_date is not None and self.target_date < timezone.localdate()

    @cached_property
    def blockers(self) -> list[Gap]:
        found = blockers_of(self.signoffs, self.progress)
        loop = getattr(self.space, "loop", None)
        if loop and loop.waiting_for and self.progress.is_active:
            found.append(Gap(f"The agents have stopped. {loop.waiting_for}", "agents"))
        if self.signoffs.ledger.alarms:
            found.insert(0, Gap("The signed log does not verify."))
        return found

    @cached_property
    def awaited(self) -> list[tuple[str, Signoff]]:
        return awaited_in(self.signoffs) if self.progress.is_active else []

    @cached_property
    def questions(self) -> list[Question]:
        """The open questions, oldest first."""
        found = (
            Question(node, self.space, self.graph.people.get(node.get("owner"), ""), self.open_since[node.id])
            for node in unsettled_questions(self.graph)
        )
        return sorted(found, key=lambda question: question.since)

    @property
    def overdue(self) -> int:
        return sum(question.is_overdue for question in self.questions)

    @cached_property
    def untested(self) -> list[Node]:
        return [node for node in self.graph.of("assumption") if node.get("validation") in UNTESTED]

    @property
    def load_bearing(self) -> int:
        return sum(bool(node.get("load_bearing")) for node in self.untested)

    @cached_property
    def refuted(self) -> list[Node]:
        return self.graph.of("assumption", validation=Assumption.Validation.REFUTED)

    @property
    def withheld_questions(self) -> int:
        return sum(node.withheld for node in self.graph.of("question"))

    @property
    def withheld_assumptions(self) -> int:
        return sum(node.withheld for node in self.graph.of("assumption"))


def load_entries(actor: Actor, workspace: Workspace, *, to_leave: bool = False) -> list[Entry]:
    """What is to leave Disco has classified items withheld, whoever asks for it."""
    visible = Space.objects.visible_to(actor).features().filter(workspace=workspace)
    spaces = sorted(visible.select_related("workspace", "loop"), key=lambda space: space.name.casefold())
    signoffs_by_space = load_signoffs_by_space(spaces)
    is_trusted = actor.reads_classified(workspace.pk) and not to_leave
    graphs = {
        pk: signoffs.graph if is_trusted else withhold(signoffs.graph)
        for pk, signoffs in signoffs_by_space.items()
    }
    since = _open_since(node for graph in graphs.values() for node in unsettled_questions(graph))
    calls = Call.objects.filter(run__space__in=spaces).order_by()
    spent = dict(calls.values_list("run__space_id").annotate(Sum("cost")))
    return [
        Entry(space, signoffs_by_space[space.pk], graphs[space.pk], since, spent.get(space.pk, Decimal(0)))
        for space in spaces
    ]


def _open_since(questions: Iterable[Node]) -> dict[int, datetime]:
    """When each was raised, or last reopened."""
    shown = {node.id: node.revision for node in questions}
    revisions = Revision.objects.filter(item_id__in=shown).order_by("number")
    since: dict[int, datetime] = {}
    for item_id, number, status, at in revisions.values_list(
        "item_id", "number", "state__values__status", "created_at"
    ):
        if status in UNSETTLED:
            since.setdefault(item_id, at)
        elif number < shown[item_id]:
            since.pop(item_id, None)
    return since


NOBODY = "none"
STAGES = {slugify(stage): stage for stage in STAGE_ORDER}
BLOCKED = {"yes": "Blocked", "no": "Not blocked"}


class Filters(forms.Form):
    """The portfolio's filters. A value that is not valid gets its error, and filters nothing."""

    q = forms.CharField(label="Name or vision", required=False, max_length=200, widget=forms.SearchInput)
    stage = forms.ChoiceField(
        required=False,
        choices={"": "Any stage", **STAGES},
        error_messages={"invalid_choice": "There is no such stage."},
    )
    owner = forms.ChoiceField(required=False, error_messages={"invalid_choice": "There is no such member."})
    blocked = forms.ChoiceField(
        required=False,
        choices={"": "Either", **BLOCKED},
        error_messages={"invalid_choice": "“Blocked” is either yes or no."},
    )

    def __init__(self, query: QueryDict, people: Mapping[int, str]) -> None:
        super().__init__(query)
        members = {str(pk): name for pk, name in sorted(people.items(), key=lambda pair: pair[1].casefold())}
        self.owners = {**members, NOBODY: "No owner"}
        self.fields["owner"].choices = {"": "Anyone", **self.owners}  # type: ignore[attr-defined]
        self.full_clean()
        self.chosen: dict[str, str] = {name: value for name, value in self.cleaned_data.items() if value}

    def select(self, entries: Iterable[Entry], *, in_any_stage: bool = False) -> list[Entry]:
        wanted = self.chosen | {"stage": ""} if in_any_stage else self.chosen
        return [entry for entry in entries if _matches(entry, wanted)]

    def query(self, **changes: str) -> str:
        return urlencode({name: value for name, value in (self.chosen | changes).items() if value})

    def in_words(self) -> list[str]:
        words = {
            "q": lambda text: f"Mentions “{text}”",
            "stage": lambda slug: f"Stage: {STAGES[slug]}",
            "owner": lambda pk: self.owners[pk] if pk == NOBODY else f"Owner: {self.owners[pk]}",
            "blocked": lambda answer: BLOCKED[answer],
        }
        return [words[name](value) for name, value in self.chosen.items()]


def _matches(entry: Entry, wanted: Mapping[str, str]) -> bool:
    has = {
        "stage": slugify(entry.progress.stage),
        "owner": str(entry.owner_id or NOBODY),
        "blocked": "yes" if entry.blockers else "no",
    }
    has_words = has_all(f"{entry.space.name} {entry.vision}", search_terms(wanted.get("q", "")))
    return has_words and all(wanted.get(name, "") in ("", value) for name, value in has.items())


# Each with the age in days at which it ends.
AGES = (("Under a week", 7), ("1 to 4 weeks", 28), ("Over 4 weeks", float("inf")))


@dataclass(frozen=True)
class Portfolio:
    entries: Sequence[Entry]

    @cached_property
    def stages(self) -> list[tuple[str, list[Entry]]]:
        """The stages that hold a feature, each with its blocked features first."""
        stages: dict[str, list[Entry]] = {stage: [] for stage in STAGE_ORDER}
        for entry in sorted(self.entries, key=lambda entry: not entry.blockers):
            stages[entry.progress.stage].append(entry)
        return [(stage, entries) for stage, entries in stages.items() if entries]

    @cached_property
    def pursued(self) -> list[Entry]:
        """The features that are not parked or abandoned. Nobody is expected to work on the others."""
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

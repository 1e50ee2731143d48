"""A study as its page and its exports show it."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db.models.functions import Length
from django.utils import timezone

from disco.base.accounts.actors import Actor
from disco.base.errors import Refused
from disco.base.records.models import Space
from discovery.research.agents.cmo import STANDINGS, Standing
from discovery.research.dimensions import LEVELS, Line, access_tiers, dimensions_of, extras_of
from discovery.research.importing import moment
from discovery.research.models import Capture, Crawl, Report, Source, Study
from discovery.research.output.document import Discovery
from discovery.research.output.ranking import Scored, scored, why_inconclusive
from discovery.research.shelf import Shelf
from discovery.research.vocabulary import ReportKind

GETS_OLD = timedelta(days=30)
FACTOR_WORDS = {
    **LEVELS,
    "majority": "Most engineers",
    "minority": "One function",
    "small_team": "A small team",
    "external": "Outsiders",
    "USE": "For using it",
    "AUTHOR": "For extending it",
    "INTEGRATE": "For integrating with it",
}


@dataclass(frozen=True)
class Verdict:
    label: str
    tone: str
    icon: str
    why: str


@dataclass(frozen=True)
class ShownTarget:
    scored: Scored
    # The address of the feature that was opened for it.
    feature_url: str

    @property
    def factors(self) -> list[tuple[str, float]]:
        weights = [(FACTOR_WORDS[factor.choice], factor.weight) for factor in self.scored.factors]
        return [("Confidence", self.scored.target.confidence), *weights]

    @property
    def extras(self) -> str:
        return extras_of(self.scored.target)


@dataclass(frozen=True)
class ShownReport:
    kind: ReportKind
    report: Report | None
    why_stale: str


class Briefing:
    def __init__(self, study: Study, reader: Actor | None = None) -> None:
        """With no reader, as for an export, it names no feature."""
        self.study, self.shelf, self.reader = study, Shelf(study), reader

    @cached_property
    def reports(self) -> dict[str, ShownReport]:
        shelf = self.shelf
        return {
            kind.value: ShownReport(kind, shelf.reports.get(kind), shelf.why_stale(kind))
            for kind in ReportKind
        }

    @property
    def four_reports(self) -> list[ShownReport]:
        return [shown for kind, shown in self.reports.items() if kind != ReportKind.DISCOVERY]

    @cached_property
    def document(self) -> Discovery | None:
        report = self.shelf.reports.get(ReportKind.DISCOVERY)
        return Discovery.model_validate(report.content) if report else None

    @cached_property
    def crawls(self) -> list[Crawl]:
        return list(self.study.crawls.defer("robots").select_related("job"))

    @property
    def last_crawl(self) -> Crawl | None:
        """Of the whole site, however it ended."""
        return next((crawl for crawl in reversed(self.crawls) if not crawl.only), None)

    @property
    def last_good_crawl(self) -> Crawl | None:
        return next((c for c in reversed(self.crawls) if not c.only and c.status == Crawl.Status.DONE), None)

    @property
    def running_crawl(self) -> Crawl | None:
        return next((crawl for crawl in self.crawls if crawl.status == Crawl.Status.RUNNING), None)

    @property
    def as_of(self) -> datetime | None:
        if crawl := self.last_good_crawl:
            return crawl.finished_at
        return moment(self.document.company.discovered_at) if self.document else None

    @property
    def is_old(self) -> bool:
        return self.as_of is not None and timezone.now() - self.as_of > GETS_OLD

    @cached_property
    def verdict(self) -> Verdict | None:
        document, crawl = self.document, self.last_good_crawl
        if document and document.verdict == "BUILD":
            viable = sum(target.scored.is_viable for target in self.targets)
            return Verdict(
                "Build",
                "good",
                "circle-check",
                f"{viable} of the targets {'is' if viable == 1 else 'are'} likely to beat what exists.",
            )
        if document and document.verdict == "SKIP":
            return Verdict("Skip", "", "circle-minus", document.skip_reason or "")
        if document:
            is_imported = self.shelf.reports[ReportKind.DISCOVERY].file_id
            gaps = [] if is_imported else crawl.gaps if crawl else ["The site itself has not been crawled."]
            why = why_inconclusive(document, gaps)
        elif self.has_evidence or self.running_crawl or not self.last_crawl:
            return None
        else:
            why = (
                "The crawl found no page with text."
                if crawl
                else f"The crawl did not finish. {self.last_crawl.message}"
            )
        return Verdict("Inconclusive", "warn", "circle-help", why)

    @property
    def standing(self) -> Standing | None:
        report = self.shelf.reports.get(ReportKind.CMO)
        return STANDINGS[report.content["verdict"]] if report else None

    @cached_property
    def targets(self) -> list[ShownTarget]:
        return self._shown("skill_targets")

    @cached_property
    def set_aside(self) -> list[ShownTarget]:
        return self._shown("set_aside_targets")

    @property
    def dimensions(self) -> dict[str, list[Line]]:
        return dimensions_of(self.document) if self.document else {}

    @property
    def access(self) -> list[Line]:
        return access_tiers(self.document) if self.document else []

    @cached_property
    def sources(self) -> list[Source]:
        return list(self.study.sources.defer("text", "earlier_text").annotate(length=Length("text")))

    @property
    def has_evidence(self) -> bool:
        return self.study.sources.readable().exists()

    @property
    def changes(self) -> dict[str, int]:
        """What the last refresh found."""
        return dict(Counter(source.change for source in self.sources if source.change))

    @property
    def was_refreshed(self) -> bool:
        return sum(not crawl.only and crawl.status == Crawl.Status.DONE for crawl in self.crawls) > 1

    @property
    def skipped(self) -> dict[str, str]:
        """By the last crawl of the site, and by those of further addresses since."""
        start = self.last_good_crawl.pk if self.last_good_crawl else 0
        return {url: why for crawl in self.crawls if crawl.pk >= start for url, why in crawl.skipped}

    @cached_property
    def captures(self) -> list[Capture]:
        return list(self.study.captures.all())

    @cached_property
    def citable(self) -> dict[str, Source | Capture]:
        return {**{each.key: each for each in self.captures}, **{each.key: each for each in self.sources}}

    def as_json(self) -> dict[str, Any]:
        if not self.document:
            raise Refused("This study has no ranked targets yet, so there is no discovery output to export.")
        if self.verdict and not self.document.verdict:
            raise Refused(f"An inconclusive study has no verdict to export. {self.verdict.why}")
        return self.document.as_json()

    def _shown(self, name: str) -> list[ShownTarget]:
        if not self.document:
            return []
        ranked = scored(self.document, getattr(self.document, name))
        return [ShownTarget(each, self._picked.get(each.target.title, "")) for each in ranked]

    @cached_property
    def _picked(self) -> dict[str, str]:
        features = Space.objects.visible_to(self.reader) if self.reader else Space.objects.none()
        picks = self.study.picks.filter(feature__in=features).select_related("feature__workspace")
        return {pick.title: pick.feature.get_absolute_url() for pick in picks}

"""A workspace's studies, in a fixed number of queries."""

from dataclasses import dataclass

from disco.base.accounts.actors import Actor
from disco.base.accounts.models import Workspace
from discovery.research.models import Crawl, Report, Study
from discovery.research.vocabulary import ReportKind

STATES = {
    "BUILD": ("Build", "good"),
    "SKIP": ("Skip", ""),
    None: ("Inconclusive", "warn"),
    Crawl.Status.RUNNING: ("Crawling", "info"),
    Crawl.Status.DONE: ("Not analysed", ""),
}


@dataclass(frozen=True)
class Listed:
    study: Study
    state: str
    tone: str
    best_target: str


def list_studies(actor: Actor, workspace: Workspace) -> list[Listed]:
    studies = list(
        Study.objects.visible_to(actor).filter(space__workspace=workspace).order_by("-space__changed_at")
    )
    outputs = Report.objects.filter(study__in=studies, kind=ReportKind.DISCOVERY).order_by("pk")
    found = {
        pk: rest
        for pk, *rest in outputs.values_list("study", "content__verdict", "content__skill_targets__0__title")
    }
    crawls = dict(Crawl.objects.whole().filter(study__in=studies).values_list("study", "status"))
    listed = []
    for study in studies:
        state, best = found.get(study.pk) or (crawls.get(study.pk), "")
        listed.append(Listed(study, *STATES.get(state, STATES[None]), best or ""))
    return listed

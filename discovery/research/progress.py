"""The steps of an analysis that a reader should know of: those under way, waiting, or that went wrong."""

from dataclasses import dataclass

from disco.base.accounts.actors import Actor
from disco.base.agents.display import ShownRun
from disco.base.agents.models import Run
from discovery.research.agents.steps import STEPS, step_of
from discovery.research.models import Study


@dataclass(frozen=True)
class StepInView:
    label: str
    # None while it waits for another.
    shown: ShownRun | None


def steps_in_view(actor: Actor, study: Study) -> list[StepInView]:
    latest = study.space.runs.order_by("contract", "-pk").distinct("contract").defer("input", "output")
    runs = {step_of(run.contract).name: run for run in latest.prefetch_related("calls")}
    waiting = {name for name, _ in study.agenda}
    return [
        StepInView(step.label, None if name in waiting else ShownRun(actor, runs[name]))
        for name, step in STEPS.items()
        if name in waiting
        or (name in runs and runs[name].status not in (Run.Status.DONE, Run.Status.CANCELLED))
    ]

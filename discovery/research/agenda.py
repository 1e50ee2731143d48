"""Starts a study's agents, each as soon as what it reads is there."""

from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal

from django.conf import settings
from django.db import transaction
from django.http import Http404

from disco.base.accounts.actors import Actor, Channel
from disco.base.agents import starting
from disco.base.agents.prices import Usage, cost_of
from disco.base.errors import Refused
from disco.base.records.models import Space
from disco.base.records.spaces import touch
from discovery.research.agents.steps import SEARCH, STEPS, Step, step_of
from discovery.research.locking import lock_study
from discovery.research.models import Study
from discovery.research.shelf import Shelf


@transaction.atomic
def ask_for(actor: Actor, study: Study, names: Collection[str], instruction: str = "") -> None:
    """Refuses at once a step that could not start even after the others."""
    study = lock_study(actor, study, to="run the research agents")
    if not starting.is_configured():
        raise Refused(starting.NO_KEY)
    under_way = {*running(study), *(name for name, _ in study.agenda)}
    wanted = [step for step in STEPS.values() if step.name in names and step.name not in under_way]
    for step in wanted:
        if under_way.union(names).isdisjoint(step.needs):
            step.gather(Shelf(study))
    agenda = [*study.agenda, *([step.name, instruction] for step in wanted)]
    Study.objects.filter(pk=study.pk).update(agenda=agenda, agenda_for=actor.user)
    touch(study.space, actor)


def advance(space: Space) -> None:
    """Called at each change of a locked space, such as the end of a crawl or of a run."""
    while space.kind == Space.Kind.STUDY and (study := Study.objects.filter(pk=space.pk).first()):
        if not study.agenda or study.crawls.unfinished().exists():
            return
        ahead = {*running(study), *(name for name, _ in study.agenda)}
        ready = [
            entry for entry in study.agenda if not {SEARCH, *STEPS[entry[0]].needs} & (ahead - {entry[0]})
        ]
        if not ready:
            return
        Study.objects.filter(pk=study.pk).update(agenda=[each for each in study.agenda if each != ready[0]])
        step, instruction = STEPS[ready[0][0]], ready[0][1]
        # What it needed has failed, or the person has lost the right. The page says what is missing.
        with suppress(Refused, Http404):
            asked = step.gather(Shelf(study)).model_copy(update={"instruction": instruction})
            starting.start(
                Actor(study.agenda_for, Channel.JOB), space, step.contract(study).name, asked=asked
            )


def running(study: Study) -> set[str]:
    return {step_of(name).name for name in study.space.runs.unfinished().values_list("contract", flat=True)}


def estimate(actor: Actor, study: Study, step: Step) -> Decimal:
    """For one that waits for a report, which is short, only its answer counts."""
    contract = step.contract(study)
    try:
        asked = step.gather(Shelf(study))
    except Refused:
        return cost_of(
            settings.AGENT_MODEL, Usage(output_tokens=int(contract.max_tokens * starting.USUAL_SHARE))
        )
    task = starting.task_for(contract, starting.agent_for(contract, actor.user), study.space, None, asked)
    return starting.estimate(contract, task).usual

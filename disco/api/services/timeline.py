"""A feature's dates with their history, and what is left for later releases."""

import datetime

from pydantic import BaseModel, Field

from disco.api.services.caller import Caller
from disco.api.services.schemas import Key
from disco.items.kinds import name_of
from discovery.dates import date_history, date_of, launch_date, milestones_by_date
from specs.releases import later_releases


class DateMove(BaseModel):
    by: str
    at: datetime.datetime
    old: datetime.date | None = Field(description="Null where the date was first set.")
    new: datetime.date | None = Field(description="Null where it was cleared.")
    reason: str


class Milestone(BaseModel):
    key: Key
    name: str
    date: datetime.date | None
    release: str | None = Field(description="this for the launch, later for a later release, or null.")
    withheld: bool
    history: list[DateMove] = Field(description="Oldest first.")


class LaterRelease(BaseModel):
    name: str = Field(description="Empty for the requirements that name none, or are withheld.")
    requirements: list[str]


class Timeline(BaseModel):
    target_date: datetime.date | None = Field(description="The launch milestone's date.")
    milestones: list[Milestone] = Field(description="By date.")
    later: list[LaterRelease] = Field(description="As in the working copy, signed or not.")


def get_timeline(caller: Caller, feature: str) -> Timeline:
    graph = caller.graph(caller.feature(feature))
    milestones = milestones_by_date(graph)
    history = date_history(milestones)
    return Timeline(
        target_date=launch_date(graph),
        milestones=[
            Milestone(
                key=node.ref,
                name=name_of(node),
                date=date_of(node),
                release=node.get("release") or None,
                withheld=node.withheld,
                history=[DateMove(**vars(move)) for move in history[node.id]],
            )
            for node in milestones
        ],
        later=[
            LaterRelease(name=name, requirements=[node.ref for node in nodes])
            for name, nodes in later_releases(graph).items()
        ],
    )

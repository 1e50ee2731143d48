"""Shows what agents have drafted on a spec's page, and switches Barry on or off."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db import transaction
from django.http import HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from disco.accounts.actors import Actor
from disco.accounts.http import Request
from disco.common.htmx import changed
from disco.hooks import item_kinds
from disco.items.display.drawer import Suggested, open_suggestions
from disco.items.display.rows import Reader, Row
from disco.items.graph import Node
from disco.items.models import Item
from disco.items.spaces import touch
from disco.items.views.shortcuts import get_item
from disco.llm.views import ShownRun
from disco.signoff import log
from specs.agents.models import BarrySwitch
from specs.agents.sections import is_barry_on
from specs.contents import content_of, parts
from specs.kinds.parts import page_on
from specs.locking import lock_spec
from specs.sections import TABS

FAILURE_SHOWS_FOR = timedelta(hours=1)


@dataclass
class Drafts:
    reader: Reader
    spec: Node
    tab: str

    @cached_property
    def assumed(self) -> list[Row]:
        return [self.reader.row(n) for n in self._editable if n.is_assumed and self._is_on(n, self.tab)]

    @property
    def url(self) -> str:
        return self.reader.space.page_url(page_on(self.tab, self.spec.ref))

    @property
    def assumed_elsewhere(self) -> list[tuple[str, str, int]]:
        """The address, name and count of each other page that has some."""
        counts = Counter(
            tab
            for n in self._editable
            if n.is_assumed
            for tab in TABS
            if tab != self.tab and self._is_on(n, tab)
        )
        page_url = self.reader.space.page_url
        return [
            (page_url(page_on(tab, self.spec.ref)), TABS[tab], counts[tab]) for tab in TABS if counts[tab]
        ]

    @property
    def for_the_spec(self) -> list[Suggested]:
        return [found for found in self._suggested if found.row.node.kind == "spec"]

    @property
    def for_its_parts(self) -> list[Suggested]:
        return [found for found in self._suggested if found.row.node.kind != "spec"]

    def runs(self, *contracts: str) -> list[ShownRun]:
        """The last run of each, while it is under way, or has failed, or its drafts are unconfirmed."""
        here = self.reader.space.runs.filter(subject_id=self.spec.id, contract__in=contracts)
        last = here.order_by("contract", "-pk").distinct("contract").defer("output", "read")
        unconfirmed = {row.node.id for row in self.assumed}
        return [
            shown
            for shown in (ShownRun(self.reader.actor, run) for run in last)
            if not shown.run.is_finished or self._needs_a_look(shown, unconfirmed)
        ]

    def _needs_a_look(self, shown: ShownRun, unconfirmed: set[int]) -> bool:
        if shown.run.status == shown.run.Status.DONE:
            return not unconfirmed.isdisjoint([*shown.outcome.added, *shown.outcome.changed])
        assert shown.run.finished_at
        is_recent = timezone.now() - shown.run.finished_at < FAILURE_SHOWS_FOR
        return is_recent and shown.run.status != shown.run.Status.CANCELLED

    @cached_property
    def _editable(self) -> list[Node]:
        graph = self.reader.graph
        nodes = [*content_of(graph, self.spec), *parts(graph, self.spec, "task")]
        kinds = {kind for kind in {node.kind for node in nodes} if self.reader.may_edit(item_kinds[kind])}
        return [node for node in nodes if not node.withheld and node.kind in kinds]

    @cached_property
    def _suggested(self) -> list[Suggested]:
        nodes = (node for node in self._editable if node.suggestions and self._is_on(node, self.tab))
        return [found for found in open_suggestions(self.reader, nodes) if found.suggestion.agent]

    def _is_on(self, node: Node, tab: str) -> bool:
        return item_kinds[node.kind].page_of(node.ref, node.parent) == page_on(tab, self.spec.ref)


@transaction.atomic
def switch_barry(actor: Actor, spec: Item, *, on: bool) -> None:
    """What he has drafted stays when he is switched off."""
    lock_spec(actor, spec, to="switch Barry on or off")
    actor.require_person(to="switch Barry on or off")
    if is_barry_on(spec.pk) == on:
        return
    if on:
        assert actor.user
        BarrySwitch.objects.create(spec=spec, by=actor.user)
    else:
        BarrySwitch.objects.filter(pk=spec.pk).delete()
    log.note(actor, spec.space, f"Switched Barry {'on' if on else 'off'} for {spec.ref}.")
    touch(spec.space, actor)


@require_POST
def barry(request: Request, item_id: int) -> HttpResponse:
    on = request.POST.get("barry") == "on"
    switch_barry(request.actor, get_item(request, item_id), on=on)
    return changed("Barry is on for this spec." if on else "Barry is off. What he drafted stays.")

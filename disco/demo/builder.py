"""Shorthand for building a demo feature through the real write path."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.utils import timezone

from disco.accounts.actors import Actor
from disco.demo.team import Team
from disco.items.changes import Create, Update
from disco.items.keys import canonical
from disco.items.loading import load_graph
from disco.items.models import Item, Space
from disco.items.services import apply_changes
from disco.items.services.comments import add_comment, suggest
from disco.items.spaces import context_of
from disco.signoff.kinds import Decision
from disco.signoff.ledger import APPROVE, Key
from disco.signoff.loading import load_signoffs
from disco.signoff.models import SignoffRequest
from disco.signoff.next_request import NextRequest
from disco.signoff.services.requests import ask
from disco.signoff.services.verdicts import ConfirmImpact, sign
from discovery.features import start_feature
from discovery.gates.verdicts import REDIRECT
from specs.evidence.junit import read_junit
from specs.evidence.services import record_upload
from specs.tasks.services import update_task

ROOT = "INT-1"
SPEC = "SPEC-001"


def days_from_now(days: int) -> str:
    return (timezone.localdate() + timedelta(days=days)).isoformat()


class FeatureBuilder:
    """Adds, edits and signs the items of one feature.

    Items are named by the keys that Disco gives them. Product writes, unless `by` says otherwise.
    """

    def __init__(self, team: Team, space: Space) -> None:
        self.team = team
        self.space = space

    @classmethod
    def start(cls, team: Team, name: str, *, headline: str, size: str = "lean") -> "FeatureBuilder":
        feature = cls(team, start_feature(team.product, team.workspace, name, size=size))
        feature.edit(ROOT, title=headline)
        return feature

    def item(self, ref: str) -> Item:
        spaces = [self.space, context_of(self.space.workspace_id)]
        return Item.objects.get(space__in=spaces, canonical_ref=canonical(ref))

    def ids_of(self, links: Mapping[str, Sequence[str]] | None) -> dict[str, list[int]]:
        return {name: [self.item(ref).pk for ref in refs] for name, refs in (links or {}).items()}

    def add(
        self,
        kind: str,
        *,
        by: Actor | None = None,
        under: str = "",
        links: Mapping[str, Sequence[str]] | None = None,
        assumed: str = "",
        classification: str | None = None,
        **values: Any,
    ) -> None:
        create = Create(
            self.space,
            kind,
            values,
            parent=self.item(under).pk if under else None,
            links=self.ids_of(links),
            classification=classification,
            assumed=assumed,
        )
        apply_changes(by or self.team.product, [create])

    def edit(self, ref: str, *, by: Actor | None = None, **values: Any) -> None:
        apply_changes(by or self.team.product, [Update(self.item(ref).pk, values=values)])

    def link(self, ref: str, **links: Sequence[str]) -> None:
        apply_changes(self.team.product, [Update(self.item(ref).pk, link=self.ids_of(links))])

    def answer(self, kind: str, field: str, *, by: Actor | None = None, **texts: str) -> None:
        """Fill in items that every feature has, each picked by its value of `field`."""
        ids = {node.get(field): node.id for node in load_graph(self.space).of(kind)}
        changes = [Update(ids[name], values={"text": text}) for name, text in texts.items()]
        apply_changes(by or self.team.product, changes)

    def comment(self, ref: str, by: Actor, text: str) -> None:
        add_comment(by, self.item(ref), text)

    def reply(self, ref: str, by: Actor, text: str) -> None:
        item = self.item(ref)
        add_comment(by, item, text, reply_to=item.comments.last())

    def suggest(self, ref: str, by: Actor, **values: Any) -> None:
        item = self.item(ref)
        suggest(by, item, base=item.revision, values=values)

    def ask(self, *gates: str, subject: str = "", **named: Actor) -> SignoffRequest:
        people = {seat: actor.user_id for seat, actor in named.items() if actor.user_id}
        keys = [Key(gate, self.item(subject).pk if subject else None) for gate in gates]
        return ask(self.team.product, self.space, keys, named=people)

    def approve(self, request: SignoffRequest, **rationales: str) -> None:
        for seat, rationale in rationales.items():
            sign(getattr(self.team, seat), request, Decision(APPROVE, rationale, attests=True))

    def send_change(self, reason: str) -> SignoffRequest:
        proposed = NextRequest(self.team.product, self.space, load_signoffs(self.space))
        keys = [each.signoff.key for each in proposed.offered if each.is_fixed]
        return ask(self.team.product, self.space, keys, message=reason, named=proposed.signers)

    def redirect(self, request: SignoffRequest, direction: str, *, obsolete: str) -> None:
        decision = Decision(REDIRECT.name, statement=direction, items=(self.item(obsolete).pk,))
        try:
            sign(self.team.sponsor, request, decision)
        except ConfirmImpact as asked:
            sign(self.team.sponsor, request, decision, confirmed_impact=asked.effect.token)

    def update_task(self, number: int, **values: Any) -> None:
        update_task(self.team.engineer, self.space, self.item(f"{SPEC}/T-{number}").pk, values)

    def run_tests(self, *, passing: Sequence[str] = (), failing: Sequence[str] = ()) -> None:
        """Uploads a report, in which a test is named by what it covers, such as "ac_1"."""
        path = load_graph(self.space).of("test_row")[0].get("path")
        failure = '<failure message="AssertionError"/>'
        cases = "".join(
            f'<testcase file="{path}" name="test_{name}">{failure * (name in failing)}</testcase>'
            for name in (*passing, *failing)
        )
        content = f'<testsuite name="pytest">{cases}</testsuite>'.encode()
        commit = hashlib.sha256(self.space.slug.encode() + content).hexdigest()[:40]
        report = read_junit("junit.xml", content)
        record_upload(self.team.engineer, self.space, self.item(SPEC).pk, report, commit=commit)

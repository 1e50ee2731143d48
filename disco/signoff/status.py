"""Where each sign-off of a space stands, derived from the graph and the ledger."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from django.db import models

from disco.hooks import item_kinds, signoff_kinds
from disco.items.graph import Graph, Node, once_per_graph
from disco.signoff.kinds import Frozen, Gap, SignoffKind
from disco.signoff.ledger import PASSED, Ledger, Round


class Status(models.TextChoices):
    NOT_READY = "not_ready", "Not ready"
    READY = "ready", "Ready to ask"
    OPEN = "open", "Awaiting signatures"
    LAPSED = "lapsed", "Lapsed: content changed"
    PASSED = "passed", "Signed"
    AUTOMATIC = "automatic", "Passed automatically"
    CHANGED = "changed", "Changed since sign-off"


# Gives the `wording` of what a round froze, or None if that cannot be read.
SignedWording = Callable[[Round], str | None]


def _unknown(asked: Round) -> None:
    return None


@dataclass(eq=False)
class Signoff:
    kind: SignoffKind
    subject: Node | None
    graph: Graph
    history: list[Round]
    previous: "Signoff | None"
    signed_wording: SignedWording = _unknown

    @property
    def label(self) -> str:
        return f"{self.kind.label} of {self.subject.ref}" if self.subject else self.kind.label

    @property
    def can_be_reworked(self) -> bool:
        """Whether its subject can be edited. A record cannot, so a verdict on one leaves nothing to do."""
        return self.subject is None or not item_kinds[self.subject.kind].access.is_record

    @cached_property
    def fresh(self) -> Frozen:
        """What a request would freeze now."""
        return once_per_graph(self.kind.freeze)(self.graph, self.subject)

    @cached_property
    def frozen(self) -> Frozen:
        """Today's content, to compare with what was asked for or signed."""
        last = (self.unclosed or self.passed) if self.kind.keeps_facts else None
        if last and (kept := replace(self.fresh, facts=last.facts)).digest == last.digest:
            return kept
        for asked in filter(None, (self.unclosed, self._last_passed) if self.fresh.optional else ()):
            if (kept := self.fresh.without(self.fresh.optional - set(asked.items))).digest == asked.digest:
                return kept
        return self.fresh

    @cached_property
    def own_refusals(self) -> list[Gap]:
        return self.kind.refusals(self.graph, self.subject)

    @property
    def refusals(self) -> list[Gap]:
        return [self.blocker.as_gap, *self.own_refusals] if self.blocker else self.own_refusals

    @property
    def as_gap(self) -> Gap:
        """How it stands in the way of what comes after it."""
        what = "has to be reaffirmed, as its content changed" if self.passed else "comes first"
        return Gap(
            f"{self.label} {what}.", signoff=self.kind.name, subject=self.subject.id if self.subject else None
        )

    @property
    def cautions(self) -> list[Gap]:
        return self.kind.cautions(self.graph, self.subject)

    @property
    def blocker(self) -> "Signoff | None":
        """The earliest sign-off before this one that does not stand."""
        if self.previous is None:
            return None
        return self.previous.blocker or (None if self.previous.stands else self.previous)

    @property
    def unclosed(self) -> Round | None:
        return next((found for found in reversed(self.history) if not found.outcome), None)

    @property
    def open(self) -> Round | None:
        """The request that can be signed now."""
        found = self.unclosed
        return found if found and found.digest == self.frozen.digest else None

    @property
    def passed(self) -> Round | None:
        """The last request that passed and was not voided, whether or not its content has changed."""
        if not self.needs_signature:
            # Its triggers no longer fire, so nothing would notice a change to what was signed for them.
            return None
        return self._last_passed

    @property
    def _last_passed(self) -> Round | None:
        return next((r for r in reversed(self.history) if r.outcome == PASSED and not r.voided), None)

    @property
    def needs_signature(self) -> bool:
        return not self.kind.automatic or bool(self.frozen.nodes)

    @property
    def stands(self) -> bool:
        if not self.needs_signature:
            # It follows from the signature before it, even while that one waits to be reaffirmed.
            return bool(self.previous and self.previous.passed) and not self.own_refusals
        return self.passed is not None and (self.passed.digest == self.frozen.digest or self._says_the_same)

    @cached_property
    def _says_the_same(self) -> bool:
        if not (self.passed and self.kind.wording):
            return False
        signed = set(self.passed.items)
        now = self.fresh.revisions.keys() - self.fresh.optional | signed
        return self.kind.wording(self.graph, now) == self.signed_wording(self.passed)

    @property
    def holds(self) -> bool:
        """It stands, and so does every sign-off before it."""
        return self.stands and self.blocker is None

    @property
    def status(self) -> Status:
        if not self.needs_signature:
            return Status.AUTOMATIC if self.holds else Status.NOT_READY
        if self.open:
            return Status.OPEN
        if self.passed:
            return Status.PASSED if self.stands else Status.CHANGED
        if self.unclosed:
            return Status.LAPSED
        return Status.NOT_READY if self.refusals else Status.READY


class Signoffs:
    """All sign-offs of a space. Built on the whole graph, as withholding must not change what is signed."""

    def __init__(self, graph: Graph, ledger: Ledger, signed_wording: SignedWording = _unknown) -> None:
        self.graph = graph
        self.signed_wording = signed_wording
        self.ledger = ledger
        self._signoffs: dict[tuple[str, int | None], Signoff] = {}

    def get(self, name: str, subject: int | None = None) -> Signoff:
        kind = signoff_kinds[name]
        subject = subject if kind.subject_kind else None
        if (name, subject) not in self._signoffs:
            previous = self.get(kind.after, subject) if kind.after else None
            history = self.ledger.history(name, subject)
            self._signoffs[name, subject] = Signoff(
                kind, self.graph.get(subject), self.graph, history, previous, self.signed_wording
            )
        return self._signoffs[name, subject]

    @property
    def ladder(self) -> list[Signoff]:
        """The sign-offs of the space as a whole, in order."""
        return [self.get(kind.name) for kind in signoff_kinds if not kind.subject_kind]

    @property
    def all(self) -> list[Signoff]:
        of_items = [
            self.get(kind.name, subject.id)
            for kind in signoff_kinds
            if kind.subject_kind
            for subject in self.graph.of(kind.subject_kind)
        ]
        return [*self.ladder, *of_items]

"""Compares two frozen sets of items: two sign-offs of a space, or one and the present."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from disco.accounts.actors import Actor
from disco.hooks import item_kinds, signoff_kinds
from disco.items.display.drawer import Difference, value_differences
from disco.items.graph import Graph, Node, downstream
from disco.items.kinds import is_passage, without_passages
from disco.items.loading import for_reader
from disco.items.models import Space
from disco.items.state import COVERS, LINK_TYPES, SAID_IN, SHOWS
from disco.signoff.changes import PendingChange
from disco.signoff.kinds import Frozen, SignoffKind, freeze, union
from disco.signoff.ledger import PASSED, Round
from disco.signoff.snapshots import is_versioned, load_frozen
from disco.signoff.status import Signoffs, Status

ADDED, CHANGED, REMOVED, LEFT_OUT = "Added", "Changed", "Removed", "No longer included"
AMOUNT = re.compile(r"(?<![\w.,-])(\d[\d.,]{0,12})[ -]?(%|[^\W\d_]{3,20})")
AMOUNT_IN_CODE = re.compile(r"\b([a-z]{3,20}) ?= ?(\d{1,12})\b")
MOST_AMOUNTS = 8


@dataclass(frozen=True)
class ItemChange:
    node: Node
    what: str
    differences: list[Difference]


@dataclass(frozen=True)
class Comparison:
    items: list[ItemChange]
    others: list[str]
    # Passages, which are shown as a document. The two graphs hold them as they were and as they are.
    passages: list[ItemChange]
    old_shown: Graph
    new_shown: Graph

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.others or self.passages)

    @property
    def grouped(self) -> list[tuple[ItemChange, list[ItemChange]]]:
        """Each change, with the criteria, tests and tasks that came or went along with its item."""
        moved = {each.node.id: each for each in self.items if each.what != CHANGED}

        def cause_of(change: ItemChange) -> ItemChange:
            graph = self.new_shown if change.what == ADDED else self.old_shown
            covered = (moved.get(node.id) for node in graph.targets(change.node, COVERS))
            alike = (each for each in covered if each and (each.what == ADDED) == (change.what == ADDED))
            first = next(alike, None) if change.what != CHANGED else None
            return cause_of(first) if first and first.node.kind != change.node.kind else change

        groups: dict[int, list[ItemChange]] = {}
        for change in self.items:
            groups.setdefault(cause_of(change).node.id, []).append(change)
        heads = (each for each in self.items if each.node.id in groups)
        return [(head, [each for each in groups[head.node.id] if each is not head]) for head in heads]

    @property
    def still_saying(self) -> list[tuple[str, list[Node]]]:
        """Each amount that an edit replaced, such as "30 minutes", with the items that still give it."""
        edits = [each.node for each in (*self.items, *self.passages) if each.what == CHANGED]
        pairs = (map(_amounts, (self.old_shown[node.id], node)) for node in edits)
        if not (
            gone := sorted({amount for before, after in pairs for amount in before - after})[:MOST_AMOUNTS]
        ):
            return []
        others = [node for node in self.new_shown.own if node not in edits and is_versioned(node)]
        others += (node for node in self.new_shown.of("decision") if node not in others)
        said = [
            (node, _amounts(node)) for node in others if any(number in str(node.values) for number, _ in gone)
        ]
        found = ((" ".join(amount), [node for node, amounts in said if amount in amounts]) for amount in gone)
        return [(words, nodes[:MOST_AMOUNTS]) for words, nodes in found if nodes]

    def touches(self, stale: Iterable[int] = ()) -> list[Node]:
        """The items that did not change, but rest on one that did or have gone stale."""
        changes = [*self.items, *self.passages]
        reworded = [each.node.id for each in changes if each.what in (CHANGED, REMOVED)]
        ids = {*downstream(self.old_shown.edges, reworded), *stale} - {each.node.id for each in changes}
        return without_passages(node for node in self.new_shown if node.id in ids)


def _amounts(node: Node) -> set[tuple[str, str]]:
    """Each number with its unit, also as code has it: "minutes=30"."""
    text = " ".join(value for value in node.values.values() if isinstance(value, str))
    found = (*AMOUNT.findall(text), *((number, unit) for unit, number in AMOUNT_IN_CODE.findall(text)))
    return {(number, unit.lower()) for number, unit in found}


def compare(old: Frozen, new: Frozen, *, old_shown: Graph, new_shown: Graph) -> Comparison:
    """Lists what differs between two sets. The graphs hold their items as this reader may see them."""
    before, after = {node.id: node for node in old.nodes}, {node.id: node for node in new.nodes}
    items = []
    for item_id, node in (before | after).items():
        if item_id not in after:
            items.append(ItemChange(old_shown[item_id], _why_gone(new_shown.get(item_id)), []))
        elif item_id not in before:
            items.append(ItemChange(new_shown[item_id], ADDED, []))
        elif (node.digest, node.ref) != (before[item_id].digest, before[item_id].ref):
            was, now = old_shown[item_id], new_shown[item_id]
            differences = value_differences(item_kinds[now.kind], was.values, now.values, new_shown)
            items.append(ItemChange(now, CHANGED, differences))
    # An item that came or went took its links and facts along.
    moved = {each.node.ref for each in items if each.what != CHANGED}
    links_before, links_after = (
        {link for link in each.links if link[1] != SHOWS and moved.isdisjoint(link)} for each in (old, new)
    )
    facts_before, facts_after = (
        {fact for fact in each.facts if moved.isdisjoint(fact.rstrip(".").split())} for each in (old, new)
    )
    others = [
        *dict.fromkeys(_link("New", *link) for link in sorted(links_after - links_before)),
        *dict.fromkeys(_link("Removed", *link) for link in sorted(links_before - links_after)),
        *(f"New: {fact}" for fact in sorted(facts_after - facts_before)),
        *(f"No longer: {fact}" for fact in sorted(facts_before - facts_after)),
    ]
    passages = [change for change in items if is_passage(change.node)]
    items = [change for change in items if not is_passage(change.node)]
    return Comparison(items, others, passages, old_shown, new_shown)


def _why_gone(now: Node | None) -> str:
    if now is None:
        return REMOVED
    return "Moved to a later release" if now.get_if_any("is_later") else LEFT_OUT


def compare_signoffs(
    sides: Iterable[tuple[SignoffKind, Frozen, Frozen]], *, old_shown: Graph, new_shown: Graph
) -> Comparison:
    """Compares several sign-offs as one, each given as it was and as it is."""
    olds, news = [], []
    for kind, old, new in sides:
        if kind.attested_by:
            # Attestations lapse with the content that they are about. Only one that was withdrawn is news.
            given = {
                n.id
                for n in (*old.nodes, *new.nodes)
                if item_kinds[n.kind].is_versioned is False and n.id in new_shown
            }
            old, new = (replace(each.without(given), facts=()) for each in (old, new))
        olds.append(old)
        news.append(new)
    return compare(union(olds), union(news), old_shown=old_shown, new_shown=new_shown)


def compare_pending(actor: Actor, space: Space, change: PendingChange) -> Comparison:
    working = change.working
    old, new = (for_reader(graph, actor, space) for graph in (working.version.graph, working.accepted))
    sides = ((signoff.kind, *both) for signoff, both in zip(change.signoffs, change.sides, strict=True))
    return compare_signoffs(sides, old_shown=old, new_shown=new)


def _link(what: str, source: str, link_type: str, target: str) -> str:
    if link_type == SAID_IN:
        return (
            f"{source} {'now' if what == 'New' else 'no longer'} takes its words from a part of the document."
        )
    return f"{what} link: {source} {LINK_TYPES[link_type].label.lower()} {target}."


@dataclass(frozen=True)
class Milestone:
    """A request that every seat approved."""

    asked: Round
    label: str

    @property
    def at(self) -> datetime:
        return self.asked.signatures[-1].at

    @property
    def entry(self) -> int:
        return self.asked.signatures[-1].entry

    @property
    def covers(self) -> str:
        return signoff_kinds[self.asked.kind].covers

    @property
    def signers(self) -> str:
        return ", ".join(dict.fromkeys(signature.name for signature in self.asked.signatures))

    def is_renewed_by(self, other: "Milestone") -> bool:
        return (self.asked.kind, self.asked.subject) == (other.asked.kind, other.asked.subject)


@dataclass(frozen=True)
class Between:
    earlier: Milestone
    # None stands for now.
    later: Milestone | None
    comparison: Comparison
    # How many items both sides hold, and whether they hold any of the same passages.
    shared: int
    shares_text: bool
    # Of two different sign-offs, what each covers alone. That is a difference of scope, and no change.
    only_earlier: list[Node]
    only_later: list[Node]

    @property
    def is_same_signoff(self) -> bool:
        return self.later is None or self.earlier.is_renewed_by(self.later)

    @property
    def changed(self) -> int:
        return sum(change.what == CHANGED for change in self.comparison.items)


def milestones(signoffs: Signoffs) -> list[Milestone]:
    """Returns the requests that passed, oldest first, including those that were voided later."""
    found = [
        Milestone(asked, _label(signoffs, asked))
        for asked in signoffs.ledger.rounds.values()
        if asked.outcome == PASSED and asked.kind in signoff_kinds
    ]
    return sorted(found, key=lambda milestone: milestone.entry)


def default_comparison(signoffs: Signoffs) -> tuple[Milestone | None, Milestone | None]:
    """Picks what to compare: a sign-off changed since, else the latest renewal, else the latest with now."""
    newest_first = milestones(signoffs)[::-1]
    for milestone in newest_first:
        if signoffs.get(milestone.asked.kind, milestone.asked.subject).status is Status.CHANGED:
            return milestone, None
    for number, later in enumerate(newest_first, 1):
        if earlier := next((each for each in newest_first[number:] if each.is_renewed_by(later)), None):
            return earlier, later
    return next(iter(newest_first), None), None


def _label(signoffs: Signoffs, asked: Round) -> str:
    label = signoffs.get(asked.kind, asked.subject).label
    return f"{label} of an archived item" if _lost_its_subject(signoffs, asked) else label


def _lost_its_subject(signoffs: Signoffs, asked: Round) -> bool:
    return asked.subject is not None and asked.subject not in signoffs.graph


def between(
    actor: Actor, space: Space, signoffs: Signoffs, earlier: Milestone, later: Milestone | None
) -> Between:
    if later and later.entry < earlier.entry:
        earlier, later = later, earlier
    old_graph, old = load_frozen(space, earlier.asked)
    new_graph, new = load_frozen(space, later.asked) if later else _today(signoffs, earlier.asked)
    old_shown, new_shown = (for_reader(graph, actor, space) for graph in (old_graph, new_graph))
    shared = old.revisions.keys() & new.revisions.keys()
    only_earlier: list[Node] = []
    only_later: list[Node] = []
    if later and not earlier.is_renewed_by(later):
        only_earlier = [old_shown[node.id] for node in old.nodes if node.id not in shared]
        only_later = [new_shown[node.id] for node in new.nodes if node.id not in shared]
        old = freeze(old_graph, (node for node in old.nodes if node.id in shared))
        new = freeze(new_graph, (node for node in new.nodes if node.id in shared))
    comparison = compare(old, new, old_shown=old_shown, new_shown=new_shown)
    items = len(without_passages(new_shown[item_id] for item_id in shared))
    return Between(earlier, later, comparison, items, items < len(shared), only_earlier, only_later)


def _today(signoffs: Signoffs, asked: Round) -> tuple[Graph, Frozen]:
    """What the same sign-off would cover now."""
    if _lost_its_subject(signoffs, asked):
        return signoffs.graph, Frozen((), ())
    signoff = signoffs.get(*asked.key)
    return signoff.graph, signoff.as_in(asked)

"""An item's revisions read as claims: what one replaced, and whose words those were."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from django.db.models import CharField

from audit.sections import section_named
from disco.accounts.actors import Channel
from disco.hooks import item_kinds
from disco.items.fields import CodeField
from disco.items.kinds import ItemKind, read_state
from disco.items.models import Revision
from disco.items.state import Origin, State, Values
from discovery.models import Decision

# They say when and by whom a decision was made, and claim nothing about the product.
BOOKKEEPING_FIELDS = ("date", "deciders")


@dataclass(frozen=True)
class Version:
    revision: Revision
    state: State

    @property
    def is_imported_or_drafted(self) -> bool:
        """Whether these are the words of a document or an agent, whoever ran the import or the agent."""
        origin = self.state.provenance.origin
        is_drafted = origin == Origin.ASSUMED and self.revision.channel != Channel.BROWSER
        return origin == Origin.SOURCED or is_drafted


@dataclass(frozen=True)
class Edit:
    """The last of these versions, seen against those before it."""

    versions: Sequence[Version]

    @property
    def revision(self) -> Revision:
        return self.versions[-1].revision

    @property
    def after(self) -> State:
        return self.versions[-1].state

    @property
    def previous(self) -> Version | None:
        return self.versions[-2] if len(self.versions) > 1 else None

    @property
    def kind(self) -> ItemKind:
        return item_kinds[self.after.kind]

    @property
    def section(self) -> str:
        return section_named(self.after.values.get(self.kind.tree.one_for_each) or self.kind.name)

    @property
    def is_removal(self) -> bool:
        was_live = self.previous is not None and not self.previous.state.archived
        return was_live and self.after.archived_with == self.revision.item_id

    @cached_property
    def changed(self) -> list[str]:
        """The fields whose claim it changed. A removal changes all that were filled in."""
        old = self.previous.state.values if self.previous and not self.is_removal else self.kind.defaults
        new = self.after.values
        names = [name for name in claim_fields(self.kind) if _plain(old[name]) != _plain(new[name])]
        # Accepting a proposed decision agrees with it.
        is_accepted = not self.is_removal and new.get("status") == Decision.Status.ACCEPTED
        return [name for name in names if not (name == "status" and is_accepted)]

    def corrects(self, product_people: Collection[int]) -> bool:
        """Whether it replaced or removed words of an agent, a document or a product manager."""
        if self.previous is None or self.revision.wording_only:
            return False
        replaced = [name for name in self.changed if self.previous.state.values[name]]
        others = set(product_people) - {self.revision.author_id}
        writers = map(self._writer_of, replaced)
        return any(writer.is_imported_or_drafted or writer.revision.author_id in others for writer in writers)

    def _writer_of(self, name: str) -> Version:
        """The version that wrote the field's claim. Rewording a claim does not make it one's own."""
        writer = self.versions[0]
        for old, new in pairwise(self.versions[:-1]):
            is_new = _plain(old.state.values[name]) != _plain(new.state.values[name])
            if is_new and not new.revision.wording_only:
                writer = new
        return writer


def claim_fields(kind: ItemKind) -> list[str]:
    no_claim = {*kind.unsigned, *kind.editor.if_filled, kind.tree.one_for_each, *BOOKKEEPING_FIELDS}
    return [name for name in kind.editable(kind.defaults) if name not in no_claim]


def as_markdown(kind: ItemKind, values: Values, names: Iterable[str]) -> str:
    """These fields as Markdown. The main text needs no label."""
    shown = ((name, kind.show(name, values[name], {})) for name in names)
    return "\n\n".join(
        words if name == "text" else f"**{kind.field_label(name)}:** {_as_typed(kind, name, words)}"
        for name, words in shown
        if words
    )


def histories(item_ids: Iterable[int]) -> dict[int, list[Version]]:
    found: dict[int, list[Version]] = defaultdict(list)
    for revision in Revision.objects.filter(item_id__in=list(item_ids)).order_by("number"):
        found[revision.item_id].append(Version(revision, read_state(revision.state)))
    return found


def _as_typed(kind: ItemKind, name: str, words: str) -> str:
    """Marks paths, assertions and code as code, which Markdown would otherwise garble."""
    found = kind.own_fields.get(name)
    is_code = isinstance(found, CodeField) or (isinstance(found, CharField) and not found.choices)
    if not is_code:
        return words
    ticks = "`" * (max(map(len, re.findall("`+", words)), default=0) + 1)
    if "\n" in words:
        return f"\n\n``{ticks}\n{words}\n``{ticks}"
    return f"{ticks} {words} {ticks}" if "`" in words else f"`{words}`"


def _plain(value: object) -> object:
    return " ".join(value.split()).removesuffix(".") if isinstance(value, str) else value

"""Detects an engineer's corrections, drafts an audit entry from an item's revisions, and logs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from audit.claims import Edit, Version, as_markdown, claim_fields, histories
from audit.kinds import ENTRY
from audit.models import Category, Correction, Severity
from audit.sections import FOUNDATIONS, section_named
from disco.accounts.actors import Actor
from disco.accounts.models import Membership
from disco.accounts.roles import Role
from disco.common.errors import Invalid, Refused
from disco.items.changes import Create, Written
from disco.items.graph import Dependants, Edge, Node
from disco.items.models import Item, Link, Space
from disco.items.services import apply_changes
from disco.items.spaces import lock_space
from disco.items.state import CORRECTS, State, Values, strictest
from disco.signoff.loading import load_signoffs
from specs.progress import SpecState
from specs.reviews import names

ENGINEERING_REVIEW = "Engineering review"
# The latest sign-off that has passed names the stage that follows it.
STAGE_AFTER = {names.PLAN: "Build", names.READINESS: "Plan"}

REMOVED = "It was removed."
NOTHING = "Nothing about this."


class Stages:
    """How far the specs of one feature have come."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.signoffs = load_signoffs(space)

    def of(self, item_id: int, state: State) -> str:
        """The stage of the first spec in engineering that holds the item or rests on it, if there is one."""
        for spec in self._specs_concerned(item_id, state):
            found = SpecState(self.signoffs, spec)
            if found.has_reached_engineering:
                passed = (stage for name, stage in STAGE_AFTER.items() if found.signoff(name).passed)
                return next(passed, ENGINEERING_REVIEW)
        return ""

    def _specs_concerned(self, item_id: int, state: State) -> list[Node]:
        graph = self.signoffs.graph
        ids = {item_id, state.parent}
        if state.kind in FOUNDATIONS:
            # A spec that was made from an area rests on the facts of that area.
            resting = self._dependants.of(filter(None, ids))
            ids = {*resting, *(graph[found].parent for found in resting if found in graph)}
        return [spec for spec in graph.of("spec") if spec.id in ids]

    @cached_property
    def _dependants(self) -> Dependants:
        """The feature's dependants, read from its links: the graph lacks those to what was just archived."""
        links = Link.objects.filter(source__space=self.space, source__archived=False)
        return Dependants(Edge(*row) for row in links.values_list("source_id", "type", "target_id"))


def is_auditable(kind: str) -> bool:
    return kind == "section" or bool(section_named(kind))


def detect_corrections(actor: Actor, written: Sequence[Written]) -> list[Correction]:
    """Records and returns the corrections among these writes to one feature that nobody was asked about."""
    edited = [found for found in written if found.before and is_auditable(found.after.kind)]
    if not edited or not actor.is_person or Role.ENGINEER not in actor.roles_in(edited[0].space.workspace_id):
        return []
    space, versions = edited[0].space, histories(found.id for found in edited)
    members = Membership.objects.filter(workspace_id=space.workspace_id).values_list("user_id", "roles")
    product_people = {user for user, roles in members if Role.PRODUCT in roles}
    edits = [_edit_that_wrote(found, versions[found.id]) for found in edited]
    if not (edits := [edit for edit in edits if edit.corrects(product_people)]):
        return []
    stages = Stages(space)
    staged = [(edit, stages.of(edit.revision.item_id, edit.after)) for edit in edits]
    return [found for edit, stage in staged if stage and (found := _remember(edit, stage))]


def own_corrections(actor: Actor) -> QuerySet[Correction]:
    return Correction.objects.filter(engineer=actor.user_id, item__in=Item.objects.visible_to(actor))


def unanswered(actor: Actor) -> QuerySet[Correction]:
    """The actor's corrections that are neither logged nor declined, without removals that were undone."""
    standing = Q(is_removal=False) | Q(item__archived=True)
    return own_corrections(actor).filter(standing, status=Correction.Status.OPEN).select_related("item")


def _edit_that_wrote(written: Written, versions: list[Version]) -> Edit:
    """The edit that this write made. Someone else may have saved since."""
    last = max(index for index, version in enumerate(versions) if version.state == written.after)
    return Edit(versions[: last + 1])


def _remember(edit: Edit, stage: str) -> Correction | None:
    """Records the correction.

    None if that very claim has been asked about, as when it is archived, restored and archived again.
    """
    assert edit.previous is not None
    revision = edit.revision
    details = {
        "number": revision.number,
        "is_removal": edit.is_removal,
        "engineer_id": revision.author_id,
        "stage": stage,
    }
    claim = {"item_id": revision.item_id, "claim": edit.previous.revision.digest}
    correction, is_new = Correction.objects.get_or_create(**claim, defaults=details)
    if is_new:
        return correction
    # What is still unanswered here is a removal that was undone, and this takes its place.
    is_reopened = Correction.objects.filter(**claim, status=Correction.Status.OPEN).update(**details)
    return Correction.objects.get(**claim) if is_reopened else None


@dataclass(frozen=True)
class DraftEntry:
    item: Item
    values: Values
    # The noticed correction that logging it answers.
    correction: Correction | None = None
    classification: str | None = None


def draft_entry(actor: Actor, item: Item, number: int | None = None) -> DraftEntry:
    """Drafts an entry for the correction in revision `number`, or else for the item as it stands."""
    if not is_auditable(item.kind):
        raise Invalid(f"{item.ref} is no part of a spec, and nothing that one rests on.")
    history = histories([item.pk])[item.pk]
    edit = _last_real_edit(history[:number])
    correction = own_corrections(actor).filter(item=item, number=edit.revision.number).first()
    if correction and correction.status == Correction.Status.LOGGED and number is None:
        values, correction = _as_it_stands(edit), None
    elif _is_correction_by(actor, edit, item.space.workspace_id):
        values = _as_corrected(edit)
    else:
        values = _as_it_stands(edit)
    common = {
        "spec_section": edit.section,
        "severity": Severity.MEDIUM,
        "date": timezone.localdate(),
        "engineer": actor.name,
        "session": correction.stage if correction else Stages(item.space).of(item.pk, edit.after),
        "source": f"{item.ref} (archived)" if item.archived else "",
    }
    is_current = values == _as_it_stands(Edit(history))
    # Earlier words may have been redacted so that the item could be lowered.
    since_quoted = [] if is_current else history[max(len(edit.versions) - 2, 0) :]
    level = strictest(version.state.classification for version in since_quoted)
    return DraftEntry(item, common | values, correction, level)


@transaction.atomic
def log_entry(actor: Actor, draft: DraftEntry, typed: Values) -> Item:
    space = lock_space(actor, draft.item.space_id)
    if draft.correction:
        unlogged = Correction.objects.filter(pk=draft.correction.pk).exclude(status=Correction.Status.LOGGED)
        if not unlogged.update(status=Correction.Status.LOGGED):
            raise Refused("This correction is in the audit already.")
    values, links = {**draft.values, **typed}, {CORRECTS: [draft.item.pk]}
    create = Create(space, ENTRY.name, values, links=links, classification=draft.classification)
    # Words that were taken out of an item do not classify it again.
    create.copied_from = [] if draft.classification else [draft.item.pk]
    return Item.objects.get(pk=apply_changes(actor, [create]).ids[create])


def _last_real_edit(versions: list[Version]) -> Edit:
    """The last edit that changed a claim. Passes over rewording, sign-offs and a removal that was undone."""
    for end in range(len(versions), 0, -1):
        edit = Edit(versions[:end])
        is_undone = edit.is_removal and not versions[-1].state.archived
        if edit.changed and not edit.revision.wording_only and not is_undone:
            return edit
    return Edit(versions)


def _is_correction_by(actor: Actor, edit: Edit, workspace_id: int) -> bool:
    """Whether the edit is a correction by this actor.

    A new item fills a gap if an engineer adds it. From Product, it is just a claim.
    """
    is_own = edit.revision.author_id == actor.user_id
    if edit.is_removal:
        return is_own
    is_engineer = Role.ENGINEER in actor.roles_in(workspace_id)
    return (
        is_own and not edit.versions[-1].is_imported_or_drafted and (edit.previous is not None or is_engineer)
    )


def _as_it_stands(edit: Edit) -> dict[str, str]:
    return {"said": as_markdown(edit.kind, edit.after.values, _main_fields(edit))}


def _as_corrected(edit: Edit) -> dict[str, str]:
    if edit.is_removal:
        return {**_as_it_stands(edit), "correction": REMOVED}
    names = edit.changed if edit.previous else _main_fields(edit)
    said = as_markdown(edit.kind, edit.previous.state.values, names) if edit.previous else ""
    correction = as_markdown(edit.kind, edit.after.values, names) or REMOVED
    return {"said": said or NOTHING, "correction": correction, "category": "" if said else Category.GAP}


def _main_fields(edit: Edit) -> list[str]:
    """The claim's free-text fields. Choices and ticks say little without the words that they go with."""
    values, own = edit.after.values, edit.kind.own_fields
    names = [name for name in claim_fields(edit.kind) if isinstance(values[name], str)]
    return [name for name in names if name not in own or not own[name].choices]

"""The acts that add evidence: an upload, a match by hand and an observation."""

import hashlib
import re
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Max
from django.http import Http404

from disco.base.accounts.actors import Actor, Channel
from disco.base.accounts.roles import BUILDERS
from disco.base.errors import Invalid, NotAllowed, Refused
from disco.base.records import rights
from disco.base.records.cleaning import clean_text
from disco.base.records.files import store_file
from disco.base.records.graph import Graph, Node
from disco.base.records.models import Space
from disco.base.records.spaces import lock_space
from disco.base.signoff.board import Board
from disco.base.signoff.loading import load_board
from disco.base.wording import counted
from specs.contents import parts, revision_of
from specs.evidence.junit import Report
from specs.evidence.keeping import derive_rows, held_rows, refresh_results, set_cases
from specs.evidence.matching import rows_for_tests
from specs.evidence.models import HandMatch, Observation, Upload
from specs.evidence.results import ROW_KINDS
from specs.models.fields import is_by_hand
from specs.reviews.names import READINESS
from specs.traits import listed

COMMIT = re.compile(r"[0-9a-f]{4,64}")


@dataclass(frozen=True)
class Recorded:
    upload: Upload
    # False where the same report was there already, and nothing was added.
    is_new: bool

    @property
    def summary(self) -> str:
        upload = self.upload
        if not self.is_new:
            return f"This report is upload {upload.number} already, so nothing was added."
        unmatched = f" No row matches {counted(upload.unmatched, 'test')}." if upload.unmatched else ""
        return f"Recorded {upload.tally} at {upload.short_commit}.{unmatched}"


def why_closed(board: Board, spec: Node) -> str:
    """Why the spec takes no evidence now. Empty if it does."""
    readiness = board.get(READINESS, spec.id)
    if readiness.stands:
        return ""
    lack = "has changed since its readiness sign-off" if readiness.passed else "has no readiness sign-off yet"
    return f"{spec.key} {lack}. Results count only for a signed revision."


@transaction.atomic
def record_upload(
    actor: Actor, space: Space, spec_id: int, report: Report, *, commit: str, platform: str = ""
) -> Recorded:
    """`report` comes from `read_junit`, so that nothing is parsed under the lock."""
    if actor.channel is Channel.AGENT:
        raise NotAllowed("Test results come from a test run, not from an agent.")
    space, graph, spec = _open(actor, space, spec_id, to="record test results")
    stored = Upload.objects.filter(spec_id=spec.id)
    upload = Upload(
        spec_id=spec.id,
        number=(stored.aggregate(last=Max("number"))["last"] or 0) + 1,
        revision=revision_of(graph, spec),
        commit=clean_commit(commit),
        platform=clean_platform(spec, platform),
        file_name=report.file_name,
        warnings=report.warnings,
        by=actor.name,
    )
    set_cases(upload, graph, spec, report.cases)
    same = stored.filter(
        original__sha256=hashlib.sha256(report.content).hexdigest(),
        revision=upload.revision,
        commit=upload.commit,
        platform=upload.platform,
    ).last()
    if same and derive_rows(graph, spec, upload) == held_rows(graph, spec):
        return Recorded(same, is_new=False)
    upload.original = store_file(space.workspace_id, report.file_name, report.content, "application/xml")
    upload.save()
    refresh_results(actor, space, graph, spec)
    return Recorded(upload, is_new=True)


@transaction.atomic
def match_by_hand(
    actor: Actor, space: Space, spec_id: int, *, test: str, row_id: int, undo: bool = False
) -> Node:
    """`test` is the id of a case. Returns the row."""
    actor.require_person(to="match a test by hand")
    space, graph, spec = _open(actor, space, spec_id, to="match a test by hand")
    row = graph.get(row_id)
    if row is None or row not in rows_for_tests(graph, spec):
        raise Invalid(f"Pick one of the rows of {spec.key} that a test proves.")
    if undo:
        HandMatch.objects.filter(row_id=row.id, test=test).delete()
    else:
        HandMatch.objects.get_or_create(
            spec_id=spec.id, row_id=row.id, test=test, defaults={"by": actor.name}
        )
    for upload in Upload.objects.filter(spec_id=spec.id, revision=revision_of(graph, spec)).iterator(1):
        cases = upload.read_cases()
        if any(case.id == test for case in cases):
            set_cases(upload, graph, spec, cases)
            upload.save()
    refresh_results(actor, space, graph, spec)
    return row


@transaction.atomic
def record_observation(
    actor: Actor, space: Space, spec_id: int, row_id: int, *, passed: bool, text: str
) -> Observation:
    to = "record an inspection or a demonstration"
    actor.require_person(to=to)
    space, graph, spec = _open(actor, space, spec_id, to=to)
    row = graph.get(row_id)
    if row is None or row not in parts(graph, spec, *ROW_KINDS) or not is_by_hand(row):
        raise Invalid("Only an Inspection or Demonstration row passes on a person’s word.")
    if not (text := clean_text(text, "The evidence", field="text")):
        raise Invalid("Say what you saw, and where.", field="text")
    seen = Observation.objects.create(
        spec_id=spec.id,
        row_id=row.id,
        revision=revision_of(graph, spec),
        passed=passed,
        text=text,
        by=actor.name,
    )
    refresh_results(actor, space, graph, spec)
    return seen


def clean_commit(commit: str) -> str:
    if not COMMIT.fullmatch(commit := commit.strip().lower()):
        raise Invalid("Name the commit by its hash, as `git rev-parse HEAD` prints it.", field="commit")
    return commit


def clean_platform(spec: Node, platform: str) -> str:
    known = {name.casefold(): name for name in listed(spec.get("platforms"))}
    if (wanted := platform.strip().casefold()) and wanted not in known:
        named = ", ".join(known.values()) or "none"
        raise Invalid(f"That is not a platform of {spec.key}, which names {named}.", field="platform")
    return known.get(wanted, "")


def _open(actor: Actor, space: Space, spec_id: int, *, to: str) -> tuple[Space, Graph, Node]:
    space = lock_space(actor, space.pk)
    actor.refreshed().require(BUILDERS, space.workspace_id, to=to)
    board = load_board(space)
    spec = board.graph.get(spec_id)
    if spec is None or spec.kind != "spec":
        raise Http404
    rights.check_read(actor, space, spec)
    if reason := why_closed(board, spec):
        raise Refused(reason)
    return space, board.graph, spec

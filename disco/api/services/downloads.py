"""Exports and hand-offs. None of them includes a classified item."""

from typing import NamedTuple

from pydantic import BaseModel, Field

from disco.api.services.caller import Caller, NotFound, find_readable
from disco.api.services.features import Job, describe_job
from disco.api.services.schemas import Page, Paging, Pending
from disco.common.errors import Invalid
from disco.exporters import services
from disco.exporters.base import ExportRequest
from disco.exporters.hand_off import files_of, load_hand_off
from disco.exporters.registry import EXPORTERS, request_for
from disco.items.loading import load_graph
from disco.items.models import Space

# By a name such as "brd.pdf".
OFFERED = {
    f"{exporter.name}.{suffix}": exporter
    for exporter in EXPORTERS.values()
    if exporter.space_kind == Space.Kind.FEATURE and not exporter.needs_spec
    for suffix in exporter.suffixes
}


class Export(BaseModel):
    name: str = Field(description="Such as brd.pdf.")
    label: str


class HandOff(BaseModel):
    spec: str
    draft: bool = Field(description="True for the working copy, which nobody has signed.")
    version: int | None = Field(description="What get_changes takes as `since`. Null for a draft.")
    # Before the files, so that the first part of a long result has it.
    pending_change: Pending
    pictures: list[str] = Field(description="Their paths. The zip has them, and so has get_hand_off_picture.")
    files: dict[str, str] = Field(description="By path from the repository's root. Read the first one first.")


class File(NamedTuple):
    name: str
    content: bytes
    media_type: str


def list_exports(paging: Paging) -> Page[Export]:
    return paging.cut(list(OFFERED), lambda name: Export(name=name, label=OFFERED[name].label))


def get_export(
    caller: Caller, feature: str, name: str, *, signed: bool = False, spec: str = "", since: str = ""
) -> File | Job:
    """Returns the file, or the job that makes it if it is a PDF and not current."""
    if name not in OFFERED:
        raise NotFound(f"There is no export “{name[:80]}”. These exist: {', '.join(OFFERED)}.")
    if signed and not OFFERED[name].has_signed_edition:
        raise Invalid(f"{name} always shows the present, so it has no signed edition.", field="signed")
    if spec and not OFFERED[name].takes_spec:
        raise Invalid(f"{name} is of the whole feature, so it takes no spec.", field="spec")
    if since and not OFFERED[name].takes_since:
        raise Invalid(f"Only an update takes a start, and {name} is none.", field="since")
    # The product context has a log too.
    space = caller.space(feature) if name == "log.json" else caller.feature(feature)
    key = find_readable(load_graph(space), spec, "spec").ref if spec else ""
    export = request_for(space, name, from_signed=signed, spec=key, since=since)
    found = services.get_file(caller.actor, export)
    return (
        File(export.file_name, found, export.media_type) if isinstance(found, bytes) else describe_job(found)
    )


def get_hand_off(caller: Caller, feature: str, spec: str, *, draft: bool = False) -> HandOff:
    export = hand_off_request(caller, feature, spec, draft=draft)
    hand_off = load_hand_off(export)
    files = files_of(export.space, hand_off)
    return HandOff(
        spec=export.spec,
        files={path: text for path, text in files.items() if isinstance(text, str)},
        pictures=[path for path, content in files.items() if isinstance(content, bytes)],
        draft=draft,
        version=hand_off.version,
        pending_change=hand_off.pending_keys,
    )


def get_hand_off_zip(caller: Caller, feature: str, spec: str, *, draft: bool = False) -> File:
    export = hand_off_request(caller, feature, spec, draft=draft)
    return File(export.file_name, services.make_file(caller.actor, export), export.media_type)


def get_hand_off_picture(caller: Caller, feature: str, spec: str, path: str, *, draft: bool = False) -> File:
    export = hand_off_request(caller, feature, spec, draft=draft)
    content = files_of(export.space, load_hand_off(export)).get(path)
    if not isinstance(content, bytes):
        raise NotFound(f"This hand-off has no picture “{path[:80]}”. Its `pictures` has their paths.")
    return File(path, content, f"image/{path.rpartition('.')[2]}")


def hand_off_request(caller: Caller, feature: str, spec: str, *, draft: bool = False) -> ExportRequest:
    space = caller.feature(feature)
    key = find_readable(load_graph(space), spec, "spec").ref
    return request_for(space, "hand-off.zip", spec=key, is_draft=draft)

"""The interface of an exporter, and the request for one of its files.

To add a format, subclass `Exporter` in a module of its own and list it in `registry.py`.
"""

import mimetypes
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from django.utils import timezone

from disco.common.errors import Invalid
from disco.exporters.documents.answers import superseded_answers
from disco.exporters.documents.assets import InlineAssets
from disco.exporters.documents.edition import Edition, load_edition, load_images, require_signatures
from disco.exporters.documents.pdf import print_with_progress, require_pdf, require_room
from disco.folder.files import ZIP, as_zip
from disco.items.graph import Graph, Node
from disco.items.models import Space
from disco.jobs.kinds import Progress
from disco.signoff.changes import pending_change, without_the_change
from disco.signoff.loading import load_signoffs

HTML, PDF, DOCX, MARKDOWN = "html", "pdf", "docx", "md"
# Any other suffix gets the type that Python knows for it.
MEDIA_TYPES = {
    HTML: "text/html; charset=utf-8",
    DOCX: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    MARKDOWN: "text/markdown; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "reqif": "application/xml",
    "reqifz": ZIP,
    "zip": ZIP,
}


class Group(StrEnum):
    """The headings of the Documents page."""

    READING = "To read"
    TABLES = "For spreadsheets and trackers"
    REPOSITORY = "For a repository"


class Exporter(ABC):
    """One document or format. It only writes: rights, the log, the cache and jobs are in `services.py`."""

    # In addresses and commands, such as "brd".
    name: str
    label: str
    suffixes: tuple[str, ...]

    # Where the Documents page lists it, if at all, and what it says there.
    group: Group | None = None
    description = ""
    icon = "file-text"

    space_kind = Space.Kind.FEATURE
    # It can be of one spec, which the request names; or it has to be.
    takes_spec = False
    needs_spec = False
    # It tells of the time since a date or a sign-off, which the request names.
    takes_since = False
    has_signed_edition = True
    # It never shows a pending change.
    follows_version = False
    # It is of the signed version, unless the request asks for a draft.
    has_draft = False
    can_include_classified = True
    # A share link can open its HTML.
    is_shareable = False
    # Turn this off if a file can change while its space and the product context do not.
    is_cached = True

    @abstractmethod
    def render(self, export: "ExportRequest") -> bytes:
        """Returns the file, or for a PDF the HTML to print. Raises Refused if there is nothing to export."""

    def check(self, export: "ExportRequest") -> None:
        """Raises what `render` would refuse, before a request is logged or queued."""
        if export.from_signed:
            require_signatures(load_signoffs(export.space))
        if export.suffix == PDF:
            require_pdf()
            require_room(self.render(export).decode())

    def assets(self, suffix: str) -> InlineAssets | None:
        """Returns the style and script inside the file. A browser is told to run only those."""
        return None

    def assets_of(self, export: "ExportRequest") -> InlineAssets | None:
        """Override this one where they differ by workspace."""
        return self.assets(export.suffix)

    def why_draft(self, edition: Edition) -> str | None:
        """Returns why it does not count as signed: "" if it does, and None if it is never signed."""
        return None

    def name_in_log(self, export: "ExportRequest") -> str:
        return export.name


class ZipExporter(Exporter):
    """An exporter of several files, which the command can also write into a directory."""

    suffixes = ("zip",)

    @abstractmethod
    def files(self, export: "ExportRequest") -> Mapping[str, str | bytes]:
        """Returns the files, by path from the repository's root."""

    @abstractmethod
    def write(self, out: Path, files: Mapping[str, bytes], *, is_private: bool) -> list[Path]:
        """Writes the files into a directory, and returns those of the user's that it had to set aside."""

    def render(self, export: "ExportRequest") -> bytes:
        return as_zip(self.files(export))


def spec_named(space: Space, graph: Graph, key: str) -> Node:
    spec = graph.find(key)
    if spec is None or spec.kind != "spec":
        raise Invalid(f"{space.name} has no spec {key[:80]}.", field="spec")
    return spec


def no_progress(percent: int, message: str) -> None:
    pass


@dataclass(frozen=True)
class ExportRequest:
    """One file that somebody wants. Whoever builds it has found a space that they may see."""

    space: Space
    exporter: Exporter
    suffix: str
    from_signed: bool = False
    includes_classified: bool = False
    # A spec's key, for an exporter that takes one.
    spec: str = ""
    is_draft: bool = False
    # All of the signed version, which leaves out a pending change. While nothing is signed, the working copy.
    follows_version: bool = False
    since: str = ""

    @property
    def name(self) -> str:
        return f"{self.exporter.name}.{self.suffix}"

    @property
    def variant(self) -> str:
        """The name with its options, such as "brd-signed.pdf"."""
        marks = (
            "-DRAFT" * self.is_draft + "-signed" * self.from_signed + "-classified" * self.includes_classified
        )
        return f"{self.spec}{'-' * bool(self.spec)}{self.exporter.name}{marks}.{self.suffix}"

    @property
    def file_name(self) -> str:
        return f"{(self.space.workspace if self.space.is_context else self.space).slug}-{self.variant}"

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES.get(self.suffix) or mimetypes.types_map.get(
            f".{self.suffix}", "application/octet-stream"
        )

    @property
    def assets(self) -> InlineAssets | None:
        return self.exporter.assets_of(self)

    def load_edition(self) -> Edition:
        """Reads the feature as this request wants it: signed or current, classified items in or withheld."""
        edition = load_edition(
            self.space, from_signed=self.from_signed, includes_classified=self.includes_classified
        )
        if not (self.follows_version and pending_change(edition.signoffs)):
            return edition
        version = without_the_change(self.space, edition.signoffs)
        images, superseded = load_images(self.space, version.graph), superseded_answers(version.graph)
        return replace(edition, signoffs=version, images=images, superseded=superseded, has_a_change=True)

    def render(self, progress: Progress = no_progress) -> bytes:
        """Makes the file, and checks no right. Times are in UTC, as it is passed on to other zones."""
        progress(10, "Writing")
        with timezone.override("UTC"):
            content = self.exporter.render(self)
        return print_with_progress(content.decode(), progress) if self.suffix == PDF else content

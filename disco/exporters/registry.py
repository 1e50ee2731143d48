"""Lists the exporters, in the order in which pages, the command and the API offer them."""

from django.utils.module_loading import import_string

from disco.exporters.base import Exporter, ExportRequest, spec_named
from disco.items.loading import load_graph
from disco.items.models import Space

CLASSES = (
    "disco.exporters.document.DocumentTextExporter",
    "disco.exporters.dashboard.DashboardExporter",
    "disco.exporters.update.UpdateExporter",
    "disco.exporters.brief.exporter.BriefExporter",
    "disco.exporters.brd.BrdExporter",
    "disco.exporters.srs.SrsExporter",
    "disco.exporters.rtm.RtmExporter",
    "disco.exporters.requirements.RequirementsExporter",
    "disco.exporters.jira.BacklogExporter",
    "disco.exporters.jira.PlanExporter",
    "disco.exporters.folder.FolderExporter",
    "disco.exporters.speckit.SpecKitExporter",
    "disco.exporters.hand_off.HandOffExporter",
    "disco.exporters.log.LogExporter",
    "disco.exporters.roadmap.RoadmapExporter",
    "disco.exporters.study.StudyExporter",
)
EXPORTERS: dict[str, Exporter] = {each.name: each() for each in map(import_string, CLASSES)}


def request_for(
    space: Space,
    name: str,
    *,
    from_signed: bool = False,
    includes_classified: bool = False,
    spec: str = "",
    is_draft: bool = False,
    follows_version: bool = False,
    since: str = "",
) -> ExportRequest:
    """Builds the request for a name such as "brd.pdf", without the options that its exporter lacks.

    Raises LookupError if no exporter makes that file, and Invalid if there is no such spec.
    """
    kind, _, suffix = name.partition(".")
    exporter = EXPORTERS[kind]
    if suffix not in exporter.suffixes:
        raise LookupError(name)
    return ExportRequest(
        space,
        exporter,
        suffix,
        from_signed and exporter.has_signed_edition,
        includes_classified and exporter.can_include_classified,
        spec_named(space, load_graph(space), spec).ref if spec and exporter.takes_spec else "",
        is_draft and exporter.has_draft,
        follows_version or exporter.follows_version,
        since if exporter.takes_since else "",
    )

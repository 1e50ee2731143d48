"""The roadmap as one HTML file. It is the same for everyone, so it leaves out private features."""

from dataclasses import replace

from django.template.loader import render_to_string

from disco.exporters import dashboard
from disco.exporters.base import HTML, Exporter, ExportRequest
from disco.exporters.documents.assets import InlineAssets
from disco.items.models import Space
from disco.reporting.roadmap import load_roadmap

ASSETS = replace(dashboard.ASSETS, styles=(*dashboard.ASSETS.styles, "css/roadmap.css"))


class RoadmapExporter(Exporter):
    name = "roadmap"
    label = "Roadmap"
    suffixes = (HTML,)
    # The product context stands for the workspace.
    space_kind = Space.Kind.CONTEXT
    has_signed_edition = can_include_classified = False
    is_shareable = True

    def render(self, export: ExportRequest) -> bytes:
        workspace = export.space.workspace
        context = {
            "assets": ASSETS,
            "workspace": workspace,
            "roadmap": load_roadmap(workspace.spaces.open_to_all(), quotes_signers=False),
        }
        return render_to_string("exporters/dashboard/roadmap.html", context).encode()

    def assets(self, suffix: str) -> InlineAssets:
        return ASSETS

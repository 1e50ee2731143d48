"""The one-page brief for a meeting: problem, picture, success, scope, timeline and asks."""

from functools import lru_cache

from django.template.loader import render_to_string

from disco.exporters.base import DOCX, HTML, PDF, Exporter, ExportRequest, Group
from disco.exporters.brief.content import Brief
from disco.exporters.brief.fitting import Page
from disco.exporters.documents.assets import InlineAssets
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.signatures import why_draft
from disco.reporting.status import load_status
from disco.workspaces.brand import brand_of

FOR_PDF = ("export/print-fonts.css", "export/brief.css")
FOR_BROWSER = ("export/brief.css", "export/brief-browser.css", "export/banner.css")


class BriefExporter(Exporter):
    name = "brief"
    label = "One-page brief"
    description = "For a meeting: the problem, a picture, success, scope, timeline and asks."
    icon = "scroll-text"
    group = Group.READING
    suffixes = (HTML, PDF, DOCX)
    is_shareable = True

    def render(self, export: ExportRequest) -> bytes:
        edition, brand = export.load_edition(), brand_of(export.space.workspace_id)
        page = Page(Brief(edition, load_status(export.space), brand, self.why_draft(edition)))
        if export.suffix == DOCX:
            # Importing python-docx would slow every start.
            from disco.exporters.brief.word import brief_docx

            return brief_docx(page)
        context = {"assets": export.assets, "page": page, "brief": page.brief}
        return render_to_string("exporters/brief.html", context).encode()

    def assets_of(self, export: ExportRequest) -> InlineAssets:
        brand = brand_of(export.space.workspace_id)
        return _assets(FOR_PDF if export.suffix == PDF else FOR_BROWSER, brand.colour, brand.ink)

    def why_draft(self, edition: Edition) -> str:
        return why_draft(edition, with_specs=False)


@lru_cache(maxsize=8)
def _assets(styles: tuple[str, ...], colour: str, ink: str) -> InlineAssets:
    return InlineAssets(styles, further_style=f":root {{ --brand: {colour}; --link: {ink}; }}\n")

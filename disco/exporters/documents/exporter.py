"""The exporter that writes a document's outline as HTML, PDF or Word."""

from disco.exporters.base import DOCX, HTML, PDF, Exporter, ExportRequest, Group
from disco.exporters.documents.assets import InlineAssets
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.html import document_assets, document_html
from disco.exporters.documents.layout import Outline, assemble
from disco.workspaces.brand import Brand, brand_of


class DocumentExporter(Exporter):
    """A subclass gives the outline, and gets a cover, contents, the DRAFT mark and the appendices."""

    outline: Outline
    suffixes: tuple[str, ...] = (HTML, PDF, DOCX)
    group = Group.READING
    is_shareable = True

    def render(self, export: ExportRequest) -> bytes:
        edition = export.load_edition()
        document, brand = assemble(self.outline, edition), brand_of(export.space.workspace_id)
        if export.suffix == DOCX:
            # Importing python-docx would slow every start.
            from disco.exporters.documents.word.document import document_docx

            return document_docx(document, edition, brand)
        return document_html(document, edition, brand, _assets(brand, export.suffix)).encode()

    def assets_of(self, export: ExportRequest) -> InlineAssets:
        return _assets(brand_of(export.space.workspace_id), export.suffix)

    def why_draft(self, edition: Edition) -> str:
        return self.outline.why_draft(edition)


def _assets(brand: Brand, suffix: str) -> InlineAssets:
    return document_assets(brand.colour, brand.ink, is_for_pdf=suffix == PDF)

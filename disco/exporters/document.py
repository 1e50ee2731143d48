"""A feature's or a spec's own document, as Markdown, HTML, PDF or Word."""

from collections.abc import Iterator

from django.template.loader import render_to_string

from disco.common.errors import Refused
from disco.documents.layout import escaped
from disco.exporters.base import DOCX, HTML, MARKDOWN, PDF, Exporter, ExportRequest, Group
from disco.exporters.documents.assets import InlineAssets
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.html import Markup
from disco.exporters.documents.layout import warnings
from disco.exporters.documents.text import DocumentText
from disco.items.graph import Node

FOR_PDF = InlineAssets(("export/text.css",))
FOR_BROWSER = InlineAssets((*FOR_PDF.styles, "export/text-browser.css"))


class DocumentTextExporter(Exporter):
    name = "document"
    label = "The document"
    description = "Your own text in your own order, with its pictures and diagrams."
    suffixes = (HTML, PDF, DOCX, MARKDOWN)
    group = Group.READING
    takes_spec = True

    def render(self, export: ExportRequest) -> bytes:
        edition = export.load_edition()
        spec = edition.graph.find(export.spec) if export.spec else None
        if export.spec and spec is None:
            raise Refused(f"{export.spec} is not signed yet, so it has no signed revisions to export.")
        text, notices = DocumentText(edition.graph, spec, edition), list(warnings(edition))
        title = spec.title if spec else edition.name
        if export.suffix == MARKDOWN:
            quoted = (f"> **{each.title}.** {escaped(each.text)}\n" for each in notices)
            return "\n".join([f"# {escaped(title)}\n", *quoted, text.markdown()]).encode()
        byline = " · ".join(filter(None, _byline(edition, spec)))
        if export.suffix == DOCX:
            # Importing python-docx would slow every start.
            from disco.exporters.documents.word.text import text_docx

            return text_docx(edition, title, byline, notices, text.html())
        context = {
            "assets": self.assets(export.suffix),
            "title": title,
            "byline": byline,
            "notices": Markup(edition, set()).blocks(notices),
            "footer": " · ".join(dict.fromkeys(each.title for each in notices)),
            "text": text.html(),
        }
        return render_to_string("exporters/documents/text.html", context).encode()

    def assets(self, suffix: str) -> InlineAssets:
        return FOR_PDF if suffix == PDF else FOR_BROWSER


def _byline(edition: Edition, spec: Node | None) -> Iterator[str]:
    if spec:
        yield from (spec.key, edition.name)
    else:
        yield edition.detail("owner")
        yield (date := edition.detail("target_date")) and f"target {date}"
    if edition.is_from_signed:
        yield "Signed text only"

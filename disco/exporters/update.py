"""An update as a file: the lines that the Updates page drafts."""

from django.template.loader import render_to_string

from disco.documents.layout import escaped
from disco.exporters.base import HTML, MARKDOWN, Exporter, ExportRequest, Group
from disco.exporters.documents.assets import InlineAssets
from disco.reporting.status import load_status
from disco.reporting.updates.draft import Draft
from disco.reporting.updates.since import since_named

ASSETS = InlineAssets(("css/tokens.css", "export/update.css"))


class UpdateExporter(Exporter):
    name = "update"
    label = "Update"
    description = "For those who follow it: what has changed since the last update, in about ten lines."
    icon = "bell"
    group = Group.READING
    suffixes = (HTML, MARKDOWN)
    takes_since = True
    has_signed_edition = False
    can_include_classified = False
    is_cached = False

    def render(self, export: ExportRequest) -> bytes:
        status = load_status(export.space)
        draft = Draft(status, since_named(status, export.since))
        title, period = (
            f"{export.space.name}: update",
            f"As of {status.today:%-d %b %Y}, {draft.since.words}.",
        )
        if export.suffix == MARKDOWN:
            points = "".join(f"- {escaped(line)}\n" for line in draft.lines)
            return f"# {escaped(title)}\n\n{escaped(period)}\n\n{points}".encode()
        context = {"assets": ASSETS, "title": title, "period": period, "lines": draft.lines}
        return render_to_string("exporters/update.html", context).encode()

    def assets(self, suffix: str) -> InlineAssets:
        return ASSETS

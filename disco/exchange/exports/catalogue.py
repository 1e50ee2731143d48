"""What can be exported, and as which files."""

from dataclasses import dataclass

from disco.exchange.dashboard import page
from disco.exchange.documents import html
from disco.exchange.documents.assembly import Outline, assemble
from disco.exchange.documents.brd import BRD
from disco.exchange.documents.brief import BRIEF
from disco.exchange.documents.edition import Edition
from disco.exchange.documents.inlining import Inlined
from disco.exchange.documents.rtm import RTM
from disco.exchange.documents.srs import SRS

HTML = "html"
PDF = "pdf"
MEDIA_TYPES = {HTML: "text/html; charset=utf-8", PDF: "application/pdf"}


@dataclass(frozen=True)
class Output:
    name: str
    label: str
    # Whom it is for, in one line.
    audience: str
    icon: str
    # None for the dashboard, which is neither printed to PDF nor signed.
    outline: Outline | None = None

    @property
    def suffixes(self) -> tuple[str, ...]:
        return (HTML, PDF) if self.outline else (HTML,)


DASHBOARD = Output(
    "dashboard",
    "Dashboard",
    "For anyone with 30 seconds: where it stands, and who is awaited.",
    "layout-dashboard",
)
DOCUMENTS = (
    Output(
        "brief", "Decision brief", "For those who decide: the proposal and its checks.", "scroll-text", BRIEF
    ),
    Output("brd", "Business requirements (BRD)", "For sponsors: objectives, scope and risks.", "target", BRD),
    Output(
        "srs", "Software requirements (SRS)", "For engineers: requirements and criteria.", "file-text", SRS
    ),
    Output("rtm", "Traceability matrix (RTM)", "For QA and auditors: from intent to test.", "route", RTM),
)
OUTPUTS = {output.name: output for output in (DASHBOARD, *DOCUMENTS)}


@dataclass(frozen=True)
class Order:
    """One file that somebody wants."""

    output: Output
    suffix: str
    from_signed: bool = False
    includes_classified: bool = False

    @classmethod
    def named(cls, name: str, *, from_signed: bool = False, includes_classified: bool = False) -> "Order":
        """Takes a name such as "brd.pdf", and raises LookupError for one that is not offered."""
        kind, _, suffix = name.partition(".")
        output = OUTPUTS[kind]
        if suffix not in output.suffixes:
            raise LookupError(name)
        return cls(output, suffix, from_signed and output.outline is not None, includes_classified)

    @property
    def name(self) -> str:
        return f"{self.output.name}.{self.suffix}"

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.suffix]

    @property
    def assets(self) -> Inlined:
        if self.output.outline is None:
            return page.ASSETS
        return html.FOR_PDF if self.suffix == PDF else html.FOR_BROWSER

    def as_html(self, edition: Edition) -> str:
        if self.output.outline is None:
            return page.dashboard_html(edition)
        return html.document_html(assemble(self.output.outline, edition), edition, self.assets)

    def file_name(self, slug: str) -> str:
        marks = "-signed" * self.from_signed + "-classified" * self.includes_classified
        return f"{slug}-{self.output.name}{marks}.{self.suffix}"

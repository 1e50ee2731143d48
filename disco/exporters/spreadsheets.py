"""The cells and the About sheet that the exports for spreadsheets, Jira and ReqIF share."""

from collections.abc import Sequence

from disco.common.markdown import unescaped
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.items import badges
from disco.exporters.documents.signatures import why_draft
from disco.importers.tables.grid import Heading, Sheet
from disco.items.graph import Node
from disco.items.keys import scope_of
from disco.items.withholding import PLACEHOLDER


def words(node: Node) -> str:
    return PLACEHOLDER if node.withheld else unescaped(node.text)


def status(node: Node) -> str:
    marks = [badge.text for badge in badges(node)] + [node.classification.capitalize()] * node.withheld
    return ", ".join(dict.fromkeys([node.standing.capitalize(), *marks]))


def joined_keys(nodes: Sequence[Node], spec: Node) -> str:
    """Lists the items by key. One that is not of this spec gets its full reference."""
    return ", ".join(node.key if scope_of(node.ref) == spec.ref else node.ref for node in nodes)


def draft_status(edition: Edition) -> str:
    reason = why_draft(edition, with_specs=True)
    return f"DRAFT. {reason}" if reason else "Signed"


def about_sheet(edition: Edition, *notes: tuple[str, str]) -> Sheet:
    rows = [
        ("Workspace", edition.workspace),
        ("Status", draft_status(edition)),
        ("Made from", "The signed revisions" if edition.is_from_signed else f"Version {edition.version}"),
        ("Made at", f"{edition.made_at:%Y-%m-%d %H:%M %Z}"),
        ("Sensitive and regulated items", "Included" if edition.includes_classified else "Withheld"),
        *notes,
    ]
    return Sheet("About", (Heading("Feature", 30), Heading(edition.name, 90)), rows)

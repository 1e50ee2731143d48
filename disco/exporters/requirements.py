"""The requirements as a sheet that can be edited and imported again, or as ReqIF."""

from disco.exporters.base import Exporter, ExportRequest, Group
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.items import provenance
from disco.exporters.reqif import reqif, reqifz
from disco.exporters.spreadsheets import about_sheet, joined_keys, status, words
from disco.hooks import item_kinds
from disco.importers.releases import release_cell
from disco.importers.tables.columns import FIELDS, SPEC_TITLE, STAMP, write_criteria
from disco.importers.tables.csv_files import write_csv
from disco.importers.tables.grid import Heading, Sheet, cut, tidy
from disco.importers.tables.stamps import EDITABLE, Stamp
from disco.importers.tables.xlsx import write_xlsx
from disco.items.state import CITES
from specs.contents import covering

WIDTHS = {"title": 22, "text": 60, "notes": 32, "priority": 12, "release": 11}
REQUIREMENT_HEADINGS = (
    Heading(FIELDS["spec"], 11),
    Heading(SPEC_TITLE, 24, is_muted=True),
    Heading(FIELDS["key"], 11),
    *(Heading(FIELDS[name], WIDTHS.get(name, 16)) for name in EDITABLE),
    Heading(FIELDS["criteria"], 60, is_muted=True),
    *(Heading(label, is_muted=True) for label in (FIELDS["links"], "Status")),
    *(Heading(label, 30, is_muted=True) for label in ("Provenance", STAMP)),
)
HOW_TO_EDIT = (
    "Change the columns with a black heading, add rows with no ID, and import the file again. Keep the "
    f"column “{STAMP}”: it shows what was changed in Disco meanwhile. Deleting a row deletes nothing."
)


class RequirementsExporter(Exporter):
    name = "requirements"
    label = "Requirements"
    description = "For Excel, where you can edit them and import them again, or as ReqIF for other tools."
    icon = "grid-3x3"
    group = Group.TABLES
    suffixes = ("xlsx", "csv", "reqif", "reqifz")

    def render(self, export: ExportRequest) -> bytes:
        write = {"xlsx": _xlsx, "csv": _csv, "reqif": reqif, "reqifz": reqifz}[export.suffix]
        return write(export.load_edition())


def _xlsx(edition: Edition) -> bytes:
    return write_xlsx([_requirements(edition, is_cut=True), about_sheet(edition, ("To edit", HOW_TO_EDIT))])


def _csv(edition: Edition) -> bytes:
    return write_csv(_requirements(edition, is_cut=False))


def _requirements(edition: Edition, *, is_cut: bool) -> Sheet:
    graph, kind = edition.graph, item_kinds["requirement"]
    rows = []
    for spec in graph.of("spec"):
        for node in graph.children(spec, "requirement"):
            values = kind.as_typed({name: "" if node.withheld else node.get(name) or "" for name in EDITABLE})
            values["text"], values["release"] = words(node), release_cell(node.values)
            criteria = covering(graph, node, "criterion")
            values["criteria"] = write_criteria([(each.key, words(each)) for each in criteria])
            values["links"] = joined_keys(graph.targets(node, CITES), spec)
            # The stamp is of what the cell holds, so that a text that was cut does not pass for edited.
            values = {name: cut(tidy(value)) if is_cut else value for name, value in values.items()}
            stamp = Stamp.of(edition.slug, node.ref, values)
            values |= {
                name: kind.show(name, values[name], {}) for name in ("type", "priority") if values[name]
            }
            about = [status(node), provenance(edition, node), str(stamp)]
            rows.append([spec.key, spec.title, node.key, *values.values(), *about])
    return Sheet("Requirements", REQUIREMENT_HEADINGS, rows)

"""Makes small tables and archives, and reads exports back."""

import csv
import io
import zipfile

from openpyxl import Workbook, load_workbook

from disco.exporters.registry import request_for


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def ods(*rows):
    """A cell is its text, or its text and the number of rows that it spans, or None if it is covered."""

    def cell(given):
        if given is None:
            return "<table:covered-table-cell/>"
        text, height = given if isinstance(given, tuple) else (given, 1)
        return (
            f'<table:table-cell office:value-type="string" table:number-rows-spanned="{height}">'
            f"<text:p>{text}</text:p></table:table-cell>"
        )

    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {names}><office:body><office:spreadsheet>"
            f'<table:table table:name="Backlog">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def zipped(files):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return output.getvalue()


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {path: archive.read(path) for path in archive.namelist()}


def exported(feature, name, **options):
    return request_for(feature.space, name, **options).render()


def cells(content, sheet=0):
    if content.startswith(b"PK"):
        rows = load_workbook(io.BytesIO(content)).worksheets[sheet].values
        return [["" if cell is None else cell for cell in row] for row in rows]
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def records(content):
    header, *rows = cells(content)
    return [dict(zip(header, row, strict=True)) for row in rows]


def as_csv(rows):
    output = io.StringIO()
    writer = csv.DictWriter(output, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return output.getvalue().encode()


def requirements(reading):
    return [(found.key, found.values) for found in reading.of("requirement")]

"""Small Word documents and PDFs, written by the formats' own rules."""

import zlib
from xml.sax.saxutils import escape

from disco.folder.files import as_zip

W = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="urn:mc" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)
# The ids are those of a German Word.
STYLES = """<w:style w:styleId="Titel"><w:name w:val="Title"/></w:style>
<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
<w:style w:styleId="Own"><w:name w:val="Chapter"/><w:basedOn w:val="berschrift1"/></w:style>
<w:style w:styleId="Verzeichnis1"><w:name w:val="toc 1"/></w:style>"""
LISTS = [[("bullet", "•")] * 2, [("decimal", "FR-%1"), ("lowerLetter", "%2)")], [("upperRoman", "%1.")]]


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{escape(text)}</w:t></w:r>"


def para(text, style="", numbering=0, level=0, more=""):
    settings = f'<w:pStyle w:val="{style}"/>' * bool(style)
    settings += f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{numbering}"/></w:numPr>' * bool(
        numbering
    )
    return f"<w:p><w:pPr>{settings}{more}</w:pPr>{text if text.startswith('<w:') else run(text)}</w:p>"


def heading(text):
    return para(text, "berschrift1")


def row(*cells, more=""):
    inner = "".join(f"<w:tc>{''.join(map(para, cell.splitlines()))}</w:tc>" for cell in cells)
    return f"<w:tr><w:trPr>{more}</w:trPr>{inner}</w:tr>"


def docx(*body, prologue=""):
    numbering = ""
    for number, levels in enumerate(LISTS, 1):
        numbering += f'<w:abstractNum w:abstractNumId="{number}">'
        for level, (style, label) in enumerate(levels):
            numbering += (
                f'<w:lvl w:ilvl="{level}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/></w:lvl>'
            )
        numbering += f'</w:abstractNum><w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'
    return as_zip(
        {
            "word/document.xml": f"{prologue}<w:document {W}><w:body>{''.join(body)}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {W}>{STYLES}</w:styles>",
            "word/numbering.xml": f"<w:numbering {W}>{numbering}</w:numbering>",
        }
    )


def text_at(x, y, text, size=10, font="F1"):
    """`y` counts from the top of the page."""
    said = text.encode("cp1252").replace(b"(", b"\\(").replace(b")", b"\\)")
    return b"BT /%s %d Tf %d %d Td (%s) Tj ET\n" % (font.encode(), size, x, 842 - y, said)


def pdf(*pages):
    font = b"<< /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>"
    fonts = b"<< /Font << /F1 %s /F2 %s /F3 %s >> >>" % tuple(
        font % name for name in (b"Helvetica", b"Helvetica-Bold", b"Courier")
    )
    kids = b" ".join(b"%d 0 R" % (3 + 2 * at) for at in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages)),
    ]
    for page in pages:
        packed = zlib.compress(page, 1)
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources %s /Contents %d 0 R >>"
            % (fonts, len(objects) + 2),
            b"<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream" % (len(packed), packed),
        ]
    content, table = bytearray(b"%PDF-1.4\n"), b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, each in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%s\nendobj\n" % (number, each)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (
        len(objects) + 1,
        len(content),
    )
    return bytes(content) + table + trailer

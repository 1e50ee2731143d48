"""Embeds the typeface in a Word file, so that it looks the same where that is not installed."""

from functools import cache
from uuid import NAMESPACE_URL, uuid5

from docx.document import Document as WordFile
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls

from disco.exporters.documents.assets import STATIC

FAMILY = "Inter"
# In the order of the schema.
FACES = ("Regular", "Bold", "Italic")
OBFUSCATED = "application/vnd.openxmlformats-officedocument.obfuscatedFont"


@cache
def _obfuscated(face: str) -> tuple[str, bytes]:
    """Word takes a font only with its first 32 bytes masked by a key (ECMA-376, 17.8.1)."""
    content, key = (STATIC / "fonts" / f"inter-{face.lower()}.ttf").read_bytes(), uuid5(NAMESPACE_URL, face)
    masked = bytes(byte ^ mask for byte, mask in zip(content, key.bytes[::-1] * 2, strict=False))
    return f"{{{str(key).upper()}}}", masked + content[len(masked) :]


def embed_fonts(file: WordFile) -> None:
    relations, package = file.part.rels, file.part.package
    for name in [name for name, each in relations.items() if each.reltype == RELATIONSHIP_TYPE.FONT_TABLE]:
        del relations[name]
    keys = (_obfuscated(face)[0] for face in FACES)
    faces = "".join(
        f'<w:embed{face} r:id="rId{number}" w:fontKey="{key}"/>'
        for number, (face, key) in enumerate(zip(FACES, keys, strict=True), 1)
    )
    # A program that reads no embedded font takes the other name, or any of the family.
    about = '<w:altName w:val="Arial"/><w:family w:val="swiss"/><w:pitch w:val="variable"/>'
    xml = f'<w:fonts {nsdecls("w", "r")}><w:font w:name="{FAMILY}">{about}{faces}</w:font></w:fonts>'
    table = Part(PackURI("/word/fontTable.xml"), CONTENT_TYPE.WML_FONT_TABLE, xml.encode(), package)
    for number, face in enumerate(FACES, 1):
        font = Part(PackURI(f"/word/fonts/font{number}.odttf"), OBFUSCATED, _obfuscated(face)[1], package)
        table.load_rel(RELATIONSHIP_TYPE.FONT, font, f"rId{number}")
    file.part.relate_to(table, RELATIONSHIP_TYPE.FONT_TABLE)

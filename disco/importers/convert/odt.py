"""Converts an OpenDocument text. Pandoc skips text boxes and equations, so those are rewritten first."""

from lxml import etree

from disco.common.archives import Archive
from disco.common.errors import Invalid
from disco.importers.convert import pandoc
from disco.importers.convert.conversion import COMMENTED, CONTENTS, EMBEDDED, TRACKED, Conversion
from disco.importers.convert.inlines import linear
from disco.importers.convert.parts import Element, attribute, number, read_part, stored
from disco.importers.convert.tree import markdown_of

TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
LEFT_OUT = {"annotation": COMMENTED, "tracked-changes": TRACKED, "table-of-content": CONTENTS}


def convert_odt(conversion: Conversion, content: bytes) -> str:
    archive = Archive(conversion.name, content)
    parts = {path: archive.read(path) for path in archive.files}
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise Invalid(f"{conversion.name}: is protected by a password. Save a copy without one.")
    document = read_part(archive, "content.xml")
    for tag, remark in LEFT_OUT.items():
        if document.find(f".//{{*}}{tag}") is not None:
            conversion.warn(remark)
            etree.strip_elements(document, f"{{*}}{tag}", with_tail=False)
    for margin in read_part(archive, "styles.xml").iterfind(".//{*}master-page/*"):
        conversion.warn_of_margin(margin.itertext())
    for frame in reversed(list(document.iter("{*}frame", "{*}custom-shape"))):
        _open(conversion, archive, frame)
    _set_title(document)
    parts["content.xml"] = etree.tostring(document)
    text = markdown_of(pandoc.parse(conversion.name, stored(parts), "odt"), conversion)
    conversion.check_kept(
        (words for each in document.iter(f"{TEXT}p", f"{TEXT}h") for words in each.itertext()), text
    )
    return text


def _open(conversion: Conversion, archive: Archive, frame: Element) -> None:
    """Writes an equation as text, and puts the paragraphs of a text box after the one that holds it."""
    if (embedded := frame.find("{*}object")) is not None:
        folder = (attribute(embedded, "href") or "").strip("./")
        root = embedded[0] if len(embedded) else read_part(archive, f"{folder}/content.xml")
        is_equation = etree.QName(root).localname == "math"
        if not is_equation:
            conversion.warn(EMBEDDED)
        words = linear(root) if is_equation else ""
    elif inner := frame.findall("{*}text-box/*") or frame.findall(f"{TEXT}p"):
        holder, words = next(frame.iterancestors(f"{TEXT}p", f"{TEXT}h"), frame), ""
        for child in reversed(inner):
            holder.addnext(child)
    else:
        return
    frame.clear(keep_tail=True)
    frame.tag, frame.text = f"{TEXT}span", words


def _set_title(document: Element) -> None:
    styles = {
        attribute(each, "name"): attribute(each, "parent-style-name") for each in document.iter("{*}style")
    }
    for paragraph in document.iter(f"{TEXT}p"):
        if "Title" in (style := attribute(paragraph, "style-name"), styles.get(style)):
            paragraph.tag = f"{TEXT}h"
            for heading in document.iter(f"{TEXT}h"):
                level = 0 if heading is paragraph else number(attribute(heading, "outline-level"), 1)
                heading.set(f"{TEXT}outline-level", str(level + 1))
            return

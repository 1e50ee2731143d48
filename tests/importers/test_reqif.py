import pytest

from disco.common.errors import Invalid
from disco.importers.formats import read
from tests.importers.documents import bring, keys, links, said
from tests.importers.tables.files import exported, requirements, zipped


def thing(identifier, kind, **values):
    inner = "".join(
        f"<ATTRIBUTE-VALUE-XHTML><DEFINITION><R>{name}</R></DEFINITION><THE-VALUE><x:div>{value}</x:div>"
        "</THE-VALUE></ATTRIBUTE-VALUE-XHTML>"
        for name, value in values.items()
    )
    inner = f"<TYPE><R>{kind}</R></TYPE><VALUES>{inner}</VALUES>"
    return f'<SPEC-OBJECT IDENTIFIER="{identifier}">{inner}</SPEC-OBJECT>'


def place(identifier, *below):
    children = f"<CHILDREN>{''.join(below)}</CHILDREN>"
    return f"<SPEC-HIERARCHY><OBJECT><R>{identifier}</R></OBJECT>{children}</SPEC-HIERARCHY>"


def relation(source, target):
    return f"<SPEC-RELATION><SOURCE><R>{source}</R></SOURCE><TARGET><R>{target}</R></TARGET></SPEC-RELATION>"


RICH = (
    "Offer the <x:b>café’s</x:b>\n seat:<x:ul><x:li>by text</x:li><x:li>in 10<x:sup>3</x:sup> s</x:li></x:ul>"
    "<x:table><x:tr><x:td>a|b</x:td></x:tr></x:table>"
)
DOCUMENT = f"""<?xml version="1.0" encoding="UTF-8"?>
<REQ-IF xmlns="http://www.omg.org/spec/ReqIF/20110401/reqif.xsd" xmlns:x="http://www.w3.org/1999/xhtml">
<CORE-CONTENT><REQ-IF-CONTENT>
<SPEC-TYPES><SPEC-OBJECT-TYPE IDENTIFIER="t1"><SPEC-ATTRIBUTES>
  <ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="id" LONG-NAME="ReqIF.ForeignID"/>
  <ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="chapter" LONG-NAME="ReqIF.ChapterName"/>
  <ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="body" LONG-NAME="ReqIF.Text"/>
  <ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="nameless"/>
</SPEC-ATTRIBUTES></SPEC-OBJECT-TYPE></SPEC-TYPES>
<SPEC-OBJECTS>
{thing("_loose", "undefined", nameless="Keep the order.")}
{thing("_offer", "t1", id="12", body=RICH)}
{thing("_head", "t1", chapter="Offers")}
{thing("_join", "t1", id="SB-3", body="Join the line.")}
</SPEC-OBJECTS>
<SPEC-RELATIONS>{relation("_offer", "_join")}{relation("_join", "_offer")}{relation("_join", "_gone")}
</SPEC-RELATIONS>
<SPECIFICATIONS><SPECIFICATION IDENTIFIER="s" LONG-NAME="Waitlist"><CHILDREN>
{place("_head", place("_offer"), place("_lost"))}{place("_join")}
</CHILDREN></SPECIFICATION></SPECIFICATIONS>
</REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>"""
OFFER = "Offer the **café’s** seat:\n\n- by text\n- in 10^3 s\n\n| a\\|b |\n| --- |"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.reqif", DOCUMENT.encode()),
        ("a.xml", DOCUMENT.replace("\n", "\r\n").encode("utf-16")),
        ("a.reqif", DOCUMENT.encode("cp1252")),
        ("a.reqifz", zipped({"in/a.REQIF": DOCUMENT, "in/sketch.png": "x"})),
    ],
    ids=["plain", "UTF-16", "Windows-1252", "zipped"],
)
def test_requirements_headings_and_relations(name, content):
    reading = read(name, content)
    assert (reading.name, said(reading, "spec_note", "title")) == ("Waitlist", ["Offers"])
    assert requirements(reading) == [
        ("FR-12", {"text": OFFER, "category": "Offers"}),
        ("SB-3", {"text": "Join the line."}),
        (None, {"text": "Keep the order."}),
    ]
    assert links(reading, "requirement") == [["SB-3"], ["FR-12"], []]
    assert reading.warnings == [
        "The hierarchy names the object “_lost”, which is not in the file.",
        "Objects outside the hierarchy go at the end of the last spec: 1.",
        "A relation is left out: the file lacks “_gone”.",
    ]
    assert ("sketch.png" in str(reading.unmapped)) == name.endswith("z")


REFUSED = {
    "line 12: is not well-formed XML": DOCUMENT[: DOCUMENT.index("_loose") + 250].encode(),
    "XML entities": DOCUMENT.replace("<REQ-IF ", '<!DOCTYPE r [<!ENTITY a "b">]><REQ-IF ', 1).encode(),
    "is not ReqIF": b'<?xml version="1.0"?><project/>',
    "no SPEC-OBJECT": b"<REQ-IF/>",
    "nested too deeply": DOCUMENT.replace("by text", "<x:i>" * 3000 + "</x:i>" * 3000).encode(),
    "holds no .reqif file": zipped({"notes.txt": "x"}),
    "outside the archive": zipped({"../a.reqif": DOCUMENT}),
    "damaged zip": zipped({"a.reqif": DOCUMENT})[:-30],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_file_and_the_cause(cause):
    with pytest.raises(Invalid, match=f"^a.reqif: .*{cause}"):
        read("a.reqif", REFUSED[cause])


def test_an_object_is_followed_by_its_identifier(team):
    first = bring(team, DOCUMENT, "a.reqif")
    assert set(bring(team, DOCUMENT, "a.reqif").plan.counts) == {"unchanged"}
    second = bring(team, DOCUMENT.replace("Keep the order.", "Wholly other words."), "b.reqif")
    assert (second.space, second.plan.counts) == (first.space, {"unchanged": 4, "changed": 1})


def test_an_export_reads_back(feature):
    text = "=1 < 2 & more\nlines\n\nand a paragraph"
    for title in ("Join", "Leave"):
        spec = feature.add("spec", title=title)
        own = feature.add(
            "requirement", parent=spec, text=text, type="quality", priority="wont", notes="a\nb"
        )
        feature.add("criterion", parent=spec, text="It shows.", links={"covers": [own]})
        feature.add("rule", parent=spec, text="Be fair.", links={"cites": [own]})
    reading = read("out.reqifz", exported(feature, "requirements.reqifz"))
    assert (said(reading, "spec", "title"), reading.warnings) == (["Join", "Leave"], [])
    values = {"text": text, "type": "quality", "priority": "wont", "notes": "a\nb"}
    assert requirements(reading) == [("NFR-1", values | {"is_later": True, "release": ""})] * 2
    assert keys(reading, "criterion") == ["AC-1"] * 2
    assert links(reading, "criterion") == links(reading, "rule") == [["NFR-1"]] * 2

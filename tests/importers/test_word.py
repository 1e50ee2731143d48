import pytest

from disco.common.errors import Invalid
from disco.folder.files import as_zip
from disco.importers.formats import read
from tests.importers.documents import keys, links, said
from tests.importers.papers import W, docx, heading, para, row, run
from tests.importers.tables.files import unzipped


def reading_of(*body):
    return read("prd.docx", docx(para("Gift cards", "Titel"), *body))


def test_headings_are_known_by_style_and_contents_are_left_out():
    reading = reading_of(
        para("Requirements 2", "Verzeichnis1"),
        para("Out of scope", "Own", numbering=3),
        para("Paper cards.", numbering=1),
        para("Requirements", numbering=3, more='<w:outlineLvl w:val="0"/>'),
        para(run("Balance. ", "<w:b/>") + run("A holder can see it."), numbering=1),
    )
    assert reading.name == "Gift cards"
    assert [line for line in reading.text.split("\n") if line.startswith("##")] == [
        "## I. Out of scope",
        "## II. Requirements",
    ]
    assert "Requirements 2" not in reading.text
    assert said(reading, "scope", side="out") == ["Paper cards."]
    assert said(reading, "requirement", "title") == ["Balance"]


def test_keys_that_word_numbers_are_kept_with_what_is_nested_under_them():
    reading = reading_of(
        heading("Requirements"),
        para("The shop must sell cards.", numbering=2),
        para("Given a basket, when it is paid, then a code is sent.", numbering=2, level=1),
        para("The till must accept them.", numbering=2),
    )
    assert keys(reading, "requirement") == ["FR-1", "FR-2"]
    assert links(reading, "criterion") == [["FR-1"]]


def test_tracked_changes_are_read_as_accepted():
    gone = "<w:del><w:r><w:delText>one year</w:delText></w:r></w:del>"
    reading = reading_of(
        heading("Requirements"),
        para(
            run("FR-1: A card must last ") + gone + f"<w:ins>{run('two years')}</w:ins>",
            more="<w:rPr><w:del/></w:rPr>",
        ),
        para(run(" from its sale.") + run(" Or not.", "<w:strike/>") + run(" Ask legal.", "<w:vanish/>")),
        para(f"<w:moveFrom>{run('FR-2: It must have a code.')}</w:moveFrom>"),
        para(f"<w:moveTo>{run('FR-2: It must have a code.')}</w:moveTo>"),
    )
    assert said(reading, "requirement") == [
        "A card must last two years from its sale. ~~Or not.~~",
        "It must have a code.",
    ]
    assert len(reading.warnings) == 2
    assert "tracked changes" in reading.warnings[0]


def test_a_table_keeps_its_cells_whole():
    rows = [
        row("Checkout"),
        row("ID", "Requirement", "Priority", "Acceptance"),
        row("FR-1", "The state must be new | used.", "Must", "Given A, then B.\nGiven C, then D."),
        row("FR-2", "Deleted.", "Must", "", more="<w:del/>"),
    ]
    reading = reading_of(heading("Requirements"), f"<w:tbl>{''.join(rows)}</w:tbl>")
    assert said(reading, "requirement", priority="must") == ["The state must be new | used."]
    assert links(reading, "criterion") == [["FR-1"], ["FR-1"]]


def test_a_table_with_no_header_loses_no_row():
    table = f"<w:tbl>{row('FR-1', 'It must sell.')}{row('FR-2', 'It must refund.')}</w:tbl>"
    assert reading_of(heading("Requirements"), table).text.endswith(
        "|  |  |\n| --- | --- |\n| FR-1 | It must sell. |\n| FR-2 | It must refund. |\n"
    )


def test_a_text_box_is_read_once_and_what_looks_like_markdown_stays_text():
    box = f"<w:txbxContent>{para('FR-1: It must sell.')}</w:txbxContent>"
    twice = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    both = f"<w:r><mc:AlternateContent>{twice}</mc:AlternateContent></w:r>"
    tagged = run("SSR7 ", "<w:vanish/>") + run("The till shall refund.")
    reading = reading_of(
        heading("Requirements"), para("```"), para("<!-- x"), para(both), para(tagged), para("-->")
    )
    assert keys(reading, "requirement") == ["FR-1", "SSR7"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (docx(), "is empty"),
        (docx(para("<w:r><w:drawing><w:blip/></w:drawing></w:r>")), "holds only pictures, as a scan does"),
        (docx(para("Text"))[:200], "is a damaged zip archive"),
        (docx("<w:p>"), "word/document.xml: is damaged"),
        (docx(para("Text"), prologue='<!DOCTYPE d [<!ENTITY a "b">]>'), "declares XML entities"),
        (docx("<w:sdt>" * 3000 + "</w:sdt>" * 3000), "is nested too deeply"),
        (as_zip({"word/document.xml": " " * (26 << 20)}), "25 MB a file"),
        (as_zip({"word/document.xml": "", "../up": ""}), "lies outside the archive"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "is protected by a password"),
        (b"\xd0\xcf\x11\xe0", "is in an old Office format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(Invalid, match=rf"^prd\.docx: .*{cause}"):
        read("prd.docx", content)


def test_code_is_not_read_unless_all_of_the_document_has_its_style():
    sample = para("FR-9: It must be a sample.", "Code")
    assert keys(reading_of(heading("Requirements"), para("FR-1: It must sell."), sample), "requirement") == [
        "FR-1"
    ]
    assert keys(read("prd.docx", docx(sample)), "requirement") == ["FR-9"]


def test_endnotes_are_read_as_footnotes_are():
    marked = para(run("FR-1: A card must last.") + '<w:r><w:endnoteReference w:id="2"/></w:r>')
    notes = f'<w:endnotes {W}><w:endnote w:id="2">{para("Five years in Ireland.")}</w:endnote></w:endnotes>'
    text = read("prd.docx", as_zip({**unzipped(docx(marked)), "word/endnotes.xml": notes})).text
    assert "must last. [note 1]" in text
    assert "[note 1] Five years in Ireland." in text


def test_symbols_powers_and_fractions_keep_their_meaning():
    def run(text, look=""):
        return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'

    def sign(font, code):
        return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'

    raised = '<w:vertAlign w:val="superscript"/>'
    terms = "<m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>n+20</m:t></m:r></m:den>"
    fraction = f"<m:oMath><m:f>{terms}</m:f></m:oMath>"
    limits = [sign("Symbol", "F0A3"), run(" 10"), run("6", raised), run(" by the 1"), run("st", raised)]
    content = docx(
        f"<w:p>{run('FR-1: Keep ')}{fraction}{run(' ')}{''.join(limits)}{sign('Wingdings', 'F028')}</w:p>"
    )
    reading = read("prd.docx", content)
    assert said(reading, "requirement") == ["Keep 1/(n+20) ≤ 10⁶ by the 1st"]
    assert reading.warnings == ["Signs in a font such as Wingdings were left out."]

"""Documents as people and their programs save them, and the Markdown that each becomes."""

import base64
import quopri
import socket
from io import BytesIO

import pypandoc
import pytest
from PIL import Image

from disco.common.errors import Invalid
from disco.documents.blocks import read_markdown, write_markdown
from disco.folder.files import as_zip
from disco.importers.convert import pandoc
from disco.importers.convert.conversion import COMMENTED, Conversion
from disco.importers.formats import read, read_path
from tests.importers.papers import docx, heading, para, row, run
from tests.importers.tables.files import unzipped

ID = "0123456789abcdef" * 2


def picture(kind="PNG"):
    Image.new("RGB", (60, 40), "red").save(saved := BytesIO(), kind)
    return saved.getvalue()


PNG = picture()
INLINE = f"data:image/png;base64,{base64.b64encode(PNG).decode()}"


def shown(reading):
    """The document as it is understood, with each picture that was kept as PICTURE."""
    text = write_markdown(read_markdown(reading.text))
    for address in reading.pictures:
        text = text.replace(address, "PICTURE")
    return text.rstrip("\n")


def markdown(name, content):
    return shown(read(name, content.encode() if isinstance(content, str) else content))


EVERYTHING = """# Goals

Sell *more* **cards**: 10⁶ by [May](https://example.com/may). [note 1]

# Requirements

1. Sell
2. Refund

| ID | Requirement |
| --- | --- |
| FR-1 | It is new \\| used. |

## Footnotes

[note 1] Or June."""


@pytest.mark.parametrize("suffix", ["docx", "odt", "rtf", "rst"])
def test_a_document_comes_back_whole_with_its_picture(tmp_path, suffix):
    (tmp_path / "till.png").write_bytes(PNG)
    source = EVERYTHING.replace("10⁶", "10^6^").replace(" [note 1]\n", "[^1]\n\n![](till.png)\n")
    source = source.replace("## Footnotes\n\n[note 1]", "[^1]:")
    path = tmp_path / f"prd.{suffix}"
    pypandoc.convert_text(source, suffix, "markdown", ["-s"], outputfile=str(path), cworkdir=str(tmp_path))
    reading, _ = read_path(path)
    blocks = [block for block in read_markdown(reading.text) if block.style != "picture"]
    assert write_markdown(blocks).strip() == EVERYTHING
    assert (list(reading.pictures.values()), reading.warnings) == ([PNG], [])


TYPED = {
    "front matter": (
        "---\ntitle: 'Cards'\ntarget_date: May\n---\n## A\n## B",
        "# Cards\n\nTarget date: May\n\n## A\n\n## B",
    ),
    "a cell over a blank line": (
        "| A | B |\n|-|-|\n| one\n\ntwo | three |\nAfter.",
        "| A | B |\n| --- | --- |\n| one<br>two | three |\n\nAfter.",
    ),
    "a rule of the wrong width, and a pipe in code": (
        "| A | B |\n|---|\n| `a|b` | c |",
        "| A | B |\n| --- | --- |\n| `a\\|b` | c |",
    ),
    "rows with no last pipe": (
        "| A | B\n|-|-\n| one\ntwo | three\n| four | five",
        "| A | B |\n| --- | --- |\n| one<br>two | three |\n| four | five |",
    ),
    "front matter with spaces that do not break": ("---\ntitle:\xa0A\n---\n#\xa0B", "Title: A\n\n# B"),
    "a table that goes on below a gap": (
        "| ID | B |\n|-|-|\n| FR-1 | a |\n\n| FR-2 | b |\n|-|-|\n\n| FR-3 | c |\n\n| C | D |\n|-|-|",
        "| ID | B |\n| --- | --- |\n| FR-1 | a |\n| FR-2 | b |\n| FR-3 | c |\n\n| C | D |\n| --- | --- |",
    ),
    "tabs": ("ID\tText\n\ta | b", "| ID | Text |\n| --- | --- |\n|  | a \\| b |"),
    "an HTML table with a merged cell": (
        'Before\n<table><tr><th>A<th>B</tr>\n<tr><td rowspan="2">**a**<td>b</tr><tr><td>c</tr>'
        "</table>\nAfter",
        "Before\n\n| A | B |\n| --- | --- |\n| **a** | b |\n| **a** | c |\n\nAfter",
    ),
    "a control character": ("<pre>a&#1;b</pre>", "```\nab\n```"),
    "a callout": ("<aside>\nMind <b>this</b>.\n</aside>\n\nNot this.", "> Mind **this**.\n\nNot this."),
    "a toggle": (
        "# T\n## Notes\n<details><summary>More</summary>\n\n    Hidden words.\n</details>",
        "# T\n\n## Notes\n\n### More\n\nHidden words.",
    ),
    "HTML in code": ("`<b>a</b>`\n\n```\n<table></table>\n![](a.png)\n```",) * 2,
    "a footnote": ("So.[^1]\n\n[^1]: Sometimes", "So.[^1]\n\n[^1\\]: Sometimes"),
    "plain text": (
        "CARDS\n\nGoals\n~~~~~\n    Sell more.\n\n2. Big risks\n\n• Fraud.\n\nA sentence.\n---",
        "## CARDS\n\n## Goals\n\nSell more.\n\n## 2. Big risks\n\n- Fraud.\n\nA sentence.\n\n---",
    ),
}


@pytest.mark.parametrize("kind", TYPED)
def test_text_is_read_as_it_was_meant(kind):
    assert markdown("prd.md", TYPED[kind][0]) == TYPED[kind][1]


@pytest.mark.parametrize(
    "written",
    [f"![Till]({INLINE})", f'<img alt="Till" src="{INLINE}">', f"![Till][image1]\n\n[image1]: <{INLINE}>"],
    ids=["markdown", "html", "google docs"],
)
def test_an_inline_picture_is_kept(written):
    reading = read("prd.md", f"See:\n\n{written}".encode())
    assert (shown(reading), list(reading.pictures.values())) == ("See:\n\n![Till](PICTURE)", [PNG])


def test_only_pictures_inside_a_files_folder_are_read_and_the_others_are_named(tmp_path):
    (folder := tmp_path / "prd").mkdir()
    (tmp_path / "outside.png").write_bytes(PNG)
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    (folder / "the till.bmp").write_bytes(picture("BMP"))
    (folder / "logo.svg").write_text("<svg/>")
    names = ("the%20till.bmp", "../outside.png", "link.png", "logo.svg", "https://example.com/a.png")
    (folder / "prd.md").write_text("See " + " ".join(f"![]({name})" for name in names))
    reading, _ = read_path(folder / "prd.md")
    assert shown(reading) == (
        "See ![](PICTURE) ![](../outside.png) ![](link.png) [picture left out] ![](https://example.com/a.png)"
    )
    assert [each.rpartition(": ")[2] for each in reading.warnings[:2]] == [
        "outside.png, link.png.",
        "logo.svg.",
    ]


def test_a_page_runs_nothing_and_fetches_nothing(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Hidden")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        page = (
            '<html><script>alert(1)</script><p onclick="x()"><a href="javascript:x()">Go</a>'
            " &lt;u&gt; 2*3</p>"
            f'<img src="{address}"><iframe src="{address}"></iframe>'
        )
        assert markdown("a.html", page) == f"Go \\<u> 2\\*3\n\n![]({address}){address}"
        reading = read("a.rst", f"Words.\n\n.. include:: {secret}\n\n.. image:: {address}\n".encode())
        assert "Hidden" not in reading.text
        assert "includes other files" in reading.warnings[0]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_zip_from_google_docs():
    page = (
        "<html><head><style>.c1{font-weight:700}</style></head>"
        '<body><p class="c2 title">Cards</p><h1>Goals</h1>'
        '<p><span class="c1">Owner: </span>'
        '<a href="https://www.google.com/url?q=https://example.com/&sa=D">Dana</a>'
        '<sup><a href="#cmnt1" id="cmnt_ref1">[a]</a></sup></p><ul class="lst-kix_a-0"><li>One</li></ul>'
        '<ul class="lst-kix_a-1"><li>Inner</li></ul><ul class="lst-kix_a-0"><li>Two</li></ul>'
        '<p><img src="images/image1.png"></p><div><p><a href="#cmnt_ref1">[a]</a>Drop it</p></div>'
    )
    reading = read("Cards.zip", as_zip({"Cards.html": page, "images/image1.png": PNG}))
    assert shown(reading) == (
        "# Cards\n\n## Goals\n\n**Owner:** [Dana](https://example.com/)\n\n- One\n  - Inner\n"
        "- Two\n\n![](PICTURE)"
    )
    assert reading.warnings[0] == COMMENTED


def test_a_page_from_notion():
    page = (
        '<html><header><h1 class="page-title">Cards</h1><table><tr><th>Owner</th><td>Dana</td></tr></table>'
        '</header><h1>Goals</h1><ul><li><div class="checkbox checkbox-on"></div>Ship</li></ul>'
        '<ul class="toggle"><li><details><summary>Risks</summary><p>Fraud.</p></details></li></ul>'
        '<pre><code class="language-Mermaid">graph TD</code></pre>'
    )
    assert markdown("Cards.html", page) == (
        "# Cards\n\n|  |  |\n| --- | --- |\n| Owner | Dana |\n\n## Goals\n\n- [x] Ship\n\n"
        "## Risks\n\nFraud.\n\n"
        "```mermaid\ngraph TD\n```"
    )


def test_a_nested_zip_from_notion_with_a_sub_page_and_a_database():
    files = {
        f"Cards {ID}.md": f"# Cards\n\n[Backlog](Cards/Backlog%20{ID}.csv)\n\n[Why](Cards/Why%20{ID}.md)",
        f"Cards/Backlog {ID}.csv": "Name,Priority\nSell,Must",
        f"Cards/Backlog {ID}_all.csv": "Name,Priority\nSell,Must\nRefund,Could",
        f"Cards/Backlog/Sell {ID}.md": "# Sell\n\nPriority: Must",
        f"Cards/Backlog/Refund {ID}.md": "# Refund\n\nPriority: Could\n\nWithin a week.",
        f"Cards/Why {ID}.md": "# Why\n\n## Decision\n\n![](Why/till.png)",
        "Cards/Why/till.png": PNG,
        "Cards/Why/terms.pdf": "",
    }
    reading = read("Export.zip", as_zip({"Export-Part-1.zip": as_zip(files)}))
    assert shown(reading) == (
        "# Cards\n\nBacklog\n\n| Name | Priority |\n| --- | --- |\n| Sell | Must |\n| Refund | Could |\n\n"
        "[Why](#why)\n\n## Why\n\n### Decision\n\n![](PICTURE)\n\n## Refund\n\n"
        "Priority: Could\n\nWithin a week."
    )
    assert reading.warnings[0].endswith("were left out: terms.pdf.")


def test_a_word_export_from_confluence_is_a_web_archive():
    page = '<html><h1>Cards</h1><p>Café <img src="abc1"></p></html>'
    part = b"--B\r\nContent-Type: %s\r\nContent-Transfer-Encoding: %s\r\nContent-Location: file:///C:/%s\r\n\r\n%s\r\n"
    content = (
        b'Subject: Exported From Confluence\r\nContent-Type: multipart/related;\r\n\tboundary="B"\r\n\r\n'
        + part % (b"text/html; charset=UTF-8", b"quoted-printable", b"a", quopri.encodestring(page.encode()))
        + part % (b"application/octet-stream", b"base64", b"abc1", base64.encodebytes(PNG))
        + b"--B--"
    )
    assert markdown("Cards.doc", content) == "# Cards\n\nCafé ![](PICTURE)"


def test_a_folder_is_read_in_the_order_of_its_index(tmp_path):
    (tmp_path / "parts").mkdir()
    files = {"index.md": "# T\n\n- [Z](parts/z.md)\n- [A](a.md)", "a.md": "## A", "b.md": "# B"}
    for path, text in {**files, "parts/z.md": "# Z\n\n![](z.png)"}.items():
        (tmp_path / path).write_text(text)
    (tmp_path / "parts/z.png").write_bytes(PNG)
    assert shown(read_path(tmp_path)[0]).endswith("## Z\n\n![](PICTURE)\n\n## A\n\n## B")


def test_words_headings_may_be_only_large_or_bold():
    large, bold = '<w:sz w:val="32"/>', "<w:b/>"
    text = para("The shop sells cards all year, at the till and online.")
    assert (
        markdown("a.docx", docx(para(run("Why now", large)), text, para(run("Who for", large)), text))[:9]
        == "# Why now"
    )
    assert markdown("a.docx", docx(para(run("Goals", bold)), para("• Sell."))) == "## Goals\n\n- Sell."


def test_a_table_that_goes_on_is_one_and_another_table_is_not():
    tables = [
        [("No", "Requirement"), ("1", "Sell")],
        [("No", "Requirement"), ("2", "Refund")],
        [("3", "Log"), ("4", "End")],
    ]
    tables.append([("Term", "Meaning"), ("Till", "A desk")])
    body = "<w:p/>".join(f"<w:tbl>{''.join(row(*cells) for cells in rows)}</w:tbl>" for rows in tables)
    styles = [block.style for block in read_markdown(markdown("a.docx", docx(heading("T"), body)))]
    assert styles == ["heading", "table", "row", "row", "row", "row", "table", "row"]


def test_a_table_that_goes_on_below_a_caption_has_its_header_again():
    first, second = row("ID", "Priority") + row("FR-1", "Must"), row("FR-2", "Could")
    text = markdown(
        "a.docx", docx(f"<w:tbl>{first}</w:tbl>", para("(continued)"), f"<w:tbl>{second}</w:tbl>")
    )
    assert text.endswith("(continued)\n\n| ID | Priority |\n| --- | --- |\n| FR-2 | Could |")


def test_words_strict_format_is_read_too():
    usual, strict = (
        b"schemas.openxmlformats.org/wordprocessingml/2006",
        b"purl.oclc.org/ooxml/wordprocessingml",
    )
    parts = unzipped(docx(heading("Goals"), para("Sell.", numbering=1)))
    content = as_zip({path: part.replace(usual, strict) for path, part in parts.items()})
    assert markdown("a.docx", content) == "# Goals\n\n- Sell."


def test_words_that_the_converter_passes_over_are_named():
    conversion = Conversion("a.docx")
    conversion.check_kept(["It must se", "ll cards", "A lost line"], "It must **se**ll cards")
    assert conversion.finish(read("a.md", b"A")).warnings[0] == "Some words could not be kept: “A lost line”."


@pytest.mark.parametrize(
    ("limit", "value", "cause"), [("MAX_SECONDS", 0.001, "seconds"), ("MAX_MEGABYTES", 9, "MB")]
)
def test_pandoc_is_held_to_its_limits(monkeypatch, limit, value, cause):
    monkeypatch.setattr(pandoc, limit, value)
    with pytest.raises(Invalid, match=f"is over the limit of {value} {cause}"):
        read("a.html", b"<html>" + b"<p>Some words</p>" * 30_000)


def test_a_space_from_confluence_starts_with_its_first_page():
    files = {
        "SHOP/index.html": '<html><h2>Available Pages:</h2><a href="Z_1.html">Z</a><a href="A_2.html">A</a>',
        "SHOP/Z_1.html": '<html><h1><span id="title-text">Shop : Cards</span></h1><h1>Goals</h1>'
        '<img src="attachments/1/2.png?width=9"><div id="footer">Generated</div>',
        "SHOP/A_2.html": "<html><h1>Notes</h1>",
        "SHOP/attachments/1/2.png": PNG,
        "SHOP/styles/site.css": "",
    }
    reading = read("export.zip", as_zip(files))
    assert shown(reading) == "# Cards\n\n## Goals\n\n![](PICTURE)\n\n## Notes"
    assert len(reading.warnings) == 1


def test_a_section_that_reads_like_a_decision_stays_part_of_its_prd():
    files = {"index.md": "# Cards", "goals.md": "# Goals", "risks.md": "# Risks"}
    files["storage.md"] = "# Storage\n\n## Context\n\nA.\n\n## Decision\n\nB."
    assert read("prd.zip", as_zip(files)).format == "prd"


def test_what_only_looks_like_a_links_definition_is_kept():
    text = markdown(
        "prd.md",
        "See [it][a] and [b]. The [Status] is known.\n\n[unused]: https://example.com/u\n"
        '[a]: https://example.com/a "Its title"\n[b]: https://example.com/b\n\n'
        "- [Owner]: Dana\n\n> [Due]: soon\n\n[Status]: Draft\n",
    )
    assert text.startswith('See [it](<https://example.com/a> "Its title") and [b](<https://example.com/b>).')
    assert all(words in text for words in ("example.com/u", "Dana", "soon", ": Draft", "The [Status] is"))


def test_toggles_nest_and_their_summaries_may_take_several_lines():
    inner = "<details>\n<summary>\nReturns\n</summary>\n\n- Two\n</details>\n"
    text = f"<details><summary>Requirements</summary>\n\n- One\n\n{inner}</details>\n\n{inner}"
    headings = [line for line in markdown("prd.md", f"# Cups\n\n{text}").split("\n") if line[:1] == "#"]
    assert headings == ["# Cups", "## Requirements", "### Returns", "## Returns"]


def test_a_pages_controls_are_kept_in_a_sentence_and_named_elsewhere():
    page = b"<html><nav>Home</nav><p>Press <button>Save</button> now.</p><div hidden>Old plan</div></html>"
    reading = read("prd.html", page)
    assert shown(reading) == "Press Save now."
    assert reading.warnings[0].endswith("were left out: “Home”, “Old plan”.")


def test_an_asciidocs_byline_is_kept():
    assert read("prd.adoc", b"= Cups\nDana Ortiz\nv1.0, 2027-01-02\n\nWe lend cups.\n").owner == "Dana Ortiz"


def test_an_opendocuments_page_header_is_named(tmp_path):
    pypandoc.convert_text("We lend cups.", "odt", "gfm", outputfile=tmp_path / "prd.odt")
    parts = unzipped((tmp_path / "prd.odt").read_bytes())
    header = b"<style:header><text:p>Board only</text:p></style:header><style:footer>"
    parts["styles.xml"] = parts["styles.xml"].replace(b"<style:footer>", header)
    assert read("prd.odt", as_zip(parts)).warnings[0].endswith("were left out: “Board only”.")

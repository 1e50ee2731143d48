import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image, PngImagePlugin

from disco.common.errors import NotAllowed
from disco.exporters import services
from disco.exporters.registry import request_for
from disco.items.spaces import context_of
from disco.workspaces.brand import USUAL, Brand, brand_of, contrast_on_white, set_brand
from disco.workspaces.forms import BrandForm
from tests.exporters.documents.test_word import Word
from tests.exporters.reading import export, export_pdf


def picture(size=(1800, 300), mode="RGB"):
    notes, content = PngImagePlugin.PngInfo(), io.BytesIO()
    notes.add_text("Author", "xyzzy")
    Image.new(mode, size, 1).save(content, "PNG", pnginfo=notes)
    return content.getvalue()


def save(team, logo=None, *, by=None, **values):
    data = {"colour": "#0B6E99", "seen": BrandForm(team.workspace.pk, None).initial["seen"], **values}
    data |= {"logo": SimpleUploadedFile("logo.png", logo)} if logo else {}
    return team.client(by or team.admin).post(reverse("brand", args=[team.workspace.slug]), data)


def test_documents_carry_the_logo_and_the_colour_and_stored_ones_are_made_anew(team, feature):
    stored = request_for(feature.space, "brd.docx")
    assert not Word(services.get_file(None, stored)).file.inline_shapes
    assert save(team, picture()).status_code == 302
    logo = brand_of(team.workspace.pk).logo
    assert (Image.open(io.BytesIO(logo)).size, b"xyzzy" in logo) == ((900, 150), False)

    word = Word(services.get_file(None, stored))
    assert (len(word.file.inline_shapes), word.has("0B6E99"), word.has("B23A28")) == (1, True, False)
    for name in ("brief", "brd", "srs", "rtm"):
        page = export(feature, f"{name}.html")
        assert page.values("img", "class") == ["logo"]
        assert "--brand: #0b6e99; --link: #0b6e99;" in page.source
    response = team.client(team.viewer).get(feature.space.page_url("documents") + "brd.html")
    assert re.search(r"style-src '(.*?)'", response["Content-Security-Policy"])[1] in response.text
    assert [each.image.size for each in export_pdf(feature.space, "brd.pdf").pages[0].images] == [(900, 150)]
    note = context_of(team.workspace.pk).log.last().as_entry().data["what"]
    assert note == "Changed the look of documents: the colour from #e8614d to #0b6e99, and the logo."


def test_the_logo_stays_until_it_is_removed(team):
    save(team, picture())
    save(team, colour="#112233")
    assert brand_of(team.workspace.pk).logo
    save(team, colour="#112233", remove_logo="on")
    assert brand_of(team.workspace.pk) == Brand("#112233")
    save(team, reset="")
    assert brand_of(team.workspace.pk) == USUAL


@pytest.mark.parametrize(
    ("logo", "colour", "message"),
    [
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "#112233", "must be a PNG"),
        (picture()[:200], "#112233", "must be a PNG"),
        (picture() + bytes(2 << 20), "#112233", "limited to 2 MB"),
        (picture((5000, 5000), "1"), "#112233", "16 million pixels"),
        (picture(), "red; } body {", "six hexadecimal digits"),
    ],
    ids=["svg", "cut off", "too large", "too many pixels", "no colour"],
)
def test_what_is_no_logo_or_no_colour_is_refused_and_nothing_is_saved(team, logo, colour, message):
    assert message in save(team, logo, colour=colour).text
    assert brand_of(team.workspace.pk) == USUAL


def test_only_an_admin_changes_them_and_not_over_a_change_that_they_have_not_seen(team):
    assert save(team, by=team.product).status_code == 403
    with pytest.raises(NotAllowed):
        set_brand(team.product, team.workspace, Brand("#112233"))
    seen = BrandForm(team.workspace.pk, None).initial["seen"]
    save(team, colour="#112233")
    save(team, colour="#445566", seen=seen)
    assert brand_of(team.workspace.pk) == Brand("#112233")


@pytest.mark.parametrize("colour", ["#ffffff", "#ffee00", "#00ff00", "#7fdbff", "#e8614d", "#000000"])
def test_text_in_any_colour_is_easy_to_read(colour):
    assert contrast_on_white(list(bytes.fromhex(Brand(colour).ink[1:]))) >= 5.2

import json
import re
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from disco.common.errors import Invalid
from disco.folder.files import as_zip
from disco.items.models import Space
from disco.jobs.models import Job
from disco.jobs.runner import run_job
from discovery.models import Feature as Details
from tests.documents.documents import Document
from tests.importers.documents import WAITLIST, bring
from tests.team import Feature, Team


@pytest.fixture
def url(team):
    return reverse("import", args=[team.workspace.slug])


@pytest.fixture
def browser(team):
    return team.client(team.product)


def upload(content, name="waitlist-prd.md"):
    return {"file": SimpleUploadedFile(name, content)}


@pytest.mark.django_db(transaction=True)
def test_upload_preview_and_import(url, browser):
    preview = browser.post(url, upload(WAITLIST.encode()))
    assert "Join the line" in preview.text
    assert ">Changelog</h2>" in preview.text
    assert ">FR-001</button>" in preview.text
    assert not Space.objects.features().exists()
    pages = [browser.post(url, {"ticket": preview.context["ticket"], "name": "Seats"}).url for _ in range(2)]
    run_job(Job.objects.get(kind="import").pk)
    pages.append(browser.post(url, {"ticket": preview.context["ticket"], "name": "Seats"}).url)
    feature = Space.objects.features().get()
    assert feature.name == "Seats"
    assert len(set(pages)) == 1
    assert f'href="{feature.page_url("document")}"' in browser.get(pages[0]).text


def test_a_changed_document_shows_its_diff(team, url, browser):
    bring(team)
    changed = WAITLIST.replace("line after 30", "line after 45").replace("| G-1, G-2 |", "| G-2 |")
    page = browser.post(url, {"text": changed}).text
    assert "This is a new version of a document in" in page
    assert "<del>30</del><ins>45</ins>" in page
    assert "<del>G-1</del>" in page


def test_what_is_chosen_in_the_preview_is_imported(team, url, browser):
    document = Document(Feature(team, bring(team).space))
    document.replace("line after 30", "line after 20")
    changed = WAITLIST.replace("line after 30", "line after 45") + "\nSeats are never sold twice.\n"
    preview = browser.post(url, {"text": changed})
    assert "<del>20</del><ins>45</ins>" in preview.text
    [answer] = set(re.findall(r'name="(answer-\w+)"', preview.text))
    [position] = re.findall(r'data-position="(\d+)"', preview.text)
    form = {"ticket": preview.context["ticket"], "into": document.space.slug, answer: "take"}
    page = browser.post(url, form | {"tracking": json.dumps({position: "nonsense"})}).text
    assert "could not be read" in page
    assert 'value="take" checked' in page
    browser.post(url, form | {"tracking": json.dumps({position: "rule"})})
    run_job(Job.objects.get(kind="import").pk)
    assert document.feature["FR-3"].text.endswith("45 minutes.")
    assert document["never sold"].item.kind == "rule"


def test_into_is_preselected(feature, url, browser):
    assert 'value="class-waitlist" selected' in browser.get(url, {"into": "class-waitlist"}).text


def test_pasted_text_survives_an_error(url, browser):
    page = browser.post(url, {"text": "Mine, \x01 all mine"}).text
    assert "line 1: is not text" in page
    assert "all mine</textarea>" in page


def test_a_taken_name_keeps_the_preview(feature, url, browser):
    ticket = browser.post(url, {"text": WAITLIST}).context["ticket"]
    page = browser.post(url, {"ticket": ticket, "name": "class waitlist"}).text
    assert "A feature has this name already" in page
    assert "Join the line" in page


def test_a_file_that_is_not_text_is_refused(url, browser):
    assert "logo.md: is an image, not text." in browser.post(url, upload(b"\x89PNG\r\n", "logo.md")).text


def test_markup_in_a_document_stays_text(url, browser):
    page = browser.post(url, {"text": "# <script>a</script>\n## Requirements\n- <script>b</script>"}).text
    assert "&lt;script&gt;b" in page
    assert "<script>" not in page


def test_only_product_imports_and_only_their_own_upload(team, url, browser):
    ticket = browser.post(url, {"text": WAITLIST}).context["ticket"]
    assert team.client(team.engineer).post(url, {"text": WAITLIST}).status_code == 403
    assert team.client(Team("Other").founder).get(url).status_code == 404
    assert team.client(team.founder).post(url, {"ticket": ticket, "name": "Mine"}).status_code == 409
    assert not Job.objects.filter(kind="import").exists()


def test_an_empty_file_is_called_empty_whatever_its_name(url, browser):
    assert "prd.docx: is empty." in browser.post(url, upload(b"", "prd.docx")).text


@pytest.mark.parametrize("is_folder", [False, True])
def test_shipped_work_is_imported_as_reference(url, browser, is_folder):
    sample = Path(__file__).parents[1] / "samples/class-waitlist"
    files = {str(path.relative_to(sample)): path.read_text() for path in sample.glob("requirements/**/*.md")}
    preview = browser.post(
        url, upload(as_zip(files), "folder.zip") if is_folder else upload(WAITLIST.encode())
    )
    assert 'name="is_reference"' in preview.text
    browser.post(url, {"ticket": preview.context["ticket"], "name": "Seats", "is_reference": "on"})
    run_job(Job.objects.get(kind__startswith="import").pk)
    assert Details.objects.get(space__items__kind="spec").is_reference


def test_an_import_takes_no_gate_away_and_repeats_as_reference(team):
    bring(team)
    with pytest.raises(Invalid, match="exists, with its gates"):
        bring(team, is_reference=True)
    for _ in range(2):
        bring(team, name="Shipped", is_reference=True)
    assert list(Details.objects.order_by("pk").values_list("is_reference", flat=True)) == [False, True]

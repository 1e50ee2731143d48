import pytest

from disco.accounts.models import Membership
from disco.exporters.base import ExportRequest
from disco.jobs.models import Job
from disco.jobs.runner import run_job
from tests.exporters.reading import Page, needs_pdf
from tests.team import Team

FEATURE = "/w/studio/f/class-waitlist"
DOCUMENTS = f"{FEATURE}/documents/"
HTMX = {"HX-Request": "true"}


def ask_for(client, name, **options):
    """Presses the button, lets the job run, and returns the address that the page then offers."""
    assert "<progress" in client.post(DOCUMENTS + name, options, headers=HTMX).text
    job = Job.objects.exclude(requested_by=None).latest("pk")
    run_job(job.pk)
    return Page(client.get(job.get_absolute_url(), headers=HTMX).content).values("a", "href")[0]


@pytest.fixture
def secretive(feature):
    feature.add("persona", title="The Informant", classification="sensitive")
    return feature


def test_the_page_says_which_documents_are_signed(feature, team):
    text = Page(team.client(team.viewer).get(DOCUMENTS).content).text
    assert text.count("DRAFT") == 4
    assert "Signed revisions only" not in text
    feature.sign_through("G2")
    text = Page(team.client(team.viewer).get(DOCUMENTS).content).text
    assert "Business requirements (BRD) Signed" in text
    assert "Software requirements (SRS) DRAFT" in text
    assert "Signed revisions only" in text


def test_a_viewer_downloads_a_document_that_a_job_made(feature, team):
    client = team.client(team.viewer)
    feature.sign_through("G0")
    response = client.get(ask_for(client, "brd.html", signed=1))
    assert response["Content-Disposition"] == 'attachment; filename="class-waitlist-brd-signed.html"'
    assert "with signed text only" in Page(response.content).text


def test_the_dashboard_opens_current_and_under_its_own_policy(feature, team):
    client = team.client(team.viewer)
    persona = feature.add("persona", title="The Informant")
    response = client.get(f"{FEATURE}/dashboard/")
    assert "The Informant" in response.text
    assert response["Content-Disposition"].startswith("inline")
    policy = Page(response.content).values("meta", "content")[0]
    assert response["Content-Security-Policy"] == f"{policy}; frame-ancestors 'none'"
    assert "unsafe" not in policy
    feature.edit(persona, classification="regulated")
    assert "The Informant" not in client.get(f"{FEATURE}/dashboard/").text


def test_a_link_to_a_pdf_that_is_behind_makes_it_again(feature, team):
    needs_pdf()
    client = team.client(team.viewer)
    address = ask_for(client, "rtm.pdf")
    assert client.get(address).content.startswith(b"%PDF-")
    feature.add("persona", title="The Regular")
    again = client.get(address)["Location"], client.get(address)["Location"]
    waiting = Job.objects.get(kind="export-pdf", status=Job.Status.QUEUED)
    assert again == (waiting.get_absolute_url(),) * 2


@pytest.mark.parametrize(("classification", "status"), [("internal", 200), ("sensitive", 302)])
def test_a_pdf_waits_once_for_its_asker_unless_something_is_classified(
    feature, team, monkeypatch, classification, status
):
    monkeypatch.setattr(ExportRequest, "render", lambda *export: b"%PDF-invented")
    needs_pdf()
    persona, client = feature.add("persona", title="The Regular"), team.client(team.viewer)
    address = ask_for(client, "brd.pdf")
    feature.edit(persona, text="Comes weekly.", classification=classification)
    assert team.client(team.qa).get(address).status_code == 302
    assert [client.get(address).status_code for _ in range(2)] == [status, 302]


def test_asking_again_for_a_pdfs_address_joins_the_running_job(feature, team):
    needs_pdf()
    client = team.client(team.viewer)
    first = client.get(f"{DOCUMENTS}brd.pdf")["Location"]
    Job.objects.update(status=Job.Status.RUNNING)
    assert client.get(f"{DOCUMENTS}brd.pdf")["Location"] == first


def test_classified_items_take_a_logged_choice_and_reach_only_the_chooser(secretive, team):
    client = team.client(team.engineer)
    assert "Include 1 sensitive or regulated item" in client.get(DOCUMENTS).text
    address = ask_for(client, "brd.html", classified=1)
    (entry,) = secretive.signoffs.ledger.entries
    assert (entry.body["actor"]["name"], bool(entry.signature)) == ("Engineer Person", True)
    assert entry.data["what"] == "Included sensitive and regulated items in an export: brd.html."
    assert "The Informant" in client.get(address).text

    assert "The Informant" not in client.get(f"{DOCUMENTS}brd.html").text
    assert team.client(team.product).get(address)["Location"] == DOCUMENTS
    assert team.client(team.viewer).get(address).status_code == 403
    Membership.objects.filter(user=team.engineer.user).update(roles=["viewer"])
    assert client.get(address).status_code == 403
    assert secretive.space.log.count() == 1


def test_viewing_takes_the_same_options(secretive, team):
    response = team.client(team.qa).post(
        f"{DOCUMENTS}dashboard.html", {"view": 1, "classified": 1}, follow=True
    )
    assert "The Informant" in response.text
    assert response["Content-Disposition"].startswith("inline")
    assert secretive.space.log.count() == 1


def test_a_viewer_cannot_include_classified_items(secretive, team):
    client = team.client(team.viewer)
    assert 'name="classified"' not in client.get(DOCUMENTS).text
    assert client.post(f"{DOCUMENTS}brd.html", {"classified": 1}).status_code == 403
    assert not secretive.space.log.exists()
    assert not Job.objects.exclude(requested_by=None).exists()


def test_what_is_not_offered_or_not_yours_is_not_found(feature, team):
    client, outsider = team.client(team.product), Team("Rival")
    for name in (
        "memo.html",
        "dashboard.pdf",
        "brd",
        "brd.html.pdf",
        "study.html",
        "hand-off.zip",
        "log.json",
    ):
        assert client.get(DOCUMENTS + name).status_code == 404
    client.get(f"{DOCUMENTS}brd.html")
    for address in (DOCUMENTS, f"{DOCUMENTS}brd.html", f"{FEATURE}/dashboard/"):
        assert outsider.client(outsider.founder).get(address).status_code == 404

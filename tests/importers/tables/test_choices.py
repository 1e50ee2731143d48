"""The columns that a person chose are the ones imported, now and later."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from disco.common.errors import Invalid
from disco.importers.formats import read
from disco.importers.models import ColumnChoice
from disco.importers.services import import_reading
from disco.importers.tables.mapping import Choices
from disco.items.models import Space
from disco.jobs.models import Job
from disco.jobs.runner import run_job
from tests.importers.documents import bring
from tests.team import Feature

TABLE = b"ID,Description,Wording,Why\nFR-1,Old one,New one,Asked\nFR-2,Old two,New two,Owed\n"


def bring_with(team, content=TABLE, **columns):
    return import_reading(team.product, team.workspace, read("list.csv", content, Choices(columns)), content)


def texts(team):
    return [node.text for node in Feature(team, Space.objects.features().get()).graph.of("requirement")]


@pytest.fixture
def post(team):
    browser, url = team.client(team.product), reverse("import", args=[team.workspace.slug])

    def post(page=None, content=TABLE, **data):
        sent = (
            {"ticket": page.context["ticket"]} if page else {"file": SimpleUploadedFile("list.csv", content)}
        )
        answer = browser.post(url, sent | {name.replace("map_", "map-"): said for name, said in data.items()})
        for job in Job.objects.filter(kind="import") if answer.status_code == 302 else ():
            run_job(job.pk)
        return answer

    return post


def test_the_same_file_and_its_next_version_are_read_from_the_chosen_columns(team):
    bring_with(team, text="Wording")
    assert set(bring(team, TABLE, "list.csv").plan.counts) == {"unchanged"}
    bring(team, TABLE.replace(b"New two", b"Newer two"), "list.csv")
    assert texts(team) == ["New one", "Newer two"]


def test_a_new_choice_changes_only_its_own_field(team):
    bring_with(team, text="Wording")
    bring_with(team, notes="Why")
    assert texts(team) == ["New one", "New two"]
    bring_with(team, text="Description")
    bring_with(team)
    assert texts(team) == ["Old one", "Old two"]


def test_no_other_column_stands_in_for_one_that_is_gone(team, post):
    bring_with(team, text="Wording")
    renamed = TABLE.replace(b"Wording", b"Words")
    with pytest.raises(Invalid, match="has no column “Wording”"):
        bring_with(team, renamed)
    assert "has no column “Wording”" in post(content=renamed).text
    assert set(bring_with(team, renamed, text="Words").plan.counts) == {"unchanged"}


def test_a_choice_that_an_earlier_release_did_not_keep_is_asked_for_again(team):
    bring_with(team, text="Wording")
    ColumnChoice.objects.all().delete()
    with pytest.raises(Invalid, match="last imported from other columns"):
        bring_with(team)
    bring_with(team, text="Description")
    ColumnChoice.objects.all().delete()
    assert set(bring_with(team).plan.counts) == {"unchanged"}


@pytest.mark.django_db(transaction=True)
def test_the_page_imports_the_previewed_columns_and_offers_them_again(team, post):
    first = post()
    assert '<option value="Description" selected>' in first.text
    assert "no column is mapped to the requirement" in post(first, remap=1, map_text="").text
    post(post(first, remap=1, map_text="Wording"), name="Seats", map_text="Wording")
    assert texts(team) == ["New one", "New two"]
    again = post()
    assert '<option value="Wording" selected>' in again.text
    assert "It brings nothing new." in again.text


@pytest.mark.django_db(transaction=True)
def test_columns_that_were_not_previewed_are_shown_before_they_are_imported(team, post):
    shown = post(post(), name="Seats", map_text="Wording")
    assert not Job.objects.filter(kind="import").exists()
    assert "Nothing is imported yet." in shown.text
    assert ("<p>New one</p>" in shown.text, 'value="Seats"' in shown.text) == (True, True)
    post(shown, name="Seats", map_text="Wording")
    assert texts(team) == ["New one", "New two"]


def test_moscow_is_the_priority():
    assert read("list.csv", b"ID,Requirement,MoSCoW\n1,Book.,Must\n").mapping["priority"] == "MoSCoW"

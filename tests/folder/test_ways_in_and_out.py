"""The pages and the command line."""

import json
import os
import subprocess
import sys

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from disco.common.archives import Archive
from disco.folder.files import as_zip, write_into
from disco.items.models import Space
from disco.jobs.models import Job
from disco.jobs.runner import run_job
from tests.folder.folders import HOME, SAMPLE, SPEC, edited, files_in, give_out
from tests.homes import migrated_home


@pytest.fixture
def upload(team):
    client, url = team.client(team.product), reverse("import", args=[team.workspace.slug])

    def upload(content, **confirmation):
        preview = client.post(url, {"file": SimpleUploadedFile("folder.zip", content)})
        if confirmation:
            client.post(url, {"ticket": preview.context["ticket"], **confirmation})
            run_job(Job.objects.filter(kind="import-folder").latest("pk").pk)
        return preview.text

    return upload


def test_a_zip_is_previewed_and_then_imported(sample, upload):
    assert "Disco found 88 items" in upload(as_zip(sample))
    assert not Space.objects.features().exists()
    upload(as_zip(sample), name="Line")
    assert Space.objects.features().get().name == "Line"
    assert "It brings nothing to add or change" in upload(as_zip(sample))


def test_the_preview_shows_changes_and_conflicts_as_text(imported, exported, upload):
    imported.edit(imported["FR-3"], text="Ours <script>a</script>")
    files = edited(exported, ("for 30 minutes. (", "<script>b</script> ("), ("Quiet hours", "Night offers"))
    page = upload(as_zip(files), into=imported.space.slug)
    assert "Ours &lt;script&gt;a" in page
    assert "&lt;script&gt;b" in page
    assert "<ins>Night" in page
    assert "Night offers" in imported["OUT-1"].text


def test_a_zip_of_something_else_is_refused_on_the_form(upload):
    assert "folder.zip: holds no feature folder" in upload(as_zip({"a.py": "x"}))
    assert "is a damaged zip archive" in upload(as_zip({"a.txt": "x"})[:40])


def test_classified_items_are_downloaded_only_by_a_logged_choice(team, imported):
    imported.edit(imported["BR-1"], classification="sensitive")
    url = reverse("folder-download", args=[team.workspace.slug, imported.space.slug])
    product = team.client(team.product)

    def has_it(response):
        return b"keeps a place in line" in Archive("a.zip", response.content).read(SPEC)

    assert not has_it(product.get(url, {"classified": 1}))
    assert team.client(team.viewer).post(url, {"classified": 1}).status_code == 403
    assert not imported.space.log.exists()
    assert has_it(product.post(url, {"classified": 1}))
    assert imported.space.log.count() == 1


def test_an_export_removes_only_its_own_stale_files_and_keeps_edits(imported, exported, tmp_path):
    write_into(tmp_path, exported)
    (tmp_path / HOME / "mine.md").write_text("Mine.")
    (tmp_path / SPEC).write_text("Edited, and not imported.")
    imported.edit(imported["AREA-2"], title="Messages")
    (kept,) = write_into(tmp_path / "requirements", give_out(imported.space))
    assert (kept.name, kept.read_text()) == ("SPEC-001.md.orig", "Edited, and not imported.")
    files = files_in(tmp_path)
    assert files.keys() ^ exported.keys() == {
        *(f"{HOME}{name}" for name in ("mine.md", "disco-manifest.json")),
        *(f"{HOME}discovery/02-{name}.md" for name in ("messages", "notifications")),
    }


def test_a_manifest_cannot_name_a_file_outside_for_removal(exported, tmp_path):
    write_into(
        tmp_path, edited(exported, ('"README.md"', '"../../README.md"'), path=f"{HOME}disco-manifest.json")
    )
    (tmp_path / "README.md").write_text(exported[f"{HOME}README.md"])
    write_into(tmp_path, exported)
    assert (tmp_path / "README.md").exists()


def test_the_commands(tmp_path):
    home = settings.SCRATCH / "folder home"

    def disco(*arguments):
        command = [sys.executable, "-m", "disco.cli", *map(str, arguments)]
        environment = {**os.environ, "DISCO_HOME": str(home)}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    dry = json.loads(disco("import", SAMPLE, "--dry-run", "--json").stdout)
    assert not home.exists()
    migrated_home(home)
    assert json.loads(disco("import", SAMPLE, "--json").stdout) == dry
    criterion = next(item for item in dry["items"] if item["kind"] == "criterion")
    assert (dry["format"], criterion["key"], criterion["links"][0]["key"]) == ("folder", "AC-1", "FR-1")

    assert disco("export", "class-waitlist", "folder", "--out", tmp_path / "out").returncode == 0
    assert files_in(tmp_path / "out") == files_in(SAMPLE)
    (tmp_path / "edited.zip").write_bytes(
        as_zip(edited(files_in(SAMPLE), ("for 30 minutes. (", "for an hour. (")))
    )
    diff = disco("import", tmp_path / "edited.zip", "--into", "class-waitlist", "--dry-run").stdout
    assert "  + Requirement: The system must hold an offer for an hour." in diff

    refused = disco(
        "export", "class-waitlist", "folder", "--hand-off", "SPEC-001", "--out", tmp_path / "h.zip"
    )
    assert (refused.returncode, "cannot be handed off yet" in refused.stderr) == (2, True)
    assert not (tmp_path / "h.zip").exists()

"""Every later release must pass this. One that reshapes a table says here what became of its rows."""

import hashlib
import stat

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import Client

from disco.accounts.models import User
from disco.exporters.registry import request_for
from disco.items.changes import Update
from disco.items.loading import load_graph
from disco.items.models import Space, StoredFile
from disco.items.services import apply_changes
from disco.jobs.models import Job
from disco.notifications.models import Notice, Post
from disco.ops.backups import tables
from disco.ops.backups.backup import back_up
from disco.signoff.chain import keyring
from disco.signoff.changes import pending_change
from disco.signoff.export import export_log
from disco.signoff.keystore import trusted_keys
from disco.signoff.loading import load_signoffs
from disco.signoff.models import SignoffRequest
from disco.signoff.services.requests import ask
from disco.signoff.services.verdicts import sign
from disco.signoff.tips import read_tip
from disco.signoff.verify_export import verify
from discovery.dates import date_history, launch_date
from discovery.progress import progress_of
from specs.hand_off import hand_off_of
from specs.progress import SpecState
from tests.installation import Installation
from tests.ops.backups.files import FORMAT_1, manifest, members
from tests.team import APPROVE, person

ENDED = {
    "tokens_token",
    "sharing_sharelink",
    "workspaces_invitation",
    "workspaces_resetlink",
    "workspaces_firstaccountlink",
}
CHANGED_COLUMNS = {
    "accounts_user": {"last_login"},
    # A target date became a launch milestone, which took a key, and the feature's details got a revision.
    "records_space": {"version", "counters"},
    "records_item": {"revision"},
    "discovery_feature": {"target_date"},
    # It became the task's state.
    "specs_task": {"claimed_done"},
    "jobs_job": {"status", "message", "finished_at"},
    "notices_notice": {"status", "due_at", "failure"},
    "notices_post": {"status", "due_at", "failure"},
}
STANDING = {
    "class-waitlist": "G0 G1 G1.5 G2 G3 pm-review engineering-review readiness plan",
    "gift-cards": "",
    "no-show-fees": "",
    "refer-a-friend": "G0",
    "substitute-instructors": "G0 G1",
}


def test_it_restores_whole(empty_database, move_to, tmp_path):
    with empty_database() as url:
        disco = Installation(tmp_path / "new home", environment={"DATABASE_URL": url})
        restored = disco.run("restore", FORMAT_1)
        assert (restored.returncode, restored.stderr) == (0, "")
        assert "Every log verifies." in restored.stdout
        move_to(disco.home)

        executor = MigrationExecutor(connection)
        assert executor.migration_plan(executor.loader.graph.leaf_nodes()) == []
        check_rows()
        check_logs()
        check_dates()
        check_use()
        check_a_change()

        again = tmp_path / "again.zip"
        assert disco.run("backup", again).stdout.startswith(f"Wrote {again} (")
        assert stat.S_IMODE(again.stat().st_mode) == 0o600
        assert keyring(manifest(again)["public_keys"]) == trusted_keys()
        assert not any(
            b"PRIVATE KEY" in data for path in (FORMAT_1, again) for data in members(path).values()
        )
        assert "django_session" not in manifest(again)["tables"]

        move_to(tmp_path / "a home with no keys")
        assert len(back_up(tmp_path / "keyless.zip").warnings) == len(manifest(again)["public_keys"])


def check_rows():
    stored = members()
    for name, table in manifest()["tables"].items():
        if name in ENDED:
            assert (table["rows"], tables.has_rows(name)) == (1, False)
            continue
        kept = [column for column in table["columns"] if column not in CHANGED_COLUMNS.get(name, ())]
        with tables.reading(name, kept) as rows:
            found = {bytes(row).removesuffix(b"\n") for row in rows}
        for line in stored[f"tables/{name}.tsv"].splitlines():
            values = dict(zip(table["columns"], line.split(b"\t"), strict=True))
            assert b"\t".join(values[column] for column in kept) in found, name
    files = StoredFile.objects.all()
    assert [hashlib.sha256(file.content).hexdigest() == file.sha256 for file in files] == [True] * 3
    assert Job.objects.get(pk=6).status == "failed"
    assert {*Notice.objects.values_list("status", flat=True), Post.objects.get().status} == {
        "not_wanted",
        "failed",
    }


def check_logs():
    (new_key,) = trusted_keys().keys() - keyring(manifest()["public_keys"]).keys()
    receipts = {tip["log"]: tip for tip in manifest()["tips"]}
    spaces = Space.objects.all()
    assert receipts
    assert receipts.keys() <= {str(space.uid) for space in spaces}
    for space in spaces:
        report = verify(export_log(space), known_keys=trusted_keys(), receipt=receipts.get(str(space.uid)))
        assert report.problems == []
        last = space.log.last()
        assert last.body["data"]["what"].startswith("Restored from the backup of 2026-12-25 ")
        assert (last.key, last.hash) == (new_key, read_tip(str(space.uid))["hash"])
    assert {
        space.slug: {signoff.kind.name for signoff in load_signoffs(space).all if signoff.stands}
        for space in spaces.filter(kind=Space.Kind.FEATURE)
    } == {slug: set(gates.split()) for slug, gates in STANDING.items()}


def check_dates():
    columns = manifest()["tables"]["discovery_feature"]["columns"]
    lines = members()["tables/discovery_feature.tsv"].decode().splitlines()
    rows = [dict(zip(columns, line.split("\t"), strict=True)) for line in lines]
    stored = {int(row["item_ptr_id"]): row["target_date"] for row in rows if row["target_date"] != "\\N"}
    assert stored
    for item, day in stored.items():
        graph = load_graph(Space.objects.get(items=item))
        (launch,) = graph.of("milestone")
        assert (str(launch_date(graph)), graph[item].get("target_date")) == (day, None)
        assert [(move.old, str(move.new)) for move in date_history([launch])[launch.id]] == [(None, day)]


def check_use():
    space, client = Space.objects.get(slug="class-waitlist"), Client()
    client.force_login(User.objects.get(email="product@demo.example"))
    page = client.get(space.get_absolute_url())
    assert (page.status_code, "Class waitlist" in page.text) == (200, True)
    assert b"Sofia Marquez" in request_for(space, "brd.html", from_signed=True).render()
    assert User.objects.create_user("new@studio.example", "New Person").pk == 7


def check_a_change():
    """What the release signed stays in force under an edit, and one review signs the change."""
    space = Space.objects.get(slug="class-waitlist")
    product, engineer = (
        person(User.objects.get(email=f"{role}@demo.example")) for role in ("product", "engineer")
    )

    def handed_off():
        signoffs = load_signoffs(space)
        hand_off = hand_off_of(SpecState(signoffs, signoffs.graph.find("SPEC-001")))
        return progress_of(signoffs).stage, hand_off.graph.find("SPEC-001/FR-1").text, hand_off.pending_keys

    stage, signed, pending = handed_off()
    assert (stage, pending) == ("Build", [])
    edited = f"{signed} It costs nothing."
    apply_changes(product, [Update(load_graph(space).find("SPEC-001/FR-1").id, values={"text": edited})])
    assert (handed_off()[:2], "SPEC-001/FR-1" in handed_off()[2]) == ((stage, signed), True)
    keys = [each.key for each in pending_change(load_signoffs(space)).signoffs]
    request = ask(product, space, keys, message="Members asked.")
    for signer in (product, engineer):
        sign(signer, request, APPROVE)
    assert handed_off() == (stage, edited, [])

    # A request that the release left open can still be signed.
    left_open = SignoffRequest.objects.get(is_open=True, kind="G0")
    sign(person(User.objects.get(email="sponsor@demo.example")), left_open, APPROVE)
    assert load_signoffs(left_open.space).get(left_open.kind).stands
    assert verify(export_log(space)).problems == verify(export_log(left_open.space)).problems == []

"""Moves each feature's target date, with its history, to a launch milestone.

It only adds revisions, and changes no signed field, so every signature stands.
"""

import secrets

from django.db import migrations
from django.db.models import F
from django.utils import timezone

from disco.common.digests import salted_digest

BY_DISCO = {"author_id": None, "author_name": "Disco", "channel": "job"}


def move_target_dates(apps, schema_editor):
    Feature, Milestone = (apps.get_model("discovery", name) for name in ("Feature", "Milestone"))
    Revision, Space = (apps.get_model("records", name) for name in ("Revision", "Space"))
    # So that each move keeps its time.
    Revision._meta.get_field("created_at").auto_now_add = False
    for feature in Feature.objects.exclude(target_date=None).order_by("pk"):
        on_that_day = Milestone.objects.filter(
            space=feature.space_id, archived=False, date=feature.target_date
        )
        if launch := on_that_day.order_by("pk").last():
            _revise(Revision, launch, release="this")
        else:
            _add_launch(Milestone, Revision, feature)
        _revise(Revision, feature, target_date=None)
        Space.objects.filter(pk=feature.space_id).update(version=F("version") + 1)
    Revision._meta.get_field("created_at").auto_now_add = True
    # A restore migrates in one transaction, where no table with pending checks can be altered.
    schema_editor.connection.check_constraints()


def _revise(Revision, item, **values):
    last = Revision.objects.get(item=item.pk, number=item.revision)
    type(item).objects.filter(pk=item.pk).update(revision=last.number + 1, **values)
    Revision.objects.create(
        item_id=item.pk,
        number=last.number + 1,
        state={**last.state, "values": {**last.state["values"], **values}},
        digest=last.digest,
        note="The launch date is kept on the timeline",
        created_at=timezone.now(),
        **BY_DISCO,
    )


def _add_launch(Milestone, Revision, feature):
    moves, day = [], None
    for revision in Revision.objects.filter(item=feature.pk).order_by("number"):
        if revision.state["values"].get("target_date") != day:
            day = revision.state["values"].get("target_date")
            moves.append((revision, day))
    space, salt = feature.space, secrets.token_hex(16)
    space.counters["MILE-"] = space.counters.get("MILE-", 0) + 1
    space.save(update_fields=["counters"])
    key = f"MILE-{space.counters['MILE-']}"
    launch = Milestone.objects.create(
        space=space,
        kind="milestone",
        ref=key,
        canonical_ref=key,
        title="Launch",
        search_text="Launch",
        revision=len(moves),
        salt=salt,
        date=feature.target_date,
        release="this",
    )
    Milestone.objects.filter(pk=launch.pk).update(order=launch.pk)
    for number, (revision, day) in enumerate(moves, 1):
        state = {
            "format": 1,
            "kind": "milestone",
            "key": key,
            "ref": key,
            "values": {"title": "Launch", "text": "", "date": day, "release": "this", "reason": ""},
            "parent": None,
            "links": {},
            "standing": "draft",
            "classification": "internal",
            "provenance": {"origin": "stated", "by": moves[0][0].author_name},
            "archived_with": None,
        }
        Revision.objects.create(
            item_id=launch.pk,
            number=number,
            state=state,
            digest=salted_digest(salt, {"title": "Launch"}),
            author_id=revision.author_id,
            author_name=revision.author_name,
            channel=revision.channel,
            created_at=revision.created_at,
        )


class Migration(migrations.Migration):
    dependencies = [("discovery", "0007_releases"), ("records", "0014_accepted_suggestions")]

    operations = [migrations.RunPython(move_target_dates, migrations.RunPython.noop)]

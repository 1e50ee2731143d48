import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

# Revisions cannot be updated, so they keep the flag, and `read_state` reads it as the state.
FLAG_TO_STATE = """
    UPDATE specs_task SET state = 'done' WHERE claimed_done;
    UPDATE records_suggestion SET "values" = "values" - 'claimed_done' || jsonb_build_object(
        'state', CASE WHEN "values" -> 'claimed_done' = 'true' THEN 'done' ELSE 'to_do' END
    ) WHERE "values" ? 'claimed_done';
    -- A table cannot be altered while checks on its rows are pending.
    SET CONSTRAINTS ALL IMMEDIATE;
    SET CONSTRAINTS ALL DEFERRED;
"""
STATE_TO_FLAG = "UPDATE specs_task SET claimed_done = true WHERE state = 'done'"


class Migration(migrations.Migration):
    dependencies = [
        ("specs", "0002_later_requirements"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="task",
            name="owner",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="assignee",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="size",
            field=models.CharField(
                blank=True,
                choices=[("small", "Small"), ("medium", "Medium"), ("large", "Large")],
                default="",
                max_length=30,
                verbose_name="size",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="state",
            field=models.CharField(
                choices=[
                    ("to_do", "To do"),
                    ("doing", "Doing"),
                    ("in_review", "In review"),
                    ("done", "Done"),
                ],
                default="to_do",
                max_length=30,
                verbose_name="state",
            ),
        ),
        migrations.RunSQL([FLAG_TO_STATE], [STATE_TO_FLAG]),
        migrations.RemoveField(model_name="task", name="claimed_done"),
    ]

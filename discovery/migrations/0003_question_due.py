from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("discovery", "0002_parked_alone"),
    ]

    operations = [
        migrations.AddField(
            model_name="openquestion",
            name="due",
            field=models.DateField(blank=True, null=True),
        ),
    ]

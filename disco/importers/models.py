from django.db import models

from disco.items.models import Item, Space


class ColumnChoice(models.Model):
    """What was chosen when a table was last imported. Disco guesses the rest."""

    source = models.OneToOneField(Item, models.CASCADE, related_name="+")
    # By field, a column's name, or nothing to leave the field out.
    columns = models.JSONField(default=dict)
    sheet = models.TextField(blank=True)

    class Meta:
        # The app that it was released in, which keeps its migrations.
        app_label = "exchange"

    def __str__(self) -> str:
        return f"Columns of item {self.source_id}"


class FolderImport(models.Model):
    """Digests of the last folder that was imported into a feature, as a base for the next merge."""

    space = models.OneToOneField(Space, models.CASCADE, related_name="+")
    # What the folder called the feature.
    name = models.TextField()
    # By item id: its address in the folder, and a digest of each of its texts.
    items = models.JSONField(default=dict)

    class Meta:
        # The app that it was released in, which keeps its migrations.
        app_label = "exchange"

    def __str__(self) -> str:
        return f"Folder of space {self.space_id}"


class LastImport(models.Model):
    """What a source's file said when it was last imported. `earlier.py` reads and writes it.

    It may hold classified words, so nothing shows it.
    """

    source = models.OneToOneField(Item, models.CASCADE, related_name="last_import")
    title = models.TextField(blank=True)
    owner = models.TextField(blank=True)
    documents = models.JSONField(default=dict)
    items = models.JSONField(default=dict)
    answers = models.JSONField(default=dict)
    pictures = models.JSONField(default=dict)

    class Meta:
        # The app that has the importers' migrations.
        app_label = "exchange"

    def __str__(self) -> str:
        return f"Last import of item {self.source_id}"

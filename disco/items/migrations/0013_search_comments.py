import re
from unicodedata import normalize

from django.db import migrations


def fold(apps, schema_editor):
    Comment = apps.get_model("records", "Comment")
    for comment in Comment.objects.only("text").iterator():
        text = normalize("NFC", re.sub(r"[\u0300-\u036f]+", "", normalize("NFKD", comment.text)))
        Comment.objects.filter(pk=comment.pk).update(search_text=text)


class Migration(migrations.Migration):
    dependencies = [("records", "0012_comments_on_words")]

    operations = [migrations.RunPython(fold, migrations.RunPython.noop)]

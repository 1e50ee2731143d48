"""The pages that are open, and how far each person has read a feature's news."""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from disco.accounts.models import User
from disco.items.models import Space


class Presence(models.Model):
    """One open page. It is a row, so that every web process sees the same people."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    # Made up by the page, as a person may have several open.
    tab = models.CharField(max_length=20)
    # The name of the page's tab, or its entry in the menu.
    place = models.CharField(max_length=60, blank=True)
    # The ids of the items whose editors are open.
    editing = ArrayField(models.BigIntegerField(), default=list)
    # In a document: the id of the block that the caret is in, a space, and how far in.
    caret = models.CharField(max_length=80, blank=True, db_default="")
    heard_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "user", "tab"], name="one_presence_per_tab")]

    def __str__(self) -> str:
        return f"Person {self.user_id} in space {self.space_id}"


class Visit(models.Model):
    """How far a person has caught up with a feature.

    A point in its history is the time of its latest change and the length of its log. Both move under
    the space's lock, so unlike the clock they cannot pass over a change that commits late.
    """

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    looked_at = models.DateTimeField()
    # What follows this point is news.
    since = models.DateTimeField()
    since_entry = models.PositiveIntegerField()
    # The point up to which it has been shown.
    shown = models.DateTimeField()
    shown_entry = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "user"], name="one_visit_per_person")]

    def __str__(self) -> str:
        return f"Visit of person {self.user_id} to space {self.space_id}"

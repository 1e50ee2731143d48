"""The log's entries, sign-off requests, and each workspace's signing policy."""

import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.urls import reverse

from disco.accounts.models import Workspace
from disco.items.models import Item, Space, append_only
from disco.signoff.chain import Entry


class LogEntry(models.Model):
    space = models.ForeignKey(Space, models.PROTECT, related_name="log", db_index=False)
    number = models.PositiveIntegerField()
    body = models.JSONField()
    hash = models.CharField(max_length=64)
    key = models.CharField(max_length=32, blank=True)
    signature = models.CharField(max_length=100, blank=True)
    texts = models.JSONField(default=dict)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["space", "number"], name="one_entry_per_number")]
        triggers = append_only()

    def __str__(self) -> str:
        return f"Entry {self.number} of log {self.space_id}"

    def as_entry(self) -> Entry:
        return Entry(self.body, self.hash, self.key, self.signature, self.texts)


class SignoffRequest(models.Model):
    """Holds the frozen revisions of one round. Its outcome is read from the log, never from this row."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    space = models.ForeignKey(Space, models.PROTECT, related_name="signoff_requests")
    kind = models.CharField(max_length=30)
    subject = models.ForeignKey(Item, models.PROTECT, null=True, related_name="+")
    # Revision numbers by item id.
    revisions = models.JSONField()
    facts = models.JSONField(default=list)
    is_open = models.BooleanField(default=True)
    # The rest is on a review's first round alone. The snapshot has the revisions of all items.
    snapshot = models.JSONField(default=dict, db_default=models.Value({}, models.JSONField()))
    # The ids of the stale marks that the review shows, and that its approval settles.
    marks = ArrayField(models.BigIntegerField(), default=list, db_default=[])
    remind_at = models.DateTimeField(null=True)
    nudged_at = models.DateTimeField(null=True)
    nudged_by = models.CharField(max_length=120, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["space", "kind", "subject"],
                condition=Q(is_open=True),
                nulls_distinct=False,
                name="one_open_request",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} request {self.uid}"

    def get_absolute_url(self) -> str:
        return reverse("signoff-request", args=[self.uid])

    @property
    def revision_numbers(self) -> dict[int, int]:
        return {int(item_id): number for item_id, number in self.revisions.items()}


class SeatPolicy(models.Model):
    """A workspace's departure from a sign-off's default seats."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=30)
    seats = ArrayField(models.CharField(max_length=20))
    distinct_people = models.BooleanField(default=False)
    needs_reason = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["workspace", "kind"], name="one_policy_per_signoff"),
            models.CheckConstraint(condition=Q(seats__len__gt=0), name="a_signoff_has_a_seat"),
        ]

    def __str__(self) -> str:
        return f"Seats of {self.kind}"


class LoginPolicy(models.Model):
    """What a workspace asks of a signer's account. With no row, a password will do."""

    class Needs(models.TextChoices):
        NOTHING = "nothing", "Any login"
        SECOND_FACTOR = "second_factor", "A second factor"
        PROVIDER = "provider", "Single sign-on"
        EITHER = "either", "A second factor or single sign-on"

    workspace = models.OneToOneField(Workspace, models.PROTECT, primary_key=True, related_name="+")
    needs = models.CharField(max_length=20, choices=Needs)

    def __str__(self) -> str:
        return self.needs

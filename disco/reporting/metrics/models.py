"""What a metric showed after launch. None of it is part of the item, so no signature covers it."""

from django.db import models

from disco.items.models import Item

LONGEST_VALUE, LONGEST_REASON = 60, 300


class Reading(models.Model):
    metric = models.ForeignKey(Item, models.PROTECT, related_name="+", db_index=False)
    day = models.DateField()
    # As it was written, such as "$9.6k".
    value = models.CharField(max_length=LONGEST_VALUE)
    by = models.TextField()
    recorded_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["metric", "day"], name="one_reading_a_day")]

    def __str__(self) -> str:
        return f"reading of {self.day}"


class Bet(models.Model):
    """When a metric is judged, and how it was."""

    class Answer(models.TextChoices):
        PAID = "paid", "It worked"
        PARTLY = "partly", "It worked in part"
        LOST = "lost", "It did not work"

    metric = models.OneToOneField(Item, models.PROTECT, primary_key=True, related_name="bet")
    # Set by a person, in place of the date that the metric's timeframe gives.
    due = models.DateField(null=True)
    is_asked = models.BooleanField(default=False)
    answer = models.CharField(max_length=10, choices=Answer, blank=True)
    reason = models.CharField(max_length=LONGEST_REASON, blank=True)
    answered_by = models.TextField(blank=True)
    answered_on = models.DateField(null=True)
    lesson = models.ForeignKey(Item, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return self.answer or "open bet"

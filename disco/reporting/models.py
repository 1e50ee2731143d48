from django.db import models
from django.db.models import F, Q

from disco.items.models import Space


class Dependency(models.Model):
    """One feature cannot launch before another. No signature covers it."""

    feature = models.ForeignKey(Space, models.PROTECT, related_name="needs", db_index=False)
    needed = models.ForeignKey(Space, models.PROTECT, related_name="needed_by")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["feature", "needed"], name="one_dependency_per_pair"),
            models.CheckConstraint(condition=~Q(feature=F("needed")), name="no_feature_needs_itself"),
        ]

    def __str__(self) -> str:
        return f"Feature {self.feature_id} needs {self.needed_id}"

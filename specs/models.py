from django.db import models

from disco.base.records.models import Item
from discovery.models import fields


class Spec(Item):
    priority = fields.choice("priority", fields.Priority)


class Requirement(Item):
    class Type(models.TextChoices):
        FUNCTIONAL = "functional"
        QUALITY = "quality", "Non-functional"
        INTERFACE = "interface"
        DATA = "data"
        CONSTRAINT = "constraint"

    notes = fields.prose("notes")
    type = fields.choice("type", Type, Type.FUNCTIONAL)
    category = fields.line("category", "Reliability")
    priority = fields.choice("priority", fields.Priority)
    release = fields.line("release", "1.0")


class Criterion(Item):
    assertion = fields.line("assertion", "waitlist.join(member) == 2")


class TestRow(Item):
    class Type(models.TextChoices):
        UNIT = "unit"
        INTEGRATION = "integration"
        END_TO_END = "end_to_end", "End to end"
        INSPECTION = "inspection"
        DEMONSTRATION = "demonstration"

    test_type = fields.choice("test type", Type)
    framework = fields.line("framework", "pytest")
    platform = fields.line("platform", "web")
    path = fields.line("test file", "tests/test_waitlist.py")
    parallel = models.BooleanField("can be built in parallel", default=False)

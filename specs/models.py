"""The items of a spec: what the system does, how that fits the code, and its tests and tasks."""

from django.core.exceptions import ValidationError
from django.db import models

from disco.accounts.models import User
from disco.items.fields import CodeField
from disco.items.models import Item
from discovery import fields
from specs.fields import Parallel, TestType, dangling, flag, non_default
from specs.sections import Topic
from specs.state_matrix import read_conditions


class Spec(Item):
    priority = fields.choice("priority", fields.Priority)
    platforms = fields.line("platforms", "web, iOS")
    has_data = flag("data: it stores or sends data")
    has_ui = flag("screens: it changes what people see")
    has_conditional_ui = flag("conditional screens: what people see depends on the state")
    is_gated = flag("gated: access depends on a quota, a seat or a permission")
    no_contracts = flag("copy or style only: it needs no new types")
    # What an imported file called its status. It is shown as a claim, and opens no gate.
    imported_status = fields.line("status in the imported file")


class Section(Item):
    topic = fields.choice("topic", Topic, Topic.DATA_MODEL)


class Clarification(Item):
    date = models.DateField(null=True, blank=True)
    asked_by = fields.line("asked by", "Engineering")
    dangling = dangling()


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
    # Signed, unlike the release's name: it takes the requirement out of what is built now.
    is_later = flag("left for a later release")
    non_default = non_default()


class Rule(Item):
    non_default = non_default()


class Criterion(Item):
    assertion = fields.line("assertion", "waitlist.join(member) == 2")
    dangling = dangling()


class StateRow(Item):
    conditions = CodeField("when", blank=True, help_text="Class full = true\nOn waitlist = *")
    dangling = dangling()

    def clean(self) -> None:
        try:
            read_conditions(self.conditions)
        except ValueError as error:
            raise ValidationError({"conditions": str(error)}) from error


class Branch(Item):
    state_changes = fields.line("what changes", "An offer is held")
    user_sees = fields.line("what people see", "A text message")
    cleanup = fields.line("cleanup")
    dangling = dangling()


class Endorsement(Item):
    """An attestation or a waiver. Its text is the reason."""

    check_id = fields.line("check")
    # What within the check it is about, such as one principle, or one word in one item.
    subject = fields.line("about")
    by = fields.line("by")
    date = models.DateField(null=True, blank=True)
    # The digest of the content that it was given for. Empty on one read from a file, which is history.
    basis = fields.line("content digest")


class Task(Item):
    class State(models.TextChoices):
        TO_DO = "to_do", "To do"
        DOING = "doing"
        IN_REVIEW = "in_review", "In review"
        DONE = "done"

    class Size(models.TextChoices):
        SMALL = "small"
        MEDIUM = "medium"
        LARGE = "large"

    path = fields.line("files", "booking/waitlist.py")
    parallel = flag("[P]: can be done beside other tasks")
    state = fields.choice("state", State, State.TO_DO)
    # Called `owner` as on other kinds, since notices follow that field.
    owner = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", verbose_name="assignee"
    )
    size = fields.choice("size", Size)
    dangling = dangling()


class CodeBlock(Item):
    code = CodeField("code", blank=True)
    language = fields.line("language", "python")


class Gate(Item):
    source = fields.line("the one place that decides", "Waitlist.action_for")
    consumers = fields.line("what asks it", "booking/templates/class_card.html")


class CodeReference(Item):
    path = fields.line("file or folder", "booking/roster.py")
    symbol = fields.line("symbol", "Roster")


class HealthFinding(Item):
    impact = fields.prose("impact on this spec", "A double cancellation must not free two seats.")
    path = fields.line("file", "booking/roster.py")


class Component(Item):
    existing = fields.line("existing component", "class_card")
    path = fields.line("file", "booking/templates/class_card.html")
    strategy = fields.line("reuse strategy", "As it is, new variant or new component")


class MissingState(Item):
    behaviour = fields.prose("suggested behaviour", "Disable the button until the request returns.")
    state = fields.line("missing state", "loading")


class TestRow(Item):
    test_type = fields.choice("test type", TestType)
    framework = fields.line("framework", "pytest")
    platform = fields.line("platform", "web")
    path = fields.line("test file", "tests/test_waitlist.py")
    parallel = fields.choice("parallel", Parallel)
    dangling = dangling()


class FailureTest(Item):
    class Failure(models.TextChoices):
        INPUT = "input", "Bad input"
        CONNECTIVITY = "connectivity"
        CONCURRENCY = "concurrency"
        PERMISSION = "permission"
        OTHER = "other"

    expected = fields.prose("expected behaviour", "No offer is held, and the line is unchanged.")
    failure = fields.choice("kind of failure", Failure)
    test_type = fields.choice("test type", TestType)
    path = fields.line("test file", "tests/test_waitlist.py")
    dangling = dangling()

"""Brings the spec of the "Maintenance windows" PRD to readiness, against an invented Django app.

For a running installation: `disco.manage("shell", "-c", command(slug, engineer_email))`.
"""

from disco.accounts.actors import Actor
from disco.accounts.models import User
from disco.hooks import item_kinds
from disco.items.changes import Create, Update
from disco.items.loading import load_graph
from disco.items.models import Item, Space
from disco.items.services import apply_changes
from specs.authoring.services import fill_in
from specs.grounding.pins import pin_spec
from specs.grounding.snapshots import add_snapshot

FILES = {
    "manage.py": "import django\n",
    "monitor/__init__.py": "",
    "monitor/models.py": "from django.db import models\n\n\nclass Check(models.Model): ...\n",
    "monitor/alerts.py": "def send_alerts(check):\n    check.notify()\n",
    "monitor/api.py": "def checks(request):\n    return []\n",
}
CONTRACT = """# Module: monitor/windows.py
# Pattern: Check in monitor/models.py
class Window(models.Model):
    def covers(self, check) -> bool: ...
"""
# For each requirement, its criterion and what its test asserts.
CRITERIA = {
    "R1": ("Given a start and a duration, when a user saves, then the window is scheduled.", "is_scheduled"),
    "R2": ("Given a window with a tag, when a check lacks it, then it is not covered.", "skips_untagged"),
    "R3": ("Given an active window, when a covered check goes down, then nobody is notified.", "is_silent"),
    "R4": ("Given a check that is down, when its window ends, then it alerts within 60 seconds.", "alerts"),
    "R5": ("Given an active window, when a user ends it, then it is over.", "ends_early"),
    "R7": ("Given an API key, when a window is posted, then it is listed.", "is_listed"),
}
TESTS = "from monitor.windows import Window\n" + "".join(
    f"\n\ndef test_ac_{number}_{name}():\n    assert Window().{name}()\n"
    for number, (_, name) in enumerate(CRITERIA.values(), 1)
)


def make_spec_ready(engineer, space):
    """Does what an engineer would in the forms, and drafts the plan. No check fails after it."""
    spec = load_graph(space).first("spec")
    item = Item.objects.get(pk=spec.id)

    def add(kind, links=None, **values):
        create = Create(space, kind, values, spec.id, links or {})
        apply_changes(engineer, [create, *item_kinds[kind].editor.companions(load_graph(space), create)])

    add_snapshot(engineer, space.workspace, "pulsewatch", FILES, commit="a1b2c3d")
    pin_spec(engineer, item, "pulsewatch")
    apply_changes(engineer, [Update(spec.id, values={"platforms": "web"})])
    for requirement in load_graph(space).children(spec, "requirement"):
        add("criterion", {"covers": [requirement.id]}, text=CRITERIA[requirement.key][0])
    add("code_ref", path="monitor/", text="holds the checks, the alert loop and the API.")
    add("contract", title="Window", code=CONTRACT, language="python")
    add("test_code", title="tests/test_windows.py", code=TESTS, language="python")
    add("section", topic="test_environment", text="`pytest tests`")
    add("section", topic="adjacent_health", text="None")
    fill_in(engineer, item, "tasks")
    return load_graph(space)[spec.id]


def make_ready_as(email, slug):
    actor = Actor.in_browser(User.objects.get(email=email))
    make_spec_ready(actor, Space.objects.visible_to(actor).get(slug=slug))


def command(slug, email):
    return f"from tests.specs.maintenance import make_ready_as; make_ready_as({email!r}, {slug!r})"

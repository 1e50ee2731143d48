"""Run inside an installation: the demo's signed spec again, before its plan, in a workspace of its own."""

from unittest.mock import patch

from disco.base.accounts.models import User
from disco.base.accounts.roles import Role
from disco.base.workspaces.founding import found_workspace
from disco.base.workspaces.newcomers import DEMO_DOMAIN
from disco.local.demo import context
from disco.local.demo.features import class_waitlist
from disco.local.demo.people import Team
from tests.team import person


def add(name):
    user = User.objects.get(email=f"engineer{DEMO_DOMAIN}")
    team = Team(found_workspace(person(user), name), **{role.value: person(user) for role in Role})
    context.tell(team)
    with patch.object(class_waitlist.delivery, "build"):
        class_waitlist.tell(team)

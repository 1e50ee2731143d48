"""The demo's six invented people, and their passwords."""

import json
import secrets
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from disco.accounts.actors import Actor
from disco.accounts.models import User, Workspace
from disco.accounts.roles import Role
from disco.ops.home import Home
from disco.signoff.keystore import write_atomically
from disco.workspaces.invitations import DEMO_DOMAIN
from disco.workspaces.members import add_member, create_workspace, lock_workspace

WORKSPACE = "Studiobook (invented demo)"
NAMES = {
    Role.PRODUCT: "Priya Raman",
    Role.ENGINEER: "Elias Berg",
    Role.QA: "Quinn Adeyemi",
    Role.SPONSOR: "Sofia Marquez",
    Role.VIEWER: "Victor Lam",
    Role.ADMIN: "Ada Novak",
}
# Without the characters that are easily taken for one another.
ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"


@dataclass(frozen=True)
class Login:
    role: Role
    email: str
    password: str


@dataclass(frozen=True)
class Team:
    workspace: Workspace
    product: Actor
    engineer: Actor
    qa: Actor
    sponsor: Actor
    viewer: Actor
    admin: Actor


def team_exists() -> bool:
    return User.objects.filter(email__in=map(_email, Role)).exists()


def logins(home: Home) -> list[Login]:
    """The demo's logins, with the passwords that they were given. Empty where there is no demo."""
    if not (_passwords_file(home).exists() and team_exists()):
        return []
    passwords = json.loads(_passwords_file(home).read_text())
    return [Login(role, _email(role), passwords[role]) for role in Role]


def create_team(home: Home, *, confirmed_at: datetime) -> Team:
    passwords = {role.value: _new_password() for role in Role}
    # Written before the accounts are committed, so that none ever exists without its password.
    write_atomically(_passwords_file(home), json.dumps(passwords, indent=2).encode(), mode=0o600)
    users = {role: User.objects.create_user(_email(role), NAMES[role], passwords[role]) for role in Role}
    workspace = create_workspace(Actor.in_browser(users[Role.ADMIN]), WORKSPACE, roles=[Role.ADMIN])
    for role, user in users.items():
        if role != Role.ADMIN:
            add_member(user, lock_workspace(workspace.pk), [role.value], how="as part of the demo")
    return Team(
        workspace, **{role.value: Actor.in_browser(users[role], confirmed_at=confirmed_at) for role in Role}
    )


def _email(role: Role) -> str:
    return role.value + DEMO_DOMAIN


def _new_password() -> str:
    return "-".join("".join(secrets.choice(ALPHABET) for _ in range(4)) for _ in range(3))


def _passwords_file(home: Home) -> Path:
    return home.private / "demo-passwords.json"

"""Password reset links that are handed over in person, for installations with no mail server.

Unless its owner has a second factor, whoever holds such a link can log in and sign as them. So making and
using one is logged in each of the owner's workspaces, and its maker must administer them all, both then
and when it is used.
"""

from datetime import timedelta

from allauth.socialaccount.models import SocialAccount
from django.db import transaction
from django.utils import timezone

from disco.base.accounts.actors import Actor
from disco.base.accounts.models import User
from disco.base.accounts.roles import ADMINS
from disco.base.accounts.second_factor import has_second_factor
from disco.base.digests import hash_of
from disco.base.errors import NotAllowed
from disco.base.signoff import log
from disco.base.workspaces.invitations import DeadLink
from disco.base.workspaces.members import lock_workspaces_of
from disco.base.workspaces.models import ResetLink

RESET_LINK_LASTS = timedelta(hours=24)


def why_not_reset(actor: Actor, user: User) -> str:
    """Empty if the actor may make a link for this account."""
    if actor.is_operator:
        return ""
    if actor.user == user:
        return "Change your own password from your profile."
    if user.uses_provider:
        return (
            f"{user.name} uses single sign-on and has no password. "
            "Only whoever runs this Disco server can give them one."
        )
    workspace_ids = Actor.in_browser(user).workspace_ids
    if not workspace_ids or not all(actor.holds(ADMINS, pk) for pk in workspace_ids):
        return (
            f"{user.name} also belongs to a workspace in which you are not an Admin. "
            "Whoever runs this Disco server can make the link."
        )
    return ""


@transaction.atomic
def make_reset_link(actor: Actor, user: User) -> str:
    """It replaces any earlier link for the account."""
    contexts = lock_workspaces_of(user)
    actor = actor.refreshed()
    if reason := why_not_reset(actor, user):
        raise NotAllowed(reason)
    if not actor.is_operator and not (actor.is_person and actor.is_confirmed):
        raise NotAllowed("Making a reset link takes a login confirmed in the last five minutes.")
    ResetLink.objects.filter(user=user).delete()
    risk = (
        "It also takes their second factor."
        if has_second_factor(user)
        else "Whoever holds it can sign as them."
    )
    for context in contexts:
        what = f"Made a password reset link for {user.name}. {risk}"
        log.note(actor, context, what, member=user.pk)
    return ResetLink(
        user=user,
        password_mark=user.get_session_auth_hash(),
        made_by=actor.user,
        expires_at=timezone.now() + RESET_LINK_LASTS,
    ).issue()


def find_reset_link(token: str) -> ResetLink | None:
    links = ResetLink.objects.filter(expires_at__gt=timezone.now(), user__is_active=True)
    link = links.select_related("user", "made_by").filter(token_hash=hash_of(token)).first()
    if link is None or link.password_mark != link.user.get_session_auth_hash():
        return None
    return None if link.made_by and why_not_reset(Actor.in_browser(link.made_by), link.user) else link


@transaction.atomic
def reset_password(token: str, password: str) -> User:
    """The new password ends every login that the account has. Check any second factor first."""
    link = find_reset_link(token)
    if link is None:
        raise DeadLink
    user = link.user
    contexts = lock_workspaces_of(user)
    # Looked up again, as things may have changed while this waited for the locks.
    if not find_reset_link(token) or not link.delete()[0]:
        raise DeadLink
    ending = " That ends their single sign-on." * user.uses_provider
    SocialAccount.objects.filter(user=user).delete()
    user.set_password(password)
    user.save(update_fields=["password"])
    maker = link.made_by.name if link.made_by else "the command line"
    for context in contexts:
        what = f"The password of {user.name} was set through the reset link from {maker}.{ending}"
        log.note(Actor.in_browser(user), context, what, member=user.pk)
    return user

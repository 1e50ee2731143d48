"""A workspace's logo and colour, and links that work once."""

import secrets
from typing import ClassVar

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse

from disco.accounts.models import User, Workspace
from disco.accounts.roles import Role
from disco.common.digests import hash_of


class OneTimeLink(models.Model):
    """Each row is deleted when it is used; the workspace's log keeps the record."""

    route: ClassVar[str]

    # Only a hash, so that a copy of the database lets nobody in.
    token_hash = models.CharField(max_length=64, unique=True)

    class Meta:
        abstract = True

    def issue(self) -> str:
        """Save with a new token. The address that this returns cannot be had again."""
        token = secrets.token_urlsafe(32)
        self.token_hash = hash_of(token)
        self.save()
        return settings.DISCO_URL + reverse(self.route, args=[token])


class FirstAccountLink(OneTimeLink):
    """The link that creates an installation's first account.

    There is at most one, which each start replaces.
    """

    route = "first-account"

    def __str__(self) -> str:
        return "The link to the first account"


class Invitation(OneTimeLink):
    route = "invitation"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="invitations")
    roles = ArrayField(models.CharField(max_length=20, choices=Role))
    # If set, only this address can join by it.
    email = models.EmailField(blank=True)
    # Empty for the command line.
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["expires_at"]

    def __str__(self) -> str:
        return f"Invitation to {self.workspace}"


class ResetLink(OneTimeLink):
    route = "reset-link"

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    # Follows from the password, so that any change of password ends the link.
    password_mark = models.CharField(max_length=64)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Password reset link for {self.user}"


class Branding(models.Model):
    """The logo and colour of a workspace's documents."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, primary_key=True, related_name="+")
    colour = models.CharField(max_length=7)
    logo = models.BinaryField(default=bytes)

    def __str__(self) -> str:
        return f"Logo and colour of {self.workspace}"

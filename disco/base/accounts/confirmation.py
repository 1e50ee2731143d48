"""When the person behind a browser last proved who they are."""

import time
from datetime import UTC, datetime

from allauth.account.adapter import get_adapter
from allauth.account.authentication import get_authentication_records
from django.contrib.auth import login
from django.http import HttpRequest

from disco.base.accounts.models import User

SESSION_KEY = "password_confirmed_at"


def confirmed_at(request: HttpRequest) -> datetime | None:
    moments = [record["at"] for record in get_authentication_records(request, request.user)]
    if SESSION_KEY in request.session:
        moments.append(request.session[SESSION_KEY])
    return datetime.fromtimestamp(max(moments), UTC) if moments else None


def confirm_password(request: HttpRequest, password: str) -> bool:
    """Wrong guesses count against the login rate limit, which raises ValidationError once reached.

    The count is kept in the database, so call this outside any transaction that may be rolled back.
    """
    if not get_adapter(request).reauthenticate(request.user, password):
        return False
    request.session[SESSION_KEY] = time.time()
    return True


def log_in_with_new_password(request: HttpRequest, user: User) -> None:
    """Someone who has just chosen the password need not type it again."""
    login(request, user)
    request.session[SESSION_KEY] = time.time()

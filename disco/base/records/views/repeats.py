"""Saving again after an answer was lost must not add the same thing twice."""

from collections.abc import Callable

from django.core.cache import cache
from django.db import transaction

from disco.base.accounts.http import Request
from disco.base.digests import digest

# Set by static/js/requests.js, and kept until the form gets an answer.
HEADER = "Idempotency-Key"
REMEMBERED_SECONDS = 60 * 60


def once(request: Request, add: Callable[[], int]) -> int:
    """The id of what `add` stored, now or when this same form was sent before."""
    if not (key := request.headers.get(HEADER)):
        return add()
    # With the text, so that what was typed after the lost answer is stored too.
    sent = {name: values for name, values in request.POST.lists() if name != "csrfmiddlewaretoken"}
    name = f"sent:{digest([request.user.pk, key, request.get_full_path(), sent])}"
    with transaction.atomic():
        # The first request may still be under way.
        with transaction.get_connection().cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
        if (stored := cache.get(name)) is None:
            cache.set(name, stored := add(), REMEMBERED_SECONDS)
        return stored

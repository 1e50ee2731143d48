import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

DATABASE_AWAY = (OperationalError, InterfaceError)
RETRY = {"Retry-After": "5"}
UNAVAILABLE = "Disco cannot reach its database. Try again in a moment."
OUTAGE = "Disco cannot reach its database. Your text is still here; try again in a moment."


def server_error(request: HttpRequest) -> HttpResponse:
    """A database that is away is worth trying again, unlike a bug."""
    if not isinstance(sys.exception(), DATABASE_AWAY):
        return defaults.server_error(request)
    if "HX-Request" in request.headers:
        return HttpResponse(OUTAGE, content_type="text/plain; charset=utf-8", status=503, headers=RETRY)
    return HttpResponse(render_to_string("503.html"), status=503, headers=RETRY)

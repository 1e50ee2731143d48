"""What the processes write to standard error: plain lines, or one JSON object for each event."""

import logging
import socket
import time
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse

from disco.base.jobs import HEALTH_PATH

requests = logging.getLogger("disco.requests")


def logging_settings(*, as_json: bool) -> dict[str, Any]:
    plain = {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}
    structured = {
        "()": "pythonjsonlogger.json.JsonFormatter",
        "fmt": "{levelname}{name}{message}{process}",
        "style": "{",
        "rename_fields": {"levelname": "level", "name": "logger", "exc_info": "traceback"},
        "static_fields": {"host": socket.gethostname()},
        "timestamp": "time",
    }
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"chosen": structured if as_json else plain},
        "filters": {"requests": {"()": lambda: _without_secrets}},
        "handlers": {
            "console": {"class": "logging.StreamHandler", "formatter": "chosen", "filters": ["requests"]}
        },
        "root": {"handlers": ["console"], "level": "WARNING"},
        "loggers": {
            "django": {"handlers": [], "level": "ERROR"},
            # A line for each request and job suits a log collector, and would flood a terminal.
            "disco": {"level": "INFO" if as_json else "WARNING"},
        },
    }


def _without_secrets(record: logging.LogRecord) -> bool:
    """Names the route in place of the path, which can hold an invitation's or a share link's secret."""
    request = getattr(record, "request", None)
    if not isinstance(request, HttpRequest):
        return True
    # Not being ready yet is an answer, and no error.
    if request.path == HEALTH_PATH and not record.exc_info:
        return False
    if isinstance(record.args, tuple):
        record.args = tuple(route_of(request) if part == request.path else part for part in record.args)
    del record.__dict__["request"]
    return True


def route_of(request: HttpRequest) -> str:
    return f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"


class RequestLogMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        response = self.get_response(request)
        # Every open page asks for news every few seconds.
        is_idle_poll = request.method == "GET" and response.status_code == 204
        if requests.isEnabledFor(logging.INFO) and not is_idle_poll:
            facts = {
                "method": request.method,
                "route": route_of(request),
                "status": response.status_code,
                "milliseconds": round((time.monotonic() - started) * 1000),
                "user": getattr(getattr(request, "actor", None), "user_id", None),
                "client": request.META.get("REMOTE_ADDR"),
            }
            requests.info("%(method)s %(route)s %(status)s", facts, extra=facts)
        return response

"""The one place that calls Claude: one streamed request, retried while that can help."""

import json
import random
import re
import ssl
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, Protocol

import anthropic
import httpx2
from anthropic.types import Message
from django.conf import settings

from disco.base.agents.prices import TOKENS_A_PICTURE, TOKENS_A_SEARCH, Usage, tokens_in
from disco.base.errors import Refused

MOST_ATTEMPTS = 5
LONGEST_WAIT_SECONDS = 120
SILENCE_SECONDS = 300
REPORT_EVERY_SECONDS = 1
WORTH_RETRYING = (408, 409, 429)
PICTURE_DATA = re.compile(r'"media_type": "image/\w+", "data": "[^"]*"')
EXPLANATIONS = {
    401: "Anthropic did not accept the API key. Whoever runs Disco can correct ANTHROPIC_API_KEY.",
    402: "The Anthropic account has no credit left.",
    403: "The API key may not use this model.",
    404: "Anthropic does not know the model {model}. Whoever runs Disco can change DISCO_MODEL.",
    413: "The request was too large. Whoever runs Disco can lower DISCO_CONTEXT_CHARACTERS.",
    429: "Anthropic’s rate limit was reached, and waiting did not help. Try again later.",
    529: "Anthropic is overloaded, and waiting did not help. Try again later.",
}
BROKEN_OFF = "The connection to Anthropic kept breaking off. Try again later."
# How the service says that it cannot enforce a schema. It does not publish the limit.
BEYOND_ENFORCING = ("grammar is too large", "too complex for compilation")


class SchemaTooLarge(Refused):
    pass


class Meter(Protocol):
    """Keeps the account of each attempt. Any of its methods may raise `Refused` to stop the work."""

    def open(self, most: Usage) -> None: ...

    def update(self, usage: Usage) -> None: ...

    def close(self, usage: Usage, ending: str) -> None: ...

    def say(self, message: str) -> None: ...


class _Again(Exception):
    def __init__(self, ending: str, explanation: str, wait: float = 0) -> None:
        self.ending, self.explanation, self.wait = ending, explanation, wait


def send(request: dict[str, Any], meter: Meter, *, sleep: Callable[[float], None] = time.sleep) -> Message:
    """The SDK's own retries are off: they cover no stream that breaks, and cannot be shown or cancelled."""
    most = _most_of(request)
    with _client() as client:
        attempt = 1
        while True:
            try:
                return _attempt(client, request, most, meter)
            except _Again as again:
                if attempt == MOST_ATTEMPTS or again.wait > LONGEST_WAIT_SECONDS:
                    raise Refused(again.explanation) from again
                wait = again.wait or settings.AGENT_RETRY_SECONDS * 2 ** (attempt - 1) * random.uniform(
                    1, 1.25
                )
                while wait > 0:
                    meter.say(f"The service could not answer ({again.ending}). Trying again in {wait:.0f} s.")
                    sleep(min(wait, REPORT_EVERY_SECONDS))
                    wait -= REPORT_EVERY_SECONDS
                attempt += 1


def _client() -> anthropic.Anthropic:
    return anthropic.Anthropic(
        api_key=settings.ANTHROPIC_API_KEY,
        base_url=settings.ANTHROPIC_BASE_URL or None,
        max_retries=0,
        timeout=SILENCE_SECONDS,
        http_client=anthropic.DefaultHttpxClient(verify=_trusted_certificates()),
    )


@cache
def _trusted_certificates() -> ssl.SSLContext:
    """Reading them takes longer than the rest of a call's own work."""
    return httpx2.create_ssl_context()


def _most_of(request: dict[str, Any]) -> Usage:
    text, pictures = PICTURE_DATA.subn("", json.dumps(request, ensure_ascii=False))
    searches = sum(tool.get("max_uses", 0) for tool in request.get("tools", ()))
    return Usage(
        cache_write_tokens=tokens_in(text) + pictures * TOKENS_A_PICTURE + searches * TOKENS_A_SEARCH,
        output_tokens=request["max_tokens"],
        searches=searches,
    )


def _attempt(client: anthropic.Anthropic, request: dict[str, Any], most: Usage, meter: Meter) -> Message:
    meter.open(most)
    usage, ending, written, reported = Usage(), "stopped", 0, 0.0
    try:
        with client.messages.stream(**request) as stream:
            for event in stream:
                if event.type == "message_start":
                    usage = _usage_of(event.message)
                elif event.type == "content_block_delta":
                    # The true count comes only at the end, which a stream that breaks never reaches.
                    written += sum(
                        len(getattr(event.delta, name, "")) for name in ("text", "thinking", "partial_json")
                    )
                    usage = replace(usage, output_tokens=written // 3)
                elif event.type == "message_stop":
                    usage, ending = _usage_of(event.message), event.message.stop_reason or "unknown"
                    return event.message
                if time.monotonic() - reported > REPORT_EVERY_SECONDS:
                    reported = time.monotonic()
                    meter.update(usage)
        raise anthropic.APIConnectionError(request=stream.response.request)
    except anthropic.APIStatusError as error:
        ending = f"error {error.status_code}" if error.status_code >= 400 else "error in the stream"
        raise _after(error, ending, request["model"]) from error
    # The SDK raises `ValueError` for an event, or a tool's input, that is not JSON.
    except (anthropic.APIConnectionError, httpx2.TransportError, ValueError) as error:
        ending = "broken off"
        raise _Again(ending, BROKEN_OFF) from error
    finally:
        meter.close(usage, ending)


def _after(error: anthropic.APIStatusError, ending: str, model: str) -> Exception:
    status = error.status_code
    detail = error.body.get("error") if isinstance(error.body, dict) else None
    said = str(detail.get("message", ""))[:300] if isinstance(detail, dict) else ""
    explanation = (
        EXPLANATIONS.get(status, "").format(model=model) or f"Anthropic answered with an error. {said}"
    )
    if status == 400 and any(words in said for words in BEYOND_ENFORCING):
        return SchemaTooLarge(explanation)
    if 400 <= status < 500 and status not in WORTH_RETRYING:
        return Refused(explanation)
    wait = error.response.headers.get("retry-after", "")
    return _Again(ending, explanation, float(wait) if wait.replace(".", "", 1).isdecimal() else 0)


def _usage_of(message: Message) -> Usage:
    usage = message.usage
    return Usage(
        usage.input_tokens,
        usage.cache_creation_input_tokens or 0,
        usage.cache_read_input_tokens or 0,
        usage.output_tokens,
        usage.server_tool_use.web_search_requests if usage.server_tool_use else 0,
    )

"""/mcp as an ASGI application. It keeps no session, so each request brings its token."""

from collections.abc import Callable
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING, Any

from asgiref.sync import sync_to_async
from django.db import close_old_connections

from disco.base.tokens.models import Token
from disco.base.tokens.recognising import Unauthorized, recognise
from disco.base.ui.outage import DATABASE_AWAY, UNAVAILABLE

if TYPE_CHECKING:
    from starlette.types import Receive, Scope, Send

PATHS = ("/mcp", "/mcp/")
current_token: ContextVar[Token] = ContextVar("current_token")


async def serve_mcp(scope: "Scope", receive: "Receive", send: "Send") -> None:
    authorization = dict(scope["headers"]).get(b"authorization", b"").decode("latin-1")
    # The SDK takes seconds to import, which must hold up neither a start nor other requests.
    transport = await _in_a_thread(import_module, "disco.exchange.mcp.transport")
    try:
        current_token.set(await _in_a_thread(recognise, authorization))
    except Unauthorized as refusal:
        await transport.failure(401, str(refusal))(scope, receive, send)
    except DATABASE_AWAY:
        await transport.failure(503, UNAVAILABLE)(scope, receive, send)
    else:
        await transport.answer(scope, receive, send)


@sync_to_async(thread_sensitive=False)
def _in_a_thread(function: Callable[[str], Any], argument: str) -> Any:
    try:
        return function(argument)
    finally:
        close_old_connections()

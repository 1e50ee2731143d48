import os
import warnings
from typing import Any

import django
from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "disco.settings")
# WhiteNoise's files are read whole before they are sent, which is fine at their size.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

django.setup(set_prefix=False)

# These need Django set up.
from disco.base.records.display.warming import warm_up  # noqa: E402
from disco.exchange.mcp.serving import PATHS, serve_mcp  # noqa: E402

warm_up()


class OneThreadHandler(ASGIHandler):
    """Every view is synchronous. Django's handler would change threads around each inner middleware."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self.get_response)(request)


django_application = OneThreadHandler()


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    is_mcp = scope["type"] == "http" and scope["path"] in PATHS
    await (serve_mcp if is_mcp else django_application)(scope, receive, send)

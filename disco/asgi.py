import os
import warnings
from typing import Any

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "disco.settings")
# WhiteNoise's files are read whole before they are sent, which is fine at their size.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

django_application = get_asgi_application()

from disco.exchange.mcp.serving import PATHS, serve_mcp  # noqa: E402 (it needs Django set up)


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    is_mcp = scope["type"] == "http" and scope["path"] in PATHS
    await (serve_mcp if is_mcp else django_application)(scope, receive, send)

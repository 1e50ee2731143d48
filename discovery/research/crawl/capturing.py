"""Pictures of crawled pages, drawn by Chromium. It has no network of its own: Disco fetches for it."""

import logging
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import TYPE_CHECKING

from PIL import Image

from disco.base.errors import Refused
from disco.base.records.files import image_media_type
from discovery.research.crawl.fetching import Fetched, Fetcher, Spent
from discovery.research.vocabulary import Kind

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Route

logger = logging.getLogger(__name__)

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
NO_CHROMIUM = "Chromium is not installed on the server, so no page was captured. You can upload screenshots."
CLOSED_OFF = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]
SCREENS = {"desktop": (1280, 1400), "phone": (390, 1400)}
# The model scales down anything larger.
LONGEST_EDGE = 1568
SECONDS = 60
PATIENCE_MS = 30_000
MOST_PARTS = 150
DRAWN_FROM = ("stylesheet", "image", "font", "script", "xhr", "fetch")
JPEG = "image/jpeg"


@dataclass(frozen=True)
class Shot:
    label: str
    url: str
    content: bytes


def capture(views: Mapping[Kind, Fetched], fetcher: Fetcher) -> tuple[list[Shot], str]:
    """The shots, and why any is missing. Playwright's event loop forbids database calls in here."""
    if not views:
        return [], ""
    if not (program := next(filter(None, map(shutil.which, PROGRAMS)), None)):
        return [], NO_CHROMIUM
    from playwright.sync_api import Error, sync_playwright

    camera, shots, missing = _Camera(views, fetcher), [], []
    wanted = [
        (kind, screen) for kind in views for screen in SCREENS if kind == Kind.HOME or screen != "phone"
    ]
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=program,
                args=CLOSED_OFF,
                # Chromium's sandbox cannot start as root.
                chromium_sandbox=os.geteuid() != 0,
                # A stranger's scripts run here, so it gets none of the worker's secrets.
                env={name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ},
            )
            for kind, screen in wanted:
                label, url = f"{kind.label}, {screen}", views[kind].url
                try:
                    shots.append(Shot(label, url, camera.shoot(browser, url, SCREENS[screen])))
                except Error:
                    missing.append(label)
    except Error:
        logger.warning("Chromium did not start.", exc_info=True)
        return shots, "Chromium did not start. The server’s log has more. You can upload screenshots."
    return shots, f"These did not finish drawing: {'; '.join(missing)}." if missing else ""


def fitted(name: str, content: bytes) -> bytes:
    """An uploaded picture as a JPEG of a size that the model takes."""
    image_media_type(name, content)
    try:
        with Image.open(BytesIO(content)) as image:
            image.thumbnail((LONGEST_EDGE, LONGEST_EDGE))
            picture = image.convert("RGBA")
    except OSError as error:
        raise Refused(f"{name}: is damaged.") from error
    sheet, file = Image.new("RGB", picture.size, "white"), BytesIO()
    sheet.paste(picture, mask=picture)
    sheet.save(file, "JPEG", quality=85)
    return file.getvalue()


class _Camera:
    def __init__(self, views: Mapping[Kind, Fetched], fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._had: dict[str, Fetched | None] = {view.url: view for view in views.values()}

    def shoot(self, browser: "Browser", url: str, size: tuple[int, int]) -> bytes:
        context = browser.new_context(
            viewport={"width": size[0], "height": size[1]},
            offline=True,
            service_workers="block",
            accept_downloads=False,
            reduced_motion="reduce",
        )
        try:
            context.set_default_timeout(PATIENCE_MS)
            context.route("**/*", self._serve)
            page = context.new_page()
            page.goto(url)
            return page.screenshot(type="jpeg", quality=80, animations="disabled")
        finally:
            context.close()

    def _serve(self, route: "Route") -> None:
        request = route.request
        is_part = request.method == "GET" and request.resource_type in DRAWN_FROM
        if is_part and request.url not in self._had and len(self._had) < MOST_PARTS:
            try:
                self._had[request.url] = self._fetcher.get(request.url, paced=False)
            except (Refused, Spent):
                self._had[request.url] = None
        if request.method == "GET" and (part := self._had.get(request.url)):
            media_type = f"{part.media_type}; charset={part.charset}" if part.charset else part.media_type
            route.fulfill(body=part.content, content_type=media_type)
        else:
            route.abort()

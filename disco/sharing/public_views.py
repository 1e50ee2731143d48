"""What a share link opens. Nothing here looks at who is logged in."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from disco.common.errors import Refused
from disco.exporters import services
from disco.exporters.base import HTML, PDF
from disco.exporters.documents.pdf import why_no_pdf
from disco.exporters.views import file_response
from disco.sharing import links
from disco.sharing.links import find_link
from disco.sharing.models import ShareLink

# The address is the secret, so it must reach neither an index nor a site that the document links to.
HEADERS = {"X-Robots-Tag": "noindex, nofollow, noarchive", "Referrer-Policy": "no-referrer"}
# Where the stored file, which is the same for everyone, takes a link's own line.
BANNER_PLACE = b"<!--banner-->"
REFRESH_SECONDS = 3


@login_not_required
@never_cache
@require_safe
def shared(request: HttpRequest, token: str) -> HttpResponse:
    return _answer(token, _page, is_visit=request.method == "GET")


@login_not_required
@never_cache
@require_safe
def shared_pdf(request: HttpRequest, token: str) -> HttpResponse:
    return _answer(token, _pdf, is_visit=False)


def _answer(token: str, serve: Callable[[ShareLink], HttpResponse], *, is_visit: bool) -> HttpResponse:
    if (link := find_link(token)) is None:
        # One answer for all, so that it tells nothing of what was there.
        response = _notice(
            404, "This link no longer works", "It has expired or was revoked. Ask for a new one."
        )
    elif not links.count_request(link, is_visit=is_visit):
        response = _notice(
            429, "This link is busy", "It was opened very often just now. Try again in a minute."
        )
        response["Retry-After"] = 60
    else:
        try:
            response = serve(link)
        except Refused:
            # The reason is written for members, and may speak of the log or of the server.
            response = _notice(
                409, "This file is not available", "Try again later, or tell whoever sent the link."
            )
    for name, value in HEADERS.items():
        response[name] = value
    return response


def _page(link: ShareLink) -> HttpResponse:
    context = {"link": link, "has_pdf": PDF in link.exporter.suffixes and not why_no_pdf()}
    banner = render_to_string("sharing/banner.html", context).encode()
    export = link.export(HTML)
    content = services.get_file(None, export)
    assert isinstance(content, bytes)
    return file_response(export, content.replace(BANNER_PLACE, banner, 1), view=True)


def _pdf(link: ShareLink) -> HttpResponse:
    if PDF not in link.exporter.suffixes:
        return _notice(404, "There is no PDF of a dashboard", "Print the page from your browser.")
    if (content := links.pdf_of(link)) is not None:
        return file_response(link.export(PDF), content, view=True)
    response = _notice(202, "Making the PDF", "It opens here when it is ready, which can take a minute.")
    response["Refresh"] = REFRESH_SECONDS
    return response


def _notice(status: int, title: str, text: str) -> HttpResponse:
    page = render_to_string("sharing/notice.html", {"title": title, "text": text})
    return HttpResponse(page, status=status)

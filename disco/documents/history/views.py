"""What the History tab reads from its address, and its one action."""

from datetime import UTC, datetime
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, QueryDict
from django.utils import timezone
from django.views.decorators.http import require_POST

from disco.accounts.http import Request
from disco.common.errors import Invalid, OutdatedPage
from disco.documents.history.display import HistoryView
from disco.documents.history.restoring import restore_block
from disco.documents.views import get_document
from disco.items.display.rows import Reader
from disco.items.views.shortcuts import edited
from disco.signoff.ledger import Ledger

VERSIONS_A_PAGE = 50


def history_context(query: QueryDict, reader: Reader, ledger: Ledger) -> dict[str, Any]:
    """For `documents/history.html`."""
    specs = reader.graph.of("spec")
    spec = next((each for each in specs if each.key == query.get("spec")), None)
    if query.get("spec") and spec is None:
        raise Http404
    at, since = _moment_in(query, "at"), _moment_in(query, "from")
    view = HistoryView(reader, spec, ledger, at=at, since=since, shows_changes=query.get("from") != "none")
    newest_first = view.versions[::-1]
    position = newest_first.index(view.version) if view.version else 0
    page = Paginator(newest_first, VERSIONS_A_PAGE).get_page(
        query.get("page", position // VERSIONS_A_PAGE + 1)
    )
    # Any other can be reached by its time.
    choices = [each for at, each in enumerate(newest_first) if each.request or abs(at - position) < 200]
    return {"history": view, "specs": specs, "versions": page, "choices": choices}


def _moment_in(query: QueryDict, name: str) -> datetime | None:
    if (text := query.get(name, "")) in ("", "none"):
        return None
    try:
        moment = datetime.fromisoformat(text)
        moment = (moment if moment.tzinfo else timezone.make_aware(moment)).astimezone(UTC)
    except (ValueError, OverflowError):
        moment = None
    if moment is None or not 1970 < moment.year < 9999:
        raise Invalid("Give a date and a time, such as 2027-03-15T09:30.")
    return moment


@require_POST
def restore(request: Request, item_id: int) -> HttpResponse:
    item, spec = get_document(request, item_id)
    block_id, _, seen = request.POST.get("block", "").partition(" ")
    if (moment := _moment_in(request.POST, "at")) is None:
        raise OutdatedPage
    applied = restore_block(request.actor, item.space, spec, block_id, moment, seen=seen)
    return edited(request, "Restored in the document.", applied.written)

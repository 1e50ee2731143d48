"""What a document says of dates. No signature covers one, so it says which have moved since."""

from datetime import date, datetime

from django.utils import timezone
from django.utils.formats import date_format

from disco.exporters.documents.edition import Edition
from disco.exporters.documents.model import Cell, Section, Table, aside, line
from discovery.dates import Move, date_at, date_history, date_of, launch_date, launch_of


def _words(day: date | None) -> str:
    return date_format(day, "j M Y") if day else "no date"


def _end_of(signed_at: datetime) -> datetime:
    """The log has whole seconds, so a date set just before a signature would seem to follow it."""
    return signed_at.replace(microsecond=999_999)


def launch_words(edition: Edition) -> str:
    """Today's launch date, in any edition."""
    return _words(day) if (day := launch_date(edition.current)) else ""


def launch_since(edition: Edition, signed_at: datetime) -> str:
    """Today's launch date, and the one at signing if that was another."""
    launch = launch_of(edition.current)
    if launch is None or launch.withheld:
        return launch_words(edition)
    now, then = date_of(launch), date_at(date_history([launch])[launch.id], _end_of(signed_at))
    return (
        launch_words(edition)
        if now == then
        else f"{launch_words(edition) or 'No date'} ({_words(then)} when signed)"
    )


def moved_dates(edition: Edition, since: datetime) -> Section:
    history = date_history(edition.graph.of("milestone"), reads_classified=edition.includes_classified)
    moves = [(move, item) for item, own in history.items() for move in own if move.at > _end_of(since)]
    rows = [
        _row(edition.graph[item].title, move) for move, item in sorted(moves, key=lambda each: each[0].at)
    ]
    table = Table(["Date", "What moved", "Moved by"], rows)
    return Section("Dates moved since the first signature", [table] if rows else [])


def _row(title: str, move: Move) -> list[Cell]:
    what = line(f"{title}: from {_words(move.old)} to {_words(move.new)}.")
    return [
        [line(_words(timezone.localdate(move.at)))],
        [what, *[aside(move.reason)] * bool(move.reason)],
        [line(move.by)],
    ]

"""Dates, spans and items in the words that a stakeholder reads. None has a key."""

from datetime import date

from django.utils.dateformat import format as date_format
from django.utils.text import Truncator

from disco.common.markdown import plain_line
from disco.common.text import counted
from disco.items.graph import Graph, Node
from disco.items.kinds import name_of

LINE = 110
# A day this near needs no year.
NEAR = 90


def day_words(day: date, today: date) -> str:
    return date_format(day, "j M" if day.year == today.year or abs((day - today).days) < NEAR else "j M Y")


def range_words(first: date, last: date, today: date) -> str:
    if first == last:
        return day_words(last, today)
    if (first.year, first.month) == (last.year, last.month):
        return f"{first.day}–{day_words(last, today)}"
    return f"{day_words(first, last)} – {day_words(last, today)}"


def span_words(days: int) -> str:
    """Such as "3 days" or "5 weeks"."""
    return counted(days, "day") if days < 14 else counted(round(days / 7), "week")


def short(markdown: str, length: int = LINE) -> str:
    return Truncator(plain_line(markdown[: 8 * length])).chars(length)


def item_words(node: Node, length: int = LINE) -> str:
    """Without a full stop, so that it fits into a sentence."""
    words = name_of(node) if node.title or not node.text else plain_line(node.text[: 8 * length])
    return Truncator(words).chars(length).rstrip(".")


def without_keys(graph: Graph, line: str) -> str:
    """Puts an item's name where someone's words give its key."""
    specs = graph.of("spec")
    mentions = list(graph.mentions(line, specs[0].key if len(specs) == 1 else ""))
    for start, end, item in reversed(mentions):
        line = f"{line[:start]}“{item_words(graph[item], 50)}”{line[end:]}"
    return " ".join(line.split())

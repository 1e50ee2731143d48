from django import template

from disco.base.records.display.reader import Reader
from disco.base.signoff.board import Board
from discovery.loop.display import ShownLoop
from discovery.progress import Progress

register = template.Library()


@register.simple_tag
def loop_of(reader: Reader, board: Board, progress: Progress) -> ShownLoop | None:
    """Nothing for someone who could not start it, nor once the gates are behind."""
    shown = ShownLoop(reader.actor, reader.space, board)
    return shown if progress.gate and (shown.loop or shown.may_direct) else None

from django import template

from disco.base.records.display.reader import Reader
from disco.base.signoff.board import Board
from discovery.agents.intake.panel import Conversation
from discovery.gates.names import VISION

register = template.Library()


@register.simple_tag
def intake_conversation(reader: Reader, board: Board) -> Conversation:
    return Conversation(reader, is_signed=bool(board.get(VISION).passed))

"""The kinds of item that discovery adds to the record base."""

from discovery.copies import covering_copies
from discovery.kinds import context, convergence, framing, questions

KINDS = (*context.KINDS, *map(covering_copies, (*framing.KINDS, *questions.KINDS, *convergence.KINDS)))

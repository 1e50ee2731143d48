"""Called inside the transaction of a change, so they must be quick. Higher layers add theirs in `ready()`."""

from collections.abc import Callable, Collection, Sequence

from disco.base.accounts.actors import Actor
from disco.base.records.changes import Written
from disco.base.records.models import Comment, Space, StaleMark

of_writes: list[Callable[[Actor, Sequence[Written]], None]] = []
# Called once with all the marks of a change set, if it made any.
of_marks: list[Callable[[Actor, Collection[StaleMark]], None]] = []
# Called whenever a space's version moves on.
of_spaces: list[Callable[[Space], None]] = []
of_comments: list[Callable[[Comment], None]] = []

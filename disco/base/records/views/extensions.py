"""What higher apps add to the editor and the drawer. They register in `AppConfig.ready()`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from disco.base.accounts.http import Request
from disco.base.records.changes import Written

# Called once a person's edit is saved. What one returns reaches the page with the `changed` event.
edit_watchers: list[Callable[[Request, Sequence[Written]], Mapping[str, Any]]] = []
# Templates for further sections of the drawer, which get its `row`.
drawer_sections: list[str] = []
# Templates for what can be done with one comment, which get the `comment` too.
comment_actions: list[str] = []
# The same for an open `thread`, shown to those who may resolve it.
thread_actions: list[str] = []


def after_edit(request: Request, written: Sequence[Written]) -> dict[str, Any]:
    return {name: value for watcher in edit_watchers for name, value in watcher(request, written).items()}

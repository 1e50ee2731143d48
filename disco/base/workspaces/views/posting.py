from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm
from django.http import HttpRequest, QueryDict

from disco.base.errors import Refused
from disco.base.ui.forms import show_refusal


def posted(request: HttpRequest) -> QueryDict | None:
    """Unlike `request.POST or None`, this binds a form whose every box was left unticked."""
    return request.POST if request.method == "POST" else None


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    """Show a refusal on the form, which keeps what was typed."""
    try:
        yield
    except Refused as refusal:
        show_refusal(form, refusal)

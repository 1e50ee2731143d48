from contextlib import contextmanager
from datetime import timedelta

import time_machine
from django.utils import timezone

from disco.reporting.status import load_status
from disco.reporting.updates.draft import Draft
from disco.reporting.updates.since import since_named


def lines(feature, since=""):
    status = load_status(feature.space)
    return Draft(status, since_named(status, since)).lines


def page(feature, actor=None, **query):
    team = feature.team
    return team.client(actor or team.product).get(feature.space.page_url("updates"), query)


def drafted(feature):
    return page(feature).context["form"].initial


def post(feature, actor=None, *, form=None, **fields):
    """Posts the draft as the page offers it, with these edits."""
    client = feature.team.client(actor or feature.team.product)
    return client.post(feature.space.page_url("updates"), (form or drafted(feature)) | fields)


def follow(feature, actor, how):
    return feature.team.client(actor).post(feature.space.page_url("updates/follow"), {"how": how})


@contextmanager
def later(**span):
    with time_machine.travel(timezone.now() + timedelta(**span)):
        yield

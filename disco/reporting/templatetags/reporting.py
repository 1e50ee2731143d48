from django import template

from disco.items.models import Space
from disco.reporting.screen import Screen
from disco.reporting.status import statuses_of
from disco.signoff.status import Signoffs

register = template.Library()


@register.simple_tag
def first_screen(space: Space, signoffs: Signoffs) -> Screen:
    return Screen(statuses_of([(space, signoffs)])[space.pk])

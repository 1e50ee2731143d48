from django import template

from discovery.models.questions import is_overdue

register = template.Library()
register.filter(is_overdue)

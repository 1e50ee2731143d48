from django import template
from django.utils.html import format_html

from disco.reporting.updates.reading import own_view

LONGEST_LABEL = 45

register = template.Library()
register.filter(own_view)


@register.filter
def labelled(line: str) -> str:
    """Sets the words before a colon in bold, so that the lines can be scanned."""
    label, colon, rest = line.partition(": ")
    is_a_label = colon and len(label) <= LONGEST_LABEL and "." not in label
    return format_html("<strong>{}:</strong> {}", label, rest) if is_a_label else line

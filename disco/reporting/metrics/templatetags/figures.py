import re

from django import template

register = template.Library()

# A number with a short unit after it: "14 min", "61 / quarter".
FIGURE = re.compile(r"[0-9]\S* (?:/ )?[^\s0-9]{1,8}(?!\S)")


@register.filter
def unbroken(text: str) -> str:
    """Keeps each figure on one line with its unit. A target may be a sentence, which must still wrap."""
    return FIGURE.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), text)
